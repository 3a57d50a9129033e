#include "import/onnx/onnx_model.hpp"

#include "import/onnx/model_reader.hpp"
#include "import/onnx/node_order.hpp"
#include "import/onnx/operators.hpp"
#include "import/unsupported.hpp"

#include <algorithm>

namespace xmclrt::import::onnx {
namespace {

/// Old exporters list every weight among the inputs.
void removeInitializedInputs(ModelProto& model)
{
    const auto isInitialized = [&](const TensorInfo& input) { return model.initializers.count(input.name) != 0; };
    model.inputs.erase(std::remove_if(model.inputs.begin(), model.inputs.end(), isInitialized), model.inputs.end());
}

std::string qualifiedType(const NodeProto& node)
{
    return node.domain.empty() ? node.type : node.domain + "." + node.type;
}

ModelInfo describe(const ModelProto& model)
{
    ModelInfo info{fmt::format("ONNX opset {}", model.opset), model.inputs, model.outputs, {}, {}};
    for (const NodeProto& node : model.nodes)
        ++info.operators[qualifiedType(node)];

    if (model.opset > newestOpset)
        info.unsupported.push_back(fmt::format("opset {} (the newest is {})", model.opset, newestOpset));
    for (const auto& [type, count] : info.operators)
    {
        const auto found = operators().find(type);
        if (found == operators().end())
            info.unsupported.push_back(type);
        else if (model.opset < found->second.firstOpset)
            info.unsupported.push_back(fmt::format("{} before opset {}", type, found->second.firstOpset));
    }
    info.unsupported.insert(info.unsupported.end(), model.unsupported.begin(), model.unsupported.end());
    return info;
}

/// One pass over a model that adds to a builder what some of its tensors depend on.
class Translation
{
public:
    Translation(const ModelProto& model, ir::Builder& builder, const std::vector<ir::Value>& inputs)
        : model_(model), builder_(builder)
    {
        if (inputs.size() != model.inputs.size())
            fail(ErrorCode::InvalidArgument, "the model takes {} inputs, not {}", model.inputs.size(), inputs.size());
        for (std::size_t i = 0; i < inputs.size(); ++i)
            values_.emplace(model.inputs[i].name, inputs[i]);
    }

    std::vector<ir::Value> compute(const std::vector<std::string>& names)
    {
        const std::vector<const NodeProto*> nodes = markNeeded(names);
        for (auto node = nodes.begin(); node != nodes.end(); ++node)
        {
            try
            {
                translateNamingErrors(**node);
            }
            catch (ir::ValueNeeded& needed)
            {
                addKnownValues(names, needed.stillInUse);
                for (; node != nodes.end(); ++node)
                    addKnownValues((*node)->inputs, needed.stillInUse);
                throw;
            }
        }
        std::vector<ir::Value> results;
        for (const std::string& name : names)
            results.push_back(valueNamed(name));
        return results;
    }

private:
    void addKnownValues(const std::vector<std::string>& names, std::set<ir::Value>& values) const
    {
        for (const std::string& name : names)
            if (const auto known = values_.find(name); known != values_.end())
                values.insert(known->second);
    }

    bool isNeeded(const std::string& name) const { return !name.empty() && needed_.count(name) != 0; }

    /// Returns the nodes that these tensors depend on, in the model's order.
    std::vector<const NodeProto*> markNeeded(const std::vector<std::string>& names)
    {
        needed_.insert(names.begin(), names.end());
        std::vector<const NodeProto*> nodes;
        for (auto node = model_.nodes.rbegin(); node != model_.nodes.rend(); ++node)
        {
            if (std::any_of(node->outputs.begin(), node->outputs.end(), [&](auto& name) { return isNeeded(name); }))
            {
                needed_.insert(node->inputs.begin(), node->inputs.end());
                nodes.push_back(&*node);
            }
        }
        std::reverse(nodes.begin(), nodes.end());
        return nodes;
    }

    ir::Value valueNamed(const std::string& name)
    {
        if (const auto known = values_.find(name); known != values_.end())
            return known->second;
        const auto initializer = model_.initializers.find(name);
        if (initializer == model_.initializers.end())
            fail(ErrorCode::InvalidArgument, "the model has no tensor named '{}'; its outputs are {}", name,
                 fmt::join(outputNames(), ", "));
        return values_[name] = builder_.constant(initializer->second);
    }

    std::vector<std::string> outputNames() const
    {
        std::vector<std::string> names;
        for (const TensorInfo& output : model_.outputs)
            names.push_back(output.name);
        return names;
    }

    void translateNamingErrors(const NodeProto& proto)
    {
        try
        {
            translate(proto);
        }
        catch (const Error& error)
        {
            fail(error.code(), "node '{}' ({}): {}", proto.name, proto.type, error.what());
        }
    }

    void translate(const NodeProto& proto)
    {
        builder_.setName(proto.name);
        std::vector<std::optional<ir::Value>> inputs;
        for (const std::string& name : proto.inputs)
            inputs.push_back(name.empty() ? std::nullopt : std::optional(valueNamed(name)));

        Node node(proto, model_.opset, builder_, std::move(inputs));
        const std::vector<Expr> results = operators().at(qualifiedType(proto)).translate(node).values;
        node.requireAllRead();

        for (std::size_t i = 0; i < proto.outputs.size(); ++i)
        {
            if (!isNeeded(proto.outputs[i]))
                continue;
            if (i >= results.size())
                fail(ErrorCode::Unsupported, "its output {}, '{}', is not supported", i, proto.outputs[i]);
            values_.emplace(proto.outputs[i], results[i].value());
        }
    }

    const ModelProto& model_;
    ir::Builder& builder_;
    std::set<std::string> needed_;
    std::map<std::string, ir::Value> values_;
};

class OnnxModel final : public Model
{
public:
    explicit OnnxModel(ModelProto proto) : proto_(std::move(proto))
    {
        removeInitializedInputs(proto_);
        info_ = describe(proto_);
        // Without its tensors and their types, a model cannot even be described truthfully.
        if (!proto_.unsupported.empty())
            refuseUnsupported(info_.unsupported);
        sortNodes(proto_);
    }

    const ModelInfo& info() const override { return info_; }

    std::vector<ir::Value> build(ir::Builder& builder, const std::vector<ir::Value>& inputs,
                                 const std::vector<std::string>& outputNames) const override
    {
        requireSupported();
        return Translation(proto_, builder, inputs).compute(outputNames);
    }

private:
    ModelProto proto_;
    ModelInfo info_;
};

} // namespace

std::shared_ptr<const Model> loadModel(std::vector<std::byte> bytes, const std::filesystem::path&)
{
    return std::make_shared<OnnxModel>(readModel(std::move(bytes)));
}

} // namespace xmclrt::import::onnx
