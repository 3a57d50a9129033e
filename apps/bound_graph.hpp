#pragma once

#include "commands.hpp"

namespace xmcl_command {

/// A model compiled on the chosen device, with its inputs and outputs in device memory.
class BoundGraph
{
public:
    /// On the tensors of --input.
    static BoundGraph onFiles(const Options& options);
    /// On random values, with the sizes of --shape compiled into the kernels.
    static BoundGraph forTiming(const Options& options);

    const xmclrt::Device& device() const { return context_->device(); }

    /// Returns when the device has finished.
    void run();
    std::vector<xmclrt::LaunchProfile> profile();
    std::vector<xmclrt::HostTensor> readOutputs() const;

private:
    BoundGraph(const std::shared_ptr<const xmclrt::Model>& model, const std::vector<xmclrt::HostTensor>& inputs,
               const Options& options, bool pinShapes);

    xmclrt::OutputProvider outputProvider();

    std::shared_ptr<xmclrt::Context> context_;
    xmclrt::Graph graph_;
    std::vector<xmclrt::Buffer> buffers_;
    std::vector<xmclrt::Argument> inputs_;
    std::vector<xmclrt::DeviceTensor> outputs_;
    bool hasRun_ = false;
};

} // namespace xmcl_command
