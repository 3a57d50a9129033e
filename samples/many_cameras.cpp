// Counts the objects in the frames of many videos or streams, which one scheduler runs in batches.
#include <opencv2/videoio.hpp>
#include <opencv2/xmcl.hpp>

#include <future>
#include <iostream>

namespace xmcl = cv::xmcl;

namespace {

void watch(xmcl::Scheduler& scheduler, int task, int camera, const std::string& name)
{
    cv::VideoCapture capture(name);
    if (!capture.isOpened())
        std::cerr << "cannot open " + name + '\n';
    for (cv::Mat frame; capture.read(frame);)
    {
        const auto milliseconds = static_cast<int64>(capture.get(cv::CAP_PROP_POS_MSEC));
        const auto future = scheduler.submit(task, camera, frame, milliseconds);
        std::cout << cv::format("%s at %d ms: %zu objects\n", name.c_str(), static_cast<int>(future->getTag()),
                                future->getDetections().size());
    }
}

} // namespace

int main(int argc, char** argv)
{
    if (argc < 3)
    {
        std::cerr << "usage: " << argv[0] << " yolox_nano.onnx VIDEO...\n";
        return 2;
    }
    try
    {
        const auto detector = xmcl::Detector::create(xmcl::readModel(argv[1]), xmcl::DetectorParams::preset("yolox"));
        const auto scheduler = xmcl::Scheduler::create();
        const int task = scheduler->add(detector);
        std::vector<std::future<void>> cameras(argc - 2);
        for (int camera = 0; camera < argc - 2; ++camera)
            cameras[camera] =
                std::async(std::launch::async, watch, std::ref(*scheduler), task, camera, argv[camera + 2]);
        for (std::future<void>& camera : cameras)
            camera.get();
    }
    catch (const std::exception& error)
    {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
