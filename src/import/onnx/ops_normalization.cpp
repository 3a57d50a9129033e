#include "import/onnx/operators.hpp"

namespace xmclrt::import::onnx {

OperatorTable normalizationOperators()
{
    return {};
}

} // namespace xmclrt::import::onnx
