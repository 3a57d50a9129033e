// Values that the host needs while building, and how few reads from the device can give them.
#include "ir/builder.hpp"

#include <algorithm>

namespace xmclrt::ir {
namespace {

constexpr int64_t largestReadAhead = 1 << 14;

bool holdsFewIntegers(const Node& node)
{
    return !isFloat(node.type.dtype) && node.type.elements() <= largestReadAhead;
}

/// Whether the host would get exactly what the device gets.
bool isIntegerArithmetic(const Builder& builder, const Node& node)
{
    const bool mayFold = node.is<Elementwise>() || node.is<View>() || node.is<Reshape>() || node.is<Concat>() ||
                         node.is<Gather>() || node.is<Reduce>();
    return mayFold && holdsFewIntegers(node) && std::all_of(node.inputs.begin(), node.inputs.end(), [&](Value input) {
               return holdsFewIntegers(builder.node(input));
           });
}

/// The integer arithmetic that gives a value, and the values that it starts from, of which none is a constant.
struct Derivation
{
    std::set<Value> steps;
    std::set<Value> sources;
};

Derivation derivationOf(const Builder& builder, Value result)
{
    Derivation found;
    for (std::vector<Value> open{result}; !open.empty();)
    {
        const Value value = open.back();
        open.pop_back();
        const Node& node = builder.node(value);
        if (node.is<Constant>())
            continue;
        if (!isIntegerArithmetic(builder, node))
            found.sources.insert(value);
        else if (found.steps.insert(value).second)
            open.insert(open.end(), node.inputs.begin(), node.inputs.end());
    }
    return found;
}

} // namespace

HostTensor Builder::valueOf(Value value)
{
    // Where several sizes come from one list, such as a detector's boxes, one read of the list gives all the rest.
    // Flags are left alone, since a plan for their count serves more runs than a plan for their pattern.
    const Derivation derivation = derivationOf(*this, value);
    if (derivation.sources.size() == 1)
    {
        const Value source = *derivation.sources.begin();
        if (typeOf(source).dtype != DType::Bool && !sourcesOfAnswers_.insert(source).second)
            takeAnswer(source);
    }
    for (const Value step : derivation.steps)
        if (const std::optional<Constant> folded =
                foldIfConstant(node(step).primitive, node(step).inputs, typeOf(step)))
            makeConstant(step, folded->tensor());
    if (!node(value).is<Constant>())
        takeAnswer(value);
    return node(value).as<Constant>()->tensor();
}

void Builder::takeAnswer(Value value)
{
    const auto answer = known_.find(value);
    if (answer == known_.end())
        throw ValueNeeded(value);
    makeConstant(value, answer->second);
}

void Builder::makeConstant(Value value, HostTensor tensor)
{
    nodes_[value].primitive = Constant{std::move(tensor)};
    nodes_[value].inputs.clear();
}

} // namespace xmclrt::ir
