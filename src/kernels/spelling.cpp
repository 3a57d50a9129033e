#include "kernels/spelling.hpp"

#include "ir/embedded_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace xmclrt::kernels {

std::string computedType(DType dtype)
{
    switch (dtype)
    {
    case DType::F32:
    case DType::F16: return "float";
    case DType::F64: return "double";
    case DType::I8: return "char";
    case DType::I16: return "short";
    case DType::U16: return "ushort";
    case DType::I32: return "int";
    case DType::U32: return "uint";
    case DType::I64: return "long";
    case DType::U64: return "ulong";
    case DType::U8:
    case DType::Bool: break;
    }
    return "uchar";
}

std::string storedType(DType dtype)
{
    return dtype == DType::F16 ? "ushort" : computedType(dtype);
}

std::string literal(const HostTensor& scalar)
{
    const DType dtype = scalar.type.dtype;
    if (!isFloat(dtype))
        return fmt::format("({}){}UL", computedType(dtype), static_cast<uint64_t>(scalar.toIntegers()[0]));
    const double value = scalar.toReals()[0];
    if (std::isfinite(value))
        return fmt::format("({:a}{})", value, dtype == DType::F64 ? "" : "f");
    return fmt::format("({})({}{})", computedType(dtype), value < 0 ? "-" : "", std::isnan(value) ? "NAN" : "INFINITY");
}

std::string literal(double value, DType dtype)
{
    return literal(HostTensor::fromReals({dtype, {}}, {value}));
}

std::string combination(ir::Reduce::Kind kind, DType dtype)
{
    const ir::OpInfo& info = ir::infoOf(ir::combiningOp(kind));
    return fmt::format(fmt::runtime(isFloat(dtype) ? info.floatExpression : info.integerExpression), "(a)", "(b)", "",
                       computedType(dtype));
}

std::string toUpper(std::string name)
{
    std::transform(name.begin(), name.end(), name.begin(),
                   [](char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; });
    return name;
}

std::string defines(const std::map<std::string, std::string>& macros)
{
    std::string source;
    for (const auto& [name, text] : macros)
        source += fmt::format("#define {} {}\n", name, text);
    return source;
}

std::string vectorTypeOf(const TensorType& type)
{
    return storedType(type.dtype) + std::to_string(type.elements());
}

std::string sourceOf(const std::vector<std::string>& paths)
{
    std::string source;
    for (const std::string& path : paths)
        source += kernelFiles().at(path);
    return source;
}

} // namespace xmclrt::kernels
