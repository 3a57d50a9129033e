#pragma once

#include "kernels/launch.hpp"
#include "xmclrt/device.hpp"

#include <map>

namespace xmclrt::exec {

/// Keeps one copy of each table on the device for as long as some plan uses it.
class TableStore
{
public:
    std::shared_ptr<const Buffer> bufferOf(const kernels::Table& table, const Context& context);

    /// Drops the tables that no plan holds any more.
    void prune();

private:
    std::map<std::pair<uint64_t, std::size_t>, std::shared_ptr<const Buffer>> buffers_;
};

} // namespace xmclrt::exec
