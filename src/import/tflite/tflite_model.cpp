#include "import/tflite/tflite_model.hpp"

#include "import/tflite/operators.hpp"
#include "import/unsupported.hpp"

#include <algorithm>

namespace xmclrt::import::tflite {
namespace {

const OperatorTable& operators()
{
    static const OperatorTable all = [] {
        OperatorTable table;
        for (const auto family :
             {constantOperators, detectionOperators, elementwiseOperators, indexingOperators, layerOperators,
              reductionOperators, shapeOperators, slicingOperators, unpoolingOperators})
            table.merge(family());
        return table;
    }();
    return all;
}

Outputs customOperator(Node& node)
{
    return node.applyCustomOperator();
}

ModelInfo describe(const ModelFile& file)
{
    ModelInfo info{"TFLite", {}, {}, {}, {}};
    for (const int index : file.inputs)
        info.inputs.push_back({file.tensors[index].name, file.tensors[index].type});
    for (const int index : file.outputs)
        info.outputs.push_back({file.tensors[index].name, file.tensors[index].type});
    for (const OperatorEntry& entry : file.operators)
        ++info.operators[entry.type];
    for (const auto& [type, count] : info.operators)
        if (operators().count(type) == 0 && file.customOperators.count(type) == 0)
            info.unsupported.push_back(type);
    info.unsupported.insert(info.unsupported.end(), file.unsupported.begin(), file.unsupported.end());
    return info;
}

Layout chooseLayout(Works works, const std::vector<std::optional<Operand>>& inputs)
{
    if (works != Works::InEither)
        return works == Works::ChannelsFirst ? Layout::ChannelsFirst : Layout::AsInFile;
    const auto isChannelsFirst = [](const auto& input) { return input && input->layout == Layout::ChannelsFirst; };
    const auto exceedsImage = [](const auto& input) { return input && input->value.rank() > imageRank; };
    return std::any_of(inputs.begin(), inputs.end(), isChannelsFirst) &&
                   std::none_of(inputs.begin(), inputs.end(), exceedsImage)
               ? Layout::ChannelsFirst
               : Layout::AsInFile;
}

bool areQuantizedAlike(const TensorEntry& first, const TensorEntry& second)
{
    return first.quantization && second.quantization && first.type.dtype == second.type.dtype &&
           first.quantization->scales.toFloats() == second.quantization->scales.toFloats() &&
           first.quantization->zeroPoints.toIntegers() == second.quantization->zeroPoints.toIntegers();
}

/// One pass over a model that adds to a builder what some of its tensors depend on.
class Translation
{
public:
    Translation(const ModelFile& file, ir::Builder& builder, const std::vector<ir::Value>& inputs)
        : file_(file), builder_(builder)
    {
        if (inputs.size() != file.inputs.size())
            fail(ErrorCode::InvalidArgument, "the model takes {} inputs, not {}", file.inputs.size(), inputs.size());
        for (std::size_t i = 0; i < inputs.size(); ++i)
            operands_.emplace(file.inputs[i], Operand{fromStored({builder, inputs[i]}, file.tensors[file.inputs[i]])});
    }

    std::vector<ir::Value> compute(const std::vector<int>& wanted)
    {
        const std::vector<const OperatorEntry*> entries = findNeeded(wanted);
        for (auto entry = entries.begin(); entry != entries.end(); ++entry)
        {
            try
            {
                translateNamingErrors(**entry);
            }
            catch (ir::ValueNeeded& needed)
            {
                addKnownValues(wanted, needed.stillInUse);
                for (; entry != entries.end(); ++entry)
                    addKnownValues((*entry)->inputs, needed.stillInUse);
                throw;
            }
        }
        std::vector<ir::Value> results;
        results.reserve(wanted.size());
        for (const int index : wanted)
        {
            const Operand& result = operand(index);
            const Operand stored{toStored(result.value, file_.tensors[index]), result.layout};
            results.push_back(stored.in(Layout::AsInFile).value());
        }
        return results;
    }

private:
    void addKnownValues(const std::vector<int>& indices, std::set<ir::Value>& values) const
    {
        for (const int index : indices)
            if (const auto known = operands_.find(index); known != operands_.end())
                values.insert(known->second.value.value());
    }

    /// The operators that these tensors depend on, in the model's order.
    std::vector<const OperatorEntry*> findNeeded(const std::vector<int>& wanted) const
    {
        std::set<int> needed(wanted.begin(), wanted.end());
        std::vector<const OperatorEntry*> entries;
        for (auto entry = file_.operators.rbegin(); entry != file_.operators.rend(); ++entry)
        {
            if (std::any_of(entry->outputs.begin(), entry->outputs.end(), [&](int i) { return needed.count(i) != 0; }))
            {
                needed.insert(entry->inputs.begin(), entry->inputs.end());
                entries.push_back(&*entry);
            }
        }
        std::reverse(entries.begin(), entries.end());
        return entries;
    }

    const Operand& operand(int index)
    {
        if (const auto known = operands_.find(index); known != operands_.end())
            return known->second;
        const TensorEntry& tensor = file_.tensors[index];
        if (!tensor.contents)
            fail(ErrorCode::BadModel, "'{}' is read before anything has computed it", tensor.name);
        const Expr stored(builder_, builder_.constant(*tensor.contents));
        return operands_.emplace(index, Operand{fromStored(stored, tensor)}).first->second;
    }

    void translateNamingErrors(const OperatorEntry& entry)
    {
        // The format has no names for operators.
        const std::string& name = file_.tensors[entry.outputs.front()].name;
        try
        {
            builder_.setName(name);
            translate(entry, file_.customOperators.count(entry.type) != 0 ? Operator{Works::AsInFile, customOperator}
                                                                          : operators().at(entry.type));
        }
        catch (const Error& error)
        {
            fail(error.code(), "node '{}' ({}): {}", name, entry.type, error.what());
        }
    }

    void translate(const OperatorEntry& entry, const Operator& definition)
    {
        std::vector<std::optional<Operand>> inputs;
        inputs.reserve(entry.inputs.size());
        for (const int index : entry.inputs)
            inputs.push_back(index == absentTensor ? std::nullopt : std::optional(operand(index)));
        const Layout layout = chooseLayout(definition.works, inputs);
        Node node(file_, entry, std::move(inputs), layout);
        const std::vector<Expr> results = definition.translate(node).values;
        node.requireAllRead();
        if (results.size() != entry.outputs.size())
            fail(ErrorCode::BadModel, "it has {} outputs, not {}", results.size(), entry.outputs.size());

        for (std::size_t i = 0; i < results.size(); ++i)
        {
            const TensorEntry& tensor = file_.tensors[entry.outputs[i]];
            if (layout == Layout::ChannelsFirst && tensor.quantization &&
                tensor.quantization->scales.type.elements() > 1)
                fail(ErrorCode::Unsupported, "an image that is quantised along an axis is not supported");
            const bool isRounded = definition.onlyCopies && keepsQuantization(entry, tensor);
            const Expr value = isRounded ? results[i] : fromStored(toStored(results[i], tensor), tensor);
            operands_.insert_or_assign(entry.outputs[i], Operand{value, layout});
        }
    }

    /// Inputs of plain integers, which say what to copy, do not count.
    bool keepsQuantization(const OperatorEntry& entry, const TensorEntry& output) const
    {
        bool isAlike = false;
        for (const int index : entry.inputs)
        {
            if (index == absentTensor || !isFloat(operands_.at(index).value.dtype()))
                continue;
            isAlike = areQuantizedAlike(file_.tensors[index], output);
            if (!isAlike)
                break;
        }
        return isAlike;
    }

    const ModelFile& file_;
    ir::Builder& builder_;
    std::map<int, Operand> operands_;
};

class TfliteModel final : public Model
{
public:
    explicit TfliteModel(ModelFile file) : file_(std::move(file)), info_(describe(file_))
    {
        // Without its tensors and their types, a model cannot even be described truthfully.
        if (!file_.unsupported.empty())
            refuseUnsupported(info_.unsupported);
    }

    const ModelInfo& info() const override { return info_; }

    std::vector<ir::Value> build(ir::Builder& builder, const std::vector<ir::Value>& inputs,
                                 const std::vector<std::string>& outputNames) const override
    {
        requireSupported();
        std::vector<int> wanted;
        wanted.reserve(outputNames.size());
        for (const std::string& name : outputNames)
            wanted.push_back(indexOf(name));
        return Translation(file_, builder, inputs).compute(wanted);
    }

private:
    int indexOf(const std::string& name) const
    {
        for (std::size_t index = 0; index < file_.tensors.size(); ++index)
            if (file_.tensors[index].name == name)
                return static_cast<int>(index);
        std::vector<std::string> outputNames;
        for (const TensorInfo& output : info_.outputs)
            outputNames.push_back(output.name);
        fail(ErrorCode::InvalidArgument, "the model has no tensor named '{}'; its outputs are {}", name,
             fmt::join(outputNames, ", "));
    }

    ModelFile file_;
    ModelInfo info_;
};

} // namespace

bool hasSignature(std::string_view file)
{
    constexpr std::size_t headerBytes = 8;
    return file.size() >= headerBytes && schema::ModelBufferHasIdentifier(file.data());
}

std::shared_ptr<const Model> loadModel(std::vector<std::byte> bytes, const CustomOperators& customOperators)
{
    ModelFile file = readModel(std::move(bytes));
    file.customOperators = customOperators;
    return std::make_shared<TfliteModel>(std::move(file));
}

} // namespace xmclrt::import::tflite
