#pragma once

#include "ir/custom_kernel.hpp"

#include <functional>
#include <variant>

namespace xmclrt::kernels {

/// Read-only data that a kernel needs, such as packed weights. It is made only when a device lacks it.
struct Table
{
    /// Tables with one key have the same contents.
    uint64_t key = 0;
    std::size_t bytes = 0;
    std::function<HostTensor()> make;
};

Table tableOf(const HostTensor& tensor);

/// A place in one of the schedule's storages. It takes two kernel arguments: the buffer, and an offset in bytes.
/// An input that is passed by value takes one.
struct StorageArgument
{
    int storage = 0;
    int64_t byteOffset = 0;
};

using KernelArgument = std::variant<StorageArgument, Table, int32_t, ValueArgument, LocalArray>;

/// All that a device needs to run one step.
struct Launch
{
    /// A whole program, with one kernel named `entryPoint`.
    std::string source;
    std::vector<KernelArgument> arguments;
    int64_t groupCount = 1;
    int groupSize = 1;
    /// If set, it takes the place of the source and the groups.
    std::shared_ptr<const ir::CustomKernel> custom{};
};

constexpr const char* entryPoint = "run";

} // namespace xmclrt::kernels
