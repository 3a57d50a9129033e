#include "import/onnx/translation.hpp"

#include "import/onnx/custom_node.hpp"
#include "import/onnx/limits.hpp"
#include "import/onnx/node_order.hpp"
#include "import/onnx/operators.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace xmclrt::import::onnx {
namespace {

Strings outputNamesOf(const GraphProto& graph)
{
    Strings names;
    for (const TensorInfo& output : graph.outputs)
        names.push_back(output.name);
    return names;
}

bool containsAny(const std::set<std::string>& set, const Strings& names)
{
    return std::any_of(names.begin(), names.end(), [&](auto& name) { return !name.empty() && set.count(name) != 0; });
}

/// The call's attributes, and the function's defaults for those that it leaves out.
Attributes argumentsOf(const NodeProto& call, const FunctionProto& function)
{
    Attributes arguments = call.attributes;
    arguments.insert(function.defaults.begin(), function.defaults.end());
    for (const auto& [name, value] : arguments)
    {
        if (function.attributeNames.count(name) == 0)
            fail(ErrorCode::BadModel, "the function has no attribute '{}'", name);
        if (std::holds_alternative<Subgraph>(value))
            fail(ErrorCode::Unsupported, "giving a function a graph, as '{}' does, is not supported", name);
    }
    return arguments;
}

} // namespace

Translation::Translation(const ModelProto& model, ir::Builder& builder)
    : model_(model), graph_(model.graph), builder_(builder), opset_(model.opset), root_(*this)
{
}

Translation::Translation(Translation& outer, const GraphProto& subgraph)
    : model_(outer.model_), graph_(subgraph), builder_(outer.builder_), opset_(outer.opset_), root_(outer.root_),
      outer_(&outer), depth_(outer.depth_ + 1), arguments_(outer.arguments_), ownerName_(outer.nodeName_)
{
    requireNestingWithinLimit(depth_);
}

Translation::Translation(Translation& caller, const FunctionProto& function, Attributes arguments)
    : Translation(caller, function.body)
{
    opset_ = model_.opsetOf(function);
    outer_ = nullptr;
    arguments_ = std::make_shared<const Attributes>(std::move(arguments));
}

std::vector<ir::Value> Translation::compute(const std::vector<ir::Value>& inputs, const Strings& names)
{
    markNeeded(names);
    const std::vector<const NodeProto*> nodes = bindInputs(inputs);
    for (auto node = nodes.begin(); node != nodes.end(); ++node)
    {
        try
        {
            translateNamingErrors(**node);
        }
        catch (ir::ValueNeeded& needed)
        {
            addKnownValues(names, needed.stillInUse);
            for (; node != nodes.end(); ++node)
                addKnownValues(namesReadBy(**node), needed.stillInUse);
            sequences().addItemsTo(needed.stillInUse);
            throw;
        }
    }
    builder_.setName(ownerName_);
    std::vector<ir::Value> results;
    for (const std::string& name : names)
    {
        results.push_back(valueNamed(name));
        if (depth_ == 0 && sequences().contains(results.back()))
            fail(ErrorCode::Unsupported, "'{}' is a sequence, which is not supported as an output", name);
    }
    return results;
}

std::vector<Expr> Translation::run(const std::vector<Expr>& inputs)
{
    if (inputs.size() != graph_.inputs.size())
        fail(ErrorCode::BadModel, "its subgraph must take {} inputs, not {}", inputs.size(), graph_.inputs.size());
    std::vector<ir::Value> values;
    for (const Expr& input : inputs)
        values.push_back(input.value());
    std::vector<Expr> outputs;
    for (const ir::Value value : compute(values, outputNamesOf(graph_)))
        outputs.emplace_back(builder_, value);
    return outputs;
}

void Translation::countInlinedNodes(int64_t count)
{
    root_.inlinedNodes_ += count;
    if (root_.inlinedNodes_ > maxInlinedNodes)
        fail(ErrorCode::Unsupported, "loops and functions that expand to more than {} nodes are not supported",
             maxInlinedNodes);
}

void Translation::markNeeded(const Strings& names)
{
    needed_.insert(names.begin(), names.end());
    for (auto node = graph_.nodes.rbegin(); node != graph_.nodes.rend(); ++node)
        if (containsAny(needed_, node->outputs))
            for (const std::string& name : namesReadBy(*node))
                needed_.insert(name);
}

/// Returns the needed nodes that are yet to be built for these inputs, and forgets their earlier results.
std::vector<const NodeProto*> Translation::bindInputs(const std::vector<ir::Value>& inputs)
{
    if (depth_ > 0)
        countInlinedNodes(1 + static_cast<int64_t>(graph_.nodes.size() + inputs.size() + graph_.outputs.size()));
    std::set<std::string> changed;
    for (std::size_t i = 0; i < inputs.size(); ++i)
    {
        values_[graph_.inputs[i].name] = inputs[i];
        changed.insert(graph_.inputs[i].name);
    }
    std::vector<const NodeProto*> nodes;
    for (const NodeProto& node : graph_.nodes)
    {
        if (!containsAny(needed_, node.outputs) || (hasRun_ && !containsAny(changed, namesReadBy(node))))
            continue;
        nodes.push_back(&node);
        for (const std::string& output : node.outputs)
        {
            changed.insert(output);
            values_.erase(output);
        }
    }
    hasRun_ = true;
    return nodes;
}

void Translation::addKnownValues(const Strings& names, std::set<ir::Value>& values) const
{
    for (const std::string& name : names)
        if (const auto known = values_.find(name); known != values_.end() && known->second)
            values.insert(*known->second);
}

/// Empty for an optional input that is left out.
std::optional<ir::Value> Translation::findValue(const std::string& name)
{
    if (name.empty())
        return std::nullopt;
    if (const auto known = values_.find(name); known != values_.end())
        return known->second;
    if (const auto initializer = graph_.initializers.find(name); initializer != graph_.initializers.end())
        return values_[name] = builder_.constant(initializer->second);
    if (outer_ != nullptr)
        return outer_->findValue(name);
    fail(ErrorCode::InvalidArgument, "the model has no tensor named '{}'; its outputs are {}", name,
         fmt::join(outputNamesOf(graph_), ", "));
}

ir::Value Translation::valueNamed(const std::string& name)
{
    if (const std::optional<ir::Value> value = findValue(name))
        return *value;
    fail(ErrorCode::BadModel, "the output '{}' has no value", name);
}

/// Replaces each reference to an attribute of the call. One to an attribute that is not given is dropped.
NodeProto Translation::withArguments(NodeProto node) const
{
    Attributes resolved;
    for (auto& [name, value] : node.attributes)
    {
        const auto* reference = std::get_if<AttributeReference>(&value);
        if (reference == nullptr)
            resolved.emplace(name, std::move(value));
        else if (const auto argument = arguments_->find(reference->name); argument != arguments_->end())
            resolved.emplace(name, argument->second);
    }
    node.attributes = std::move(resolved);
    return node;
}

void Translation::translateNamingErrors(const NodeProto& node)
{
    nodeName_ = ownerName_.empty() ? node.name : ownerName_ + "/" + node.name;
    builder_.setName(nodeName_);
    try
    {
        if (arguments_)
            translate(withArguments(node));
        else
            translate(node);
    }
    catch (const Error& error)
    {
        fail(error.code(), "node '{}' ({}): {}", node.name, node.type, error.what());
    }
}

void Translation::translate(const NodeProto& proto)
{
    if (const auto function = model_.functions.find(proto.type); function != model_.functions.end())
        return call(function->second, proto);

    const bool isCustom = model_.customOperators.count(proto.type) != 0;
    const Takes takes = isCustom ? Takes::OnlyTensors : operators().at(proto.type).takes;
    std::vector<std::optional<ir::Value>> inputs;
    for (const std::string& name : proto.inputs)
    {
        const std::optional<ir::Value> input = inputs.emplace_back(findValue(name));
        if (input && takes == Takes::OnlyTensors && sequences().contains(*input))
            fail(ErrorCode::BadModel, "'{}' must be a tensor, not a sequence", name);
    }
    Node node(proto, opset_, *this, std::move(inputs));
    const std::vector<Expr> results = isCustom ? translateCustom(model_.customOperators.at(proto.type), proto, node)
                                               : operators().at(proto.type).translate(node).values;
    node.requireAllRead();

    for (std::size_t i = 0; i < proto.outputs.size(); ++i)
    {
        if (!isNeeded(proto.outputs[i]))
            continue;
        if (i >= results.size())
            fail(ErrorCode::Unsupported, "its output {}, '{}', is not supported", i, proto.outputs[i]);
        values_[proto.outputs[i]] = results[i].value();
    }
}

void Translation::call(const FunctionProto& function, const NodeProto& node)
{
    const GraphProto& body = function.body;
    if (node.inputs.size() > body.inputs.size() || node.outputs.size() > body.outputs.size())
        fail(ErrorCode::BadModel, "the function has only {} inputs and {} outputs", body.inputs.size(),
             body.outputs.size());

    // The inputs are bound here, since any of them may be left out.
    Translation callee(*this, function, argumentsOf(node, function));
    for (std::size_t i = 0; i < body.inputs.size(); ++i)
        callee.values_[body.inputs[i].name] = i < node.inputs.size() ? findValue(node.inputs[i]) : std::nullopt;

    Strings namesInside;
    Strings namesOutside;
    for (std::size_t i = 0; i < node.outputs.size(); ++i)
    {
        if (!isNeeded(node.outputs[i]))
            continue;
        namesInside.push_back(body.outputs[i].name);
        namesOutside.push_back(node.outputs[i]);
    }
    const std::vector<ir::Value> results = callee.compute({}, namesInside);
    for (std::size_t i = 0; i < results.size(); ++i)
        values_[namesOutside[i]] = results[i];
}

} // namespace xmclrt::import::onnx
