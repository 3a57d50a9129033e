#include "import/onnx/node.hpp"

#include "import/onnx/translation.hpp"

namespace xmclrt::import::onnx {

Node::Node(const NodeProto& proto, int64_t opset, Translation& scope, std::vector<std::optional<ir::Value>> inputs)
    : proto_(proto), opset_(opset), scope_(scope), builder_(scope.builder()), inputs_(std::move(inputs)),
      inputsRead_(inputs_.size())
{
}

std::optional<Expr> Node::findInput(int index)
{
    if (index >= inputCount() || !inputs_[index])
        return std::nullopt;
    inputsRead_[index] = true;
    return expr(*inputs_[index]);
}

Expr Node::input(int index)
{
    if (const std::optional<Expr> found = findInput(index))
        return *found;
    fail(ErrorCode::BadModel, "input {} is missing", index);
}

std::vector<Expr> Node::inputs()
{
    std::vector<Expr> all{input(0)};
    for (int index = 1; index < inputCount(); ++index)
        all.push_back(input(index));
    return all;
}

Integers Node::integerInput(int index)
{
    const Expr operand = input(index);
    if (isFloat(operand.dtype()))
        fail(ErrorCode::BadModel, "input {} must hold integers, not {}", index, toString(operand.dtype()));
    return builder_.valueOf(operand.value()).toIntegers();
}

std::optional<Integers> Node::findIntegerInput(int index)
{
    return findInput(index) ? std::optional(integerInput(index)) : std::nullopt;
}

int64_t Node::singleInteger(int index)
{
    const Integers values = integerInput(index);
    if (values.size() != 1)
        fail(ErrorCode::BadModel, "input {} must hold one integer, not {}", index, values.size());
    return values.front();
}

std::vector<float> Node::floatInput(int index)
{
    const std::optional<Expr> operand = findInput(index);
    return operand ? builder_.valueOf(operand->value()).toFloats() : std::vector<float>();
}

double Node::scalarInput(int index)
{
    const Expr operand = input(index);
    if (elementCount(operand.shape()) != 1)
        fail(ErrorCode::BadModel, "input {} must be a scalar, not {}", index, toString(operand.shape()));
    return builder_.valueOf(operand.value()).toReals().front();
}

std::optional<Integers> Node::findList(const std::string& name, int inputIndex, int firstOpsetAsInput)
{
    return opset_ < firstOpsetAsInput ? findAttribute<Integers>(name) : findIntegerInput(inputIndex);
}

Integers Node::list(const std::string& name, int inputIndex, int firstOpsetAsInput)
{
    return required(findList(name, inputIndex, firstOpsetAsInput), name);
}

const Attribute* Node::readAttribute(const std::string& name)
{
    const auto found = proto_.attributes.find(name);
    if (found == proto_.attributes.end())
        return nullptr;
    attributesRead_.insert(name);
    return &found->second;
}

void Node::requireAllRead() const
{
    for (const auto& [name, value] : proto_.attributes)
        if (attributesRead_.count(name) == 0)
            fail(ErrorCode::Unsupported, "the attribute '{}' is not supported at opset {}", name, opset_);
    for (std::size_t index = 0; index < inputs_.size(); ++index)
        if (inputs_[index] && !inputsRead_[index])
            fail(ErrorCode::Unsupported, "input {}, '{}', is not supported at opset {}", index, proto_.inputs[index],
                 opset_);
}

} // namespace xmclrt::import::onnx
