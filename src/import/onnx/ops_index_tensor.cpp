#include "import/onnx/operators.hpp"

namespace xmclrt::import::onnx {

OperatorTable indexTensorOperators()
{
    return {};
}

} // namespace xmclrt::import::onnx
