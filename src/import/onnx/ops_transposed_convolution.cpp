#include "import/onnx/operators.hpp"

namespace xmclrt::import::onnx {

OperatorTable transposedConvolutionOperators()
{
    return {};
}

} // namespace xmclrt::import::onnx
