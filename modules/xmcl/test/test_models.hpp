// Small models for the tests and the perf tests, so that these need no files.
#pragma once

#include "onnx_writer.hpp"

namespace opencv_test {

using xmclrt::DType;
using xmclrt::Shape;
using xmclrt::test::Ints;
using xmclrt::test::OnnxWriter;

/// Of the grids in YOLOX's and YuNet's heads.
constexpr int kStrides[] = {8, 16, 32};

inline std::vector<uchar> fileContents(const OnnxWriter& writer)
{
    const std::vector<std::byte> bytes = writer.bytes();
    const auto* first = reinterpret_cast<const uchar*>(bytes.data());
    return {first, first + bytes.size()};
}

inline Ptr<Model> modelOf(const OnnxWriter& writer)
{
    return readModel(fileContents(writer));
}

/// Has the input "x".
inline Ptr<Model> identityModel(const Shape& shape, DType dtype = DType::F32)
{
    return modelOf(OnnxWriter().input("x", {dtype, shape}).node("Identity", {"x"}, {"y"}).output("y", dtype));
}

inline OnnxWriter sumAndDifference(const Shape& shape, DType dtype = DType::F32)
{
    return OnnxWriter()
        .input("a", {dtype, shape})
        .input("b", {dtype, shape})
        .node("Add", {"a", "b"}, {"sum"})
        .node("Sub", {"a", "b"}, {"difference"})
        .output("sum", {dtype, shape})
        .output("difference", {dtype, shape});
}

inline OnnxWriter imageInput(Size size)
{
    return OnnxWriter().input("image", {DType::F32, {1, 3, size.height, size.width}});
}

struct ConstantOutput
{
    std::string name;
    Shape shape;
    std::vector<double> values;
};

/// Gives the same outputs for every image.
inline Ptr<Model> constantModel(Size input, const std::vector<ConstantOutput>& outputs)
{
    OnnxWriter writer = imageInput(input);
    for (const auto& [name, shape, values] : outputs)
        writer.initializer(name + ".values", xmclrt::HostTensor::fromReals({DType::F32, shape}, values))
            .node("Identity", {name + ".values"}, {name})
            .output(name, {DType::F32, shape});
    return modelOf(writer);
}

/// A classifier whose three logits are the means of its input's channels.
inline OnnxWriter meanColourWriter(int side)
{
    return imageInput({side, side})
        .node("GlobalAveragePool", {"image"}, {"means"})
        .node("Flatten", {"means"}, {"logits"})
        .output("logits");
}

inline Ptr<Model> meanColourModel(int side)
{
    return modelOf(meanColourWriter(side));
}

/// Caps its input at the attribute "limit", and says which elements were over it.
inline CustomOperator capOperator()
{
    CustomOperator cap;
    cap.kernelName = "cap";
    cap.source = R"(
        kernel void cap(XMCL_ARRAY(float, x), XMCL_ARRAY(float, capped), XMCL_ARRAY(uchar, was_over), float limit)
        {
            const int i = get_global_id(0);
            XMCL_DATA(capped)[i] = fmin(XMCL_DATA(x)[i], limit);
            XMCL_DATA(was_over)[i] = XMCL_DATA(x)[i] > limit;
        })";
    cap.inferShapes = [](const OperatorNode& node) {
        OperatorLaunch launch;
        launch.outputs = {node.inputs.at(0), {"uint8", node.inputs.at(0).shape}};
        launch.args = {static_cast<float>(node.numbers.at("limit").at(0))};
        return launch;
    };
    return cap;
}

/// Doubles and transposes a 1x2x3 input, caps it at 7, and negates it.
inline Ptr<Model> modelWithCustomOperator(const CustomOperator& cap = capOperator())
{
    ReadParams params;
    params.operators["own.Cap"] = cap;
    return readModel(fileContents(OnnxWriter()
                                      .input("x", {DType::F32, {1, 2, 3}})
                                      .node("Add", {"x", "x"}, {"doubled"})
                                      .node("Transpose", {"doubled"}, {"turned"}, {{"perm", Ints{0, 2, 1}}})
                                      .node("Cap", {"turned"}, {"capped", "was_over"}, {{"limit", 7}}, "own")
                                      .node("Neg", {"capped"}, {"y"})
                                      .output("y")
                                      .output("was_over", DType::U8)),
                     params);
}

/// Five strided convolutions with random weights, under a head in YOLOX's form with three classes.
inline Ptr<Model> convolutionalDetectorModel(int side)
{
    constexpr int columns = 5 + 3;
    OnnxWriter writer = imageInput({side, side}).integers("rows", {1, columns, -1});
    RNG rng(1);
    const auto convolve = [&](const std::string& from, const std::string& to, const Shape& kernel, int stride,
                              double gain) {
        std::vector<double> weights(xmclrt::elementCount(kernel));
        rng.fill(weights, RNG::NORMAL, 0, gain / std::sqrt(double(kernel[1] * kernel[2] * kernel[3])));
        writer.initializer(to + ".weights", xmclrt::HostTensor::fromReals({DType::F32, kernel}, weights))
            .node("Conv", {from, to + ".weights"}, {to},
                  {{"strides", Ints{stride, stride}}, {"pads", Ints(4, kernel[2] / 2)}});
    };

    std::string features = "image";
    int channels = 3;
    std::vector<std::string> heads;
    for (int stride = 2; stride <= 32; stride *= 2)
    {
        const std::string name = "stride" + std::to_string(stride);
        convolve(features, name, {8 * stride, channels, 3, 3}, 2, stride == 2 ? 1 / 128.0 : 1.4);
        features = name + ".relu";
        channels = 8 * stride;
        writer.node("Relu", {name}, {features});
        if (stride < kStrides[0])
            continue;
        convolve(features, name + ".head", {columns, channels, 1, 1}, 1, 1);
        writer.node("Reshape", {name + ".head", "rows"}, {heads.emplace_back(name + ".rows")});
    }
    return modelOf(writer.node("Concat", heads, {"joined"}, {{"axis", 2}})
                       .node("Sigmoid", {"joined"}, {"bounded"})
                       .node("Transpose", {"bounded"}, {"output"}, {{"perm", Ints{0, 2, 1}}})
                       .output("output"));
}

} // namespace opencv_test
