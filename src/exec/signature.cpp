#include "exec/signature.hpp"

#include "device/check.hpp"
#include "ir/fail.hpp"
#include "vision/image_input.hpp"

#include <algorithm>

namespace xmclrt::exec {
namespace {

Strides stridesOf(const DeviceTensor& tensor)
{
    return tensor.strides.empty() ? denseStrides(tensor.type.shape) : tensor.strides;
}

/// How many elements lie from the first to the last, with the gaps.
int64_t spanOf(const Shape& shape, const Strides& strides)
{
    int64_t span = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        span += (shape[axis] - 1) * strides[axis];
    return elementCount(shape) == 0 ? 0 : span;
}

/// Kernels trust the sizes that they are given, so the buffer must hold them.
void checkFits(cl_mem buffer, std::size_t end, const std::string& name)
{
    std::size_t bytes = 0;
    if (buffer != nullptr)
        check(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr), "clGetMemObjectInfo");
    if (end > bytes)
        fail(ErrorCode::InvalidArgument, "'{}' reaches to byte {}, but its buffer has {}", name, end, bytes);
}

void checkLayout(const DeviceTensor& tensor, const std::string& name)
{
    const Strides strides = stridesOf(tensor);
    const std::size_t size = byteSize(tensor.type.dtype);
    const auto isValid = [](int64_t stride) { return stride >= 0 && stride <= INT32_MAX; };
    if (strides.size() != tensor.type.shape.size() || !std::all_of(strides.begin(), strides.end(), isValid) ||
        tensor.offset % size != 0)
        fail(ErrorCode::InvalidArgument,
             "'{}' needs a stride for each axis, none negative, and an offset that is a multiple of {}", name, size);
    if (const int64_t span = spanOf(tensor.type.shape, strides); span > 0)
        checkFits(tensor.buffer, tensor.offset + span * size, name);
}

bool declaresOneItem(const TensorInfo& input)
{
    return input.hasShape && input.type.rank() > 0 && input.type.shape[0] == 1;
}

} // namespace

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
    const auto named = [&](const std::string& name) -> TensorInfo& {
        const auto input =
            std::find_if(inputs.begin(), inputs.end(), [&](const TensorInfo& info) { return info.name == name; });
        if (input == inputs.end())
            fail(ErrorCode::InvalidArgument, "the model has no input '{}'", name);
        return *input;
    };
    for (const auto& [name, shape] : options.shapes)
        named(name) = withShape(named(name), shape);
    for (const auto& [name, image] : options.images)
        vision::checkImageInput(image, named(name));
    return inputs;
}

Signature signatureOf(const std::vector<TensorInfo>& declared, const GraphOptions& options,
                      const std::vector<Argument>& inputs)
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
            checkFits(frame->buffer, frame->offset + vision::checkedFrameBytes(*frame), name);
            signature.push_back({vision::placeFrame(image->second, declared[i], *frame).tensor, {}, 1, image->second});
            continue;
        }
        const auto& tensor = std::get<DeviceTensor>(inputs[i]);
        signature.push_back(tensorSignature(declared[i], tensor.type, tensor.strides));
        checkLayout(tensor, name);
    }
    return signature;
}

void checkOutputs(const std::vector<DeviceTensor>& outputs, const std::vector<TensorType>& types)
{
    if (outputs.size() != types.size())
        fail(ErrorCode::InvalidArgument, "the graph has {} outputs, but {} were given", types.size(), outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i)
    {
        if (outputs[i].type != types[i] || stridesOf(outputs[i]) != denseStrides(types[i].shape))
            fail(ErrorCode::InvalidArgument, "output {} must be a row-major {} tensor", i, toString(types[i]));
        checkLayout(outputs[i], fmt::format("output {}", i));
    }
}

} // namespace xmclrt::exec
