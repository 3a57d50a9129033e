#include "import/onnx/operators.hpp"

namespace xmclrt::import::onnx {

const OperatorTable& operators()
{
    static const OperatorTable all = [] {
        OperatorTable table;
        for (const auto family : {activationOperators, arithmeticOperators, constantOperators, indexingOperators,
                                  layerOperators, reductionOperators, resizeOperators, shapeOperators})
            table.merge(family());
        return table;
    }();
    return all;
}

} // namespace xmclrt::import::onnx
