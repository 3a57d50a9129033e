#include "import/onnx/element_types.hpp"

#include <map>

namespace xmclrt::import::onnx {

std::optional<DType> findElementType(int64_t code)
{
    static const std::map<int64_t, DType> types{{1, DType::F32},  {2, DType::U8},   {3, DType::I8},   {4, DType::U16},
                                                {5, DType::I16},  {6, DType::I32},  {7, DType::I64},  {9, DType::Bool},
                                                {10, DType::F16}, {11, DType::F64}, {12, DType::U32}, {13, DType::U64}};
    const auto found = types.find(code);
    return found == types.end() ? std::nullopt : std::optional(found->second);
}

std::string describeElementType(int64_t code)
{
    static const std::map<int64_t, std::string> names{
        {0, "undefined"},     {8, "string"},          {14, "complex64"},  {15, "complex128"},     {16, "bfloat16"},
        {17, "float8e4m3fn"}, {18, "float8e4m3fnuz"}, {19, "float8e5m2"}, {20, "float8e5m2fnuz"}, {21, "uint4"},
        {22, "int4"},         {23, "float4e2m1"},     {24, "float8e8m0"}, {25, "uint2"},          {26, "int2"}};
    const auto found = names.find(code);
    return "element type " + (found == names.end() ? std::to_string(code) : found->second);
}

} // namespace xmclrt::import::onnx
