#include "import/tflite/node.hpp"

#include "import/custom.hpp"
#include "import/operands.hpp"
#include "import/quantization.hpp"

#include <flatbuffers/flexbuffers.h>

#include <algorithm>

namespace xmclrt::import::tflite {
namespace {

const std::vector<int>& channelsFirstAxes()
{
    static const std::vector<int> ofEachFileAxis{0, 2, 3, 1};
    return ofEachFileAxis;
}

Quantization quantizationOf(const Expr& x, const QuantizationEntry& entry, DType dtype)
{
    const auto constant = [&](const HostTensor& values) { return x.sibling(x.builder().constant(values)); };
    // Older converters give a bias the axis of its weights.
    const int axis = x.rank() == 1 ? 0 : entry.axis;
    return Quantization{constant(entry.scales), constant(entry.zeroPoints).cast(dtype)}.along(x, axis);
}

} // namespace

Expr Operand::in(Layout wanted) const
{
    if (wanted == layout)
        return value;
    if (wanted == Layout::AsInFile)
        return value.transpose(channelsFirstAxes());
    Shape shape = value.shape();
    if (shape.size() < imageRank)
        shape.insert(shape.begin(), imageRank - shape.size(), 1);
    return value.reshape(shape).transpose({0, 3, 1, 2});
}

Expr fromStored(const Expr& stored, const TensorEntry& tensor)
{
    if (stored.dtype() != tensor.type.dtype)
        fail(ErrorCode::BadModel, "'{}' is declared as {}, but is {}", tensor.name, toString(tensor.type.dtype),
             toString(stored.dtype()));
    if (!tensor.quantization)
        return stored;
    return quantizationOf(stored, *tensor.quantization, tensor.type.dtype).dequantize(stored);
}

Expr toStored(const Expr& value, const TensorEntry& tensor)
{
    if (!tensor.quantization || !isFloat(value.dtype()))
        return value;
    return quantizationOf(value, *tensor.quantization, tensor.type.dtype).quantize(value);
}

Node::Node(const ModelFile& file, const OperatorEntry& entry, std::vector<std::optional<Operand>> inputs, Layout layout)
    : file_(file), entry_(entry), inputs_(std::move(inputs)), inputsRead_(inputs_.size()), layout_(layout)
{
}

const Operand& Node::operand(int index)
{
    if (!hasInput(index))
        fail(ErrorCode::BadModel, "input {} is missing", index);
    inputsRead_[index] = true;
    return inputs_[index].value();
}

std::vector<Expr> Node::inputs()
{
    std::vector<Expr> all{input(0)};
    for (int index = 1; index < static_cast<int>(inputs_.size()); ++index)
        all.push_back(input(index));
    return all;
}

std::optional<Expr> Node::findParameter(int index)
{
    return hasInput(index) ? std::optional(parameter(index)) : std::nullopt;
}

Expr Node::weights()
{
    const Expr x = input(0);
    const Expr declared = input(1);
    const TensorEntry& tensor = file_.tensors[entry_.inputs[1]];
    const bool hasFloatInput = isFloat(file_.tensors[entry_.inputs[0]].type.dtype);
    if (!hasFloatInput || tensor.type.dtype != DType::U8 || !tensor.quantization || !tensor.contents)
        return declared;
    // The first converters that quantised only weights had no int8 type, and declared signed bytes as uint8.
    const Expr steps = x.sibling(x.builder().constant(*tensor.contents)).bitcast(DType::I8);
    const Expr scale = quantizationOf(steps, *tensor.quantization, DType::I8).scale;
    return Operand{steps.cast(DType::F32) * scale}.in(layout_);
}

Expr Node::storedInput(int index)
{
    const Expr value = input(index);
    return toStored(value, file_.tensors[entry_.inputs[index]]);
}

Integers Node::integers(int index, std::optional<std::size_t> count)
{
    const Expr list = parameter(index);
    if (isFloat(list.dtype()))
        fail(ErrorCode::BadModel, "input {} must hold plain integers", index);
    Integers values = list.builder().valueOf(list.value()).toIntegers();
    const std::string name = fmt::format("input {}", index);
    requireCount(name, values.size(), count.value_or(values.size()));
    requireExtents(name, values, INT32_MIN);
    return values;
}

double Node::number(int index)
{
    const Expr scalar = parameter(index);
    requireCount(fmt::format("input {}", index), elementCount(scalar.shape()), 1);
    return scalar.builder().valueOf(scalar.value()).toReals().front();
}

int Node::axis(int64_t fileAxis, const Expr& x) const
{
    const int resolved = resolveAxis(fileAxis, x.rank());
    return layout_ == Layout::ChannelsFirst ? channelsFirstAxes()[resolved] : resolved;
}

Integers Node::customIntegers(int64_t fewest, int64_t most) const
{
    const flatbuffers::Vector<uint8_t>* bytes = entry_.table->custom_options();
    const std::size_t size = bytes != nullptr ? bytes->size() : 0;
    const TensorType type{DType::I32, {std::clamp(static_cast<int64_t>(size / sizeof(int32_t)), fewest, most)}};
    if (bytes == nullptr || size != type.bytes())
        fail(ErrorCode::BadModel, "its custom options must have {} bytes, not {}", type.bytes(), size);
    return HostTensor{type, {file_.bytes, reinterpret_cast<const std::byte*>(bytes->data())}}.toIntegers();
}

std::map<std::string, double> Node::customNumbers() const
{
    const flatbuffers::Vector<uint8_t>* stored = entry_.table->custom_options();
    if (stored == nullptr)
        fail(ErrorCode::BadModel, "its options are missing");
    // The copy is aligned, and ends in a zero because the verifier does not check that a key does.
    std::vector<uint8_t> bytes(stored->begin(), stored->end());
    bytes.push_back(0);
    if (!flexbuffers::VerifyBuffer(bytes.data(), stored->size()) ||
        !flexbuffers::GetRoot(bytes.data(), stored->size()).IsMap())
        fail(ErrorCode::BadModel, "its options are damaged");

    const flexbuffers::Map options = flexbuffers::GetRoot(bytes.data(), stored->size()).AsMap();
    std::map<std::string, double> numbers;
    for (std::size_t i = 0; i < options.size(); ++i)
    {
        const std::string name = options.Keys()[i].AsKey();
        const flexbuffers::Reference value = options.Values()[i];
        // A leading underscore marks a note for the converter.
        if (name[0] == '_')
            continue;
        if (!value.IsNumeric() && !value.IsBool())
            fail(ErrorCode::Unsupported, "the option '{}' is not supported, as it is not a number", name);
        numbers[name] = value.AsDouble();
    }
    return numbers;
}

std::vector<Expr> Node::applyCustomOperator()
{
    if (entry_.table->options() != nullptr)
        fail(ErrorCode::Unsupported, "giving a built-in operator's options to a custom one is not supported");
    OperatorNode attributes;
    if (flatbuffers::VectorLength(entry_.table->custom_options()) > 0)
        for (const auto& [name, number] : customNumbers())
            attributes.numbers[name] = {number};
    return applyCustom(file_.customOperators.at(entry_.type), inputs(), std::move(attributes));
}

void Node::requireAllRead() const
{
    for (std::size_t index = 0; index < inputs_.size(); ++index)
        if (inputs_[index] && !inputsRead_[index])
            fail(ErrorCode::Unsupported, "input {}, '{}', is not supported", index,
                 file_.tensors[entry_.inputs[index]].name);
}

} // namespace xmclrt::import::tflite
