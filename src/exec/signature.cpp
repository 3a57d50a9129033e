#include "exec/signature.hpp"

#include "device/tensor_layout.hpp"
#include "ir/fail.hpp"
#include "vision/image_input.hpp"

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

InputSignature frameSignature(const TensorInfo& declared, const ImageOptions& image, const Frame& frame)
{
    return {vision::placeFrame(image, declared, frame).tensor, {}, 1, image};
}

/// A frame in no memory, of the shape's height and width.
Frame frameOfShape(const Shape& shape, const std::string& name)
{
    if (shape.size() != 2 || std::max(shape[0], shape[1]) > INT32_MAX || std::min(shape[0], shape[1]) < 1)
        fail(ErrorCode::InvalidArgument, "input '{}' takes a frame, so its shape is a height and a width, not {}", name,
             toString(shape));
    const Frame frame{
        nullptr, 0, static_cast<std::size_t>(shape[1]), static_cast<int>(shape[1]), static_cast<int>(shape[0]), 1};
    vision::checkedFrameBytes(frame);
    return frame;
}

} // namespace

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
        signature.push_back(isImage ? frameSignature(input, image->second, frameOfShape(shape, input.name))
                                    : tensorSignature(input, {input.type.dtype, shape}, {}));
    }
    return signature;
}

Signature signatureOf(const std::vector<TensorInfo>& declared, const GraphOptions& options,
                      const std::vector<Argument>& inputs, const Context& context)
{
    if (inputs.size() != declared.size())
        fail(ErrorCode::InvalidArgument, "the model takes {} inputs, but {} were given", declared.size(),
             inputs.size());

    Signature signature;
    for (std::size_t i = 0; i < inputs.size(); ++i)
    {
        const std::string& name = declared[i].name;
        const auto image = options.images.find(name);
        const auto* frame = std::get_if<Frame>(&inputs[i]);
        if ((frame != nullptr) != (image != options.images.end()))
            fail(ErrorCode::InvalidArgument, "input '{}' takes {}", name,
                 frame != nullptr ? "a tensor, since it has no image options" : "a frame");
        if (frame != nullptr)
        {
            checkOwner(frame->buffer, context, name);
            checkFits(frame->buffer, frame->offset, vision::checkedFrameBytes(*frame), name);
            signature.push_back(frameSignature(declared[i], image->second, *frame));
            continue;
        }
        const auto& tensor = std::get<DeviceTensor>(inputs[i]);
        signature.push_back(tensorSignature(declared[i], tensor.type, tensor.strides));
        checkOwner(tensor.buffer, context, name);
        checkLayout(tensor, name);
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
