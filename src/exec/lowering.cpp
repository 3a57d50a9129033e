#include "exec/lowering.hpp"

#include "ir/fail.hpp"
#include "passes/simplify.hpp"

#include <algorithm>

namespace xmclrt::exec {

bool InputSignature::operator==(const InputSignature& other) const
{
    if (type != other.type || strides != other.strides || value.has_value() != other.value.has_value())
        return false;
    return !value || !other.value ||
           std::equal(value->data.get(), value->data.get() + type.bytes(), other.value->data.get());
}

void checkInput(const TensorInfo& declared, const TensorType& given)
{
    const Shape& shape = declared.type.shape;
    const auto fits = [](int64_t expected, int64_t actual) { return expected < 0 || expected == actual; };
    if (given.dtype != declared.type.dtype)
        fail(ErrorCode::InvalidArgument, "input '{}' must be {}, but is {}; convert it first", declared.name,
             toString(declared.type.dtype), toString(given.dtype));
    if (declared.hasShape && !std::equal(shape.begin(), shape.end(), given.shape.begin(), given.shape.end(), fits))
        fail(ErrorCode::InvalidArgument, "input '{}' must have the shape {}, but has {}; resize or reshape it first",
             declared.name, toString(shape), toString(given.shape));
}

ir::Graph lower(const Model& model, const Signature& signature, const std::vector<std::string>& outputNames,
                const Head& head)
{
    ir::Builder builder;
    std::vector<ir::Value> inputs;
    const int count = static_cast<int>(signature.size());
    for (int index = 0; index < count; ++index)
    {
        const InputSignature& input = signature[index];
        builder.setName(model.info().inputs[index].name);
        if (input.image)
            inputs.push_back(vision::addImageInput(builder, *input.image, model.info().inputs[index], input.type, index,
                                                   count + index));
        else
            inputs.push_back(input.value ? builder.constant(*input.value)
                                         : builder.input({index, input.strides}, input.type));
    }
    std::vector<ir::Value> outputs = model.build(builder, inputs, outputNames);
    if (head)
        outputs = head(builder, signature, outputs);
    return passes::simplify(std::move(builder).finish(std::move(outputs)));
}

std::vector<std::string> chooseOutputs(const Model& model, const std::vector<std::string>& wanted)
{
    std::vector<std::string> names;
    std::string list;
    for (const TensorInfo& output : model.info().outputs)
    {
        names.push_back(output.name);
        list += fmt::format("{}'{}'", list.empty() ? "" : ", ", output.name);
    }
    for (const std::string& name : wanted)
        if (std::find(names.begin(), names.end(), name) == names.end())
            fail(ErrorCode::InvalidArgument, "the model has no output '{}'; its outputs are {}", name, list);
    return wanted.empty() ? names : wanted;
}

} // namespace xmclrt::exec
