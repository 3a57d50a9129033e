#include "kernels/kernel_writer.hpp"

#include "ir/fail.hpp"
#include "ir/tensor_of.hpp"
#include "ir/text.hpp"
#include "kernels/spelling.hpp"

#include <algorithm>
#include <array>

namespace xmclrt::kernels {
namespace {

using namespace ir;

/// Kernels count elements in 32 bits.
void checkExtent(const Operand& operand)
{
    int64_t extent = 0;
    for (int axis = 0; axis < operand.type.rank(); ++axis)
        extent += (operand.type.shape[axis] - 1) * std::abs(operand.addressing.strides[axis]);
    if (extent >= INT32_MAX)
        fail(ErrorCode::Unsupported, "a tensor of shape {} spans more than {} elements", toString(operand.type.shape),
             INT32_MAX);
}

std::string decoded(const std::string& bits, DType stored)
{
    return stored == DType::F16 ? "decode_halves(" + bits + ")" : bits;
}

std::string castExpression(const std::string& value, DType from, DType to)
{
    if (to == DType::Bool)
        return fmt::format("WIDE(convert_uchar)({} != ({})0) & (uchar)1", value, computedType(from));
    if (isSingleOrHalf(from) && (to == DType::I8 || to == DType::U8))
        return fmt::format("saturate_to_{}({})", computedType(to), value);
    if (isFloat(from) && !isFloat(to))
        return fmt::format("JOIN(WIDE(convert_{}), _sat)({})", computedType(to), value);
    const std::string converted = fmt::format("WIDE(convert_{})({})", computedType(to), value);
    return to == DType::F16 ? "decode_halves(encode_halves(" + converted + "))" : converted;
}

std::string bitcastExpression(const std::string& value, DType from, DType to)
{
    return decoded(fmt::format("WIDE(as_{})({}({}))", storedType(to), from == DType::F16 ? "encode_halves" : "", value),
                   to);
}

std::string applyExpression(const Term::Apply& apply, DType result, const std::vector<Term>& terms)
{
    std::array<std::string, 3> names;
    for (std::size_t i = 0; i < apply.operands.size(); ++i)
        names[i] = fmt::format("term{}", apply.operands[i]);
    const DType dtype = terms[apply.operands.back()].dtype;
    if (apply.op == Op::Cast)
        return castExpression(names[0], dtype, result);
    if (apply.op == Op::Bitcast)
        return bitcastExpression(names[0], dtype, result);

    const OpInfo& info = infoOf(apply.op);
    std::string expression = fmt::format(fmt::runtime(isFloat(dtype) ? info.floatExpression : info.integerExpression),
                                         names[0], names[1], names[2], computedType(dtype));
    if (isFloat(result))
        return expression;
    // Vector comparisons give -1 for true, and some integer functions change the type's sign.
    return fmt::format("WIDE(convert_{})({}){}", computedType(result), expression,
                       isComparison(apply.op) ? " & (uchar)1" : "");
}

std::string termDeclaration(std::size_t index, DType dtype, const std::string& expression)
{
    return fmt::format("\\\n    const WIDE({}) term{} = {};", computedType(dtype), index, expression);
}

} // namespace

Strides broadcastStrides(const Operand& operand, const Shape& shape)
{
    return addressView(operand.addressing, broadcastView(operand.type.shape, shape)).strides;
}

KernelWriter::KernelWriter(const Job& job, Matrix matrix) : job_(job), matrix_(std::move(matrix))
{
    constant("LANES", lanes());
    constant("IS_CPU", static_cast<int>(target().device.isCpu));
    constant("STORES_HALVES", static_cast<int>(target().storesHalves));
    // NVIDIA's native functions are known to be good to two units in the last place.
    constant("MAY_APPROXIMATE", static_cast<int>(target().storesHalves || target().device.hasTensorCores));
    size("ROWS", rows());
    if (matrix_.hasFixedColumns)
        constant("COLUMNS", columns());
    else
        size("COLUMNS", columns());
}

DType KernelWriter::resultType() const
{
    for (const Term& term : job_.step.terms)
        if (std::holds_alternative<Term::Result>(term.source))
            return term.dtype;
    return job_.step.output.type.dtype;
}

void KernelWriter::define(const std::string& name, const std::string& text)
{
    macros_ += defines({{name, text}});
}

void KernelWriter::constant(const std::string& name, int64_t value)
{
    define(name, fmt::format("{}", value));
}

void KernelWriter::size(const std::string& name, int64_t value)
{
    define(name, number(value));
}

std::string KernelWriter::number(int64_t value)
{
    if (target().pinsSizes)
        return fmt::format("({})", static_cast<int32_t>(value));
    std::string name = fmt::format("size{}", sizeArguments_++);
    parameter("int", name);
    arguments_.emplace_back(static_cast<int32_t>(value));
    return name;
}

void KernelWriter::parameter(const std::string& type, const std::string& name, const std::string& inKernel)
{
    parameters_ += fmt::format("{} {}, ", type, name);
    parameterNames_ += name + ", ";
    kernelParameters_ += (kernelParameters_.empty() ? "" : ", ") + (inKernel.empty() ? type + " " + name : inKernel);
}

std::string KernelWriter::offsetOf(const std::string& index, const Shape& shape, const Strides& strides)
{
    // Evenly spaced neighbours merge into one run, which saves a division.
    std::string sum = "0";
    int64_t inner = 1;
    const int64_t total = elementCount(shape);
    for (std::size_t axis = shape.size(); axis > 0 && inner < total;)
    {
        while (shape[--axis] == 1)
        {
        }
        const int64_t stride = strides[axis];
        int64_t length = shape[axis];
        while (axis > 0 && (shape[axis - 1] == 1 || strides[axis - 1] == stride * length))
            length *= shape[--axis];
        if (stride != 0)
        {
            const std::string divide = inner > 1 ? " / " + number(inner) : "";
            const std::string wrap = inner * length < total ? " % " + number(length) : "";
            sum += fmt::format(" + (Offset)(int)((uint)({}){}{}) * {}", index, divide, wrap, number(stride));
        }
        inner *= length;
    }
    return sum;
}

std::string KernelWriter::columnStride(const Strides& strides)
{
    const int64_t stride = strides[matrix_.columnAxis()];
    return stride == 0 || stride == 1 ? std::to_string(stride) : number(stride);
}

std::string KernelWriter::offsetInMatrix(const Strides& strides, const std::string& columnStride)
{
    Shape rowShape;
    Strides rowStrides;
    for (const int axis : matrix_.order)
        if (axis != matrix_.columnAxis())
        {
            rowShape.push_back(job_.outputShape()[axis]);
            rowStrides.push_back(strides[axis]);
        }
    return fmt::format("({} + (column) * {})", offsetOf("row", rowShape, rowStrides), columnStride);
}

void KernelWriter::coordinate(const std::string& name, int axis)
{
    Strides strides(job_.outputShape().size());
    strides[axis] = 1;
    define(name + "(row, column)", offsetInMatrix(strides, axis == matrix_.columnAxis() ? "1" : "0"));
}

void KernelWriter::offsets(const std::string& name, const Shape& shape, const Strides& strides)
{
    define(name + "(index)", "(" + offsetOf("index", shape, strides) + ")");
}

void KernelWriter::noteType(DType dtype)
{
    if (dtype == DType::F64 && !target().device.hasFp64)
        fail(ErrorCode::Unsupported, "'{}' computes in float64, which this device lacks; export the model in float32",
             job_.step.name);
    storedTypes_.insert(storedType(dtype));
}

void KernelWriter::pointer(const std::string& name, const Operand& operand, bool isWritten)
{
    checkExtent(operand);
    const Storage& storage = job_.storageOf(operand);
    noteType(storage.type.dtype);
    const char* qualifier = isWritten ? "" : "const ";
    const std::string type = fmt::format("__global {}{}*", qualifier, storedType(storage.type.dtype));
    parameter(type, name, fmt::format("__global {0}uchar* RESTRICT {1}_buffer, ulong {1}_offset", qualifier, name));
    kernelPointers_ += fmt::format("\\\n    {0} {1} = ({0})({1}_buffer + {1}_offset);", type, name);
    arguments_.emplace_back(StorageArgument{operand.storage, operand.addressing.offset *
                                                                 static_cast<int64_t>(byteSize(storage.type.dtype))});
    if (!isWritten || readsOutput_)
        define("load_one_" + name + "(offset)",
               fmt::format("{}({}[offset])", storage.type.dtype == DType::F16 ? "decode_half" : "", name));
}

/// Defines name_at, and returns the arguments that read_type and write_type take to reach `offset`.
std::string KernelWriter::accessArguments(const std::string& name, const Operand& operand, const Strides& strides)
{
    const std::string stride = toUpper(name) + "_COLUMN_STRIDE";
    define(stride, matrix_.order.empty() ? "1" : columnStride(strides));
    define(name + "_at(row, column)", offsetInMatrix(strides, stride));
    const bool aligned = matrix_.vectorsAreAligned && isAligned(operand, job_.storageOf(operand), lanes());
    return fmt::format("{} + (offset), {}, lanes, {}", name, stride, aligned);
}

bool KernelWriter::movesWords(DType stored) const
{
    return stored == DType::F16 && lanes() >= 4 && !target().device.isCpu;
}

std::string KernelWriter::movedType(DType stored) const
{
    return movesWords(stored) ? "words" : storedType(stored);
}

void KernelWriter::defineBits(const std::string& name, DType stored)
{
    define(toUpper(name) + "_BITS", movesWords(stored) ? "Words" : fmt::format("WIDE({})", storedType(stored)));
    define("decode_" + name + "(bits)", movesWords(stored) ? "decode_words(bits)" : decoded("(bits)", stored));
}

void KernelWriter::operand(const std::string& name, const Operand& operand, const Strides& strides)
{
    pointer(name, operand, false);
    const DType stored = job_.storageOf(operand).type.dtype;
    define(toUpper(name) + "_ELEMENT", storedType(stored));
    define("fetch_" + name + "(offset, lanes)",
           fmt::format("read_{}({})", movedType(stored), accessArguments(name, operand, strides)));
    defineBits(name, stored);
    define("load_" + name + "(offset, lanes)", fmt::format("decode_{0}(fetch_{0}(offset, lanes))", name));
}

void KernelWriter::array(const std::string& name, const Operand& operand)
{
    const Storage& storage = job_.storageOf(operand);
    if (storage.kind == Storage::Kind::InputByValue)
    {
        parameter(vectorTypeOf(storage.type), name);
        arguments_.emplace_back(StorageArgument{operand.storage, 0});
        define("load_one_" + name + "(offset)",
               fmt::format("((const {}*)&{})[offset]", storedType(storage.type.dtype), name));
        constant(toUpper(name) + "_STRIDE_0", 0);
        return;
    }
    pointer(name, operand, false);
    // An axis of one element is broadcast.
    for (int axis = 0; axis < operand.type.rank(); ++axis)
        size(fmt::format("{}_STRIDE_{}", toUpper(name), axis),
             operand.type.shape[axis] == 1 ? 0 : operand.addressing.strides[axis]);
}

void KernelWriter::table(const std::string& name, DType dtype, Table table)
{
    noteType(dtype);
    const std::string type = fmt::format("__global const {}*", storedType(dtype));
    parameter(type, name, type + " restrict " + name);
    arguments_.emplace_back(std::move(table));
    define("fetch_" + name + "(offset)", fmt::format("read_{}({} + (offset), 1, LANES, true)", movedType(dtype), name));
    defineBits(name, dtype);
    define("load_" + name + "(offset)", fmt::format("decode_{0}(fetch_{0}(offset))", name));
}

void KernelWriter::formula(const std::string& name, const Graph& graph, const std::vector<std::string>& inputs)
{
    std::vector<Term> terms;
    std::string statements;
    for (const Node& node : graph.nodes)
    {
        std::string expression;
        if (const auto* input = node.as<Input>())
            expression = inputs[input->index];
        else if (const auto* constant = node.as<Constant>())
            expression = literal(constant->tensor());
        else
            expression =
                applyExpression({std::get<Elementwise>(node.primitive).op, node.inputs}, node.type.dtype, terms);
        statements += termDeclaration(terms.size(), node.type.dtype, expression);
        terms.push_back({Term::Result{}, node.type.dtype});
    }
    for (std::size_t i = 0; i < graph.outputs.size(); ++i)
        statements += fmt::format("\\\n    results[{}] = term{};", i, graph.outputs[i]);
    define(name + "(results)", statements);
}

/// Each quantised layer has scales of its own. In a table, they leave like layers the same code, which a CPU's driver
/// is slow to compile and to load.
std::string KernelWriter::spellNumber(const HostTensor& number)
{
    const std::vector<Term>& terms = job_.step.terms;
    const auto isByte = [](const Term& term) { return term.dtype == DType::I8 || term.dtype == DType::U8; };
    const bool isQuantized = std::any_of(terms.begin(), terms.end(), isByte) || resultType() == DType::I32;
    if (!target().device.isCpu || !isQuantized || number.type.dtype != DType::F32 || number.toFloats()[0] == 0)
        return literal(number);
    listedNumbers_.push_back(number.toFloats()[0]);
    return fmt::format("listed_numbers[{}]", listedNumbers_.size() - 1);
}

std::string KernelWriter::expressionOf(const Term& term, const std::string& operandName)
{
    noteType(term.dtype);
    if (const auto* apply = std::get_if<Term::Apply>(&term.source))
        return applyExpression(*apply, term.dtype, job_.step.terms);
    const auto* read = std::get_if<Operand>(&term.source);
    if (read == nullptr)
        return "result";
    const Storage& storage = job_.storageOf(*read);
    if (storage.kind == Storage::Kind::Constant && storage.type.elements() == 1)
        return spellNumber(storage.constant);
    operand(operandName, *read, broadcastStrides(*read, job_.outputShape()));
    operandMembers_ += fmt::format("{}_BITS {}; ", toUpper(operandName), operandName);
    operandFetches_ += fmt::format("operands.{0} = fetch_{0}({0}_at(row, column), lanes); ", operandName);
    return fmt::format("decode_{0}(operands.{0})", operandName);
}

/// Defines the macros that common/store.cl is made of.
void KernelWriter::defineStore()
{
    const std::vector<Term>& terms = job_.step.terms;
    std::string statements;
    for (std::size_t i = 0; i < terms.size(); ++i)
        statements += termDeclaration(i, terms[i].dtype, expressionOf(terms[i], fmt::format("operand{}", i)));
    if (!listedNumbers_.empty())
        table("listed_numbers", DType::F32, tableOf(vectorOf(DType::F32, listedNumbers_)));
    define("SCALAR", computedType(resultType()));
    define("FUSED_OPERANDS", operandMembers_);
    define("FETCH_OPERANDS", operandFetches_);
    define("FUSED_WORK", statements);

    const Operand& output = job_.step.output;
    const DType stored = job_.storageOf(output).type.dtype;
    pointer("output", output, true);
    define("OUTPUT_ELEMENT", storedType(stored));
    define("STORED_VALUE", fmt::format("{}(term{})", stored == DType::F16 ? "encode_halves" : "", terms.size() - 1));
    define("write_output(value, offset, lanes)",
           fmt::format("write_{}(value, {})", movedType(stored),
                       accessArguments("output", output, output.addressing.strides)));
    constant("PADDING_ENDS_VECTOR",
             static_cast<int>(output.zeroPadding > 0 && output.paddedAxis == matrix_.columnAxis() &&
                              matrix_.vectorsAreAligned &&
                              roundUp(columns(), lanes()) == columns() + output.zeroPadding));
    constant("ZERO_PADDING", output.zeroPadding);
    if (output.zeroPadding > 0)
    {
        coordinate("padded_coordinate", output.paddedAxis);
        constant("PADDED_LENGTH", output.type.shape[output.paddedAxis]);
    }
}

Launch KernelWriter::finish(const std::vector<std::string>& templates, const Grid& grid)
{
    defineStore();
    constant("GROUP_SIZE", grid.groupSize);
    constant("SCRATCH_BYTES", grid.scratchBytes);
    define("PARAMETERS", parameters_ + "CONTEXT_PARAMETERS");
    define("ARGUMENTS", parameterNames_ + "CONTEXT_ARGUMENTS");
    define("KERNEL_PARAMETERS", kernelParameters_);
    define("KERNEL_POINTERS", kernelPointers_);

    const std::string folder = target().device.isCpu ? "cpu/" : "gpu/";
    std::string source = macros_ + sourceOf({"common/vectors.cl", "common/math.cl", folder + "math.cl"});
    for (const std::string& type : storedTypes_)
        source += replaceAll(sourceOf({folder + "access.cl"}), "Element", type);
    if (movesWords(DType::F16) && storedTypes_.count(storedType(DType::F16)) > 0)
        source += sourceOf({"gpu/words.cl"});
    source += sourceOf({"common/store.cl"}) + sourceOf(templates);
    return {std::move(source), std::move(arguments_), grid.tiles, grid.groupSize, grid.scratchBytes, grid.cpuRows};
}

} // namespace xmclrt::kernels
