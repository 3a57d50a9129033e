#include "import/onnx/custom_node.hpp"

#include "import/custom.hpp"

namespace xmclrt::import::onnx {

std::vector<Expr> translateCustom(const CustomOperator& custom, const NodeProto& proto, Node& node)
{
    OperatorNode given;
    for (const auto& [name, attribute] : proto.attributes)
    {
        node.ignore(name);
        if (const auto* text = std::get_if<std::string>(&attribute))
            given.texts[name] = *text;
        else if (const auto* integer = std::get_if<int64_t>(&attribute))
            given.numbers[name] = {static_cast<double>(*integer)};
        else if (const auto* real = std::get_if<float>(&attribute))
            given.numbers[name] = {*real};
        else if (const auto* integers = std::get_if<Integers>(&attribute))
            given.numbers[name].assign(integers->begin(), integers->end());
        else if (const auto* reals = std::get_if<std::vector<float>>(&attribute))
            given.numbers[name].assign(reals->begin(), reals->end());
        else if (const auto* tensor = std::get_if<HostTensor>(&attribute))
            given.numbers[name] = tensor->toReals();
        else
            fail(ErrorCode::Unsupported, "the attribute '{}' is not supported: it is neither numbers nor a text", name);
    }
    return applyCustom(custom, node.inputs(), std::move(given));
}

} // namespace xmclrt::import::onnx
