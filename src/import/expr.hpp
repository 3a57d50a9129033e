// Arithmetic notation over ir::Builder, so that an operator reads like its formula.
#pragma once

#include "ir/builder.hpp"

namespace xmclrt::import {

/// A value, together with the builder that made it.
class Expr
{
public:
    Expr(ir::Builder& builder, ir::Value value) : builder_(&builder), value_(value) {}

    ir::Builder& builder() const { return *builder_; }
    ir::Value value() const { return value_; }
    DType dtype() const { return builder_->typeOf(value_).dtype; }
    const Shape& shape() const { return builder_->shapeOf(value_); }
    int rank() const { return builder_->typeOf(value_).rank(); }

    /// A scalar of this value's element type.
    Expr scalar(double number) const { return sibling(builder_->scalar(number, dtype())); }

    template <typename... Others>
    Expr apply(ir::Op op, const Others&... others) const
    {
        return sibling(builder_->elementwise(op, {value_, operand(others)...}));
    }

    Expr cast(DType dtype) const { return sibling(builder_->cast(value_, dtype)); }
    Expr reshape(Shape shape) const { return sibling(builder_->reshape(value_, std::move(shape))); }
    Expr broadcast(const Shape& shape) const { return sibling(builder_->broadcast(value_, shape)); }
    Expr transpose(const std::vector<int>& order) const { return sibling(builder_->transpose(value_, order)); }
    Expr softmax(int axis) const { return sibling(builder_->softmax(value_, axis)); }
    Expr matmul(const Expr& right) const { return sibling(builder_->matmul(value_, right.value_)); }

    Expr slice(int axis, int64_t first, int64_t count, int64_t step = 1) const
    {
        return sibling(builder_->slice(value_, axis, first, count, step));
    }

    Expr reduce(ir::Reduce::Kind kind, const std::vector<int>& axes) const
    {
        return sibling(builder_->reduce(value_, {kind, axes}));
    }

    Expr bitcast(DType dtype) const { return sibling(builder_->bitcast(value_, dtype)); }
    Expr gather(const Expr& indices, int axis) const { return sibling(builder_->gather(value_, indices.value_, axis)); }
    Expr gatherElements(const Expr& indices, int axis) const
    {
        return sibling(builder_->gatherElements(value_, indices.value_, axis));
    }
    Expr scatter(const Expr& indices, const Expr& updates, const ir::Scatter& how) const
    {
        return sibling(builder_->scatter(value_, indices.value_, updates.value_, how));
    }
    Expr scan(ir::Reduce::Kind kind, int axis) const { return sibling(builder_->scan(value_, {kind, axis})); }
    Expr topK(int axis, int64_t count, bool largest) const
    {
        return sibling(builder_->topK(value_, {axis, largest}, count));
    }

    Expr pad(ir::Pad how) const { return sibling(builder_->pad(value_, std::move(how))); }
    Expr pool(ir::Pool how) const { return sibling(builder_->pool(value_, std::move(how))); }
    Expr resample(const ir::Resample& how) const { return sibling(builder_->resample(value_, how)); }
    Expr convolve(const Expr& weights, ir::Convolution how) const
    {
        return sibling(builder_->convolution(value_, weights.value_, std::move(how)));
    }

    /// Another value of the same builder.
    Expr sibling(ir::Value value) const { return {*builder_, value}; }

private:
    ir::Value operand(const Expr& other) const { return other.value_; }
    ir::Value operand(double number) const { return scalar(number).value_; }

    ir::Builder* builder_;
    ir::Value value_;
};

// In these, the second operand is an Expr or a number.

template <typename Right>
Expr operator+(const Expr& left, const Right& right)
{
    return left.apply(ir::Op::Add, right);
}

template <typename Right>
Expr operator-(const Expr& left, const Right& right)
{
    return left.apply(ir::Op::Sub, right);
}

template <typename Right>
Expr operator*(const Expr& left, const Right& right)
{
    return left.apply(ir::Op::Mul, right);
}

template <typename Right>
Expr operator/(const Expr& left, const Right& right)
{
    return left.apply(ir::Op::Div, right);
}

template <typename Right>
Expr operator<(const Expr& left, const Right& right)
{
    return left.apply(ir::Op::Less, right);
}

inline Expr select(const Expr& condition, const Expr& whereTrue, const Expr& whereFalse)
{
    return condition.apply(ir::Op::Select, whereTrue, whereFalse);
}

/// There is at least one part.
inline Expr concat(const std::vector<Expr>& parts, int axis)
{
    std::vector<ir::Value> values;
    values.reserve(parts.size());
    for (const Expr& part : parts)
        values.push_back(part.value());
    return parts.at(0).sibling(parts[0].builder().concat(values, axis));
}

inline Expr clamp(const Expr& x, double low, double high)
{
    return x.apply(ir::Op::Max, low).apply(ir::Op::Min, high);
}

} // namespace xmclrt::import
