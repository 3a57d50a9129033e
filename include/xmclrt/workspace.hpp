#pragma once

#include "xmclrt/buffer.hpp"

#include <functional>
#include <mutex>

namespace xmclrt {

/// Device memory for the tensors between a graph's layers. Graphs that share one take turns, from any threads and
/// queues of one OpenCL context.
class Workspace
{
public:
    struct Blocks
    {
        std::vector<Buffer> buffers;
        /// No other set of buffers in the process has had this number.
        uint64_t generation = 0;
    };

    /// Grows to what its largest user needs.
    Workspace() = default;
    /// Lies in the caller's memory, and never grows.
    explicit Workspace(Buffer memory);

    std::size_t bytes() const;

    /// Makes blocks of at least these sizes, and lets `enqueue` use them after all earlier users.
    void use(const Context& context, cl_command_queue queue, const std::vector<std::size_t>& blockBytes,
             const std::function<void(const Blocks&)>& enqueue);

private:
    void grow(const Context& context, const std::vector<std::size_t>& blockBytes);
    void orderAfterLastUse(cl_command_queue queue);

    mutable std::mutex mutex_;
    Blocks blocks_;
    bool isFixed_ = false;
    cl_context owner_ = nullptr;
    std::shared_ptr<_cl_command_queue> lastQueue_;
};

} // namespace xmclrt
