#include "import/onnx/operators.hpp"

namespace xmclrt::import::onnx {

OperatorTable selectionOperators()
{
    return {};
}

} // namespace xmclrt::import::onnx
