#pragma once

#include "import/onnx/node.hpp"

namespace xmclrt::import::onnx {

/// The last opset that the operators have been checked against.
constexpr int newestOpset = 29;

/// What an operator returns: one value, or several.
struct Outputs
{
    Outputs(Expr only) : values{only} {}
    Outputs(std::vector<Expr> all) : values(std::move(all)) {}

    std::vector<Expr> values;
};

enum class Takes
{
    OnlyTensors,
    Sequences
};

struct Operator
{
    /// The oldest opset whose meaning `translate` follows.
    int firstOpset;
    Outputs (*translate)(Node&);
    Takes takes = Takes::OnlyTensors;
};

/// By name. Outside the default domain, that is "domain.Name".
using OperatorTable = std::map<std::string, Operator>;

/// All of the families below.
const OperatorTable& operators();

OperatorTable activationOperators();
OperatorTable arithmeticOperators();
OperatorTable attentionOperators();
OperatorTable constantOperators();
OperatorTable controlFlowOperators();
OperatorTable indexTensorOperators();
OperatorTable indexingOperators();
OperatorTable layerOperators();
OperatorTable microsoftOperators();
OperatorTable normalizationOperators();
OperatorTable quantizationOperators();
OperatorTable recurrentOperators();
OperatorTable reductionOperators();
OperatorTable resizeOperators();
OperatorTable samplingOperators();
OperatorTable selectionOperators();
OperatorTable sequenceOperators();
OperatorTable shapeOperators();
OperatorTable transposedConvolutionOperators();

/// Translates the node as if it were another operator, whose attributes and inputs it shares. Gives the first output.
Expr translateAs(const std::string& type, Node& node);

template <ir::Op op>
Outputs unary(Node& node)
{
    return node.input(0).apply(op);
}

} // namespace xmclrt::import::onnx
