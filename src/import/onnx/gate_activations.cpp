#include "import/onnx/gate_activations.hpp"

#include "import/onnx/operators.hpp"
#include "import/operands.hpp"

#include <algorithm>
#include <cctype>
#include <deque>

namespace xmclrt::import::onnx {
namespace {

/// The values of "alpha" and "beta" that no activation has taken yet.
using Parameters = std::map<std::string, std::deque<float>>;

bool equalsIgnoringCase(const std::string& first, const std::string& second)
{
    return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                      [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

/// The activation as a node, with the next value of each parameter that it takes.
NodeProto takeActivation(const std::string& name, Parameters& parameters)
{
    static const std::map<std::string, Strings> parametersOf{{"Affine", {"alpha", "beta"}},
                                                             {"Elu", {"alpha"}},
                                                             {"HardSigmoid", {"alpha", "beta"}},
                                                             {"LeakyRelu", {"alpha"}},
                                                             {"Relu", {}},
                                                             {"ScaledTanh", {"alpha", "beta"}},
                                                             {"Sigmoid", {}},
                                                             {"Softplus", {}},
                                                             {"Softsign", {}},
                                                             {"Tanh", {}},
                                                             {"ThresholdedRelu", {"alpha"}}};
    const auto found = std::find_if(parametersOf.begin(), parametersOf.end(),
                                    [&](const auto& entry) { return equalsIgnoringCase(entry.first, name); });
    if (found == parametersOf.end())
        fail(ErrorCode::Unsupported, "the activation '{}' is not supported", name);

    NodeProto activation{name, found->first, {"x"}, {"y"}, {}};
    for (const std::string& parameter : found->second)
    {
        std::deque<float>& values = parameters[parameter];
        if (values.empty())
            continue;
        activation.attributes[parameter] = values.front();
        values.pop_front();
    }
    return activation;
}

Expr activate(const NodeProto& activation, const Node& layer, const Expr& x)
{
    Node node(activation, layer.opset(), layer.scope(), {x.value()});
    return translateAs(activation.type, node);
}

} // namespace

std::vector<std::vector<Activation>> readGateActivations(Node& node, const Strings& defaults, int directions)
{
    Parameters parameters;
    for (const std::string name : {"alpha", "beta"})
        if (const auto values = node.findAttribute<std::vector<float>>("activation_" + name))
            parameters[name].assign(values->begin(), values->end());

    const std::size_t count = defaults.size();
    const std::optional<Strings> names = node.findAttribute<Strings>("activations");
    // The schema's default for RNN names two whatever the direction, and exporters write it out.
    const bool repeatsItself = names && count == 1 && names->size() == 2 && names->front() == names->back();
    if (names && !repeatsItself)
        requireCount("activations", names->size(), count * directions);

    std::vector<std::vector<Activation>> activations(directions);
    for (std::size_t i = 0; i < count * directions; ++i)
    {
        const NodeProto activation = takeActivation(names ? (*names)[i] : defaults[i % count], parameters);
        activations[i / count].emplace_back(
            [activation, &node](const Expr& x) { return activate(activation, node, x); });
    }
    return activations;
}

} // namespace xmclrt::import::onnx
