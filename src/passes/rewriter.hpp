#pragma once

#include "ir/builder.hpp"

#include <optional>

namespace xmclrt::passes {

/// Copies a graph node by node, and lets patterns put something better in a node's place.
class Rewriter
{
public:
    /// Sees a node whose inputs are already in the new graph. Returns its replacement, or nothing.
    using Pattern = std::optional<ir::Value> (*)(Rewriter& rewriter, const ir::Node& node);

    static ir::Graph rewrite(const ir::Graph& graph, std::vector<Pattern> patterns);

    ir::Builder& builder() { return builder_; }
    const ir::Node& operator[](ir::Value value) const { return builder_.node(value); }

    /// Whether the node in hand is the value's only reader, so that changing it duplicates no work.
    bool hasOneUse(ir::Value value) const { return value >= static_cast<int>(uses_.size()) || uses_[value] <= 1; }

    /// Adds a node, or what a pattern makes of it.
    ir::Value add(const ir::Node& node);

private:
    ir::Builder builder_;
    std::vector<Pattern> patterns_;
    std::vector<std::size_t> uses_;
};

/// Empty unless the value is a constant with one element.
std::optional<double> numberIn(const Rewriter& graph, ir::Value value);

/// Moves on to the first operand, and gives the second, if the value applies this operation to one number.
std::optional<double> peelNumber(const Rewriter& graph, ir::Value& value, ir::Op op);

} // namespace xmclrt::passes
