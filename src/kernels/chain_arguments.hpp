// What the chains of all devices share: their arguments, their limits and their records.
#pragma once

#include "ir/schedule.hpp"
#include "kernels/launch.hpp"

#include <array>

namespace xmclrt::kernels {

/// A chain's own memory starts with an array of these. The first is for its start, and the others are for its rounds.
struct RoundRecord
{
    /// Each has a cache line to itself.
    std::array<uint64_t, 16> count;
    /// Nanoseconds on a GPU, and cycles on a CPU.
    std::array<uint64_t, 16> clockAtEnd;
};

/// What one chain has left for further steps.
class ChainRoom
{
public:
    /// NVIDIA takes 4 KB of arguments and every device 1 KB, some of which go to the workspace.
    explicit ChainRoom(const ir::DeviceTraits& device) : argumentBytes_(device.isCpu ? 768 : 3072) {}

    bool takes(const Launch& launch, const std::vector<ir::Storage>& storages);

private:
    /// The compiler's time grows faster than a kernel's length.
    int steps_ = 192;
    /// The host holds them all at once.
    int64_t tableBytes_ = int64_t{256} << 20;
    int64_t argumentBytes_;
};

/// Collects the kernel's arguments. A launch takes longer with each buffer, so the workspace is passed only once,
/// and all tables become one, which the kernel calls `tables`.
class ChainArguments
{
public:
    /// Turns an offset in bytes into an expression.
    using Spelling = std::function<std::string(int64_t)>;

    /// `places` are by storage.
    ChainArguments(const std::vector<ir::Storage>& storages, const std::vector<ir::WorkspacePlace>& places)
        : storages_(storages), places_(places)
    {
    }

    /// Returns what a part is given in the argument's place.
    std::vector<std::string> pass(const KernelArgument& argument, const Spelling& spell);

    /// How the kernel declares all that was passed, and `tables` last.
    std::string parameters() const;
    /// The same without their types.
    std::string names() const;
    std::vector<KernelArgument> values() const;

private:
    int64_t offsetOf(const Table& table);
    std::string add(KernelArgument argument, const std::string& type);
    void declare(const std::string& type, const std::string& name);

    const std::vector<ir::Storage>& storages_;
    const std::vector<ir::WorkspacePlace>& places_;
    std::vector<KernelArgument> values_;
    std::string parameters_;
    std::string names_;
    std::map<std::size_t, std::string> blockNames_;
    std::map<int, std::string> storageNames_;
    /// Each with its offset.
    std::map<std::pair<uint64_t, std::size_t>, std::pair<std::size_t, Table>> tables_;
    std::size_t tableBytes_ = 0;
};

} // namespace xmclrt::kernels
