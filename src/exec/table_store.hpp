#pragma once

#include "kernels/launch.hpp"
#include "xmclrt/graph.hpp"

#include <map>
#include <mutex>

namespace xmclrt::exec {

using Tables = std::vector<kernels::Table>;

/// Keeps one copy of each table on the device for as long as some plan uses it. Safe to share between threads.
class TableStore
{
public:
    /// The store of all graphs that were given this memory or, without any, of all graphs of the model.
    static std::shared_ptr<TableStore> find(const Context& context, const Model& model,
                                            const std::optional<Buffer>& memory);

    explicit TableStore(std::optional<Buffer> memory = {}) : memory_(std::move(memory)) {}

    /// Puts the tables into the caller's memory, if there is any, for as long as the store lives. Throws if it is too
    /// small.
    void placeInOwnMemory(const Tables& tables, const Context& context, int64_t alignment);

    std::shared_ptr<const Buffer> bufferOf(const kernels::Table& table, const Context& context);

private:
    using Key = std::pair<uint64_t, std::size_t>;

    std::mutex mutex_;
    std::map<Key, std::weak_ptr<const Buffer>> buffers_;
    std::size_t entriesAfterPruning_ = 0;

    std::optional<Buffer> memory_;
    std::size_t usedBytes_ = 0;
    std::map<Key, std::shared_ptr<const Buffer>> placed_;
};

/// What distinct tables take when each starts at a multiple of `alignment`.
std::size_t alignedBytes(const Tables& tables, int64_t alignment);

} // namespace xmclrt::exec
