#pragma once

#include "import/expr.hpp"
#include "import/onnx/proto.hpp"
#include "import/onnx/sequences.hpp"

namespace xmclrt::import::onnx {

/// Adds to a builder what some tensors of one graph depend on. The graph is the model's own, a subgraph or the body
/// of a function; each of the latter two is inlined by a translation of its own.
class Translation
{
public:
    /// Of the model's own graph.
    Translation(const ModelProto& model, ir::Builder& builder);
    /// Of a subgraph of the node that `outer` is at.
    Translation(Translation& outer, const GraphProto& subgraph);
    Translation(const Translation&) = delete;
    Translation& operator=(const Translation&) = delete;

    ir::Builder& builder() const { return builder_; }
    const GraphProto& graph() const { return graph_; }
    Sequences& sequences() { return root_.sequences_; }

    /// Takes one value for each of the graph's inputs, and returns the named tensors.
    std::vector<ir::Value> compute(const std::vector<ir::Value>& inputs, const Strings& names);
    /// Inlines the graph once more, and returns its outputs. What does not depend on its inputs is built only once.
    std::vector<Expr> run(const std::vector<Expr>& inputs);

    /// Throws once the model has grown by too many nodes.
    void countInlinedNodes(int64_t count);

private:
    /// Of a function that the node that `caller` is at calls with these attributes.
    Translation(Translation& caller, const FunctionProto& function, Attributes arguments);

    void markNeeded(const Strings& names);
    bool isNeeded(const std::string& name) const { return !name.empty() && needed_.count(name) != 0; }
    std::vector<const NodeProto*> bindInputs(const std::vector<ir::Value>& inputs);
    void addKnownValues(const Strings& names, std::set<ir::Value>& values) const;

    std::optional<ir::Value> findValue(const std::string& name);
    ir::Value valueNamed(const std::string& name);
    NodeProto withArguments(NodeProto node) const;

    void translateNamingErrors(const NodeProto& node);
    void translate(const NodeProto& proto);
    void call(const FunctionProto& function, const NodeProto& node);

    const ModelProto& model_;
    const GraphProto& graph_;
    ir::Builder& builder_;
    int64_t opset_;

    Translation& root_;
    /// Where the graph's outer names are found; null but for a subgraph.
    Translation* outer_ = nullptr;
    int depth_ = 0;
    /// The attributes of the call that the graph lies within; null outside functions.
    std::shared_ptr<const Attributes> arguments_;
    /// The names of the node that holds or calls the graph and of the node that is being translated, as paths.
    std::string ownerName_;
    std::string nodeName_;

    std::set<std::string> needed_;
    /// Empty for an input that the call of a function leaves out.
    std::map<std::string, std::optional<ir::Value>> values_;
    bool hasRun_ = false;
    /// These two are kept in the root.
    int64_t inlinedNodes_ = 0;
    Sequences sequences_;
};

} // namespace xmclrt::import::onnx
