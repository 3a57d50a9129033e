// A branch is inlined and a loop is unrolled. A condition that depends on data is read back from the device.
#include "import/onnx/limits.hpp"
#include "import/onnx/operators.hpp"
#include "import/onnx/translation.hpp"
#include "import/parts.hpp"
#include "import/positions.hpp"

#include <algorithm>

namespace xmclrt::import::onnx {
namespace {

using Exprs = std::vector<Expr>;

Exprs inputsBetween(Node& node, int first, int end)
{
    Exprs inputs;
    for (int index = first; index < end; ++index)
        inputs.push_back(node.input(index));
    return inputs;
}

const GraphProto& readSubgraph(Node& node, const std::string& name, int extraOutputs = 0)
{
    const GraphProto& graph = *node.attribute<Subgraph>(name);
    if (static_cast<int>(graph.outputs.size()) != node.outputCount() + extraOutputs)
        fail(ErrorCode::BadModel, "'{}' must have {} outputs, not {}", name, node.outputCount() + extraOutputs,
             graph.outputs.size());
    return graph;
}

bool holds(const Expr& condition)
{
    if (condition.dtype() != DType::Bool || elementCount(condition.shape()) != 1)
        fail(ErrorCode::BadModel, "a condition must be one bool, not {}",
             toString(TensorType{condition.dtype(), condition.shape()}));
    return condition.builder().valueOf(condition.value()).toIntegers().front() != 0;
}

/// What the iterations so far have made: the states that they hand on, and the items of the outputs that they scan.
struct Iterations
{
    Iterations(Exprs initialStates, int outputCount) : states(std::move(initialStates))
    {
        if (static_cast<int>(states.size()) > outputCount)
            fail(ErrorCode::BadModel, "it has {} states, but only {} outputs", states.size(), outputCount);
        scanned.resize(outputCount - states.size());
    }

    /// Takes the states, and then an item for each scanned output.
    void record(Exprs::const_iterator result)
    {
        for (Expr& state : states)
            state = *result++;
        for (Exprs& items : scanned)
            items.push_back(*result++);
    }

    /// Calls a function that adds iterations. If it ends a stage, the next stage goes on from those before it.
    template <typename Function>
    void advance(Function addIterations) const
    {
        try
        {
            addIterations();
        }
        catch (ir::ValueNeeded& needed)
        {
            for (const Expr& state : states)
                needed.stillInUse.insert(state.value());
            for (const Exprs& items : scanned)
                for (const Expr& item : items)
                    needed.stillInUse.insert(item.value());
            throw;
        }
    }

    Exprs states;
    std::vector<Exprs> scanned;
};

/// What a scanned output is after no iterations. Unless the body declares its items, it is run to find their type.
Expr emptyOutput(Node& node, Translation& body, const Exprs& inputs, std::size_t index, int64_t givenAxis)
{
    const TensorInfo& declared = body.graph().outputs[index];
    TensorType type = declared.hasShape ? declared.type : node.builder().typeOf(body.run(inputs)[index].value());
    std::replace(type.shape.begin(), type.shape.end(), int64_t{-1}, int64_t{0});
    return filledWith(node.builder(), withAxis(type.shape, resolveAxis(givenAxis, type.rank() + 1), 0), 0, type.dtype);
}

Outputs branch(Node& node)
{
    const GraphProto& whereTrue = readSubgraph(node, "then_branch");
    const GraphProto& whereFalse = readSubgraph(node, "else_branch");
    return Translation(node.scope(), holds(node.input(0)) ? whereTrue : whereFalse).run({});
}

/// The iteration's number, the condition and the states.
Exprs loopInputs(Node& node, const GraphProto& body, int64_t iteration, Exprs states)
{
    // Some exporters declare the first two as vectors.
    const auto shapeOf = [&](std::size_t index) {
        return Shape(index < body.inputs.size() ? body.inputs[index].type.shape.size() : 0, 1);
    };
    states.insert(states.begin(), {node.constant(HostTensor::fromIntegers({DType::I64, shapeOf(0)}, {iteration})),
                                   node.constant(HostTensor::fromIntegers({DType::Bool, shapeOf(1)}, {1}))});
    return states;
}

Outputs loop(Node& node)
{
    Translation body(node.scope(), readSubgraph(node, "body", 1));
    const int64_t tripCount = node.findInput(0) ? node.singleInteger(0) : INT64_MAX;
    std::optional<Expr> condition = node.findInput(1);

    Iterations done(inputsBetween(node, 2, node.inputCount()), node.outputCount());
    int64_t awaitedConditions = 0;
    const auto goesOn = [&] {
        if (!node.builder().findConstant(condition->value()) && ++awaitedConditions > maxAwaitedConditions)
            fail(ErrorCode::Unsupported,
                 "it is endless or too long: running more than {} iterations whose condition depends on data is not "
                 "supported",
                 maxAwaitedConditions);
        return holds(*condition);
    };
    done.advance([&] {
        for (int64_t iteration = 0; iteration < tripCount && (!condition || goesOn()); ++iteration)
        {
            requireIterationsWithinLimit(iteration + 1);
            const Exprs results = body.run(loopInputs(node, body.graph(), iteration, done.states));
            condition = results.front();
            done.record(results.begin() + 1);
        }
    });

    Exprs outputs = done.states;
    for (const Exprs& items : done.scanned)
        outputs.push_back(items.empty() ? emptyOutput(node, body, loopInputs(node, body.graph(), 0, done.states),
                                                      outputs.size() + 1, 0)
                                        : stack(items, 0));
    return outputs;
}

/// How an input or output of a Scan is gone through.
struct Sweep
{
    int64_t axis = 0;
    bool isReversed = false;
};

std::vector<Sweep> sweepsOf(std::size_t count, const std::optional<Integers>& axes,
                            const std::optional<Integers>& directions)
{
    requireCount("axes", axes ? axes->size() : count, count);
    requireCount("directions", directions ? directions->size() : count, count);
    std::vector<Sweep> sweeps;
    for (std::size_t i = 0; i < count; ++i)
    {
        const int64_t direction = directions ? (*directions)[i] : 0;
        if (direction != 0 && direction != 1)
            fail(ErrorCode::BadModel, "a direction must be 0 or 1, not {}", direction);
        sweeps.push_back({axes ? (*axes)[i] : 0, direction == 1});
    }
    return sweeps;
}

/// A Scan of one sequence.
struct Scan
{
    Exprs states;
    Exprs sequences;
    std::vector<Sweep> inputSweeps;
    std::vector<Sweep> outputSweeps;

    int axisOf(std::size_t input) const { return resolveAxis(inputSweeps[input].axis, sequences[input].rank()); }

    int64_t length() const
    {
        const int64_t first = sequences[0].shape()[axisOf(0)];
        for (std::size_t i = 1; i < sequences.size(); ++i)
            if (const int64_t other = sequences[i].shape()[axisOf(i)]; other != first)
                fail(ErrorCode::BadModel, "its scanned inputs differ in length: {} and {}", first, other);
        return first;
    }

    /// Appends an item of each sequence to the states. An empty sequence gives zeros, which stand for their type.
    Exprs bodyInputs(Node& node, Exprs inputs, int64_t step) const
    {
        for (std::size_t i = 0; i < sequences.size(); ++i)
        {
            const Expr& x = sequences[i];
            const int axis = axisOf(i);
            const int64_t last = x.shape()[axis] - 1;
            inputs.push_back(last < 0 ? filledWith(node.builder(), withoutAxes(x.shape(), {axis}), 0, x.dtype())
                                      : itemAt(x, axis, inputSweeps[i].isReversed ? last - step : step));
        }
        return inputs;
    }

    Exprs unroll(Node& node, Translation& body) const
    {
        const int64_t steps = length();
        requireIterationsWithinLimit(steps);
        Iterations done(states, node.outputCount());
        done.advance([&] {
            for (int64_t step = 0; step < steps; ++step)
                done.record(body.run(bodyInputs(node, done.states, step)).begin());
        });

        Exprs outputs = done.states;
        for (std::size_t i = 0; i < done.scanned.size(); ++i)
        {
            Exprs& items = done.scanned[i];
            const auto [axis, isReversed] = outputSweeps[i];
            if (isReversed)
                std::reverse(items.begin(), items.end());
            outputs.push_back(items.empty() ? emptyOutput(node, body, bodyInputs(node, states, 0), outputs.size(), axis)
                                            : stack(items, axis));
        }
        return outputs;
    }
};

Scan readScan(Node& node)
{
    const bool hasBatch = node.opset() < 9;
    const int firstState = hasBatch ? 1 : 0;
    const auto sequenceCount = node.attribute<int64_t>("num_scan_inputs");
    if (sequenceCount < 1 || sequenceCount > node.inputCount() - firstState)
        fail(ErrorCode::BadModel, "it cannot scan {} of its {} inputs", sequenceCount, node.inputCount());
    const int firstSequence = node.inputCount() - static_cast<int>(sequenceCount);
    const int scannedCount = std::max(node.outputCount() - (firstSequence - firstState), 0);

    const auto list = [&](const char* name) { return hasBatch ? std::nullopt : node.findAttribute<Integers>(name); };
    return {inputsBetween(node, firstState, firstSequence), inputsBetween(node, firstSequence, node.inputCount()),
            sweepsOf(sequenceCount, list("scan_input_axes"),
                     node.findAttribute<Integers>(hasBatch ? "directions" : "scan_input_directions")),
            sweepsOf(scannedCount, list("scan_output_axes"), list("scan_output_directions"))};
}

/// The scan of one item of a batch.
Scan itemOf(Scan batch, int64_t item, int64_t batchSize)
{
    for (Exprs* inputs : {&batch.states, &batch.sequences})
        for (Expr& x : *inputs)
        {
            if (x.rank() == 0 || x.shape()[0] != batchSize)
                fail(ErrorCode::BadModel, "an input of shape {} is not a batch of {}", toString(x.shape()), batchSize);
            x = itemAt(x, 0, item);
        }
    return batch;
}

/// At opset 8, every tensor starts with a batch axis. Each item has its own length, and its outputs are padded.
Exprs unrollBatch(Node& node, Translation& body, const Scan& batch)
{
    requireRankAtLeast(batch.sequences[0], 2);
    const int64_t batchSize = batch.sequences[0].shape()[0];
    const int64_t longest = batch.sequences[0].shape()[1];
    if (batchSize == 0)
        fail(ErrorCode::Unsupported, "an empty batch is not supported");
    requireIterationsWithinLimit(batchSize);
    const Integers lengths = node.findIntegerInput(0).value_or(Integers(batchSize, longest));
    requireCount("sequence_lens", lengths.size(), batchSize);

    Iterations done({}, node.outputCount());
    done.advance([&] {
        for (int64_t item = 0; item < batchSize; ++item)
        {
            Scan scan = itemOf(batch, item, batchSize);
            for (Expr& x : scan.sequences)
                x = x.slice(0, 0, lengths[item]);
            Exprs results = scan.unroll(node, body);
            for (auto x = results.end() - static_cast<int>(scan.outputSweeps.size()); x != results.end(); ++x)
            {
                ir::Pad pad{Integers(x->rank()), Integers(x->rank())};
                pad.after[0] = longest - lengths[item];
                *x = node.expr(node.builder().pad(x->value(), pad));
            }
            done.record(results.begin());
        }
    });

    Exprs outputs;
    for (const Exprs& items : done.scanned)
        outputs.push_back(stack(items, 0));
    return outputs;
}

Outputs scan(Node& node)
{
    Translation body(node.scope(), readSubgraph(node, "body"));
    const Scan whole = readScan(node);
    return node.opset() < 9 ? unrollBatch(node, body, whole) : whole.unroll(node, body);
}

} // namespace

OperatorTable controlFlowOperators()
{
    return {
        {"If", {1, branch}},
        {"Loop", {1, loop, Takes::Sequences}},
        {"Scan", {8, scan}},
    };
}

} // namespace xmclrt::import::onnx
