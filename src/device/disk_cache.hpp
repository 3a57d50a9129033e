#pragma once

#include <atomic>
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

    /// An empty path turns the cache off. Past `mostBytes`, the entries that have gone unused the longest are removed.
    explicit DiskCache(std::filesystem::path folder, std::uintmax_t mostBytes = std::uintmax_t{2} << 30);

    /// A key names a file. Nothing if the entry is missing or damaged, or if another user could have
    /// written it.
    std::optional<Bytes> load(const std::string& key) const;
    void store(const std::string& key, const Bytes& binary) const;

private:
    void prune() const;

    std::filesystem::path folder_;
    std::uintmax_t mostBytes_;
    /// What may be stored before the folder is looked through again.
    mutable std::atomic<std::intmax_t> bytesUntilPruning_ = 0;
};

} // namespace xmclrt
