// Shows the tensor that a graph makes of a frame, and what it should be.
#pragma once

namespace opencv_test {

const Size kInputSize(45, 38);

/// The planar tensor for an image that has the input's size.
inline Mat tensorOf(Mat image, const ImageParams& params, int channels = 3)
{
    if (image.channels() != channels)
        cvtColor(image, image, image.channels() == 1 ? COLOR_GRAY2BGR : COLOR_BGRA2BGR);
    Mat tensor({1, channels, image.rows, image.cols}, CV_32F);
    for (int channel = 0; channel < channels; ++channel)
    {
        Mat pixels;
        extractChannel(image, pixels, params.swapRB ? channels - 1 - channel : channel);
        Mat plane(image.size(), CV_32F, tensor.ptr(0, channel));
        pixels.convertTo(plane, CV_32F, params.scale[channel], -params.mean[channel] * params.scale[channel]);
    }
    return tensor;
}

/// A graph whose output is the tensor that it makes of a frame.
inline Ptr<Graph> showInput(const ImageParams& image, const Shape& shape = {1, 3, kInputSize.height, kInputSize.width},
                            Precision precision = PRECISION_FP32)
{
    GraphParams params;
    params.precision = precision;
    params.setImage("x", image);
    return Graph::create(identityModel(shape), params);
}

inline Mat runOn(const Ptr<Graph>& graph, InputArray frame)
{
    Mat tensor;
    graph->run(frame, tensor);
    return tensor;
}

/// One grey level, and the rounding of the type that holds it.
inline double oneLevel(Precision precision = PRECISION_FP32)
{
    return precision == PRECISION_FP16 ? 1.125 : 1.001;
}

} // namespace opencv_test
