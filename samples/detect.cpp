// Prints the objects that YOLOX finds in each frame of a video.
#include <opencv2/videoio.hpp>
#include <opencv2/xmcl.hpp>

#include <iostream>

int main(int argc, char** argv)
{
    if (argc != 3)
    {
        std::cerr << "usage: " << argv[0] << " yolox_nano.onnx VIDEO\n";
        return 2;
    }
    try
    {
        const auto model = cv::xmcl::readModel(argv[1]);
        const auto detector = cv::xmcl::Detector::create(model, cv::xmcl::DetectorParams::preset("yolox"));
        cv::VideoCapture capture(argv[2]);
        if (!capture.isOpened())
            throw std::runtime_error(std::string("cannot open ") + argv[2]);

        cv::UMat frame;
        std::vector<cv::xmcl::Detection> found;
        for (int number = 0; capture.read(frame); ++number)
        {
            detector->detect(frame, found);
            for (const cv::xmcl::Detection& object : found)
                std::cout << number << ' ' << detector->getLabel(object.classId) << ' ' << object.box << '\n';
        }
    }
    catch (const std::exception& error)
    {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
