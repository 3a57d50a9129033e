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
