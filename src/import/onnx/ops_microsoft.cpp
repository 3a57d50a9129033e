#include "import/onnx/operators.hpp"

namespace xmclrt::import::onnx {

OperatorTable microsoftOperators()
{
    return {};
}

} // namespace xmclrt::import::onnx
