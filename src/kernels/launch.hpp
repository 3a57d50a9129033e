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
    /// Writes the contents over zeros.
    std::function<void(std::byte*)> fill;
};

Table tableOf(const HostTensor& tensor);

/// A place in one of the schedule's storages. It takes two kernel arguments: the buffer, and an offset in bytes.
/// An input that is passed by value takes one.
struct StorageArgument
{
    int storage = 0;
    int64_t byteOffset = 0;
};

/// Memory that starts as zeros, and that the launch keeps to itself from run to run.
struct OwnMemory
{
    std::size_t bytes = 0;
};

using KernelArgument = std::variant<StorageArgument, Table, OwnMemory, int32_t, ValueArgument, LocalArray>;

/// All that a device needs to run one step.
struct Launch
{
    /// A template with all its macros, which defines compute_tile(); or, if `isWhole`, a program.
    std::string source;
    std::vector<KernelArgument> arguments;
    int64_t groupCount = 1;
    int groupSize = 1;
    int64_t scratchBytes = 0;
    /// Above zero for a CPU's template that can join a chain. In a band, compute_rows() counts through this many.
    int64_t cpuRows = 0;
    bool isWhole = false;
    /// The built program has instructions to uncover: see nvidia/hopper.cl.
    bool isForHopper = false;
    /// For NVIDIA's compiler, so that enough work-groups fit a compute unit. Zero leaves it free, and so does a
    /// kernel that declares the size of its groups.
    int mostRegisters = 0;
    /// If set, it takes the place of the source and the groups.
    std::shared_ptr<const ir::CustomKernel> custom{};
};

/// Only steps with work-groups of this size can share a launch.
constexpr int chainGroupSize = 256;

constexpr const char* entryPoint = "run";

/// With one kernel, named `entryPoint`.
std::string programOf(const Launch& launch);

} // namespace xmclrt::kernels
