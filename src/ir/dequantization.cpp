#include "ir/dequantization.hpp"

#include "ir/folding.hpp"
#include "ir/tensor_of.hpp"

#include <algorithm>

namespace xmclrt::ir {
namespace {

/// A zero point, a scale, and what a normalisation adds to that.
constexpr std::size_t mostSteps = 4;

Constant constantOf(HostTensor levels, Dequantization pending)
{
    return {std::move(levels), std::make_shared<const Dequantization>(std::move(pending))};
}

std::optional<Constant> withStep(const Constant& weights, Op op, const Constant& operand)
{
    const Shape& shape = weights.stored.type.shape;
    const HostTensor numbers = operand.tensor();
    const std::vector<float> values = numbers.toFloats();
    if (op == Op::Sub && std::all_of(values.begin(), values.end(), [](float value) { return value == 0; }))
        return weights;
    Dequantization pending{weights.pending->steps};
    pending.steps.push_back(
        {op, numbers, addressView({0, denseStrides(numbers.type.shape)}, broadcastView(numbers.type.shape, shape))});
    return pending.steps.size() <= mostSteps ? std::optional(constantOf(weights.stored, pending)) : std::nullopt;
}

std::optional<Constant> moved(const Constant& weights, const Primitive& movement, const Shape& shape)
{
    const auto* view = std::get_if<View>(&movement);
    Dequantization pending = view != nullptr ? Dequantization{weights.pending->steps} : *weights.pending;
    for (Dequantization::Step& step : pending.steps)
    {
        const std::optional<Addressing> addressing =
            view != nullptr ? addressView(step.addressing, *view)
                            : addressReshape(step.addressing, weights.stored.type.shape, shape);
        if (!addressing)
            return std::nullopt;
        step.addressing = *addressing;
    }
    std::optional<HostTensor> levels = fold(movement, {weights.stored}, {weights.stored.type.dtype, shape});
    return levels ? std::optional(constantOf(std::move(*levels), pending)) : std::nullopt;
}

} // namespace

HostTensor Constant::tensor() const
{
    if (!pending)
        return stored;
    HostTensor floats{{DType::F32, stored.type.shape}, pending->floats->lock()};
    if (!floats.data)
        *pending->floats = floats.data = pending->applyTo(stored).data;
    return floats;
}

HostTensor Dequantization::applyTo(const HostTensor& levels) const
{
    std::vector<float> values = levels.toFloats();
    for (const auto& [op, operand, addressing] : steps)
    {
        Shape outer = levels.type.shape;
        int64_t run = 1;
        for (; !outer.empty() && (outer.back() == 1 || addressing.strides[outer.size() - 1] == 0); outer.pop_back())
            run *= outer.back();
        const std::vector<float> numbers = operand.toFloats();
        const bool subtracts = op == Op::Sub;
        auto next = values.begin();
        forEachOffset(outer, addressing, [&](int64_t offset) {
            const float number = numbers[offset];
            next = std::transform(next, next + run, next,
                                  [=](float value) { return subtracts ? value - number : value * number; });
        });
    }
    return tensorOf({DType::F32, levels.type.shape}, std::move(values));
}

std::optional<Constant> foldLazily(const Primitive& primitive, const std::vector<Constant>& operands,
                                   const TensorType& type)
{
    const Constant& first = operands[0];
    if (type.dtype != DType::F32)
        return std::nullopt;
    if (first.pending && (std::holds_alternative<View>(primitive) || std::holds_alternative<Reshape>(primitive)))
        return moved(first, primitive, type.shape);
    const auto* elementwise = std::get_if<Elementwise>(&primitive);
    if (elementwise != nullptr && elementwise->op == Op::Mul && !first.pending && operands[1].pending)
        return foldLazily(primitive, {operands[1], first}, type);
    if (elementwise == nullptr || first.stored.type.shape != type.shape)
        return std::nullopt;
    const DType stored = first.stored.type.dtype;
    if (elementwise->op == Op::Cast && !first.pending && (stored == DType::I8 || stored == DType::U8))
        return constantOf(first.stored, {});
    if (first.pending && (elementwise->op == Op::Sub || elementwise->op == Op::Mul))
        return withStep(first, elementwise->op, operands[1]);
    return std::nullopt;
}

} // namespace xmclrt::ir
