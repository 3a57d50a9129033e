#pragma once

#include "ir/schedule.hpp"
#include "kernels/launch.hpp"

namespace xmclrt::kernels {

/// A step, with what is needed to choose a kernel for it.
struct Job
{
    const ir::Step& step;
    const std::vector<ir::Storage>& storages;
    const ir::Target& target;

    template <typename P>
    const P* as() const
    {
        return std::get_if<P>(&step.primitive);
    }
    const ir::Storage& storageOf(const ir::Operand& operand) const { return storages[operand.storage]; }
    const Shape& outputShape() const { return step.output.type.shape; }
};

/// One way to run a step.
struct Candidate
{
    /// The template and its tile, such as "cpu/gemm 6x16".
    std::string name;
    /// Valid while what the job refers to lives.
    std::function<Launch()> describe;
};

using Candidates = std::vector<Candidate>;

/// Every kernel that can run the step on the target: the one expected to be fastest first, the portable one last.
Candidates candidatesFor(const Job& job);

struct Work
{
    double operations = 0;
    double bytes = 0;
};

/// The arithmetic that a step does, and the memory traffic that it cannot avoid.
Work workOf(const Job& job);

} // namespace xmclrt::kernels
