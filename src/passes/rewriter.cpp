#include "passes/rewriter.hpp"

#include "passes/fuse.hpp"

namespace xmclrt::passes {

ir::Graph Rewriter::rewrite(const ir::Graph& graph, std::vector<Pattern> patterns)
{
    Rewriter rewriter;
    rewriter.patterns_ = std::move(patterns);
    std::vector<std::vector<ir::Value>> readers = ir::consumersOf(graph);
    for (const ir::Value output : graph.outputs)
        readers[output].push_back(output);

    std::vector<ir::Value> renamed;
    for (ir::Value value = 0; value < graph.size(); ++value)
    {
        ir::Node node = graph[value];
        for (ir::Value& input : node.inputs)
            input = renamed[input];
        const ir::Value result = renamed.emplace_back(rewriter.add(node));
        rewriter.uses_.resize(std::max<std::size_t>(rewriter.uses_.size(), result + 1));
        rewriter.uses_[result] += readers[value].size();
    }

    std::vector<ir::Value> outputs = graph.outputs;
    for (ir::Value& output : outputs)
        output = renamed[output];
    return std::move(rewriter.builder_).finish(std::move(outputs));
}

ir::Value Rewriter::add(const ir::Node& node)
{
    builder_.setName(node.name);
    for (const Pattern pattern : patterns_)
        if (const std::optional<ir::Value> replacement = pattern(*this, node))
            return *replacement;
    return builder_.add(node.primitive, node.inputs, node.type);
}

std::optional<double> numberIn(const Rewriter& graph, ir::Value value)
{
    const auto* constant = graph[value].as<ir::Constant>();
    if (constant == nullptr || graph[value].type.elements() != 1)
        return std::nullopt;
    return constant->tensor().toReals()[0];
}

std::optional<double> peelNumber(const Rewriter& graph, ir::Value& value, ir::Op op)
{
    const ir::Node& node = graph[value];
    if (!isOp(node, op) || graph[node.inputs[0]].type != node.type)
        return std::nullopt;
    const std::optional<double> number = numberIn(graph, node.inputs[1]);
    value = number ? node.inputs[0] : value;
    return number;
}

} // namespace xmclrt::passes
