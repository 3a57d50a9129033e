#include "import/custom.hpp"

#include "ir/custom_kernel.hpp"
#include "ir/fail.hpp"

#include <algorithm>

namespace xmclrt::import {

std::vector<Expr> applyCustom(const CustomOperator& custom, const std::vector<Expr>& inputs, OperatorNode node)
{
    std::vector<ir::Value> values;
    for (const Expr& input : inputs)
    {
        node.inputs.push_back({input.dtype(), input.shape()});
        values.push_back(input.value());
    }
    OperatorLaunch launch = custom.inferShapes(node);
    if (launch.outputs.empty())
        fail(ErrorCode::InvalidArgument, "its shape function gave no output");
    if (launch.global.empty())
        launch.global = {static_cast<std::size_t>(launch.outputs[0].elements())};

    const bool hasWork = std::count(launch.global.begin(), launch.global.end(), 0) == 0;
    if (!hasWork &&
        std::any_of(launch.outputs.begin(), launch.outputs.end(), [](auto& type) { return type.elements() > 0; }))
        fail(ErrorCode::InvalidArgument, "its shape function gave no work-item to compute its outputs");

    ir::Builder& builder = inputs[0].builder();
    const ir::Custom kernel{
        std::make_shared<ir::CustomKernel>(ir::CustomKernel{custom.source, custom.kernelName, custom.options, launch})};
    const ir::Value launched = builder.add(kernel, std::move(values), {});
    std::vector<Expr> results;
    for (const TensorType& type : launch.outputs)
        results.emplace_back(builder,
                             builder.add(ir::CustomResult{static_cast<int>(results.size())}, {launched}, type));
    return results;
}

} // namespace xmclrt::import
