#include "ir/schedule.hpp"

namespace xmclrt::ir {

std::vector<Operand> operandsOf(const Step& step)
{
    std::vector<Operand> operands = step.inputs;
    for (const Term& term : step.terms)
        if (const auto* operand = std::get_if<Operand>(&term.source))
            operands.push_back(*operand);
    if (step.results.empty())
        operands.push_back(step.output);
    operands.insert(operands.end(), step.results.begin(), step.results.end());
    return operands;
}

std::optional<int> channelAxisOfLayer(const Step& step, const std::vector<Storage>& storages)
{
    const bool isConvolution = std::holds_alternative<Convolution>(step.primitive);
    if (!isConvolution && !std::holds_alternative<MatMul>(step.primitive))
        return std::nullopt;
    const Operand& weights = step.inputs[1];
    if (storages[weights.storage].kind != Storage::Kind::Constant || !isSingleOrHalf(weights.type.dtype) ||
        weights.type.rank() > (isConvolution ? 4 : 2))
        return std::nullopt;
    return isConvolution ? 1 : step.inputs[0].type.rank() - 1;
}

bool isAligned(const Operand& operand, const Storage& storage, int64_t lanes)
{
    // The caller's tensors start anywhere.
    if (storage.kind != Storage::Kind::Workspace && storage.kind != Storage::Kind::Constant)
        return false;
    for (int axis = 0; axis < operand.type.rank(); ++axis)
        if (!isContiguous(operand, axis) && operand.addressing.strides[axis] % lanes != 0)
            return false;
    return operand.addressing.offset % lanes == 0;
}

} // namespace xmclrt::ir
