#include "test_precomp.hpp"

#include <future>
#include <thread>

namespace opencv_test {
namespace {

Ptr<Graph> meanColourGraph()
{
    GraphParams params;
    params.setImage("image", ImageParams());
    return Graph::create(meanColourModel(8), params);
}

SchedulerParams batchesOf(int frames, double delay = 2)
{
    SchedulerParams params;
    params.maxBatch = frames;
    params.maxDelay = delay;
    return params;
}

/// Submits frames of one colour each, all through one array, and checks the answers from the last to the first.
template <typename Array>
void runStream(Scheduler& scheduler, int task, int stream)
{
    constexpr int frames = 12;
    Array frame(20 + 7 * stream, 150 - 9 * stream, CV_8UC3);
    std::vector<Ptr<FrameFuture>> futures;
    for (int number = 0; number < frames; ++number)
    {
        frame.setTo(Scalar(stream, number, 77));
        futures.push_back(scheduler.submit(task, stream, frame, number));
    }
    frame.setTo(Scalar::all(255));
    futures.back()->wait();
    for (int number = frames - 1; number >= 0; --number)
    {
        EXPECT_TRUE(futures[number]->isReady());
        EXPECT_EQ(stream, futures[number]->getStream());
        EXPECT_EQ(number, futures[number]->getTag());
        Mat means;
        futures[number]->get(means);
        EXPECT_TRUE(isNear(means, Mat(Matx13f(float(stream), float(number), 77)), 1e-3));
    }
}

void runSixteenStreams(const SchedulerParams& params)
{
    const Ptr<Scheduler> scheduler = Scheduler::create(params);
    const int task = scheduler->add(meanColourGraph());
    const auto context = ocl::OpenCLExecutionContext::getCurrent();
    std::vector<std::thread> threads(16);
    for (int stream = 0; stream < 16; ++stream)
        threads[stream] = std::thread([&, stream] {
            context.cloneWithNewQueue().bind();
            (stream % 2 == 0 ? runStream<Mat> : runStream<UMat>)(*scheduler, task, stream);
        });
    for (std::thread& thread : threads)
        thread.join();
}

TEST(Xmcl_Scheduler, gives_sixteen_streams_their_own_results_in_order)
{
    runSixteenStreams(batchesOf(4));
}

TEST(Xmcl_Scheduler, spreads_over_contexts)
{
    SchedulerParams params = batchesOf(4);
    params.contexts = {ocl::OpenCLExecutionContext::getCurrent(), makeOtherContext()};
    runSixteenStreams(params);
}

TEST(Xmcl_Scheduler, gives_what_each_task_gives_alone)
{
    const Ptr<Detector> detector = Detector::create(convolutionalDetectorModel(64), DetectorParams::preset("yolox"));
    const Ptr<Classifier> classifier = Classifier::create(meanColourModel(8), ClassifierParams());
    const Ptr<Segmenter> segmenter = Segmenter::create(identityModel({1, 3, 8, 8}), SegmenterParams());
    const Ptr<Scheduler> scheduler = Scheduler::create(batchesOf(2, 1000));
    const std::vector<Mat> frames = {randomArray({90, 120}, CV_8UC3), randomArray({77, 31}, CV_8UC3, 256, 2)};
    std::vector<Ptr<FrameFuture>> futures;
    for (const int task : {scheduler->add(detector), scheduler->add(classifier), scheduler->add(segmenter)})
        for (const int stream : {0, 1})
            futures.push_back(scheduler->submit(task, stream, frames[stream]));

    for (const int stream : {0, 1})
    {
        std::vector<Detection> alone;
        detector->detect(frames[stream], alone);
        const std::vector<Detection> batched = futures[stream]->getDetections();
        ASSERT_FALSE(alone.empty());
        ASSERT_EQ(alone.size(), batched.size());
        EXPECT_LE(cv::norm(alone[0].box.br() - batched[0].box.br()), 0.01);

        std::vector<Classification> best;
        classifier->classify(frames[stream], best);
        EXPECT_NEAR(best.at(0).score, futures[2 + stream]->getClasses().at(0).score, 1e-4);

        Mat mask, batchedMask;
        segmenter->segment(frames[stream], mask);
        futures[4 + stream]->get(batchedMask);
        EXPECT_TRUE(isNear(batchedMask, mask));
    }
}

/// Compiling it, which the scheduler does for its first batch, lasts until `gate` is ready.
Ptr<Graph> gatedGraph(const std::shared_future<void>& gate)
{
    ReadParams reading;
    CustomOperator& cap = reading.operators["own.Cap"] = capOperator();
    cap.inferShapes = [gate, infer = cap.inferShapes, creator = std::this_thread::get_id()](const OperatorNode& node) {
        if (std::this_thread::get_id() != creator)
            gate.wait();
        return infer(node);
    };
    const OnnxWriter writer =
        imageInput({2, 2}).node("Cap", {"image"}, {"capped", "was_over"}, {{"limit", 7}}, "own").output("capped");
    GraphParams params;
    params.setImage("image", ImageParams());
    return Graph::create(readModel(fileContents(writer), reading), params);
}

TEST(Xmcl_Scheduler, blocks_when_it_is_full_and_drops_only_if_asked)
{
    const Mat frame(8, 8, CV_8UC3, Scalar::all(5));
    for (const bool drops : {false, true})
    {
        SchedulerParams params = batchesOf(1);
        params.capacity = 2;
        params.dropOldest = drops;
        std::promise<void> gate;
        const Ptr<Scheduler> scheduler = Scheduler::create(params);
        const int task = scheduler->add(gatedGraph(gate.get_future()));
        std::vector<Ptr<FrameFuture>> futures(6);
        std::future<void> camera = std::async(std::launch::async, [&] {
            for (Ptr<FrameFuture>& future : futures)
                future = scheduler->submit(task, 0, frame);
        });
        EXPECT_EQ(drops, camera.wait_for(std::chrono::milliseconds(drops ? 60000 : 50)) == std::future_status::ready);
        gate.set_value();
        camera.get();

        // One may have reached the gate, and the last two have waited.
        const auto wasDropped = [](const Ptr<FrameFuture>& future) { return future->wasDropped(); };
        EXPECT_EQ(drops ? 3 : 0, std::min<int64>(3, std::count_if(futures.begin(), futures.end(), wasDropped)));
        EXPECT_TRUE(std::none_of(futures.end() - 2, futures.end(), wasDropped));
        Mat capped;
        const auto dropped = std::find_if(futures.begin(), futures.end(), wasDropped);
        EXPECT_TRUE(dropped == futures.end() || failsWith([&] { (*dropped)->get(capped); }, "dropped"));
    }
}

TEST(Xmcl_Scheduler, a_higher_priority_does_not_wait_for_the_host_to_start_a_lower_one)
{
    const Mat frame(8, 8, CV_8UC3, Scalar::all(5));
    std::promise<void> gate;
    const Ptr<Scheduler> scheduler = Scheduler::create(batchesOf(1));
    const int urgent = scheduler->add(meanColourGraph(), 1);
    const Ptr<FrameFuture> held = scheduler->submit(scheduler->add(gatedGraph(gate.get_future())), 0, frame);
    EXPECT_TRUE(scheduler->submit(urgent, 0, frame)->waitFor(60000));
    EXPECT_FALSE(held->isReady());
    gate.set_value();
    EXPECT_FALSE(held->wasDropped());
}

TEST(Xmcl_Scheduler, carries_a_failure_to_its_own_task_only)
{
    const Ptr<Scheduler> scheduler = Scheduler::create();
    const int misfit = scheduler->add(Detector::create(meanColourModel(8), DetectorParams::preset("yolox")));
    const int good = scheduler->add(meanColourGraph());
    const Mat frame(8, 8, CV_8UC3, Scalar::all(5));
    EXPECT_TRUE(failsWith([&] { scheduler->submit(misfit, 0, frame)->getDetections(); }, "1x3"));
    Mat means;
    scheduler->submit(good, 0, frame)->get(means);
    EXPECT_TRUE(isNear(means, Mat(Matx13f::all(5)), 1e-3));
    EXPECT_THROW(scheduler->submit(7, 0, frame), cv::Exception);
}

} // namespace
} // namespace opencv_test
