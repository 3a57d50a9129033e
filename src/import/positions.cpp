#include "import/positions.hpp"

#include "import/formulas.hpp"
#include "ir/addressing.hpp"
#include "ir/fail.hpp"
#include "ir/tensor_of.hpp"

#include <numeric>

namespace xmclrt::import {
namespace {

/// One work-item walks each line of a scan, so a long vector is scanned in blocks.
Expr runningTotals(const Expr& vector)
{
    constexpr int64_t blockLength = 1024;
    const int64_t length = vector.shape()[0];
    if (length <= blockLength)
        return vector.scan(ir::Reduce::Kind::Sum, 0);
    const int64_t blocks = ir::divideUp(length, blockLength);
    const Expr padded = vector.pad({{0}, {blocks * blockLength - length}});
    const Expr within = padded.reshape({blocks, blockLength}).scan(ir::Reduce::Kind::Sum, 1);
    const Expr sums = within.slice(1, blockLength - 1, 1);
    const Expr before = sums.scan(ir::Reduce::Kind::Sum, 0) - sums;
    return (within + before).reshape({blocks * blockLength}).slice(0, 0, length);
}

} // namespace

Expr integerConstant(ir::Builder& builder, Shape shape, const Integers& values)
{
    return {builder, builder.constant(ir::tensorOf({DType::I64, std::move(shape)}, values))};
}

Expr filledWith(ir::Builder& builder, const Shape& shape, double value, DType dtype)
{
    return Expr(builder, builder.scalar(value, dtype)).broadcast(shape);
}

Expr positionsUpTo(ir::Builder& builder, int64_t count, int trailingAxes)
{
    Shape shape(1 + trailingAxes, 1);
    shape.front() = count;
    return countUpTo(builder, count).cast(DType::I64).reshape(shape);
}

void requirePositions(const Expr& positions, int64_t lowest, int64_t highest)
{
    if (positions.dtype() != DType::I32 && positions.dtype() != DType::I64)
        fail(ErrorCode::BadModel, "positions must be int32 or int64, not {}", toString(positions.dtype()));
    if (const std::optional<HostTensor> constant = positions.builder().findConstant(positions.value()))
        for (const int64_t position : constant->toIntegers())
            if (position < lowest || position > highest)
                fail(ErrorCode::BadModel, "position {} is not between {} and {}", position, lowest, highest);
}

int64_t readCount(const Expr& count, const Expr& source)
{
    try
    {
        return count.builder().valueOf(count.value()).toIntegers().at(0);
    }
    catch (ir::ValueNeeded& needed)
    {
        needed.stillInUse.insert(source.value());
        throw;
    }
}

ListedItems enumerateItems(const Expr& lengths, const Expr& source)
{
    ir::Builder& builder = lengths.builder();
    const int64_t lists = lengths.shape()[0];
    const Expr counts = lengths.cast(DType::I32);
    const int64_t items = lists == 0 ? 0 : readCount(counts.reduce(ir::Reduce::Kind::Sum, {0}), source);
    const Expr ends = runningTotals(counts);

    ir::Opaque search;
    search.sources = {"common/find_list.cl"};
    search.schedule = ir::Opaque::Schedule::EachPixel;
    search.inputNames = {"ends"};
    search.sizes = {{"LISTS", lists}};
    search.channelAxis = 1;
    const Expr list = ends.sibling(builder.add(search, {ends.value()}, {DType::I64, {items, 1}})).reshape({items});
    const Expr start = ends.gather(list, 0) - counts.gather(list, 0);
    return {list, positionsUpTo(builder, items) - start.cast(DType::I64)};
}

Expr positionsOfNonZero(const Expr& x)
{
    const Expr flags = x.cast(DType::Bool).reshape({elementCount(x.shape())});
    const std::optional<HostTensor> constant = x.builder().findConstant(flags.value());
    if (!constant)
        return enumerateItems(flags, flags).list;

    // Exporters use this for arithmetic on shapes, which should not end a stage.
    const Integers known = constant->toIntegers();
    Integers positions;
    for (std::size_t i = 0; i < known.size(); ++i)
        if (known[i] != 0)
            positions.push_back(static_cast<int64_t>(i));
    return integerConstant(x.builder(), {static_cast<int64_t>(positions.size())}, positions);
}

Expr coordinatesOfNonZero(const Expr& x)
{
    const Expr sizes = integerConstant(x.builder(), {x.rank(), 1}, x.shape());
    const Expr strides = integerConstant(x.builder(), {x.rank(), 1}, denseStrides(x.shape()));
    const Expr steps = positionsOfNonZero(x) / strides;
    return steps - steps / sizes * sizes;
}

} // namespace xmclrt::import
