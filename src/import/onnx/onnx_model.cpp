#include "import/onnx/onnx_model.hpp"

#include "import/onnx/limits.hpp"
#include "import/onnx/model_reader.hpp"
#include "import/onnx/node_order.hpp"
#include "import/onnx/operators.hpp"
#include "import/onnx/translation.hpp"
#include "import/unsupported.hpp"

namespace xmclrt::import::onnx {
namespace {

/// Counts the operators in a model's graph, its subgraphs and the functions that they call, and finds those that are
/// unsupported.
class Survey
{
public:
    explicit Survey(const ModelProto& model) : model_(model) { visit(model.graph, model.opset, 0); }

    ModelInfo info() const
    {
        ModelInfo info{fmt::format("ONNX opset {}", model_.opset), model_.graph.inputs, model_.graph.outputs, counts_,
                       {unsupported_.begin(), unsupported_.end()}, model_.metadata};
        info.unsupported.insert(info.unsupported.end(), model_.unsupported.begin(), model_.unsupported.end());
        return info;
    }

private:
    void visit(const GraphProto& graph, int64_t opset, int depth)
    {
        requireNestingWithinLimit(depth);
        if (opset > newestOpset)
            unsupported_.insert(fmt::format("opset {} (the newest is {})", opset, newestOpset));
        for (const NodeProto& node : graph.nodes)
        {
            const bool isFirstOfType = ++counts_[node.type] == 1;
            if (model_.functions.count(node.type) == 0)
                checkOperator(node.type, opset);
            else if (callers_.count(node.type) != 0)
                fail(ErrorCode::BadModel, "the function '{}' calls itself, at node '{}'", node.type, node.name);
            else if (isFirstOfType)
                visitFunction(node.type, depth + 1);

            for (const auto& [name, attribute] : node.attributes)
                if (const auto* subgraph = std::get_if<Subgraph>(&attribute))
                    visit(**subgraph, opset, depth + 1);
        }
    }

    void visitFunction(const std::string& type, int depth)
    {
        const FunctionProto& function = model_.functions.at(type);
        callers_.insert(type);
        visit(function.body, model_.opsetOf(function), depth);
        callers_.erase(type);
    }

    void checkOperator(const std::string& type, int64_t opset)
    {
        if (model_.customOperators.count(type) != 0)
            return;
        const auto found = operators().find(type);
        const bool isOfDefaultDomain = type.find('.') == std::string::npos;
        if (found == operators().end())
            unsupported_.insert(type);
        else if (isOfDefaultDomain && opset < found->second.firstOpset)
            unsupported_.insert(fmt::format("{} before opset {}", type, found->second.firstOpset));
    }

    const ModelProto& model_;
    std::map<std::string, int> counts_;
    std::set<std::string> unsupported_;
    /// The functions whose bodies are being visited.
    std::set<std::string> callers_;
};

class OnnxModel final : public Model
{
public:
    explicit OnnxModel(ModelProto proto) : proto_(std::move(proto)), info_(Survey(proto_).info())
    {
        // Without its tensors and their types, a model cannot even be described truthfully.
        if (!proto_.unsupported.empty())
            refuseUnsupported(info_.unsupported);
        requireNoOuterNames(proto_.graph);
        for (const auto& [type, function] : proto_.functions)
            requireNoOuterNames(function.body);
    }

    const ModelInfo& info() const override { return info_; }

    std::vector<ir::Value> build(ir::Builder& builder, const std::vector<ir::Value>& inputs,
                                 const std::vector<std::string>& outputNames) const override
    {
        requireSupported();
        if (inputs.size() != info_.inputs.size())
            fail(ErrorCode::InvalidArgument, "the model takes {} inputs, not {}", info_.inputs.size(), inputs.size());
        return Translation(proto_, builder).compute(inputs, outputNames);
    }

private:
    ModelProto proto_;
    ModelInfo info_;
};

} // namespace

std::shared_ptr<const Model> loadModel(std::vector<std::byte> bytes, const WeightFiles& weightFiles,
                                       const CustomOperators& customOperators)
{
    ModelProto proto = readModel(std::move(bytes), weightFiles);
    proto.customOperators = customOperators;
    return std::make_shared<OnnxModel>(std::move(proto));
}

} // namespace xmclrt::import::onnx
