#include "import/onnx/operators.hpp"

namespace xmclrt::import::onnx {

OperatorTable controlFlowOperators()
{
    return {};
}

} // namespace xmclrt::import::onnx
