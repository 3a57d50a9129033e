#pragma once

#include "run.hpp"

#include <nlohmann/json_fwd.hpp>
#include <opencv2/xmcl.hpp>

#include <memory>

namespace xmcl_command {

/// What a task says about one frame. Each task fills one member.
struct Answers
{
    std::vector<cv::xmcl::Detection> detections;
    std::vector<cv::xmcl::Classification> classes;
    cv::Mat classIds;
};

/// The detector, classifier or segmenter that a preset asks for.
class Task
{
public:
    /// Reads the model and the labels, and touches no device.
    static std::unique_ptr<Task> create(const RunOptions& options);

    virtual ~Task() = default;

    virtual void process(cv::InputArray frame, Answers& answers) const = 0;
    virtual int addTo(cv::xmcl::Scheduler& scheduler) const = 0;
    virtual void collect(const cv::xmcl::FrameFuture& future, Answers& answers) const = 0;

    /// Adds the answers to a frame's JSON object.
    virtual void describe(const Answers& answers, nlohmann::ordered_json& record) const = 0;
    virtual void draw(const Answers& answers, cv::Mat& frame) const = 0;
};

} // namespace xmcl_command
