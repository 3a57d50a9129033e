#include "passes/layout_needs.hpp"

namespace xmclrt::passes {
namespace {

using namespace ir;

/// Tensor cores are fed 16 bytes at a time.
constexpr int64_t fetchBytes = 16;
constexpr int64_t halvesPerFetch = 8;

/// Two pixels of an image with few channels can share one fetch, if every window starts on the same side of a pair.
bool canPairPixels(const Shape& input, const WindowAxis& across)
{
    return input[1] <= halvesPerFetch / 2 && input.back() % 2 == 0 && across.stride % 2 == 0 && across.dilation == 1;
}

/// Whether each pair of pixels makes one aligned fetch.
bool hasAlignedPairs(const Operand& image)
{
    const Strides& strides = image.addressing.strides;
    for (int axis = 0; axis + 1 < image.type.rank(); ++axis)
        if (axis != 1 && image.type.shape[axis] > 1 && strides[axis] % halvesPerFetch != 0)
            return false;
    return strides.back() == halvesPerFetch / 2 && image.addressing.offset % halvesPerFetch == 0;
}

} // namespace

std::optional<LayoutNeeds> layoutNeedsOf(const Graph& graph, const Node& node, const Target& target)
{
    const DType dtype = target.storesHalves ? DType::F16 : DType::F32;
    const int64_t perFetch = fetchBytes / static_cast<int64_t>(byteSize(dtype));
    if (node.is<Attention>())
        return LayoutNeeds{node.type.rank() - 1, 1, perFetch, dtype, 3};
    const auto* convolution = node.as<Convolution>();
    const bool isDenseLayer = node.is<MatMul>() && graph[node.inputs[1]].type.rank() == 2;
    const bool isLayer = isDenseLayer || (convolution != nullptr && convolution->window.size() <= 2);
    const bool takesBytes = isLayer && graph[node.inputs[0]].type.dtype != node.type.dtype;
    if (!isLayer || !graph[node.inputs[1]].is<Constant>() || !(isSingleOrHalf(node.type.dtype) || takesBytes))
        return std::nullopt;

    const Shape& input = graph[node.inputs[0]].type.shape;
    LayoutNeeds needs{isDenseLayer ? static_cast<int>(input.size()) - 1 : 1};
    const int64_t groups = isDenseLayer ? 1 : convolution->groups;
    const bool startsAligned = groups == 1 || input[1] / groups % perFetch == 0;
    needs.dtype = dtype;
    if (target.device.hasTensorCores && startsAligned)
        needs.multiple = target.storesHalves && !isDenseLayer && canPairPixels(input, convolution->window.back())
                             ? halvesPerFetch / 2
                             : perFetch;
    else if (groups == 1 && !takesBytes)
        needs.maxStride = input[needs.innerAxis] <= 4 ? INT64_MAX : 2;
    return needs;
}

bool satisfies(const Operand& operand, const Storage& storage, const LayoutNeeds& needs)
{
    const int64_t length = operand.type.shape[needs.innerAxis];
    const int64_t stride = length == 1 ? 1 : operand.addressing.strides[needs.innerAxis];
    if (needs.multiple == 1)
        return stride >= 1 && stride <= needs.maxStride;

    const int64_t paddedLength = length + (operand.paddedAxis == needs.innerAxis ? operand.zeroPadding : 0);
    const bool pairsPixels = needs.dtype == DType::F16 && needs.multiple < halvesPerFetch;
    return stride == 1 && storage.type.dtype == needs.dtype && isAligned(operand, storage, needs.multiple) &&
           paddedLength % needs.multiple == 0 && (!pairsPixels || hasAlignedPairs(operand));
}

} // namespace xmclrt::passes
