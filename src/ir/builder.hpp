#pragma once

#include "ir/graph.hpp"
#include "xmclrt/error.hpp"

#include <deque>

namespace xmclrt::ir {

/// Thrown when a shape depends on the contents of these inputs. The caller builds again with them as constants.
class InputValuesNeeded : public Error
{
public:
    explicit InputValuesNeeded(std::vector<int> indices)
        : Error(ErrorCode::Unsupported, "a shape depends on the values of an input"), inputs(std::move(indices))
    {
    }

    std::vector<int> inputs;
};

/// Makes a graph. Each call checks its operands, infers the result's type and folds what is small and constant.
/// Operands that do not fit give a BadModel error. References that it returns stay valid until finish().
class Builder
{
public:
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

    /// Adds a node whose type is already known, with no checks. Folds it if it can.
    Value add(Primitive primitive, std::vector<Value> inputs, TensorType type);

    const Node& node(Value value) const { return nodes_[value]; }
    const TensorType& typeOf(Value value) const { return node(value).type; }
    const Shape& shapeOf(Value value) const { return typeOf(value).shape; }
    /// Null unless the value is a constant.
    const HostTensor* findConstant(Value value) const;
    /// The contents of a value that decides a shape. Throws InputValuesNeeded, or Unsupported if they cannot be known.
    const HostTensor& valueOf(Value value) const;

    Graph finish(std::vector<Value> outputs) &&;

private:
    void checkAxis(Value value, int axis) const;
    void checkIndices(Value data, Value indices, int axis) const;
    void checkElementIndices(Value data, Value indices, int axis) const;

    std::deque<Node> nodes_;
    std::string name_;
};

/// The shape that NumPy's broadcasting gives.
Shape broadcastShapes(const Shape& first, const Shape& second);

} // namespace xmclrt::ir
