#include "xmclrt/workspace.hpp"

#include "device/commands.hpp"
#include "device/tensor_layout.hpp"
#include "ir/fail.hpp"

#include <atomic>
#include <numeric>

namespace xmclrt {
namespace {

uint64_t nextGeneration()
{
    static std::atomic<uint64_t> last = 0;
    return ++last;
}

} // namespace

Workspace::Workspace(Buffer memory) : blocks_{{std::move(memory)}, nextGeneration()}, isFixed_(true) {}

std::size_t Workspace::bytes() const
{
    const std::lock_guard lock(mutex_);
    return std::accumulate(blocks_.buffers.begin(), blocks_.buffers.end(), std::size_t{0},
                           [](std::size_t sum, const Buffer& block) { return sum + block.bytes(); });
}

void Workspace::use(const Context& context, cl_command_queue queue, const std::vector<std::size_t>& blockBytes,
                    const std::function<void(const Blocks&)>& enqueue)
{
    const std::lock_guard lock(mutex_);
    if (owner_ == nullptr && isFixed_)
        checkOwner(blocks_.buffers[0].handle(), context, "the workspace");
    if (owner_ != nullptr && owner_ != context.handle())
        fail(ErrorCode::InvalidArgument, "the workspace is in use in another OpenCL context");
    grow(context, blockBytes);
    orderAfterLastUse(queue);
    owner_ = context.handle();
    enqueue(blocks_);
}

void Workspace::grow(const Context& context, const std::vector<std::size_t>& blockBytes)
{
    std::vector<Buffer>& buffers = blocks_.buffers;
    if (isFixed_)
    {
        const std::size_t needed = std::accumulate(blockBytes.begin(), blockBytes.end(), std::size_t{0});
        if (blockBytes.size() > 1 || needed > buffers[0].bytes())
            fail(ErrorCode::InvalidArgument, "the graph needs a workspace of {} bytes, but was given {}", needed,
                 buffers[0].bytes());
        return;
    }
    buffers.resize(std::max(buffers.size(), blockBytes.size()));
    for (std::size_t i = 0; i < blockBytes.size(); ++i)
    {
        if (buffers[i].handle() != nullptr && buffers[i].bytes() >= blockBytes[i])
            continue;
        // The old block goes first, so that a budget need not hold both.
        buffers[i] = {};
        blocks_.generation = nextGeneration();
        buffers[i] = Buffer(context, blockBytes[i]);
    }
}

void Workspace::orderAfterLastUse(cl_command_queue queue)
{
    if (lastQueue_.get() == queue)
        return;
    if (lastQueue_)
        enqueueBarrier(queue, {enqueueMarker(lastQueue_.get()).get()});
    lastQueue_ = retain(queue);
}

} // namespace xmclrt
