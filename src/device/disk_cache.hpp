#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace xmclrt {

/// Program binaries in a folder that several processes may share. It only saves time, so it reports no failure.
class DiskCache
{
public:
    using Bytes = std::vector<std::byte>;

    /// XMCL_CACHE_DIR, or xmcl under the user's cache folder. Empty if the user has none.
    static std::filesystem::path defaultFolder();

    /// An empty path turns the cache off.
    explicit DiskCache(std::filesystem::path folder);

    /// A key names a file. Nothing if the entry is missing or damaged, or if another user could have written it.
    std::optional<Bytes> load(const std::string& key) const;
    void store(const std::string& key, const Bytes& binary) const;

private:
    std::filesystem::path folder_;
};

} // namespace xmclrt
