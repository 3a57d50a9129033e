#include "import/onnx/operators.hpp"

namespace xmclrt::import::onnx {

const OperatorTable& operators()
{
    static const OperatorTable all = [] {
        OperatorTable table;
        for (const auto family :
             {activationOperators, arithmeticOperators, attentionOperators, constantOperators, controlFlowOperators,
              indexTensorOperators, indexingOperators, layerOperators, microsoftOperators, normalizationOperators,
              quantizationOperators, recurrentOperators, reductionOperators, resizeOperators, samplingOperators,
              selectionOperators, sequenceOperators, shapeOperators, transposedConvolutionOperators})
            table.merge(family());
        return table;
    }();
    return all;
}

Expr translateAs(const std::string& type, Node& node)
{
    return operators().at(type).translate(node).values.front();
}

} // namespace xmclrt::import::onnx
