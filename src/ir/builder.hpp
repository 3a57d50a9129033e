#pragma once

#include "ir/graph.hpp"
#include "xmclrt/error.hpp"

#include <deque>
#include <functional>
#include <set>

namespace xmclrt::ir {

/// Thrown when building cannot go on until the device has computed a value. The caller runs the graph so far, and
/// builds again with the value known.
struct ValueNeeded : std::exception
{
    explicit ValueNeeded(Value needed) : value(needed) {}
    const char* what() const noexcept override { return "a value is needed from the device"; }

    Value value;
    /// What the rest of the graph will read, so that it is not computed twice. Whoever knows adds to it and rethrows.
    std::set<Value> stillInUse;
};

/// Makes a graph. Each call checks its operands, infers the result's type and folds what is small and constant.
/// Operands that do not fit give a BadModel error. References that it returns stay valid until finish().
class Builder
{
public:
    Builder() = default;
    /// The same calls give the same values, so `known` can hold the answers to an earlier builder's ValueNeeded.
    explicit Builder(std::map<Value, HostTensor> known) : known_(std::move(known)) {}

    /// Names the nodes that follow.
    void setName(std::string name) { name_ = std::move(name); }

    Value input(Input input, TensorType type);
    Value constant(HostTensor tensor);
    Value scalar(double value, DType dtype);

    /// The operands have one element type, but for the condition of a Select. Comparisons give Bool.
    Value elementwise(Op op, std::vector<Value> operands);
    /// The second operand is a scalar of the first one's element type.
    Value withScalar(Op op, Value value, double operand);
    Value cast(Value value, DType dtype);
    Value bitcast(Value value, DType dtype);

    Value reshape(Value value, Shape shape);
    /// Axis i of the result is axis permutation[i] of the value.
    Value transpose(Value value, const std::vector<int>& permutation);
    /// Transposes a matrix, but leaves folding it to the passes. Every stage builds the whole model again, and only the
    /// one that uses these weights should pay for moving them.
    Value transposeWeights(Value matrix);
    /// `count` elements from `first` on. The step may be negative.
    Value slice(Value value, int axis, int64_t first, int64_t count, int64_t step = 1);
    Value broadcast(Value value, const Shape& shape);
    /// Any of the three above, unchecked. A view of a view becomes one.
    Value view(Value value, View view, Shape shape);

    Value pad(Value value, Pad pad);
    Value concat(const std::vector<Value>& values, int axis);
    Value gather(Value data, Value indices, int axis);
    /// The indices have the data's rank, and along the other axes no more than its sizes.
    Value gatherElements(Value data, Value indices, int axis);
    /// The indices are as for gatherElements.
    Value scatter(Value data, Value indices, Value updates, const Scatter& scatter);
    Value reduce(Value value, Reduce reduce);
    Value scan(Value value, const Scan& scan);
    Value topK(Value value, const TopK& topK, int64_t count);
    Value convolution(Value input, Value weights, Convolution convolution);
    /// As NumPy's matmul, vectors included.
    Value matmul(Value left, Value right);
    Value pool(Value value, Pool pool);
    /// Takes any number of axes.
    Value resample(Value value, const Resample& resample);
    Value softmax(Value value, int axis);
    /// `cell` is called once, on scalars that stand for the inputs of Recurrence::cell, and builds that graph.
    Value recurrence(Value weights, Value first, const std::vector<Value>& operands,
                     const std::function<std::vector<Value>(const std::vector<Value>&)>& cell);

    /// Adds a node whose type is already known, with no checks. Folds it if it can.
    Value add(Primitive primitive, std::vector<Value> inputs, TensorType type);

    const Node& node(Value value) const { return nodes_[value]; }
    const TensorType& typeOf(Value value) const { return node(value).type; }
    const Shape& shapeOf(Value value) const { return typeOf(value).shape; }
    /// Empty unless the value is a constant.
    std::optional<HostTensor> findConstant(Value value) const;
    /// The contents of a value that decides a shape or a branch; it is a constant from then on. Throws ValueNeeded.
    HostTensor valueOf(Value value);

    /// Makes a node an input that the caller provides.
    void replaceWithInput(Value value, int index);

    Graph finish(std::vector<Value> outputs) &&;

private:
    void checkAxis(Value value, int axis) const;
    void checkIndices(Value data, Value indices, int axis) const;
    void checkElementIndices(Value data, Value indices, int axis) const;
    std::optional<Constant> foldIfConstant(const Primitive& primitive, const std::vector<Value>& inputs,
                                           const TensorType& type);
    void takeAnswer(Value value);
    void makeConstant(Value value, HostTensor tensor);
    /// Moves the nodes from `first` on, which must read no earlier one, to a graph of their own.
    Graph splitOff(Value first, std::vector<Value> outputs);

    std::map<Value, HostTensor> known_;
    /// The lists of integers that earlier results of valueOf() were derived from.
    std::set<Value> sourcesOfAnswers_;
    std::deque<Node> nodes_;
    /// Held so that quantised weights which many nodes read are dequantised only once.
    std::set<std::shared_ptr<const std::byte>> foldedOperands_;
    std::string name_;
};

/// The shape that NumPy's broadcasting gives.
Shape broadcastShapes(const Shape& first, const Shape& second);

} // namespace xmclrt::ir
