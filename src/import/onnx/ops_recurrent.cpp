// RNN, GRU and LSTM, unrolled. One matmul projects the inputs of all steps, and every step is made of the same kernels.
#include "import/onnx/gate_activations.hpp"
#include "import/onnx/limits.hpp"
#include "import/onnx/operators.hpp"
#include "import/onnx/translation.hpp"
#include "import/operands.hpp"

#include <algorithm>
#include <numeric>

namespace xmclrt::import::onnx {
namespace {

/// About how many nodes one step takes.
constexpr int64_t nodesPerStep = 20;

/// What sets the three layers apart, besides their step.
struct Kind
{
    int64_t gates;
    /// The hidden state and, in an LSTM, the cell state.
    int stateParts;
    Strings defaultActivations;
};

/// One direction of a layer.
struct Cell
{
    /// The size of the hidden state.
    int64_t size;
    /// [size, gates * size]
    Expr recurrence;
    /// [gates * size]
    Expr recurrentBias;
    std::vector<Activation> activations;
    std::optional<float> clip;

    /// Along the last axis.
    Expr gatesOf(const Expr& x, int64_t first, int64_t count = 1) const
    {
        return x.slice(x.rank() - 1, first * size, count * size);
    }

    Expr activate(int index, const Expr& x) const { return activations[index](clip ? clamp(x, -*clip, *clip) : x); }
};

struct Recurrence
{
    /// What can be added to the projected inputs of all steps at once.
    Expr bias;
    /// From the step's projected input, [1, batch, gates * size], and a state, [parts, batch, size], to the next state.
    std::function<Expr(const Expr& input, const Expr& state)> step;
};

using MakeRecurrence = std::function<Recurrence(const Cell& cell, int direction)>;

/// A node's operands, checked, with the steps before the batch whatever its layout.
class Layer
{
public:
    Layer(Node& node, Kind kind)
        : node_(node), kind_(std::move(kind)), isBatchFirst_(node.opset() >= 14 && node.flag("layout")),
          reversals_(node.choice<std::vector<bool>>(
              "direction", {{"forward", {false}}, {"reverse", {true}}, {"bidirectional", {false, true}}})),
          x_(node.input(0))
    {
        requireRank(x_, 3);
        requireRank(node.input(2), 3);
        if (!isFloat(x_.dtype()))
            fail(ErrorCode::BadModel, "the input must hold floats, not {}", toString(x_.dtype()));
        x_ = swapIfBatchFirst(x_);
        size_ = node.integer("hidden_size", node.input(2).shape()[2]);
        requireExtents("hidden_size", {size_}, 1);
        requireIterationsWithinLimit(steps());
        node.scope().countInlinedNodes(steps() * directions() * nodesPerStep);
        if (const std::optional<Expr> lengths = readLengths())
            isActive_ = stepNumbers(lengths->dtype()) < *lengths;
    }

    /// One direction's share of an operand that has a share of this shape for each.
    Expr operand(int index, int direction, const Shape& shape)
    {
        Shape whole = shape;
        whole.insert(whole.begin(), directions());
        return shapedInput(index, whole).slice(0, direction, 1).reshape(shape);
    }

    /// Returns the hidden states of all steps, and then each part of the last state.
    std::vector<Expr> unroll(const MakeRecurrence& makeRecurrence)
    {
        const auto activations = readGateActivations(node_, kind_.defaultActivations, directions());
        const std::optional<float> clip = node_.findAttribute<float>("clip");
        const int64_t width = kind_.gates * size_;
        const Expr initial = initialStates();

        std::vector<Expr> histories;
        std::vector<Expr> lastStates;
        for (int direction = 0; direction < directions(); ++direction)
        {
            const Expr biases = node_.findInput(3) ? operand(3, direction, {2 * width}) : zeros({2 * width});
            const Cell cell{size_, operand(2, direction, {width, size_}).transpose({1, 0}),
                            biases.slice(0, width, width), activations[direction], clip};
            const Recurrence recurrence = makeRecurrence(cell, direction);
            const Expr weights = operand(1, direction, {width, x_.shape()[2]}).transpose({1, 0});
            const Expr projected = x_.matmul(weights) + (biases.slice(0, 0, width) + recurrence.bias);

            Expr state = initial.slice(1, direction, 1).reshape({kind_.stateParts, batch(), size_});
            histories.push_back(sweep(recurrence, projected, reversals_[direction], state));
            // An item without any step ends in zeros, as in ONNX Runtime.
            lastStates.push_back(whereActive(0, state, zeros({})).reshape({kind_.stateParts, 1, batch(), size_}));
        }

        const Expr history = concat(histories, 1);
        std::vector<Expr> outputs{isBatchFirst_ ? history.transpose({2, 0, 1, 3}) : history};
        const Expr last = concat(lastStates, 1);
        for (int part = 0; part < kind_.stateParts; ++part)
            outputs.push_back(swapIfBatchFirst(last.slice(0, part, 1).reshape({directions(), batch(), size_})));
        return outputs;
    }

private:
    int directions() const { return static_cast<int>(reversals_.size()); }
    int64_t steps() const { return x_.shape()[0]; }
    int64_t batch() const { return x_.shape()[1]; }

    Expr zeros(const Shape& shape) const { return x_.scalar(0).broadcast(shape); }
    Expr swapIfBatchFirst(const Expr& x) const { return isBatchFirst_ ? x.transpose({1, 0, 2}) : x; }

    Expr shapedInput(int index, const Shape& shape)
    {
        const Expr x = node_.input(index);
        if (x.shape() != shape)
            fail(ErrorCode::BadModel, "input {} must have the shape {}, not {}", index, toString(shape),
                 toString(x.shape()));
        return x;
    }

    /// As a column; empty if every item is known to take all steps.
    std::optional<Expr> readLengths()
    {
        if (!node_.findInput(4))
            return std::nullopt;
        const Expr lengths = shapedInput(4, {batch()});
        if (node_.builder().findConstant(lengths.value()) != nullptr)
        {
            const Integers known = node_.integerInput(4);
            if (std::any_of(known.begin(), known.end(), [&](int64_t length) { return length < 0 || length > steps(); }))
                fail(ErrorCode::BadModel, "'sequence_lens' must lie between 0 and {}", steps());
            if (std::count(known.begin(), known.end(), steps()) == batch())
                return std::nullopt;
        }
        return steps() == 0 ? std::nullopt : std::optional(lengths.reshape({batch(), 1}));
    }

    /// [parts, directions, batch, size]
    Expr initialStates()
    {
        const Shape shape = isBatchFirst_ ? Shape{batch(), directions(), size_} : Shape{directions(), batch(), size_};
        std::vector<Expr> parts;
        for (int index = 5; index < 5 + kind_.stateParts; ++index)
            parts.push_back(swapIfBatchFirst(node_.findInput(index) ? shapedInput(index, shape) : zeros(shape))
                                .reshape({1, directions(), batch(), size_}));
        return concat(parts, 0);
    }

    /// Takes `active` for the items that are long enough to have this step.
    Expr whereActive(int64_t step, const Expr& active, const Expr& finished) const
    {
        return isActive_ ? select(isActive_->slice(0, step, 1).reshape({batch(), 1}), active, finished) : active;
    }

    /// Takes `state` through all steps. Returns the hidden states, as [steps, 1, batch, size].
    Expr sweep(const Recurrence& recurrence, const Expr& projected, bool isReversed, Expr& state) const
    {
        if (steps() == 0)
            return zeros({0, 1, batch(), size_});
        std::vector<Expr> states(steps(), state);
        for (int64_t count = 0; count < steps(); ++count)
        {
            const int64_t step = isReversed ? steps() - 1 - count : count;
            states[step] = state = whereActive(step, recurrence.step(projected.slice(0, step, 1), state), state);
        }
        // Whole states are joined, so that each is written in its place and none is copied.
        const Expr hidden = concat(states, 0).reshape({steps(), kind_.stateParts, batch(), size_}).slice(1, 0, 1);
        return isActive_ ? select(*isActive_, hidden, zeros({})) : hidden;
    }

    /// [steps, 1, 1, 1]
    Expr stepNumbers(DType dtype) const
    {
        Integers numbers(steps());
        std::iota(numbers.begin(), numbers.end(), 0);
        return node_.constant(HostTensor::fromIntegers({dtype, {steps(), 1, 1, 1}}, numbers));
    }

    Node& node_;
    Kind kind_;
    bool isBatchFirst_;
    /// For each direction, whether it starts at the last step.
    std::vector<bool> reversals_;
    /// [steps, batch, features]
    Expr x_;
    int64_t size_ = 0;
    /// [steps, 1, batch, 1]: whether an item has a step. Empty if all items have all steps.
    std::optional<Expr> isActive_;
};

Outputs simpleRecurrence(Node& node)
{
    return Layer(node, {1, 1, {"Tanh"}}).unroll([](const Cell& cell, int) {
        return Recurrence{cell.recurrentBias, [&cell](const Expr& input, const Expr& hidden) {
                              return cell.activate(0, hidden.matmul(cell.recurrence) + input);
                          }};
    });
}

// The gates of a GRU are update, reset and candidate.

Expr interpolate(const Expr& candidate, const Expr& hidden, const Expr& update)
{
    return candidate + update * (hidden - candidate);
}

Recurrence gruResettingFirst(const Cell& cell, int)
{
    const Expr gateWeights = cell.gatesOf(cell.recurrence, 0, 2);
    const Expr candidateWeights = cell.gatesOf(cell.recurrence, 2);
    return {cell.recurrentBias, [=, &cell](const Expr& input, const Expr& hidden) {
                const Expr gates = cell.activate(0, hidden.matmul(gateWeights) + cell.gatesOf(input, 0, 2));
                const Expr recalled = (cell.gatesOf(gates, 1) * hidden).matmul(candidateWeights);
                return interpolate(cell.activate(1, recalled + cell.gatesOf(input, 2)), hidden, cell.gatesOf(gates, 0));
            }};
}

Recurrence gruResettingLast(const Cell& cell, int)
{
    return {cell.recurrentBias.scalar(0), [&cell](const Expr& input, const Expr& hidden) {
                const Expr recalled = hidden.matmul(cell.recurrence) + cell.recurrentBias;
                const auto gate = [&](int index) {
                    return cell.activate(0, cell.gatesOf(input, index) + cell.gatesOf(recalled, index));
                };
                const Expr candidate = cell.activate(1, gate(1) * cell.gatesOf(recalled, 2) + cell.gatesOf(input, 2));
                return interpolate(candidate, hidden, gate(0));
            }};
}

Outputs gatedRecurrentUnit(Node& node)
{
    return Layer(node, {3, 1, {"Sigmoid", "Tanh"}})
        .unroll(node.flag("linear_before_reset") ? gruResettingLast : gruResettingFirst);
}

/// A step of an LSTM. Both parts of the state come from one expression, and so from one launch after the matmul.
struct LstmStep
{
    enum Gate
    {
        Input,
        Output,
        Forget,
        Candidate
    };

    const Cell& cell;
    std::optional<Expr> peepholes;
    bool couplesInputAndForget;
    /// [2, 1, 1], and true for the hidden state.
    Expr isHidden;

    Expr operator()(const Expr& input, const Expr& state) const
    {
        const Expr sums = state.slice(0, 0, 1).matmul(cell.recurrence) + input;
        const auto sumOf = [&](Gate gate) { return cell.gatesOf(sums, gate).broadcast(state.shape()); };
        const auto open = [&](Gate gate, const Expr& memory) {
            return cell.activate(0, peepholes ? sumOf(gate) + memory * cell.gatesOf(*peepholes, gate) : sumOf(gate));
        };

        const Expr before = state.slice(0, 1, 1).broadcast(state.shape());
        const Expr admitted = open(Input, before);
        const Expr kept = couplesInputAndForget ? admitted.scalar(1) - admitted : open(Forget, before);
        const Expr retained = kept * before;
        const Expr memory = retained + admitted * cell.activate(1, sumOf(Candidate));
        const Expr exposed = open(Output, memory);
        return select(isHidden, exposed * cell.activations[2](memory), memory);
    }
};

Outputs longShortTermMemory(Node& node)
{
    Layer layer(node, {4, 2, {"Sigmoid", "Tanh", "Tanh"}});
    const Expr isHidden = node.constant(HostTensor::fromIntegers({DType::Bool, {2, 1, 1}}, {1, 0}));
    return layer.unroll([&](const Cell& cell, int direction) {
        const auto peepholes =
            node.findInput(7) ? std::optional(layer.operand(7, direction, {3 * cell.size})) : std::nullopt;
        return Recurrence{cell.recurrentBias, LstmStep{cell, peepholes, node.flag("input_forget"), isHidden}};
    });
}

} // namespace

OperatorTable recurrentOperators()
{
    return {
        {"GRU", {7, gatedRecurrentUnit}},
        {"LSTM", {7, longShortTermMemory}},
        {"RNN", {7, simpleRecurrence}},
    };
}

} // namespace xmclrt::import::onnx
