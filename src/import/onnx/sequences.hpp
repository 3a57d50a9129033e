#pragma once

#include "import/expr.hpp"

#include <map>
#include <set>

namespace xmclrt::import::onnx {

/// Loops are unrolled, so a sequence is a list that is known while building, and never reaches the device.
/// An empty constant stands for each, and passes through subgraphs and functions like any value.
class Sequences
{
public:
    Expr add(ir::Builder& builder, std::vector<Expr> items);
    bool contains(ir::Value value) const { return lists_.count(value) != 0; }
    const std::vector<Expr>& itemsOf(const Expr& sequence) const;
    /// Adds the items of those values that are sequences.
    void addItemsTo(std::set<ir::Value>& values) const;

private:
    std::map<ir::Value, std::vector<Expr>> lists_;
};

} // namespace xmclrt::import::onnx
