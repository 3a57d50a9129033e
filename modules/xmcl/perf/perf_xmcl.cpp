#include "perf_precomp.hpp"

#include "test_data.hpp"

namespace opencv_test {
namespace {

enum
{
    IN_MAT,
    IN_UMAT
};
CV_ENUM(FrameMemory, IN_MAT, IN_UMAT)
CV_ENUM(StoredAs, PRECISION_FP32, PRECISION_FP16)

/// Frame to answer, with the frame where the caller has it.
class Xmcl_Frames : public TestBaseWithParam<tuple<Size, FrameMemory, StoredAs>>
{
protected:
    Precision precision() const { return static_cast<Precision>(int(get<2>(GetParam()))); }

    /// Leaves out the first frame, which compiles the kernels.
    void measure(const std::function<void(InputArray)>& process)
    {
        Mat onHost(get<0>(GetParam()), CV_8UC3);
        declare.in(onHost, WARMUP_RNG);
        UMat onDevice;
        onHost.copyTo(onDevice);
        const _InputArray frame = get<1>(GetParam()) == IN_UMAT ? _InputArray(onDevice) : _InputArray(onHost);
        process(frame);
        TEST_CYCLE() process(frame);
        SANITY_CHECK_NOTHING();
    }

    void measureDetector(const Ptr<Model>& model)
    {
        DetectorParams params = DetectorParams::preset("yolox");
        params.precision = precision();
        const Ptr<Detector> detector = Detector::create(model, params);
        std::vector<Detection> found;
        measure([&](InputArray frame) { detector->detect(frame, found); });
        RecordProperty("detections", static_cast<int>(found.size()));
    }
};

PERF_TEST_P_(Xmcl_Frames, image_input)
{
    GraphParams params;
    params.precision = precision();
    params.setImage("x", DetectorParams::preset("yolox").image);
    const Ptr<Graph> graph = Graph::create(identityModel({1, 3, 640, 640}), params);
    UMat tensor;
    measure([&](InputArray frame) {
        graph->run(frame, tensor);
        cv::ocl::finish();
    });
}

PERF_TEST_P_(Xmcl_Frames, classify)
{
    ClassifierParams params = ClassifierParams::preset("imagenet");
    params.precision = precision();
    const Ptr<Classifier> classifier = Classifier::create(meanColourModel(224), params);
    std::vector<Classification> best;
    measure([&](InputArray frame) { classifier->classify(frame, best); });
}

PERF_TEST_P_(Xmcl_Frames, segment)
{
    SegmenterParams params;
    params.precision = precision();
    const Ptr<Segmenter> segmenter = Segmenter::create(identityModel({1, 3, 256, 256}), params);
    UMat mask;
    measure([&](InputArray frame) {
        segmenter->segment(frame, mask);
        cv::ocl::finish();
    });
}

PERF_TEST_P_(Xmcl_Frames, schedule_four_streams)
{
    ClassifierParams params = ClassifierParams::preset("imagenet");
    params.precision = precision();
    const Ptr<Scheduler> scheduler = Scheduler::create();
    const int task = scheduler->add(Classifier::create(meanColourModel(224), params));
    std::vector<Ptr<FrameFuture>> futures(4);
    measure([&](InputArray frame) {
        for (int stream = 0; stream < 4; ++stream)
            futures[stream] = scheduler->submit(task, stream, frame);
        for (const Ptr<FrameFuture>& future : futures)
            future->getClasses();
    });
}

PERF_TEST_P_(Xmcl_Frames, detect_small_network)
{
    measureDetector(convolutionalDetectorModel(416));
}

PERF_TEST_P_(Xmcl_Frames, detect_yolox_nano)
{
    const std::string path = xmcl_test::dataPath("models/yolox_nano.onnx");
    if (!std::filesystem::exists(path))
        throw cvtest::SkipTestException(path + " is missing");
    measureDetector(readModel(path));
}

INSTANTIATE_TEST_CASE_P(/**/, Xmcl_Frames,
                        testing::Combine(testing::Values(szVGA, sz1080p, sz2160p), FrameMemory::all(),
                                         StoredAs::all()));

} // namespace
} // namespace opencv_test
