#include "exec/table_store.hpp"

#include "device/tensor_layout.hpp"
#include "ir/addressing.hpp"
#include "ir/fail.hpp"

#include <algorithm>

namespace xmclrt::exec {
namespace {

template <typename Map>
void eraseExpired(Map& map)
{
    for (auto entry = map.begin(); entry != map.end();)
        entry = entry->second.expired() ? map.erase(entry) : std::next(entry);
}

} // namespace

std::size_t alignedBytes(const Tables& tables, int64_t alignment)
{
    int64_t sum = 0;
    for (const kernels::Table& table : tables)
        sum += ir::roundUp(std::max<int64_t>(static_cast<int64_t>(table.bytes), 1), alignment);
    return sum;
}

std::shared_ptr<TableStore> TableStore::find(const Context& context, const Model& model,
                                             const std::optional<Buffer>& memory)
{
    if (memory)
        checkOwner(memory->handle(), context, "the weight memory");
    static std::mutex mutex;
    static std::map<std::pair<cl_context, const void*>, std::weak_ptr<TableStore>> stores;
    const std::lock_guard lock(mutex);
    eraseExpired(stores);
    std::weak_ptr<TableStore>& entry =
        stores[{context.handle(), memory ? static_cast<const void*>(memory->handle()) : &model}];
    std::shared_ptr<TableStore> store = entry.lock();
    if (!store)
        entry = store = std::make_shared<TableStore>(memory);
    return store;
}

void TableStore::placeInOwnMemory(const Tables& tables, const Context& context, int64_t alignment)
{
    if (!memory_)
        return;
    const std::lock_guard lock(mutex_);
    Tables missing;
    std::copy_if(tables.begin(), tables.end(), std::back_inserter(missing), [&](const kernels::Table& table) {
        return placed_.count({table.key, table.bytes}) == 0;
    });
    if (const std::size_t needed = usedBytes_ + alignedBytes(missing, alignment); needed > memory_->bytes())
        fail(ErrorCode::InvalidArgument, "the weights need {} bytes of memory, but were given {}", needed,
             memory_->bytes());

    for (const kernels::Table& table : missing)
    {
        const auto part = std::make_shared<const Buffer>(memory_->part(usedBytes_, table.bytes));
        std::vector<std::byte> contents(table.bytes);
        table.fill(contents.data());
        writeBuffer(context.queue(), part->handle(), 0, table.bytes, contents.data());
        usedBytes_ += alignedBytes({table}, alignment);
        buffers_[{table.key, table.bytes}] = placed_[{table.key, table.bytes}] = part;
    }
}

std::shared_ptr<const Buffer> TableStore::bufferOf(const kernels::Table& table, const Context& context)
{
    const std::lock_guard lock(mutex_);
    if (buffers_.size() > 2 * entriesAfterPruning_)
    {
        eraseExpired(buffers_);
        entriesAfterPruning_ = buffers_.size();
    }
    std::weak_ptr<const Buffer>& entry = buffers_[{table.key, table.bytes}];
    std::shared_ptr<const Buffer> buffer = entry.lock();
    if (!buffer)
        entry = buffer = std::make_shared<Buffer>(Buffer::filled(context, table.bytes, table.fill));
    return buffer;
}

} // namespace xmclrt::exec
