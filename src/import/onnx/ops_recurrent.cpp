#include "import/onnx/operators.hpp"

namespace xmclrt::import::onnx {

OperatorTable recurrentOperators()
{
    return {};
}

} // namespace xmclrt::import::onnx
