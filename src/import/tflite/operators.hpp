#pragma once

#include "import/operands.hpp"
#include "import/tflite/node.hpp"

namespace xmclrt::import::tflite {

/// What an operator returns: one value, or several.
struct Outputs
{
    Outputs(Expr only) : values{only} {}
    Outputs(std::vector<Expr> all) : values(std::move(all)) {}

    std::vector<Expr> values;
};

/// The layout that an operator works in.
enum class Works
{
    AsInFile,
    ChannelsFirst,
    /// Channels-first if an input already is.
    InEither
};

struct Operator
{
    Works works;
    Outputs (*translate)(Node&);
    /// Every result is an element of an input, so it needs no rounding unless the quantisation changes.
    bool onlyCopies = false;
};

/// By the name in OperatorEntry::type.
using OperatorTable = std::map<std::string, Operator>;

OperatorTable constantOperators();
OperatorTable detectionOperators();
OperatorTable elementwiseOperators();
OperatorTable indexingOperators();
OperatorTable layerOperators();
OperatorTable reductionOperators();
OperatorTable shapeOperators();
OperatorTable slicingOperators();
OperatorTable unpoolingOperators();

/// Applies the activation that many operators have among their options.
Expr activate(const Expr& x, schema::Activation activation);

} // namespace xmclrt::import::tflite
