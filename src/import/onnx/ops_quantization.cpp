#include "import/onnx/operators.hpp"

namespace xmclrt::import::onnx {

OperatorTable quantizationOperators()
{
    return {};
}

} // namespace xmclrt::import::onnx
