#pragma once

#include "device/disk_cache.hpp"
#include "device/handles.hpp"
#include "xmclrt/context.hpp"

#include <mutex>

namespace xmclrt {

/// The programs of one context. Safe to share between threads.
class ProgramCache
{
public:
    /// The context must outlive it.
    explicit ProgramCache(const Context& context) : context_(context) {}

    cl_program get(const std::string& source, const std::string& options, Context::BinaryEdit edit);
    std::size_t size() const;
    ProgramBinaries binaries() const;
    void trust(const std::shared_ptr<const ProgramBinaries>& binaries);

private:
    /// Each has a lock of its own, so that different programs can build at the same time.
    struct Slot
    {
        std::mutex mutex;
        /// Changed under both locks.
        ProgramHandle program;
    };

    std::string keyOf(const std::string& source, const std::string& options) const;
    std::optional<std::vector<std::byte>> findTrusted(const std::string& key) const;
    ProgramHandle loadOrBuild(const std::string& key, const std::string& source, const std::string& options,
                              Context::BinaryEdit edit) const;

    const Context& context_;
    DiskCache disk_{DiskCache::defaultFolder()};
    mutable std::mutex mutex_;
    std::map<std::string, Slot> slots_;
    std::vector<std::weak_ptr<const ProgramBinaries>> trusted_;
};

/// Throws if the driver refuses the binary.
ProgramHandle programFromBinary(const Context& context, const std::vector<std::byte>& binary,
                                const std::string& options);
std::vector<std::byte> binaryOf(cl_program program, const Device& device);

} // namespace xmclrt
