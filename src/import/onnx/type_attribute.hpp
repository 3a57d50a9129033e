#pragma once

#include "import/onnx/element_types.hpp"
#include "import/onnx/node.hpp"

namespace xmclrt::import::onnx {

/// The element type that an attribute names. Without a fallback, the attribute must be there.
inline DType typeAttribute(Node& node, const std::string& name, std::optional<DType> fallback = std::nullopt)
{
    if (fallback && !node.findAttribute<int64_t>(name))
        return *fallback;
    const auto code = node.attribute<int64_t>(name);
    if (const std::optional<DType> dtype = findElementType(code))
        return *dtype;
    fail(ErrorCode::Unsupported, "{} is not supported", describeElementType(code));
}

} // namespace xmclrt::import::onnx
