// A sparse tensor is a tree, whose levels are the axes and then the axes inside a block, in any order. A level has
// either every position under each parent, or a list of them in compressed rows. The values are the leaves.
#include "import/tflite/sparse_tensor.hpp"

#include "ir/fail.hpp"

#include <algorithm>
#include <numeric>

namespace xmclrt::import::tflite {
namespace {

constexpr int64_t maxElements = 1 << 28;

void require(bool holds)
{
    if (!holds)
        fail(ErrorCode::BadModel, "its sparse layout is inconsistent");
}

template <typename Table>
Integers valuesOf(const void* table)
{
    return toIntegers(static_cast<const Table*>(table)->values());
}

Integers readList(schema::IndexList kind, const void* table)
{
    require(table != nullptr);
    switch (kind)
    {
    case schema::IndexList::Int32List: return valuesOf<schema::Int32List>(table);
    case schema::IndexList::Uint16List: return valuesOf<schema::Uint16List>(table);
    case schema::IndexList::Uint8List: return valuesOf<schema::Uint8List>(table);
    default: fail(ErrorCode::Unsupported, "sparse index type {} is not supported", static_cast<int>(kind));
    }
}

struct Axis
{
    int64_t size;
    int64_t stride;
};

/// The axes that count blocks, and then those inside a block.
std::vector<Axis> blockedAxes(const Shape& shape, const Integers& order, const schema::Sparsity& sparsity)
{
    const Integers splitAxes = toIntegers(sparsity.block_map());
    Integers all(shape.size() + splitAxes.size());
    std::iota(all.begin(), all.end(), 0);
    require(std::is_permutation(order.begin(), order.end(), all.begin(), all.end()));
    require(sparsity.levels() != nullptr && sparsity.levels()->size() == order.size());

    const Strides strides = denseStrides(shape);
    std::vector<Axis> axes;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        axes.push_back({shape[axis], strides[axis]});
    for (const int64_t axis : splitAxes)
    {
        const auto level = std::find(order.begin(), order.end(), static_cast<int64_t>(axes.size())) - order.begin();
        const int64_t block = sparsity.levels()->Get(level)->dense_size();
        require(axis >= 0 && axis < static_cast<int64_t>(shape.size()) && block > 0 && axes[axis].size % block == 0);
        const Axis whole = axes[axis];
        axes[axis] = {whole.size / block, whole.stride * block};
        axes.push_back({block, whole.stride});
    }
    return axes;
}

Integers everyChild(const Integers& parents, const Axis& axis)
{
    require(static_cast<int64_t>(parents.size()) * axis.size <= maxElements);
    Integers children;
    for (const int64_t parent : parents)
        for (int64_t position = 0; position < axis.size; ++position)
            children.push_back(parent + position * axis.stride);
    return children;
}

Integers listedChildren(const Integers& parents, const Axis& axis, const schema::SparseLevel& level)
{
    const Integers starts = readList(level.starts_type(), level.starts());
    const Integers positions = readList(level.positions_type(), level.positions());
    require(starts.size() == parents.size() + 1 && std::is_sorted(starts.begin(), starts.end()));
    require(starts.front() == 0 && starts.back() <= static_cast<int64_t>(positions.size()));
    Integers children;
    for (std::size_t parent = 0; parent < parents.size(); ++parent)
        for (int64_t child = starts[parent]; child < starts[parent + 1]; ++child)
        {
            require(positions[child] >= 0 && positions[child] < axis.size);
            children.push_back(parents[parent] + positions[child] * axis.stride);
        }
    return children;
}

} // namespace

HostTensor densify(const HostTensor& values, const Shape& shape, const schema::Sparsity& sparsity)
{
    const TensorType type{values.type.dtype, shape};
    if (type.elements() > maxElements)
        fail(ErrorCode::Unsupported, "a sparse tensor of shape {} is not supported", toString(shape));
    const Integers order = toIntegers(sparsity.traversal_order());
    const std::vector<Axis> axes = blockedAxes(shape, order, sparsity);

    Integers offsets{0};
    for (std::size_t depth = 0; depth < order.size(); ++depth)
    {
        const schema::SparseLevel& level = *sparsity.levels()->Get(depth);
        const Axis& axis = axes[order[depth]];
        offsets = level.is_listed() ? listedChildren(offsets, axis, level) : everyChild(offsets, axis);
    }
    require(static_cast<int64_t>(offsets.size()) == values.type.elements());

    const std::size_t size = byteSize(type.dtype);
    std::vector<std::byte> bytes(type.bytes());
    for (std::size_t i = 0; i < offsets.size(); ++i)
        std::copy_n(values.data.get() + i * size, size, bytes.data() + offsets[i] * size);
    return HostTensor::fromBytes(type, std::move(bytes));
}

} // namespace xmclrt::import::tflite
