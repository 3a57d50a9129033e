// Operators that take parts of a tensor.
#include "import/parts.hpp"
#include "import/tflite/operators.hpp"
#include "ir/addressing.hpp"

#include <algorithm>
#include <bitset>
#include <numeric>

namespace xmclrt::import::tflite {
namespace {

/// Has a bit for each entry of a strided slice.
using Mask = std::bitset<32>;

Outputs slice(Node& node)
{
    Expr x = node.input(0);
    const Integers firsts = node.integers(1, x.rank());
    const Integers counts = node.integers(2, x.rank());
    for (int axis = 0; axis < x.rank(); ++axis)
        x = x.slice(axis, firsts[axis], counts[axis] == -1 ? x.shape()[axis] - firsts[axis] : counts[axis]);
    return x;
}

/// As Python's x[begin:end:step].
Expr sliceRange(const Expr& x, int axis, std::optional<int64_t> begin, std::optional<int64_t> end, int64_t step)
{
    if (step == 0)
        fail(ErrorCode::BadModel, "a stride cannot be zero");
    const int64_t length = x.shape()[axis];
    const int64_t lowest = step > 0 ? 0 : -1;
    const int64_t highest = length + lowest;
    const auto resolve = [&](int64_t index) { return std::clamp(index < 0 ? index + length : index, lowest, highest); };
    const int64_t first = begin ? resolve(*begin) : step > 0 ? lowest : highest;
    const int64_t stop = end ? resolve(*end) : step > 0 ? highest : lowest;
    const int64_t distance = std::max<int64_t>(step > 0 ? stop - first : first - stop, 0);
    return x.slice(axis, first, ir::divideUp(distance, std::abs(step)), step);
}

Outputs stridedSlice(Node& node)
{
    const auto& options = node.options<schema::StridedSliceOptions>();
    const Integers begins = node.integers(1);
    const Integers ends = node.integers(2, begins.size());
    const Integers steps = node.integers(3, begins.size());
    const Mask isEllipsis(options.ellipsis_mask());
    const Mask isNewAxis(options.new_axis_mask() & ~options.ellipsis_mask());
    if (begins.size() > isEllipsis.size() || isEllipsis.count() > 1)
        fail(ErrorCode::BadModel, "a slice has at most {} entries and one ellipsis", isEllipsis.size());
    const auto unlessMasked = [](uint32_t mask, std::size_t entry, int64_t index) {
        return Mask(mask)[entry] ? std::nullopt : std::optional(index);
    };

    Expr x = node.input(0);
    Shape shape;
    int axis = 0;
    const auto keepAxesUpTo = [&](int64_t end) {
        while (axis < std::min<int64_t>(end, x.rank()))
            shape.push_back(x.shape()[axis++]);
    };
    for (std::size_t entry = 0; entry < begins.size(); ++entry)
    {
        if (isEllipsis[entry])
        {
            const std::size_t laterAxes = begins.size() - entry - 1 - (isNewAxis >> entry).count();
            keepAxesUpTo(x.rank() - static_cast<int64_t>(laterAxes));
            continue;
        }
        if (isNewAxis[entry])
        {
            shape.push_back(1);
            continue;
        }
        requireRankAtLeast(x, axis + 1);
        const std::optional<int64_t> begin = unlessMasked(options.begin_mask(), entry, begins[entry]);
        if (Mask(options.shrink_axis_mask())[entry])
        {
            x = sliceRange(x, axis, begin, std::nullopt, 1).slice(axis, 0, 1);
            ++axis;
            continue;
        }
        const int64_t end = ends[entry] + (options.end_is_offset() ? begins[entry] : 0);
        x = sliceRange(x, axis, begin, unlessMasked(options.end_mask(), entry, end), steps[entry]);
        keepAxesUpTo(axis + 1);
    }
    keepAxesUpTo(x.rank());
    return x.reshape(shape);
}

Outputs split(Node& node)
{
    const Expr x = node.input(1);
    const int axis = node.axis(node.integer(0), x);
    return splitInto(Integers(node.outputCount(), x.shape()[axis] / node.outputCount()), x, axis);
}

Outputs splitBySizes(Node& node)
{
    const Expr x = node.input(0);
    const int axis = node.axis(node.integer(2), x);
    Integers sizes = node.integers(1);
    if (const auto open = std::find(sizes.begin(), sizes.end(), -1); open != sizes.end())
    {
        *open = 0;
        *open = x.shape()[axis] - std::accumulate(sizes.begin(), sizes.end(), int64_t{0});
    }
    return splitInto(sizes, x, axis);
}

Outputs unpack(Node& node)
{
    const Expr x = node.input(0);
    const int axis = resolveAxis(node.options<schema::UnpackOptions>().axis(), x.rank());
    std::vector<Expr> parts = splitInto(Integers(node.outputCount(), 1), x, axis);
    for (Expr& part : parts)
        part = itemAt(part, axis, 0);
    return parts;
}

} // namespace

OperatorTable slicingOperators()
{
    constexpr bool onlyCopies = true;
    return {
        {"SLICE", {Works::AsInFile, slice, onlyCopies}},
        {"SPLIT", {Works::InEither, split, onlyCopies}},
        {"SPLIT_V", {Works::InEither, splitBySizes, onlyCopies}},
        {"STRIDED_SLICE", {Works::AsInFile, stridedSlice, onlyCopies}},
        {"UNPACK", {Works::AsInFile, unpack, onlyCopies}},
    };
}

} // namespace xmclrt::import::tflite
