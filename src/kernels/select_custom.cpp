#include "kernels/selectors.hpp"

namespace xmclrt::kernels {
namespace {

Launch describe(const Job& job)
{
    Launch launch;
    launch.custom = job.as<ir::Custom>()->kernel;
    for (const ir::Operand& array : ir::operandsOf(job.step))
    {
        const auto elementBytes = static_cast<int64_t>(byteSize(array.type.dtype));
        launch.arguments.emplace_back(StorageArgument{array.storage, array.addressing.offset * elementBytes});
        launch.arguments.emplace_back(ir::layoutArgument(array.type.shape, array.addressing.strides));
    }
    for (const auto& argument : launch.custom->launch.arguments)
        std::visit([&](const auto& value) { launch.arguments.emplace_back(value); }, argument);
    return launch;
}

} // namespace

Candidates selectCustom(const Job& job)
{
    const auto* custom = job.as<ir::Custom>();
    return custom != nullptr ? Candidates{{custom->kernel->name, [job] { return describe(job); }}} : Candidates{};
}

} // namespace xmclrt::kernels
