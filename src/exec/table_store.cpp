#include "exec/table_store.hpp"

namespace xmclrt::exec {

std::shared_ptr<const Buffer> TableStore::bufferOf(const kernels::Table& table, const Context& context)
{
    std::shared_ptr<const Buffer>& buffer = buffers_[{table.key, table.bytes}];
    if (!buffer)
        buffer = std::make_shared<Buffer>(Buffer::copyOf(context, table.make().data.get(), table.bytes));
    return buffer;
}

void TableStore::prune()
{
    for (auto entry = buffers_.begin(); entry != buffers_.end();)
        entry = entry->second.use_count() > 1 ? std::next(entry) : buffers_.erase(entry);
}

} // namespace xmclrt::exec
