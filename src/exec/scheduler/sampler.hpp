#pragma once

#include "exec/repeated_plan.hpp"
#include "exec/scheduler/launch_gate.hpp"

#include <condition_variable>
#include <list>

namespace xmclrt::exec {

/// Turns the frames of many threads into a model's input, each in a slot of its own.
///
/// Drivers are slow when several threads launch at once, and when work waits for another queue's. So there is one
/// queue, and one of the waiting threads launches for all of them at once.
class Sampler
{
public:
    Sampler(const std::shared_ptr<Context>& context, const TensorInfo& input, const GraphOptions& options);

    /// A frame may be uploaded through it.
    cl_command_queue queue() const { return queue_.handle(); }

    /// The type of the frame's slot, 1 x height x width x channels, and its region. Throws if the frame is invalid.
    vision::Placement place(const Frame& frame) const;

    /// Returns when the slot is filled.
    void sample(const Frame& frame, const DeviceTensor& slot, LaunchGate& gate);

private:
    struct Request
    {
        Signature signature;
        Bindings bindings;
        std::optional<Error> failure{};
        bool isServed = false;
    };

    void serve(std::vector<Request*> requests);
    RepeatedPlan& planFor(const Signature& signature);

    std::shared_ptr<const Model> staging_;
    GraphOptions options_;
    Queue queue_;
    /// The most recently used comes first. Only the thread that serves touches them.
    std::list<std::pair<Signature, RepeatedPlan>> plans_;

    std::mutex mutex_;
    std::condition_variable turnHasEnded_;
    std::vector<Request*> waiting_;
    bool isServing_ = false;
};

} // namespace xmclrt::exec
