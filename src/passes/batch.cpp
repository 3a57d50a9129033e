#include "passes/batch.hpp"

#include "ir/fail.hpp"

#include <algorithm>

namespace xmclrt::passes {
namespace {

using namespace ir;

bool startsWithOne(const Shape& shape)
{
    return !shape.empty() && shape[0] == 1;
}

/// Calls `visit` on each axis that a primitive names.
template <typename Visit>
void forEachAxis(Primitive& primitive, Visit visit)
{
    std::visit(
        [&](auto& op) {
            using P = std::decay_t<decltype(op)>;
            if constexpr (std::is_same_v<P, Reduce>)
                std::for_each(op.axes.begin(), op.axes.end(), visit);
            else if constexpr (std::is_same_v<P, Resample>)
                for (Resample::Axis& taps : op.axes)
                    visit(taps.axis);
            else if constexpr (std::is_same_v<P, Concat> || std::is_same_v<P, Gather> || std::is_same_v<P, Scatter> ||
                               std::is_same_v<P, Scan> || std::is_same_v<P, TopK> || std::is_same_v<P, Softmax>)
                visit(op.axis);
        },
        primitive);
}

/// A batched value has the batch in place of a first size of 1, which keeps images four-dimensional and leaves no
/// reshape between a layer and its activation. Any other shape gets a new first axis.
class Batcher
{
public:
    Batcher(const Graph& graph, const Batch& batch) : graph_(graph), batch_(batch) {}

    Graph run() &&
    {
        for (const Node& node : graph_.nodes)
        {
            builder_.setName(node.name);
            const auto* input = node.as<Input>();
            const bool varies = input != nullptr ? batch_.inputs.count(input->index) > 0
                                                 : std::any_of(node.inputs.begin(), node.inputs.end(),
                                                               [&](Value value) { return isBatched_[value]; });
            // A user's kernel is known only by its results, which stay apart until each of them is read.
            if (varies && node.is<Custom>())
                renamed_.push_back((customItems_[static_cast<Value>(renamed_.size())] = addForEachItem(node)).front());
            else
                renamed_.push_back(varies ? builder_.reshape(addBatched(node), batched(node.type.shape))
                                          : addShared(node));
            isBatched_.push_back(varies);
        }
        std::vector<Value> outputs;
        for (const Value output : graph_.outputs)
            outputs.push_back(builder_.reshape(lifted(output, true), batched(graph_[output].type.shape)));
        return std::move(builder_).finish(std::move(outputs));
    }

private:
    Shape batched(Shape shape, bool addsAxis) const
    {
        if (addsAxis)
            shape.insert(shape.begin(), 1);
        shape[0] *= batch_.size;
        return shape;
    }

    Shape batched(const Shape& shape) const { return batched(shape, !startsWithOne(shape)); }

    /// The value for every item, even if they share it. Without a new axis, the items follow one another along the
    /// first.
    Value lifted(Value value, bool addsAxis)
    {
        const Shape& shape = graph_[value].type.shape;
        const Value all =
            isBatched_[value] ? renamed_[value] : builder_.broadcast(renamed_[value], batched(shape, true));
        return builder_.reshape(all, batched(shape, addsAxis));
    }

    Value addAs(const Node& node, Primitive primitive, std::vector<Value> inputs, bool addsAxis)
    {
        return builder_.add(std::move(primitive), std::move(inputs),
                            {node.type.dtype, batched(node.type.shape, addsAxis)});
    }

    std::vector<Value> renamedInputs(const Node& node) const
    {
        std::vector<Value> inputs = node.inputs;
        for (Value& input : inputs)
            input = renamed_[input];
        return inputs;
    }

    Value addShared(const Node& node) { return builder_.add(node.primitive, renamedInputs(node), node.type); }

    Value addBatched(const Node& node)
    {
        const bool onlyFirstVaries = node.inputs.size() < 2 || !isBatched_[node.inputs[1]];
        if (node.is<Input>())
            return addAs(node, node.primitive, {}, false);
        if (node.is<Reshape>())
            return renamed_[node.inputs[0]];
        if (node.is<View>())
            return addView(node);
        if (node.is<Pad>())
            return addPad(node);
        if (node.is<Elementwise>() || node.is<MatMul>())
            return addBroadcasting(node, !startsWithOne(node.type.shape) || (node.is<MatMul>() && !onlyFirstVaries));
        if (node.is<Recurrence>())
            return isBatched_[node.inputs[0]] ? addItemByItem(node)
                                              : addBroadcasting(node, !startsWithOne(node.type.shape));
        if (node.is<Pool>())
            return addAs(node, node.primitive, {lifted(node.inputs[0], false)}, false);
        if (node.is<Convolution>() && onlyFirstVaries)
            return addAs(node, node.primitive, {lifted(node.inputs[0], false), renamed_[node.inputs[1]]}, false);
        if (node.is<Opaque>() && node.as<Opaque>()->takesItems)
            return addAs(node, node.primitive, renamedInputs(node), false);
        const bool gathersSlices = node.is<Gather>() && !node.as<Gather>()->picksElements;
        if (gathersSlices && node.as<Gather>()->axis == 0 && !isBatched_[node.inputs[0]])
            return builder_.gather(renamed_[node.inputs[0]], renamed_[node.inputs[1]], 0);
        if (node.is<Convolution>() || node.is<Opaque>() || node.is<CustomResult>() ||
            (gathersSlices && !onlyFirstVaries))
            return addItemByItem(node);
        return addAlongAxes(node, gathersSlices);
    }

    Value addView(const Node& node)
    {
        View view = *node.as<View>();
        for (View::Axis& axis : view.axes)
            ++axis.source;
        view.axes.insert(view.axes.begin(), {0, 1});
        view.origin.insert(view.origin.begin(), 0);
        return builder_.view(lifted(node.inputs[0], true), std::move(view), batched(node.type.shape, true));
    }

    Value addPad(const Node& node)
    {
        Pad pad = *node.as<Pad>();
        const bool addsAxis = !startsWithOne(node.type.shape);
        pad.before.insert(pad.before.begin(), addsAxis ? 1 : 0, 0);
        pad.after.insert(pad.after.begin(), addsAxis ? 1 : 0, 0);
        return addAs(node, std::move(pad), {lifted(node.inputs[0], addsAxis)}, addsAxis);
    }

    Value addBroadcasting(const Node& node, bool addsAxis)
    {
        std::vector<Value> inputs;
        for (const Value input : node.inputs)
        {
            Shape aligned = graph_[input].type.shape;
            aligned.insert(aligned.begin(), node.type.shape.size() - aligned.size(), 1);
            inputs.push_back(isBatched_[input] ? builder_.reshape(renamed_[input], batched(aligned, addsAxis))
                                               : renamed_[input]);
        }
        return addAs(node, node.primitive, std::move(inputs), addsAxis);
    }

    Value addAlongAxes(const Node& node, bool sharesIndices)
    {
        Primitive primitive = node.primitive;
        bool addsAxis = !startsWithOne(graph_[node.inputs[0]].type.shape);
        forEachAxis(primitive, [&](int axis) { addsAxis |= axis == 0; });
        forEachAxis(primitive, [&](int& axis) { axis += addsAxis ? 1 : 0; });
        std::vector<Value> inputs;
        for (const Value input : node.inputs)
            inputs.push_back(sharesIndices && !inputs.empty() ? renamed_[input] : lifted(input, addsAxis));
        return addAs(node, std::move(primitive), std::move(inputs), addsAxis);
    }

    Value itemOf(Value value, int64_t item)
    {
        if (!isBatched_[value])
            return renamed_[value];
        if (graph_[value].is<Custom>())
            return customItems_.at(value)[item];
        return builder_.reshape(builder_.slice(lifted(value, true), 0, item, 1), graph_[value].type.shape);
    }

    std::vector<Value> addForEachItem(const Node& node)
    {
        std::vector<Value> results;
        for (int64_t item = 0; item < batch_.size; ++item)
        {
            std::vector<Value> inputs;
            for (const Value input : node.inputs)
                inputs.push_back(itemOf(input, item));
            results.push_back(builder_.add(node.primitive, std::move(inputs), node.type));
        }
        return results;
    }

    Value addItemByItem(const Node& node)
    {
        Shape oneItem = node.type.shape;
        oneItem.insert(oneItem.begin(), 1);
        std::vector<Value> results = addForEachItem(node);
        for (Value& result : results)
            result = builder_.reshape(result, oneItem);
        return builder_.concat(results, 0);
    }

    const Graph& graph_;
    const Batch& batch_;
    Builder builder_;
    std::vector<Value> renamed_;
    std::vector<bool> isBatched_;
    std::map<Value, std::vector<Value>> customItems_;
};

} // namespace

Graph addBatch(const Graph& graph, const Batch& batch)
{
    return Batcher(graph, batch).run();
}

std::vector<Value> joinItems(Builder& builder, const std::vector<std::vector<Value>>& items)
{
    std::vector<Value> joined;
    for (std::size_t output = 0; output < items[0].size(); ++output)
    {
        const Shape& shape = builder.shapeOf(items[0][output]);
        Shape oneItem = shape;
        oneItem.insert(oneItem.begin(), startsWithOne(shape) ? 0 : 1, 1);
        std::vector<Value> parts;
        for (const std::vector<Value>& item : items)
        {
            if (builder.shapeOf(item[output]) != shape)
                fail(ErrorCode::Unsupported,
                     "a batch is not supported where the items' outputs differ in shape, as {} and {} do in output {}; "
                     "run one item at a time",
                     toString(shape), toString(builder.shapeOf(item[output])), output);
            parts.push_back(builder.reshape(item[output], oneItem));
        }
        joined.push_back(builder.concat(parts, 0));
    }
    return joined;
}

} // namespace xmclrt::passes
