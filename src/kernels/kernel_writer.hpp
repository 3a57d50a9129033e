#pragma once

#include "ir/graph.hpp"
#include "kernels/candidates.hpp"

#include <set>

namespace xmclrt::kernels {

/// Every template sees its output as a matrix. The columns are one axis, which vectors run along, and the rows count
/// through all the other axes.
struct Matrix
{
    /// From the outermost to the innermost, which is the columns' axis.
    std::vector<int> order;
    /// Elements in a vector.
    int lanes = 1;
    /// The number of columns does not change with the size of the model's inputs.
    bool hasFixedColumns = false;
    /// Every vector starts at a multiple of `lanes`.
    bool vectorsAreAligned = true;

    int columnAxis() const { return order.empty() ? -1 : order.back(); }
};

/// How a template's tiles are spread over the device: a work-group computes one.
struct Grid
{
    int64_t tiles = 1;
    int groupSize = 1;
    int64_t scratchBytes = 0;
    /// As in Launch.
    int64_t cpuRows = 0;
};

/// Writes what surrounds a template: its macros, a load for each operand, the store with the fused elementwise work,
/// and the kernel itself. docs/architecture.md lists what a template sees.
class KernelWriter
{
public:
    KernelWriter(const Job& job, Matrix matrix);

    int lanes() const { return matrix_.lanes; }
    int64_t rows() const { return job_.step.output.type.elements() / columns(); }
    int64_t columns() const { return matrix_.order.empty() ? 1 : job_.outputShape()[matrix_.columnAxis()]; }
    /// The element type of what the template itself computes.
    DType resultType() const;
    const ir::Target& target() const { return job_.target; }

    /// Defines a macro that the preprocessor can test.
    void constant(const std::string& name, int64_t value);
    void define(const std::string& name, const std::string& text);
    /// Defines a macro that is a kernel argument unless the target's sizes are pinned.
    void size(const std::string& name, int64_t value);
    /// Defines name(row, column), the output's coordinate along an axis.
    void coordinate(const std::string& name, int axis);
    /// Defines name(index), the offset of the index-th element of an array with this shape and these strides.
    void offsets(const std::string& name, const Shape& shape, const Strides& strides);

    /// Defines the pointer `name`, name_at(row, column), load_name(offset, lanes) and load_one_name(offset). A load is
    /// decode_name(fetch_name(offset, lanes)), through NAME_BITS.
    /// `strides` say how the offset moves along each axis of the output.
    void operand(const std::string& name, const ir::Operand& operand, const Strides& strides);
    /// The same without name_at, and with NAME_STRIDE_0, NAME_STRIDE_1 and so on. It loads only single elements.
    void array(const std::string& name, const ir::Operand& operand);
    /// Defines the pointer `name`, and load_name(offset) for a whole, aligned vector of floats.
    void table(const std::string& name, DType dtype, Table table);

    /// Defines name(results), statements that compute elementwise nodes and fill that array with their outputs.
    /// `inputs` are the expressions for the graph's inputs.
    void formula(const std::string& name, const ir::Graph& graph, const std::vector<std::string>& inputs);

    /// Defines load_one_output(offset), for a template that revisits what it has stored.
    void allowReadingOutput() { readsOutput_ = true; }

    Launch finish(const std::vector<std::string>& templates, const Grid& grid);

private:
    std::string number(int64_t value);
    std::string offsetOf(const std::string& index, const Shape& shape, const Strides& strides);
    std::string offsetInMatrix(const Strides& strides, const std::string& columnStride);
    std::string columnStride(const Strides& strides);
    /// `inKernel` is how the kernel itself declares it, where that differs.
    void parameter(const std::string& type, const std::string& name, const std::string& inKernel = "");
    void pointer(const std::string& name, const ir::Operand& operand, bool isWritten);
    std::string accessArguments(const std::string& name, const ir::Operand& operand, const Strides& strides);
    std::string spellNumber(const HostTensor& number);
    std::string expressionOf(const ir::Term& term, const std::string& operandName);
    bool movesWords(DType stored) const;
    /// What completes the names of the functions that read and write it.
    std::string movedType(DType stored) const;
    void defineBits(const std::string& name, DType stored);
    void defineStore();
    void noteType(DType dtype);

    Job job_;
    Matrix matrix_;
    std::string macros_;
    std::string parameters_;
    std::string parameterNames_;
    std::string kernelParameters_;
    std::string kernelPointers_;
    std::string operandMembers_;
    std::string operandFetches_;
    std::vector<KernelArgument> arguments_;
    std::vector<float> listedNumbers_;
    std::set<std::string> storedTypes_;
    int sizeArguments_ = 0;
    bool readsOutput_ = false;
};

/// The strides with which an operand is read when it is broadcast to the job's output.
Strides broadcastStrides(const ir::Operand& operand, const Shape& shape);

} // namespace xmclrt::kernels
