#include "passes/split_depth.hpp"

namespace xmclrt::passes {
namespace {

using namespace ir;

int64_t partsFor(const Step& step, const Schedule& schedule, const Target& target)
{
    const std::optional<int> axis = channelAxisOfLayer(step, schedule.storages);
    const auto* convolution = std::get_if<Convolution>(&step.primitive);
    // Only the tiled kernels sum parts.
    constexpr int smallestTiledGroup = 64;
    if (!axis || target.device.maxGroupSize < smallestTiledGroup || (convolution != nullptr && convolution->groups > 1))
        return 1;
    constexpr int64_t widestVector = 8;
    const int64_t filters = step.output.type.shape[*axis];
    const int64_t channels = step.inputs[0].type.shape[*axis];
    const int64_t depth = step.inputs[1].type.elements() / filters;
    // Below this, the second step costs more than the first one gains.
    const int64_t leastDepth = target.device.hasTensorCores ? (target.storesHalves ? 4096 : 2048) : 512;
    if (depth < leastDepth || filters % widestVector != 0)
        return 1;

    const int64_t outputs = roundUp(step.output.type.elements() / filters, 16) * filters;
    const int64_t outputsToFill = int64_t{2048} * target.device.computeUnits;
    int64_t parts = 1;
    while (parts < 8 && 2 * parts * outputs <= outputsToFill && channels % (2 * parts * widestVector) == 0)
        parts *= 2;
    return parts >= 4 ? parts : 1;
}

/// The same terms, with the sum of the parts in place of the result.
std::vector<Term> termsOverParts(const std::vector<Term>& original, const std::vector<Operand>& parts)
{
    std::vector<Term> terms;
    for (const Operand& part : parts)
    {
        const int earlier = static_cast<int>(terms.size()) - 1;
        terms.push_back({part, DType::F32});
        if (earlier >= 0)
            terms.push_back({Term::Apply{Op::Add, {earlier, earlier + 1}}, DType::F32});
    }
    const int shift = static_cast<int>(terms.size());
    for (Term term : original)
    {
        if (auto* apply = std::get_if<Term::Apply>(&term.source))
            for (int& operand : apply->operands)
                operand += shift;
        else if (std::holds_alternative<Term::Result>(term.source))
            term.source = Term::Apply{Op::Cast, {shift - 1}};
        terms.push_back(std::move(term));
    }
    return terms;
}

} // namespace

void splitDeepLayers(Schedule& schedule, const Target& target)
{
    std::vector<Step> steps;
    for (Step& step : schedule.steps)
    {
        const int64_t count = partsFor(step, schedule, target);
        if (count == 1)
        {
            steps.push_back(std::move(step));
            continue;
        }
        const int axis = channelAxisOfLayer(step, schedule.storages).value();
        TensorType type{DType::F32, step.output.type.shape};
        type.shape[axis] *= count;
        const Operand all{type,
                          static_cast<int>(schedule.storages.size()),
                          {0, stridesInOrder(type.shape, orderWithInnermost(type.rank(), axis))}};
        schedule.storages.push_back({Storage::Kind::Workspace, type, 0, {}});
        std::vector<Operand> parts(count, all);
        for (int64_t part = 0; part < count; ++part)
        {
            parts[part].type.shape = step.output.type.shape;
            parts[part].addressing.offset = part * step.output.type.shape[axis];
        }

        steps.push_back({step.primitive,
                         step.inputs,
                         step.channelMultiple,
                         {{Term::Result{}, DType::F32}},
                         all,
                         step.name,
                         {},
                         count,
                         endsAsHalves(step, schedule.storages)});
        steps.push_back({Elementwise{}, {}, 1, termsOverParts(step.terms, parts), step.output, "sum of " + step.name});
    }
    schedule.steps = std::move(steps);
}

} // namespace xmclrt::passes
