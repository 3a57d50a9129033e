// For templates whose unit of work is one vector: how wide it is, and how such items are spread over a device.
#pragma once

#include "kernels/kernel_writer.hpp"

namespace xmclrt::kernels {

/// The widest vector that suits the target and `columns` fill at least half of.
int lanesFor(const ir::Target& target, int64_t columns);

/// The output in the order in which it lies in memory, with the widest vectors that suit it.
Matrix matrixInMemoryOrder(const Job& job);

/// The largest power of two up to `wanted` that the device allows as the size of a work-group.
int groupSizeFor(const ir::DeviceTraits& device, int wanted);

struct Items
{
    int64_t rows = 1;
    int64_t columns = 1;
    /// Roughly how many vectors one item reads.
    int64_t cost = 1;
    /// On a GPU, this many work-items share each item.
    int teamSize = 1;
    /// On a GPU, neighbouring items form blocks of so many rows and vectors. The latter must divide a row.
    int64_t rowRun = 1;
    int64_t vectorRun = 1;
};

/// Finishes a kernel whose last template defines process(row, column, lanes), to be called once for each item.
Launch finishForItems(KernelWriter& writer, std::vector<std::string> templates, const Items& items);

/// The candidate that `describe` gives with the matrix's vectors and, as the portable one, with single elements.
Candidates wideAndScalar(const std::string& name, const Job& job, const Matrix& matrix,
                         Launch (*describe)(const Job&, const Matrix&));

} // namespace xmclrt::kernels
