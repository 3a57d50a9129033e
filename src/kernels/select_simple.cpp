// Templates that read each operand at one place for each output: elementwise work, gathers and opaque nodes.
#include "kernels/items.hpp"
#include "kernels/selectors.hpp"

#include <algorithm>

namespace xmclrt::kernels {
namespace {

using namespace ir;

/// The axis along which an operand as large as the output is contiguous, if that is another than the output's.
std::optional<int> transposedAxisOf(const Job& job, int outputAxis)
{
    for (const Operand& operand : operandsOf(job.step))
        if (operand.type.shape == job.outputShape() && operand.type.rank() > 1 && !isContiguous(operand, outputAxis))
            if (const int axis = memoryOrder(operand.type.shape, operand.addressing.strides).back();
                operand.addressing.strides[axis] == 1)
                return axis;
    return std::nullopt;
}

/// A CPU would rather store a long vector one lane at a time than walk through very short rows, as in a shuffle.
Matrix withLongColumns(const Job& job, Matrix matrix)
{
    std::vector<int>& order = matrix.order;
    const Shape& shape = job.outputShape();
    if (order.size() < 2 || shape[order.back()] > 4 || shape[*(order.end() - 2)] < 16)
        return matrix;
    std::iter_swap(order.end() - 2, order.end() - 1);
    return {order, job.target.device.vectorWidth, false, false};
}

/// To transpose on a GPU, vectors run along one side's contiguous axis, and neighbouring work-items along the other's.
/// The caller's tensors are not aligned, and so would gain nothing from vectors.
Matrix matrixOfMap(const Job& job)
{
    Matrix matrix = matrixInMemoryOrder(job);
    if (job.target.device.isCpu)
        return withLongColumns(job, matrix);
    const int written = matrix.columnAxis();
    const std::optional<int> read = transposedAxisOf(job, written);
    if (!read || *read == written)
        return matrix;
    std::vector<int>& order = matrix.order;
    order.erase(std::find(order.begin(), order.end(), *read));
    const bool followsOutput = job.storageOf(job.step.output).kind == Storage::Kind::Workspace;
    order.insert(order.end() - (followsOutput ? 1 : 0), *read);
    matrix.lanes = lanesFor(job.target, job.outputShape()[matrix.columnAxis()]);
    matrix.hasFixedColumns = order.size() == 4 && matrix.columnAxis() == 1;
    return matrix;
}

Launch describeMap(const Job& job, const Matrix& matrix)
{
    KernelWriter writer(job, matrix);
    const int axis = matrix.columnAxis();
    const bool transposes = axis >= 0 && (!isContiguous(job.step.output, axis) || transposedAxisOf(job, axis));
    return finishForItems(writer, {"common/map.cl"}, {writer.rows(), writer.columns(), 1, 1, transposes ? 16 : 1});
}

Launch describeGather(const Job& job, const Matrix& matrix)
{
    const int axis = job.as<Gather>()->axis;
    const Operand& data = job.step.inputs[0];
    const Operand& indices = job.step.inputs[1];

    Strides dataStrides = data.addressing.strides;
    Strides indexStrides = indices.addressing.strides;
    dataStrides[axis] = 0;
    if (!job.as<Gather>()->picksElements)
    {
        // The indices' axes take the place of the gathered one.
        dataStrides.insert(dataStrides.erase(dataStrides.begin() + axis), indexStrides.size(), 0);
        indexStrides.insert(indexStrides.begin(), axis, 0);
        indexStrides.resize(dataStrides.size());
    }

    KernelWriter writer(job, matrix);
    writer.operand("data", data, dataStrides);
    writer.operand("indices", indices, indexStrides);
    writer.size("AXIS_LENGTH", data.type.shape[axis]);
    writer.size("AXIS_STRIDE", data.addressing.strides[axis]);
    return finishForItems(writer, {"common/gather.cl"}, {writer.rows(), writer.columns()});
}

Launch describeOpaque(const Job& job)
{
    const Opaque& opaque = *job.as<Opaque>();
    const bool isOneGroup = opaque.schedule == Opaque::Schedule::OneGroup;
    const int rank = job.step.output.type.rank();
    // A template for images of up to four channels can count on four lanes.
    const int lanes = isOneGroup ? 1 : std::max(lanesFor(job.target, job.outputShape()[opaque.channelAxis]), 4);
    KernelWriter writer(job, {orderWithInnermost(rank, opaque.channelAxis), lanes, !isOneGroup});
    for (std::size_t i = 0; i < opaque.inputNames.size(); ++i)
        writer.array(opaque.inputNames[i], job.step.inputs[i]);
    for (const auto& [name, value] : opaque.constants)
        writer.constant(name, value);
    for (const auto& [name, value] : opaque.sizes)
        writer.size(name, value);
    if (!isOneGroup)
        return finishForItems(writer, opaque.sources, {writer.rows(), writer.columns(), 4});

    const int groupSize = job.target.device.isCpu ? 1 : groupSizeFor(job.target.device, 256);
    // A template whose work falls into independent parts asks for a group for each.
    int64_t tiles = opaque.sizes.count("TILES") != 0 ? opaque.sizes.at("TILES") : 1;
    if (opaque.takesItems)
        tiles = job.outputShape()[0];
    return writer.finish(opaque.sources, {tiles, groupSize, (groupSize + 1) * Opaque::scratchBytesPerWorkItem});
}

} // namespace

Candidates selectMap(const Job& job)
{
    return job.as<Elementwise>() != nullptr ? wideAndScalar("map", job, matrixOfMap(job), describeMap) : Candidates{};
}

Candidates selectGather(const Job& job)
{
    const auto* gather = job.as<Gather>();
    if (gather == nullptr)
        return {};
    Matrix matrix = matrixInMemoryOrder(job);
    const int indexAxis = matrix.columnAxis() - gather->axis;
    if (gather->picksElements || (indexAxis >= 0 && indexAxis < job.step.inputs[1].type.rank()))
        matrix.lanes = 1;
    return wideAndScalar("gather", job, matrix, describeGather);
}

Candidates selectOpaque(const Job& job)
{
    if (job.as<Opaque>() == nullptr)
        return {};
    const std::string& path = job.as<Opaque>()->sources.back();
    return {{path.substr(0, path.rfind('.')), [job] { return describeOpaque(job); }}};
}

} // namespace xmclrt::kernels
