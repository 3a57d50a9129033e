// RNN, GRU and LSTM. One matmul projects the inputs of all steps, and a Recurrence takes the steps.
#include "import/onnx/gate_activations.hpp"
#include "import/onnx/operators.hpp"
#include "import/operands.hpp"
#include "import/quantization.hpp"

#include <algorithm>
#include <numeric>

namespace xmclrt::import::onnx {
namespace {

using Exprs = std::vector<Expr>;

/// One unit in one step. All its values are scalars.
struct Unit
{
    /// For each gate: from the state, from the step's input, and the bias that goes with the first.
    Exprs recalled;
    Exprs inputs;
    Exprs biases;
    /// The hidden state comes first.
    Exprs state;
    /// Those that the layer was given.
    Exprs extras;
    const std::vector<Activation>& activations;
    std::optional<float> clip;

    Expr sum(int gate) const { return recalled[gate] + biases[gate] + inputs[gate]; }
    Expr activate(int index, const Expr& x) const { return activations[index](clip ? clamp(x, -*clip, *clip) : x); }
};

/// What sets the layers apart.
struct Kind
{
    int64_t gates;
    /// How many parts of the state the node takes and gives.
    int givenParts;
    Strings defaultActivations;
    /// Gives the next state.
    std::function<Exprs(const Unit&)> advance;
    /// How often a step multiplies by the recurrent weights. With two passes the state has two more parts, and the
    /// unit's last extra says whether it is in the first pass.
    int64_t passes = 1;
};

/// A node's operands, checked, with the batch before the steps whatever its layout.
class Layer
{
public:
    /// The weights are [directions, gates * size, features], and the same with `size` for the features.
    Layer(Node& node, Kind kind, const Expr& weights, const Expr& recurrentWeights)
        : node_(node), kind_(std::move(kind)), isBatchFirst_(node.opset() >= 14 && node.flag("layout")),
          reversals_(node.choice<std::vector<bool>>(
              "direction", {{"forward", {false}}, {"reverse", {true}}, {"bidirectional", {false, true}}})),
          dtype_(node.input(0).dtype()), x_(node.input(0)), weights_(weights), recurrentWeights_(recurrentWeights)
    {
        requireRank(x_, 3);
        requireRank(recurrentWeights, 3);
        if (!isFloat(dtype_))
            fail(ErrorCode::BadModel, "the input must hold floats, not {}", toString(dtype_));
        x_ = widened(swapUnlessBatchFirst(x_));
        size_ = node.integer("hidden_size", recurrentWeights.shape()[2]);
        requireExtents("hidden_size", {size_}, 1);
        if (const std::optional<Expr> lengths = readLengths())
            isActive_ = counting(steps(), lengths->dtype()) < *lengths;
    }

    Layer(Node& node, Kind kind) : Layer(node, std::move(kind), node.input(1), node.input(2)) {}

    /// Returns the hidden states of all steps, and then each given part of the last state. The input at
    /// `extrasIndex`, if the node has it, holds `extraCount` vectors for each direction.
    Exprs run(int extrasIndex = -1, int64_t extraCount = 0)
    {
        const auto activations = readGateActivations(node_, kind_.defaultActivations, directions());
        const std::optional<float> clip = node_.findAttribute<float>("clip");
        Exprs histories;
        Exprs lastStates;
        for (int direction = 0; direction < directions(); ++direction)
        {
            const Exprs extras = extraCount > 0 && node_.findInput(extrasIndex)
                                     ? eachVector(operand(extrasIndex, direction, {extraCount * size_}))
                                     : Exprs{};
            const Expr states = sweep(direction, extras, {{}, {}, {}, {}, {}, activations[direction], clip});
            const Expr hidden = states.slice(1, steps() == 0 ? 0 : kind_.passes, steps(), kind_.passes).slice(2, 0, 1);
            histories.push_back(whereActive(inOrder(direction, hidden)));
            // An item without any step ends in zeros, as in ONNX Runtime.
            lastStates.push_back(whereActive(states.slice(1, steps() * kind_.passes, 1)));
        }

        const Expr history = concat(histories, 2).cast(dtype_);
        Exprs outputs{isBatchFirst_ ? history : history.transpose({1, 2, 0, 3})};
        const Expr last = concat(lastStates, 1).cast(dtype_);
        for (int part = 0; part < kind_.givenParts; ++part)
            outputs.push_back(swapUnlessBatchFirst(last.slice(2, part, 1).reshape({batch(), directions(), size_})));
        return outputs;
    }

private:
    int directions() const { return static_cast<int>(reversals_.size()); }
    int64_t batch() const { return x_.shape()[0]; }
    int64_t steps() const { return x_.shape()[1]; }
    int64_t parts() const { return kind_.givenParts + 2 * (kind_.passes - 1); }

    /// Rounding a state to half precision in every step would add up.
    static Expr widened(const Expr& x) { return x.dtype() == DType::F16 ? x.cast(DType::F32) : x; }
    Expr zeros(const Shape& shape) const { return x_.scalar(0).broadcast(shape); }
    Expr swapUnlessBatchFirst(const Expr& x) const { return isBatchFirst_ ? x : x.transpose({1, 0, 2}); }

    /// From the order of time to that of a direction's steps, or back.
    Expr inOrder(int direction, const Expr& x) const
    {
        return reversals_[direction] && steps() > 1 ? x.slice(1, steps() - 1, steps(), -1) : x;
    }

    Expr shapedInput(int index, const Shape& shape)
    {
        const Expr x = index == 1 ? weights_ : index == 2 ? recurrentWeights_ : node_.input(index);
        if (x.shape() != shape)
            fail(ErrorCode::BadModel, "input {} must have the shape {}, not {}", index, toString(shape),
                 toString(x.shape()));
        return widened(x);
    }

    /// One direction's share of an operand that has a share of this shape for each.
    Expr operand(int index, int direction, const Shape& shape)
    {
        Shape whole = shape;
        whole.insert(whole.begin(), directions());
        return shapedInput(index, whole).slice(0, direction, 1).reshape(shape);
    }

    /// Splits the last axis into runs of the hidden size.
    Exprs eachVector(const Expr& x) const
    {
        Exprs vectors;
        for (int64_t first = 0; first < x.shape().back(); first += size_)
            vectors.push_back(x.slice(x.rank() - 1, first, size_));
        return vectors;
    }

    /// [batch, 1, 1, 1]; empty if every item is known to take all steps.
    std::optional<Expr> readLengths()
    {
        if (!node_.findInput(4))
            return std::nullopt;
        const Expr lengths = shapedInput(4, {batch()});
        if (node_.builder().findConstant(lengths.value()))
        {
            const Integers known = node_.integerInput(4);
            if (std::any_of(known.begin(), known.end(), [&](int64_t length) { return length < 0 || length > steps(); }))
                fail(ErrorCode::BadModel, "'sequence_lens' must lie between 0 and {}", steps());
            if (std::count(known.begin(), known.end(), steps()) == batch())
                return std::nullopt;
        }
        return steps() == 0 ? std::nullopt : std::optional(lengths.reshape({batch(), 1, 1, 1}));
    }

    /// [batch, 1, parts, size]
    Expr firstState(int direction)
    {
        const Shape shape = isBatchFirst_ ? Shape{batch(), directions(), size_} : Shape{directions(), batch(), size_};
        Exprs given;
        for (int index = 5; index < 5 + kind_.givenParts; ++index)
            given.push_back(swapUnlessBatchFirst(node_.findInput(index) ? shapedInput(index, shape) : zeros(shape))
                                .slice(1, direction, 1)
                                .reshape({batch(), 1, 1, size_}));
        return concat(given, 2).broadcast({batch(), 1, parts(), size_});
    }

    /// Puts zeros where an item lacks one of the first steps.
    Expr whereActive(const Expr& x) const
    {
        return isActive_ ? select(isActive_->slice(1, 0, x.shape()[1]), x, zeros({})) : x;
    }

    /// Repeats each step of [batch, steps, 1, width] for each pass.
    Expr forEachPass(const Expr& x) const
    {
        const int64_t width = x.shape()[3];
        return x.broadcast({batch(), steps(), kind_.passes, width})
            .reshape({batch(), steps() * kind_.passes, 1, width});
    }

    /// Returns [batch, 1 + steps * passes, parts, size]. `unit` has only its activations.
    Expr sweep(int direction, Exprs extras, Unit unit)
    {
        const int64_t width = kind_.gates * size_;
        const Expr first = firstState(direction);
        const Expr recurrence = operand(2, direction, {width, size_}).transpose({1, 0});
        const Expr weights = operand(1, direction, {width, x_.shape()[2]}).transpose({1, 0});
        const Expr biases = node_.findInput(3) ? operand(3, direction, {2 * width}) : zeros({2 * width});
        if (steps() == 0)
            return first;

        const Expr projected = (x_.matmul(weights) + biases.slice(0, 0, width)).reshape({batch(), steps(), 1, width});
        if (kind_.passes > 1)
            extras.push_back(counting(steps() * kind_.passes, DType::I64).apply(ir::Op::Remainder, kind_.passes) < 1);
        std::vector<ir::Value> operands;
        for (const Exprs& group : {eachVector(forEachPass(inOrder(direction, projected))),
                                   eachVector(biases.slice(0, width, width)), extras})
            for (const Expr& member : group)
                operands.push_back(member.value());
        if (isActive_)
            operands.push_back(forEachPass(inOrder(direction, *isActive_)).value());

        const auto cell = [&](const std::vector<ir::Value>& scalars) {
            auto next = scalars.begin();
            for (const auto& [group, count] :
                 {std::pair(&unit.recalled, kind_.gates), std::pair(&unit.state, parts()),
                  std::pair(&unit.inputs, kind_.gates), std::pair(&unit.biases, kind_.gates),
                  std::pair(&unit.extras, static_cast<int64_t>(extras.size()))})
                std::generate_n(std::back_inserter(*group), count, [&] { return node_.expr(*next++); });
            std::vector<ir::Value> state;
            for (const Expr& part : kind_.advance(unit))
                state.push_back((isActive_ ? select(node_.expr(*next), part, unit.state[state.size()]) : part).value());
            return state;
        };
        const Expr byGate = recurrence.reshape({size_, kind_.gates, size_});
        return node_.expr(node_.builder().recurrence(byGate.value(), first.value(), operands, cell));
    }

    /// [1, count, 1, 1]
    Expr counting(int64_t count, DType dtype) const
    {
        Integers numbers(count);
        std::iota(numbers.begin(), numbers.end(), 0);
        return node_.constant(HostTensor::fromIntegers({dtype, {1, count, 1, 1}}, numbers));
    }

    Node& node_;
    Kind kind_;
    bool isBatchFirst_;
    /// For each direction, whether it starts at the last step.
    std::vector<bool> reversals_;
    DType dtype_;
    /// [batch, steps, features]
    Expr x_;
    Expr weights_;
    Expr recurrentWeights_;
    int64_t size_ = 0;
    /// [batch, steps, 1, 1]: whether an item has a step. Empty if all items have all steps.
    std::optional<Expr> isActive_;
};

Outputs simpleRecurrence(Node& node)
{
    return Layer(node, {1, 1, {"Tanh"}, [](const Unit& unit) { return Exprs{unit.activate(0, unit.sum(0))}; }}).run();
}

enum GruGate
{
    Update,
    Reset,
    Proposal
};

Expr interpolate(const Expr& proposal, const Expr& hidden, const Expr& update)
{
    return proposal + update * (hidden - proposal);
}

Exprs gruResettingLast(const Unit& unit)
{
    const Expr recalled = unit.activate(0, unit.sum(Reset)) * (unit.recalled[Proposal] + unit.biases[Proposal]);
    return {interpolate(unit.activate(1, recalled + unit.inputs[Proposal]), unit.state[0],
                        unit.activate(0, unit.sum(Update)))};
}

/// The first pass leaves the reset state to be multiplied, and keeps the state and the update gate for the second.
Exprs gruResettingFirst(const Unit& unit)
{
    const Expr& isFirstPass = unit.extras.back();
    const Expr& hidden = unit.state[1];
    const Expr next = interpolate(unit.activate(1, unit.sum(Proposal)), hidden, unit.state[2]);
    return {select(isFirstPass, unit.activate(0, unit.sum(Reset)) * hidden, next), select(isFirstPass, hidden, next),
            unit.activate(0, unit.sum(Update))};
}

Outputs gatedRecurrentUnit(Node& node)
{
    const Strings activations{"Sigmoid", "Tanh"};
    return Layer(node, node.flag("linear_before_reset") ? Kind{3, 1, activations, gruResettingLast}
                                                        : Kind{3, 1, activations, gruResettingFirst, 2})
        .run();
}

Outputs lstmWith(Node& node, const Expr& weights, const Expr& recurrentWeights)
{
    enum Gate
    {
        Input,
        Output,
        Forget,
        Candidate
    };
    const auto advance = [couplesInputAndForget = node.flag("input_forget")](const Unit& unit) {
        const auto open = [&](Gate gate, const Expr& memory) {
            const Exprs& peepholes = unit.extras;
            return unit.activate(0, peepholes.empty() ? unit.sum(gate) : unit.sum(gate) + memory * peepholes[gate]);
        };
        const Expr& before = unit.state[1];
        const Expr admitted = open(Input, before);
        const Expr kept = couplesInputAndForget ? admitted.scalar(1) - admitted : open(Forget, before);
        const Expr memory = kept * before + admitted * unit.activate(1, unit.sum(Candidate));
        return Exprs{open(Output, memory) * unit.activations[2](memory), memory};
    };
    return Layer(node, {4, 2, {"Sigmoid", "Tanh", "Tanh"}, advance}, weights, recurrentWeights).run(7, 3);
}

Outputs longShortTermMemory(Node& node)
{
    return lstmWith(node, node.input(1), node.input(2));
}

/// Its weights are transposed, with a scale for each direction or each column. The state is not quantised.
Outputs lstmWithQuantizedWeights(Node& node)
{
    const auto dequantized = [&](int index, int scaleIndex) {
        const Expr stored = node.input(index);
        requireRank(stored, 3);
        const auto shaped = [&](const Expr& parameter) {
            return parameter.reshape({stored.shape()[0], 1, parameter.rank() == 2 ? stored.shape()[2] : 1});
        };
        return Quantization{shaped(node.input(scaleIndex)), shaped(node.input(scaleIndex + 1))}
            .dequantize(stored)
            .transpose({0, 2, 1});
    };
    return lstmWith(node, dequantized(1, 8), dequantized(2, 10));
}

} // namespace

OperatorTable recurrentOperators()
{
    return {
        {"GRU", {7, gatedRecurrentUnit}},
        {"LSTM", {7, longShortTermMemory}},
        {"RNN", {7, simpleRecurrence}},
        {"com.microsoft.DynamicQuantizeLSTM", {1, lstmWithQuantizedWeights}},
    };
}

} // namespace xmclrt::import::onnx
