#pragma once

#include "import/expr.hpp"
#include "import/onnx/proto.hpp"
#include "ir/fail.hpp"

namespace xmclrt::import::onnx {

class Translation;

/// What an operator sees of its node. It remembers what was read, so that nothing in a model is silently ignored.
class Node
{
public:
    Node(const NodeProto& proto, int64_t opset, Translation& scope, std::vector<std::optional<ir::Value>> inputs);

    int64_t opset() const { return opset_; }
    ir::Builder& builder() const { return builder_; }
    /// The translation of the graph that the node is in.
    Translation& scope() const { return scope_; }
    int inputCount() const { return static_cast<int>(inputs_.size()); }
    int outputCount() const { return static_cast<int>(proto_.outputs.size()); }
    bool hasOutput(int index) const { return index < outputCount() && !proto_.outputs[index].empty(); }

    Expr expr(ir::Value value) const { return {builder_, value}; }
    Expr constant(HostTensor tensor) const { return expr(builder_.constant(std::move(tensor))); }

    Expr input(int index);
    std::optional<Expr> findInput(int index);
    /// There is at least one.
    std::vector<Expr> inputs();

    // The contents of inputs that decide shapes.
    Integers integerInput(int index);
    std::optional<Integers> findIntegerInput(int index);
    int64_t singleInteger(int index);
    /// Empty if the input is left out.
    std::vector<float> floatInput(int index);
    double scalarInput(int index);

    /// T is one of the alternatives of Attribute.
    template <typename T>
    std::optional<T> findAttribute(const std::string& name)
    {
        const Attribute* attribute = readAttribute(name);
        if (!attribute)
            return std::nullopt;
        if (!std::holds_alternative<T>(*attribute))
            fail(ErrorCode::BadModel, "the attribute '{}' has the wrong type", name);
        return std::get<T>(*attribute);
    }

    template <typename T>
    T attribute(const std::string& name)
    {
        return required(findAttribute<T>(name), name);
    }

    int64_t integer(const std::string& name, int64_t fallback)
    {
        return findAttribute<int64_t>(name).value_or(fallback);
    }
    float real(const std::string& name, float fallback) { return findAttribute<float>(name).value_or(fallback); }
    bool flag(const std::string& name, bool fallback = false) { return integer(name, fallback) != 0; }

    /// The meaning of a string attribute. The first choice is the default.
    template <typename T>
    T choice(const std::string& name, std::initializer_list<std::pair<const char*, T>> choices)
    {
        const std::string text = findAttribute<std::string>(name).value_or(choices.begin()->first);
        for (const auto& [spelling, meaning] : choices)
            if (text == spelling)
                return meaning;
        fail(ErrorCode::Unsupported, "{} '{}' is not supported", name, text);
    }

    /// A list that was an attribute, and is an input from `firstOpsetAsInput` on.
    std::optional<Integers> findList(const std::string& name, int inputIndex, int firstOpsetAsInput);
    Integers list(const std::string& name, int inputIndex, int firstOpsetAsInput);

    /// Accepts an attribute that has no effect on the result.
    void ignore(const std::string& name) { readAttribute(name); }
    void ignoreInput(int index) { findInput(index); }

    /// Throws if the node has an attribute or an input that its operator did not ask for.
    void requireAllRead() const;

private:
    const Attribute* readAttribute(const std::string& name);

    template <typename T>
    static T required(std::optional<T> value, const std::string& name)
    {
        if (!value)
            fail(ErrorCode::BadModel, "'{}' is missing", name);
        return *std::move(value);
    }

    const NodeProto& proto_;
    int64_t opset_;
    Translation& scope_;
    ir::Builder& builder_;
    std::vector<std::optional<ir::Value>> inputs_;
    std::vector<bool> inputsRead_;
    std::set<std::string> attributesRead_;
};

} // namespace xmclrt::import::onnx
