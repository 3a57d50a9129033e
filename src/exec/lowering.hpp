#pragma once

#include "exec/signature.hpp"
#include "ir/builder.hpp"

namespace xmclrt::exec {

/// What the earlier stages of a run have left.
struct Progress
{
    /// The values that were read back.
    std::map<ir::Value, HostTensor> answers;
    /// The values that stay on the device, and the inputs that they now are.
    std::map<ir::Value, int> carried;
};

/// Why a stage is not the last: a size or a branch depends on data.
struct Question
{
    ir::Value value = 0;
    std::string name;
    /// What later stages read.
    std::vector<ir::Value> carried;
};

struct Stage
{
    /// The model's input i is its input i * partsPerInput, and for an image those that follow.
    ir::Graph graph;
    /// If set, the graph's outputs are not the run's but this question's value, and then what it carries.
    std::optional<Question> question;
};

/// The next stage of the computation, simplified.
Stage lower(const Model& model, const Signature& signature, const GraphOptions& options, const Progress& progress);

} // namespace xmclrt::exec
