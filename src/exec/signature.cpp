#include "exec/signature.hpp"

#include "device/tensor_layout.hpp"
#include "ir/fail.hpp"
#include "vision/frames.hpp"
#include "vision/heads.hpp"

#include <algorithm>

namespace xmclrt::exec {
namespace {

bool declaresOneItem(const TensorInfo& input)
{
    return input.hasShape && input.type.rank() > 0 && input.type.shape[0] == 1;
}

/// Throws unless the model has the input.
template <typename Inputs>
auto& inputNamed(Inputs& inputs, const std::string& name)
{
    const auto input = std::find_if(inputs.begin(), inputs.end(), [&](const auto& info) { return info.name == name; });
    if (input == inputs.end())
        fail(ErrorCode::InvalidArgument, "the model has no input '{}'", name);
    return *input;
}

InputSignature frameSignature(const TensorInfo& declared, const ImageOptions& image, const Shape& shape)
{
    if (shape.size() != 2)
        fail(ErrorCode::InvalidArgument, "input '{}' takes a frame, so its shape is a height and a width, not {}",
             declared.name, toString(shape));
    vision::checkFrameSize(shape[1], shape[0]);
    return {vision::placeFrame(image, declared, {shape[1], shape[0]}).tensor, {}, 1, vision::FrameKind{}};
}

void checkTask(const ModelInfo& model, const GraphOptions& options)
{
    const std::vector<std::string> outputs = outputNamesOf(model, options);
    for (const auto& [name, image] : options.imageOutputs)
        if (std::find(outputs.begin(), outputs.end(), name) == outputs.end())
            fail(ErrorCode::InvalidArgument, "the graph has no output '{}' to make an image of", name);
    if (std::holds_alternative<std::monostate>(options.task))
        return;
    if (model.inputs.size() != 1 || options.images.empty() || !options.outputs.empty() || !options.imageOutputs.empty())
        fail(ErrorCode::InvalidArgument, "a task needs one input, which takes a frame, and all the model's outputs");
    if (const auto* detection = std::get_if<DetectionOptions>(&options.task))
        vision::checkDetectionOptions(*detection, model);
    if (const auto* classification = std::get_if<ClassificationOptions>(&options.task);
        classification && classification->count < 1)
        fail(ErrorCode::InvalidArgument, "a classifier must return at least one class, not {}", classification->count);
}

} // namespace

std::vector<std::string> outputNamesOf(const ModelInfo& model, const GraphOptions& options)
{
    std::vector<std::string> names = options.outputs;
    if (names.empty())
        for (const TensorInfo& output : model.outputs)
            names.push_back(output.name);
    return names;
}

bool hasFixedShape(const TensorInfo& input)
{
    const Shape& shape = input.type.shape;
    return input.hasShape && std::none_of(shape.begin(), shape.end(), [](int64_t size) { return size < 0; });
}

InputSignature tensorSignature(const TensorInfo& declared, const TensorType& given, const Strides& strides)
{
    if (given.dtype != declared.type.dtype)
        fail(ErrorCode::InvalidArgument, "input '{}' must be {}, but is {}; convert it first", declared.name,
             toString(declared.type.dtype), toString(given.dtype));

    InputSignature signature{given, strides.empty() ? denseStrides(given.shape) : strides, 1, {}};
    Shape& item = signature.type.shape;
    if (declaresOneItem(declared) && !item.empty() && item[0] > 1)
        std::swap(item[0], signature.batch);
    const Shape& shape = declared.type.shape;
    const auto fits = [](int64_t expected, int64_t actual) { return expected < 0 || expected == actual; };
    if (declared.hasShape && !std::equal(shape.begin(), shape.end(), item.begin(), item.end(), fits))
        fail(ErrorCode::InvalidArgument,
             "input '{}' must have the shape {}, but has {}; resize it, or ask for this shape in place of the model's",
             declared.name, toString(shape), toString(given.shape));
    return signature;
}

TensorInfo withShape(TensorInfo declared, const Shape& shape)
{
    if (declared.hasShape && declared.type.shape.size() != shape.size())
        fail(ErrorCode::InvalidArgument,
             "input '{}' has the shape {}, so it cannot be given {}, which has another rank", declared.name,
             toString(declared.type.shape), toString(shape));
    const bool isBatched = declaresOneItem(declared);
    declared.hasShape = true;
    declared.type.shape = shape;
    if (isBatched)
        declared.type.shape[0] = 1;
    return declared;
}

std::vector<TensorInfo> declaredInputs(const Model& model, const GraphOptions& options)
{
    std::vector<TensorInfo> inputs = model.info().inputs;
    for (const auto& [name, shape] : options.shapes)
        inputNamed(inputs, name) = withShape(inputNamed(inputs, name), shape);
    for (const auto& [name, image] : options.images)
        vision::checkImageInput(image, inputNamed(inputs, name));
    checkTask(model.info(), options);
    return inputs;
}

Signature signatureFor(const std::vector<TensorInfo>& declared, const GraphOptions& options, const InputShapes& shapes)
{
    for (const auto& [name, shape] : shapes)
        inputNamed(declared, name);
    Signature signature;
    for (const TensorInfo& input : declared)
    {
        const auto image = options.images.find(input.name);
        const auto given = shapes.find(input.name);
        const bool isImage = image != options.images.end();
        if (given == shapes.end() && (isImage ? vision::sizeFollowsFrame(image->second, input) : !hasFixedShape(input)))
            fail(ErrorCode::InvalidArgument, "the model leaves the size of input '{}' open; give its shape",
                 input.name);
        const Shape shape = given != shapes.end() ? given->second : isImage ? Shape{1, 1} : input.type.shape;
        signature.push_back(isImage ? frameSignature(input, image->second, shape)
                                    : tensorSignature(input, {input.type.dtype, shape}, {}));
    }
    return signature;
}

void checkOutputs(const std::vector<DeviceTensor>& outputs, const std::vector<TensorType>& types,
                  const Context& context)
{
    if (outputs.size() != types.size())
        fail(ErrorCode::InvalidArgument, "the graph has {} outputs, but {} were given", types.size(), outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i)
    {
        if (outputs[i].type != types[i] || stridesOf(outputs[i]) != denseStrides(types[i].shape))
            fail(ErrorCode::InvalidArgument, "output {} must be a row-major {} tensor", i, toString(types[i]));
        const std::string name = fmt::format("output {}", i);
        checkOwner(outputs[i].buffer, context, name);
        checkLayout(outputs[i], name);
    }
}

} // namespace xmclrt::exec
