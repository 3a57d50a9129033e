// Blurs all but the people in a picture. Between reading and writing, every pixel stays on the device.
#include <opencv2/imgcodecs.hpp>
#include <opencv2/xmcl.hpp>

#include <iostream>

namespace xmcl = cv::xmcl;

int main(int argc, char** argv)
{
    if (argc != 4)
    {
        std::cerr << "usage: " << argv[0] << " selfie_segmentation.tflite IMAGE OUTPUT_IMAGE\n";
        return 2;
    }
    try
    {
        const auto segmenter =
            xmcl::Segmenter::create(xmcl::readModel(argv[1]), xmcl::SegmenterParams::preset("selfie"));
        cv::UMat frame, person, background, blurred, blended;
        cv::imread(argv[2]).copyTo(frame);

        segmenter->segment(frame, person);
        cv::subtract(1, person, background);
        cv::blur(frame, blurred, {25, 25});
        cv::blendLinear(frame, blurred, person, background, blended);

        if (!cv::imwrite(argv[3], blended))
            throw std::runtime_error(std::string("cannot write ") + argv[3]);
    }
    catch (const std::exception& error)
    {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
