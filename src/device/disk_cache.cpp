#include "device/disk_cache.hpp"

#include "ir/files.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>

namespace xmclrt {
namespace {

namespace fs = std::filesystem;

constexpr const char* extension = ".xmcl-program";

struct FileCloser
{
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

/// An entry is this, and then the binary. It covers the key, so that an entry under the wrong name is refused too.
XXH64_hash_t checksum(const std::string& key, const DiskCache::Bytes& binary)
{
    return XXH3_64bits_withSeed(binary.data(), binary.size(), XXH3_64bits(key.data(), key.size()));
}

/// A binary is code that this process will run.
bool isPrivate(const struct stat& status)
{
    return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// That of an entry, or of what a killed process left of one. The folder may also hold the user's files.
bool isOwnName(const fs::path& name)
{
    return name.extension() == extension || name.string().rfind(unfinishedFilePrefix, 0) == 0;
}

fs::path pathFromEnvironment(const char* variable)
{
    const char* value = std::getenv(variable);
    return value != nullptr ? value : "";
}

} // namespace

fs::path DiskCache::defaultFolder()
{
    if (fs::path chosen = pathFromEnvironment("XMCL_CACHE_DIR"); !chosen.empty())
        return chosen;
    if (const fs::path caches = pathFromEnvironment("XDG_CACHE_HOME"); caches.is_absolute())
        return caches / "xmcl";
    if (const fs::path home = pathFromEnvironment("HOME"); home.is_absolute())
        return home / ".cache" / "xmcl";
    return {};
}

DiskCache::DiskCache(fs::path folder, std::uintmax_t mostBytes) : folder_(std::move(folder)), mostBytes_(mostBytes) {}

std::optional<DiskCache::Bytes> DiskCache::load(const std::string& key) const
{
    if (folder_.empty())
        return std::nullopt;
    const File file(std::fopen((folder_ / (key + extension)).c_str(), "rbe"));
    struct stat status = {};
    XXH64_hash_t sum = 0;
    if (!file || fstat(fileno(file.get()), &status) != 0 || !isPrivate(status) ||
        status.st_size <= static_cast<off_t>(sizeof sum))
        return std::nullopt;

    Bytes binary(status.st_size - sizeof sum);
    if (std::fread(&sum, sizeof sum, 1, file.get()) != 1 ||
        std::fread(binary.data(), binary.size(), 1, file.get()) != 1 || sum != checksum(key, binary))
        return std::nullopt;
    futimens(fileno(file.get()), nullptr);
    return binary;
}

void DiskCache::store(const std::string& key, const Bytes& binary) const
{
    if (folder_.empty())
        return;
    std::error_code ignored;
    if (fs::create_directories(folder_, ignored))
        fs::permissions(folder_, fs::perms::owner_all, ignored);
    const XXH64_hash_t sum = checksum(key, binary);
    try
    {
        replaceFile(folder_ / (key + extension), {{reinterpret_cast<const char*>(&sum), sizeof sum}, asText(binary)},
                    Keeping::PrivateCache);
    }
    catch (const Error&)
    {
        // A full or read-only disk costs only the time of building again.
    }
    if ((bytesUntilPruning_ -= static_cast<std::intmax_t>(binary.size())) < 0)
        prune();
}

void DiskCache::prune() const
{
    bytesUntilPruning_ = static_cast<std::intmax_t>(mostBytes_ / 32);
    std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
    std::error_code error;
    for (fs::directory_iterator entry(folder_, error); !error && entry != fs::directory_iterator();
         entry.increment(error))
    {
        if (!isOwnName(entry->path().filename()))
            continue;
        // Another process may be removing it.
        std::error_code gone;
        if (const std::uintmax_t bytes = entry->file_size(gone); !gone)
            entries.emplace_back(entry->last_write_time(gone), bytes, entry->path());
    }
    std::sort(entries.rbegin(), entries.rend());
    std::uintmax_t total = 0;
    for (const auto& [lastUse, bytes, path] : entries)
        if ((total += bytes) > mostBytes_)
            fs::remove(path, error);
}

} // namespace xmclrt
