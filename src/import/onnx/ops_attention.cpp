#include "import/onnx/operators.hpp"

namespace xmclrt::import::onnx {

OperatorTable attentionOperators()
{
    return {};
}

} // namespace xmclrt::import::onnx
