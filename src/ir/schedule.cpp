#include "ir/schedule.hpp"

#include <algorithm>
#include <cmath>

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

bool multipliesBytes(const Step& step)
{
    return step.inputs.size() == 2 && step.inputs[0].type.dtype == DType::U8 && step.inputs[1].type.dtype == DType::I8;
}

bool endsAsHalves(const Step& step, const std::vector<Storage>& storages)
{
    return storages[step.output.storage].type.dtype == DType::F16 &&
           std::all_of(step.terms.begin(), step.terms.end(),
                       [](const Term& term) { return isFloat(term.dtype) || term.dtype == DType::Bool; });
}

std::optional<int> channelAxisOfLayer(const Step& step, const std::vector<Storage>& storages)
{
    const bool isConvolution = std::holds_alternative<Convolution>(step.primitive);
    if (!isConvolution && !std::holds_alternative<MatMul>(step.primitive))
        return std::nullopt;
    const Operand& weights = step.inputs[1];
    if (storages[weights.storage].kind != Storage::Kind::Constant ||
        !(isSingleOrHalf(weights.type.dtype) || multipliesBytes(step)) || weights.type.rank() > (isConvolution ? 4 : 2))
        return std::nullopt;
    return isConvolution ? 1 : step.inputs[0].type.rank() - 1;
}

bool suitsWinograd(const Step& step, const std::vector<Storage>& storages, const Target& target)
{
    const auto* convolution = std::get_if<Convolution>(&step.primitive);
    const auto isThreeInARow = [](const WindowAxis& axis) {
        return axis.size == 3 && axis.stride * axis.dilation == 1;
    };
    if (!target.device.isCpu || !channelAxisOfLayer(step, storages) || convolution == nullptr ||
        convolution->groups > 1 || convolution->window.size() != 2 ||
        !std::all_of(convolution->window.begin(), convolution->window.end(), isThreeInARow))
        return false;
    const Shape& output = step.output.type.shape;
    const int64_t channels = step.inputs[0].type.shape[1];
    // Its scratch memory holds 36 floats of each channel, for at least four squares.
    if (channels < 12 || output[1] < 7 || !isContiguous(step.inputs[0], 1) ||
        storages[step.inputs[0].storage].type.dtype != DType::F32 ||
        (channels + 128) * 36 * 4 * static_cast<int64_t>(sizeof(float)) > target.device.localMemoryBytes ||
        (target.pinsSizes && std::min(output[2], output[3]) < 6))
        return false;
    // Sums of whole numbers, as in a quantised layer, must come out whole.
    const HostTensor& weights = storages[step.inputs[1].storage].constant;
    const HostTensor sample{{weights.type.dtype, {std::min(channels * 9, weights.type.elements())}}, weights.data};
    const std::vector<float> firstFilter = sample.toFloats();
    return std::any_of(firstFilter.begin(), firstFilter.end(),
                       [](float weight) { return weight != std::trunc(weight); });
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
