#include "xmclrt/tasks.hpp"

#include "exec/runner.hpp"
#include "ir/fail.hpp"
#include "vision/classification.hpp"
#include "vision/detection.hpp"

#include <algorithm>

namespace xmclrt {

/// A model with one image input, and a head that gives a matrix of floats: a row that starts with a count, and then
/// that many records.
class FrameTask
{
public:
    struct Records
    {
        /// A row for each record.
        std::vector<float> values;
        std::size_t recordSize = 0;
    };

    FrameTask(const std::shared_ptr<const Model>& model, std::shared_ptr<Context> context, const ImageOptions& image,
              Precision precision, exec::Head head)
        : input_(onlyInput(*model)), image_(image),
          runner_(model, std::move(context), {precision, {{input_.name, image}}, {}}, std::move(head))
    {
    }

    Records run(cl_command_queue queue, const Frame& frame)
    {
        TensorType type;
        Commands commands{queue};
        runner_.enqueue(commands, {frame}, [&](const std::vector<TensorType>& types) {
            type = types[0];
            if (results_.bytes() < type.bytes())
                results_ = Buffer(*runner_.context(), type.bytes());
            return std::vector<DeviceTensor>{{type, results_.handle(), 0, {}}};
        });

        // Nearly always, one small read brings the count and all the records.
        constexpr std::size_t usualRecords = 256;
        Records records{{}, static_cast<std::size_t>(type.shape[1])};
        const auto readRows = [&](std::size_t rows) {
            const std::size_t have = records.values.size();
            records.values.resize(rows * records.recordSize);
            if (records.values.size() > have)
                readBuffer(queue, results_.handle(), have * sizeof(float),
                           (records.values.size() - have) * sizeof(float), &records.values[have]);
        };
        readRows(std::min<std::size_t>(1 + usualRecords, type.shape[0]));
        readRows(1 + static_cast<std::size_t>(records.values[0]));
        records.values.erase(records.values.begin(), records.values.begin() + type.shape[1]);
        return records;
    }

    void load(const Shape& frameShape) { runner_.load({{input_.name, frameShape}}); }

    vision::Placement place(const Frame& frame) const { return vision::placeFrame(image_, input_, frame); }

private:
    static TensorInfo onlyInput(const Model& model)
    {
        const std::vector<TensorInfo>& inputs = model.info().inputs;
        if (inputs.size() != 1)
            fail(ErrorCode::InvalidArgument,
                 "a preset needs a model with one input, but this one has {}; run it as a graph", inputs.size());
        return inputs[0];
    }

    TensorInfo input_;
    ImageOptions image_;
    exec::Runner runner_;
    Buffer results_;
};

Detector::Detector(const std::shared_ptr<const Model>& model, std::shared_ptr<Context> context,
                   const ImageOptions& image, const DetectionOptions& options, Precision precision)
{
    vision::checkDetectionOptions(options, model->info());
    const auto head = [options, info = model->info()](ir::Builder& builder, const exec::Signature& signature,
                                                      const std::vector<ir::Value>& outputs) {
        return std::vector{vision::addDetectionHead(builder, options, info, outputs,
                                                    vision::imageSizeOf(info.inputs[0], signature[0].type.shape))};
    };
    task_ = std::make_unique<FrameTask>(model, std::move(context), image, precision, head);
}

Detector::~Detector() = default;

void Detector::load(int width, int height)
{
    task_->load({height, width});
}

std::vector<Detection> Detector::detect(cl_command_queue queue, const Frame& frame)
{
    const FrameTask::Records records = task_->run(queue, frame);
    const vision::Placement placement = task_->place(frame);
    std::vector<Detection> found;
    for (std::size_t first = 0; first < records.values.size(); first += records.recordSize)
    {
        Detection detection = vision::readDetection(&records.values[first], records.recordSize, placement, frame);
        // Clipping leaves nothing of a box that lies in a letterbox's padding.
        if (detection.width > 0 && detection.height > 0)
            found.push_back(std::move(detection));
    }
    return found;
}

Classifier::Classifier(const std::shared_ptr<const Model>& model, std::shared_ptr<Context> context,
                       const ImageOptions& image, const ClassificationOptions& options, Precision precision)
{
    if (options.count < 1)
        fail(ErrorCode::InvalidArgument, "a classifier must return at least one class, not {}", options.count);
    const auto head = [options, info = model->info()](ir::Builder& builder, const exec::Signature& /*signature*/,
                                                      const std::vector<ir::Value>& outputs) {
        return std::vector{vision::addClassificationHead(builder, options, info, outputs)};
    };
    task_ = std::make_unique<FrameTask>(model, std::move(context), image, precision, head);
}

Classifier::~Classifier() = default;

void Classifier::load(int width, int height)
{
    task_->load({height, width});
}

std::vector<Classification> Classifier::classify(cl_command_queue queue, const Frame& frame)
{
    const FrameTask::Records records = task_->run(queue, frame);
    std::vector<Classification> best;
    for (std::size_t first = 0; first < records.values.size(); first += records.recordSize)
        best.push_back({static_cast<int>(records.values[first]), records.values[first + 1]});
    return best;
}

} // namespace xmclrt
