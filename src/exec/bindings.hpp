#pragma once

#include "exec/signature.hpp"

namespace xmclrt::exec {

/// A place in a buffer or, for an input that is passed by value, its contents.
struct Binding
{
    cl_mem buffer = nullptr;
    std::size_t offset = 0;
    ValueArgument value{};
};

struct Bindings
{
    std::vector<Binding> inputs;
    std::vector<Binding> outputs;
    /// For a plan that repeats its step: how many sets of inputs and outputs are to be run.
    std::size_t repetitions = 1;
};

/// One run's inputs: what its plan depends on, and what that plan's inputs are given.
struct BoundInputs
{
    Signature signature;
    std::vector<Binding> bindings;
};

/// Throws unless the arguments are what the inputs take, and lie within buffers of the context.
BoundInputs bindInputs(const std::vector<TensorInfo>& declared, const GraphOptions& options,
                       const std::vector<Argument>& arguments, const Context& context);

} // namespace xmclrt::exec
