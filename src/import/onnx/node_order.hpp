#pragma once

#include "import/onnx/proto.hpp"

namespace xmclrt::import::onnx {

/// Every tensor that the node reads, be it as an input or from within a subgraph.
Strings namesReadBy(const NodeProto& node);

/// Puts every node after those that it reads, otherwise keeping the file's order, and finds the graph's outer names.
/// Throws BadModel if a tensor is made twice or depends on itself.
void sortNodes(GraphProto& graph);

/// Throws BadModel if a graph that has no other around it reads a tensor that it does not make.
void requireNoOuterNames(const GraphProto& graph);

} // namespace xmclrt::import::onnx
