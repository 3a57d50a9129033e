// Finds faces with YuNet, aligns them on the device, and draws the 468 landmarks of each.
#include <opencv2/imgcodecs.hpp>
#include <opencv2/xmcl.hpp>

#include <iostream>

namespace xmcl = cv::xmcl;

int main(int argc, char** argv)
{
    if (argc != 5)
    {
        std::cerr << "usage: " << argv[0] << " yunet.onnx face_landmark.tflite IMAGE OUTPUT_IMAGE\n";
        return 2;
    }
    try
    {
        xmcl::DetectorParams finding = xmcl::DetectorParams::preset("yunet");
        finding.scoreThreshold = 0.7f;
        const auto detector = xmcl::Detector::create(xmcl::readModel(argv[1]), finding);

        xmcl::ImageParams face;
        face.swapRB = true;
        face.scale = cv::Scalar::all(1. / 255);
        xmcl::GraphParams params;
        params.setImage("input_1", face);
        const auto mesh = xmcl::Graph::create(xmcl::readModel(argv[2]), params);
        // Where the eyes, the nose and the corners of the mouth belong in its 192x192 input.
        const std::vector<cv::Point2f> upright = {{70, 74}, {122, 74}, {96, 104}, {75, 131}, {117, 131}};

        cv::Mat image = cv::imread(argv[3]);
        cv::UMat pixels;
        image.copyTo(pixels);
        const xmcl::Frame frame(pixels);
        xmcl::DeviceDetections faces;
        detector->detect(frame, faces);
        std::vector<cv::Mat> outputs;
        cv::Mat toFrame;
        mesh->run(frame, xmcl::Crops::aligned(faces, upright), outputs, toFrame);

        for (int index = 0; !toFrame.empty() && index < toFrame.size[0]; ++index)
        {
            const cv::Matx23f transform(toFrame.ptr<float>(index));
            for (const cv::Vec3f& point : cv::Mat_<cv::Vec3f>(468, 1, outputs[0].ptr<cv::Vec3f>(index)))
                cv::circle(image, cv::Point2f(transform * cv::Vec3f(point[0], point[1], 1)), 1, {0, 255, 0},
                           cv::FILLED);
        }
        if (!cv::imwrite(argv[4], image))
            throw std::runtime_error(std::string("cannot write ") + argv[4]);
    }
    catch (const std::exception& error)
    {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
