// Times a 1080p frame to boxes, through a Detector and through cv::dnn on the CPU, in turns. Prints a table's row.
#include "timing.hpp"

#include <opencv2/dnn.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/xmcl.hpp>

#include <iostream>

namespace {

using namespace cv;
using namespace perf;

constexpr int kRounds = 3;
const std::vector<int> strides{8, 16, 32};

/// YOLOX-nano or YuNet as a user of cv::dnn would run it.
class DnnDetector
{
public:
    DnnDetector(const std::string& model, bool isYolox, const xmcl::DetectorParams& params)
        : net_(dnn::readNetFromONNX(model)), isYolox_(isYolox), side_(isYolox ? 416 : 640),
          scoreThreshold_(params.scoreThreshold), nmsThreshold_(params.nmsThreshold),
          canvas_(side_, side_, CV_8UC3, Scalar::all(isYolox ? 114 : 0))
    {
    }

    std::size_t countObjects(const Mat& frame)
    {
        const Size fitted(side_, side_ * frame.rows / frame.cols);
        resize(frame, canvas_(Rect(Point(), fitted)), fitted);
        net_.setInput(dnn::blobFromImage(canvas_));
        boxes_.clear();
        scores_.clear();
        isYolox_ ? decodeYolox() : decodeYunet();
        std::vector<int> kept;
        dnn::NMSBoxes(boxes_, scores_, scoreThreshold_, nmsThreshold_, kept);
        return kept.size();
    }

private:
    void offer(float score, const float* box, int cell, int stride, int classId)
    {
        if (score < scoreThreshold_)
            return;
        const int across = side_ / stride;
        const int row = cell / across;
        const Size2d size = Size2d(std::exp(box[2]), std::exp(box[3])) * static_cast<double>(stride);
        // Classes lie far apart, so that none suppresses another.
        const Point2d centre =
            (Point2d(cell % across, row) + Point2d(box[0], box[1])) * stride + Point2d(4.0 * side_ * classId, 0);
        boxes_.emplace_back(centre - Point2d(size) / 2, size);
        scores_.push_back(score);
    }

    void decodeYolox()
    {
        constexpr int columns = 85;
        const Mat output = net_.forward();
        const auto* anchor = output.ptr<float>();
        for (const int stride : strides)
            for (int cell = 0; cell < side_ * side_ / (stride * stride); ++cell, anchor += columns)
                if (anchor[4] >= scoreThreshold_)
                {
                    const float* best = std::max_element(anchor + 5, anchor + columns);
                    offer(anchor[4] * *best, anchor, cell, stride, static_cast<int>(best - anchor));
                }
    }

    void decodeYunet()
    {
        std::vector<String> names;
        for (const int stride : strides)
            for (const char* head : {"cls", "obj", "bbox", "kps"})
                names.push_back(format("%s_%d", head, stride));
        std::vector<Mat> outputs;
        net_.forward(outputs, names);
        for (std::size_t level = 0; level < strides.size(); ++level)
        {
            const Mat* heads = &outputs[4 * level];
            for (int cell = 0; cell < static_cast<int>(heads[0].total()); ++cell)
                offer(std::sqrt(heads[0].ptr<float>()[cell] * heads[1].ptr<float>()[cell]),
                      heads[2].ptr<float>(0, cell), cell, strides[level], 0);
        }
    }

    dnn::Net net_;
    bool isYolox_;
    int side_;
    float scoreThreshold_;
    float nmsThreshold_;
    Mat canvas_;
    std::vector<Rect2d> boxes_;
    std::vector<float> scores_;
};

void compare(const std::string& model, const std::string& preset, const Mat& frame)
{
    const xmcl::DetectorParams params = xmcl::DetectorParams::preset(preset);
    const auto detector = xmcl::Detector::create(xmcl::readModel(model), params);
    DnnDetector peer(model, preset == "yolox", params);
    std::vector<xmcl::Detection> found;
    std::size_t foundByPeer = 0;
    std::vector<double> own;
    std::vector<double> other;
    for (int round = 0; round < kRounds; ++round)
    {
        own.push_back(percentile(timesOf([&] { detector->detect(frame, found); }), 50));
        other.push_back(percentile(timesOf([&] { foundByPeer = peer.countObjects(frame); }), 50));
    }
    std::sort(own.begin(), own.end());
    std::sort(other.begin(), other.end());
    std::cout << format("| %s | %zu and %zu | %.2f | %.2f | %.2f× |\n", preset.c_str(), found.size(), foundByPeer,
                        percentile(own, 50), percentile(other, 50), percentile(other, 50) / percentile(own, 50));
}

} // namespace

int main(int argc, char** argv)
{
    const std::vector<std::string> words(argv, argv + argc);
    if (words.size() != 4 || (words[2] != "yolox" && words[2] != "yunet"))
    {
        std::cerr << "usage: " << argv[0] << " MODEL yolox|yunet FRAME.bgr\n";
        return 2;
    }
    try
    {
        compare(words[1], words[2], readFrame(argv[3]));
    }
    catch (const std::exception& error)
    {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
