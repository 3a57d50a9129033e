#pragma once

#include "run.hpp"

#include <nlohmann/json_fwd.hpp>
#include <opencv2/core.hpp>

#include <memory>

namespace xmcl_command {

/// The detector or classifier that a preset asks for, with its answers for the latest frame.
class Task
{
public:
    /// Reads the model and the labels, and touches no device.
    static std::unique_ptr<Task> create(const RunOptions& options);

    virtual ~Task() = default;

    virtual void process(cv::InputArray frame) = 0;
    /// Adds the answers to a frame's JSON object.
    virtual void describe(nlohmann::ordered_json& record) const = 0;
    virtual void draw(cv::Mat& frame) const = 0;
};

} // namespace xmcl_command
