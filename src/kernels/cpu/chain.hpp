// Many steps in one launch on a CPU: see opencl/cpu/chain.cl.
#pragma once

#include "kernels/chain_arguments.hpp"

namespace xmclrt::kernels {

/// Writes the program and the script of a chain, round by round.
class CpuChain
{
public:
    CpuChain(const ir::Schedule& schedule, const std::vector<ir::WorkspacePlace>& places, int threads);

    void addStep(const Launch& launch);
    /// `launches` are those of the band's steps.
    void addBand(const ir::Band& band, const std::vector<const Launch*>& launches);

    Launch finish() const;

private:
    using Words = std::vector<int64_t>;

    /// All of a command but its range, and for each offset the storage that it points into, or -1.
    struct Call
    {
        int64_t kind = 0;
        Words offsets;
        std::vector<int> storages;

        void appendTo(Words& job, int64_t first, int64_t end, const std::map<int, int64_t>& shifts = {}) const;
    };

    Call callOf(const std::string& function, const std::vector<KernelArgument>& arguments, const std::string& context);
    Call callOf(const Launch& launch, bool isInBand);
    void addRound(const std::vector<Words>& jobs);

    const ir::Schedule& schedule_;
    ChainArguments arguments_;
    /// The suffix of each part, by its source. Steps that differ only in their arguments share one.
    std::map<std::string, std::string> parts_;
    std::string definitions_;
    /// By the statement that runs it.
    std::map<std::string, int64_t> kinds_;
    std::vector<Words> scripts_;
    int64_t rounds_ = 0;
    int64_t jobs_ = 0;
    int64_t scratchBytes_ = 64;
};

} // namespace xmclrt::kernels
