#include "import/onnx/operators.hpp"

namespace xmclrt::import::onnx {

OperatorTable samplingOperators()
{
    return {};
}

} // namespace xmclrt::import::onnx
