#include "passes/schedule.hpp"

#include "ir/custom_kernel.hpp"
#include "passes/bands.hpp"
#include "passes/fuse.hpp"
#include "passes/precision.hpp"
#include "passes/preferred_layout.hpp"
#include "passes/rounds.hpp"
#include "passes/row_patterns.hpp"
#include "passes/split_depth.hpp"

#include <algorithm>

namespace xmclrt::passes {
namespace {

using namespace ir;

class Scheduler
{
public:
    Scheduler(const Graph& graph, const Target& target)
        : graph_(graph), target_(target), launches_(fuse(graph, target.fuses)),
          layouts_(preferredLayouts(graph, target)), keepsPrecision_(needsFullPrecision(graph)), places_(graph.size()),
          partsToCopy_(graph.size()), relaidCopies_(graph.size())
    {
    }

    Schedule run() &&
    {
        // Backwards, each destination is offered to the launch that could write it directly.
        std::vector<Copy> outputsToCopy;
        for (std::size_t index = 0; index < graph_.outputs.size(); ++index)
        {
            const Value output = graph_.outputs[index];
            const TensorType& type = graph_[output].type;
            offerOrCopy({output, rowMajorIn({Storage::Kind::Output, type, static_cast<int>(index), {}})},
                        outputsToCopy);
        }
        for (Value value = graph_.size() - 1; value >= 0; --value)
        {
            if (graph_[value].is<Concat>())
                offerParts(value);
            else if (layouts_[value].needsOwnMemory)
                offer(value, allocate(value, layouts_[value]));
        }

        // Forwards, all else gets a place and the steps are written.
        for (Value value = 0; value < graph_.size(); ++value)
        {
            if (graph_[value].is<Custom>())
                addCustomLaunch(value);
            else if (!launches_[value].empty())
                addLaunch(value);
            else if (graph_[value].is<Concat>())
                addCopies(partsToCopy_[value]);
            else if (!needsLaunch(graph_[value]))
                places_[value] = locate(value);
        }
        addCopies(outputsToCopy);
        return std::move(schedule_);
    }

private:
    struct Copy
    {
        Value source;
        Operand destination;
    };

    const Operand& placeOf(Value value) const { return places_[value].value(); }

    int addStorage(Storage storage)
    {
        schedule_.storages.push_back(std::move(storage));
        return static_cast<int>(schedule_.storages.size()) - 1;
    }

    Operand rowMajorIn(const Storage& storage)
    {
        return {storage.type, addStorage(storage), {0, denseStrides(storage.type.shape)}};
    }

    Operand allocate(Value value, const PreferredLayout& layout)
    {
        Operand operand{graph_[value].type, 0, {}};
        TensorType stored = operand.type;
        if (isSingleOrHalf(stored.dtype))
            stored.dtype =
                target_.storesHalves && (!keepsPrecision_[value] || layout.multiple > 1) ? DType::F16 : DType::F32;
        if (layout.multiple > 1)
        {
            operand.paddedAxis = layout.order.back();
            int64_t& length = stored.shape[operand.paddedAxis];
            operand.zeroPadding = roundUp(length, layout.multiple) - length;
            length += operand.zeroPadding;
        }
        operand.addressing.strides = stridesInOrder(stored.shape, layout.order);
        operand.storage = addStorage({Storage::Kind::Workspace, stored, 0, {}});
        return operand;
    }

    /// Tries to have the value written at `destination` in the first place.
    bool offer(Value value, Operand destination)
    {
        while (graph_[value].is<View>() || graph_[value].is<Reshape>())
        {
            const std::optional<Operand> source = sourceSeenAt(graph_[value], destination);
            if (!source)
                return false;
            destination = *source;
            value = graph_[value].inputs[0];
        }
        const Node& node = graph_[value];
        if (places_[value] || node.is<Input>() || node.is<Constant>() || node.is<CustomResult>())
            return false;
        if (writesPlainArray(node) && (destination.addressing.strides != denseStrides(node.type.shape) ||
                                       schedule_.storages[destination.storage].type.dtype != node.type.dtype))
            return false;
        places_[value] = std::move(destination);
        return true;
    }

    /// Where the source of a view or reshape must lie for the node itself to lie at `destination`.
    std::optional<Operand> sourceSeenAt(const Node& node, const Operand& destination) const
    {
        const TensorType& source = graph_[node.inputs[0]].type;
        std::optional<Addressing> addressing;
        if (node.is<Reshape>())
            addressing = addressReshape(destination.addressing, node.type.shape, source.shape);
        else if (const std::optional<View> inverse = invert(*node.as<View>(), source.shape, node.type.shape))
            addressing = addressView(destination.addressing, *inverse);
        return addressing ? std::optional<Operand>({source, destination.storage, *addressing}) : std::nullopt;
    }

    void offerOrCopy(const Copy& copy, std::vector<Copy>& copies)
    {
        if (copy.destination.type.elements() > 0 && !offer(copy.source, copy.destination))
            copies.push_back(copy);
    }

    void offerParts(Value concat)
    {
        if (!places_[concat])
            places_[concat] = allocate(concat, layouts_[concat]);
        const int axis = graph_[concat].as<Concat>()->axis;
        Operand slice = placeOf(concat);
        for (const Value part : graph_[concat].inputs)
        {
            slice.type = graph_[part].type;
            offerOrCopy({part, slice}, partsToCopy_[concat]);
            slice.addressing.offset += slice.type.shape[axis] * slice.addressing.strides[axis];
        }
    }

    /// The place of an input, a constant, a result, a view or a reshape.
    Operand locate(Value value)
    {
        const Node& node = graph_[value];
        if (const auto* input = node.as<Input>())
        {
            const Storage::Kind kind = input->byValue ? Storage::Kind::InputByValue : Storage::Kind::Input;
            return {node.type, addStorage({kind, node.type, input->index, {}}), {0, input->strides}};
        }
        if (const auto* constant = node.as<Constant>())
            return rowMajorIn({Storage::Kind::Constant, node.type, 0, constant->tensor()});
        if (const auto* result = node.as<CustomResult>())
            return customResults_.at(node.inputs[0])[result->index];

        const Operand& source = placeOf(node.inputs[0]);
        if (const auto* view = node.as<View>())
            return {node.type, source.storage, addressView(source.addressing, *view)};
        if (const auto addressing = addressReshape(source.addressing, source.type.shape, node.type.shape))
            return {node.type, source.storage, *addressing};
        Operand reshaped = allocate(value, layouts_[value]);
        addCopy(node.inputs[0], sourceSeenAt(node, reshaped).value());
        return reshaped;
    }

    void addCopy(Value source, const Operand& destination)
    {
        const Term read{placeOf(source), destination.type.dtype};
        schedule_.steps.push_back({Elementwise{}, {}, 1, {read}, destination, "copy of " + graph_[source].name});
    }

    void addCopies(const std::vector<Copy>& copies)
    {
        for (const Copy& copy : copies)
            addCopy(copy.source, copy.destination);
    }

    /// The value in a layout that satisfies `needs`. Its readers share one copy.
    Operand relaid(Value value, const LayoutNeeds& needs)
    {
        const auto fits = [&](const Operand& operand) {
            return satisfies(operand, schedule_.storages[operand.storage], needs);
        };
        if (fits(placeOf(value)))
            return placeOf(value);
        std::vector<Operand>& copies = relaidCopies_[value];
        if (const auto copy = std::find_if(copies.begin(), copies.end(), fits); copy != copies.end())
            return *copy;
        addCopy(value, copies.emplace_back(allocate(value, layoutFor(needs, graph_[value].type.rank()))));
        return copies.back();
    }

    void setHeavyNode(Step& step, const Node& heavy)
    {
        step.primitive = heavy.primitive;
        for (const Value input : heavy.inputs)
            step.inputs.push_back(placeOf(input));
        if (const std::optional<LayoutNeeds> needs = layoutNeedsOf(graph_, heavy, target_))
        {
            for (int input = 0; input < needs->inputs; ++input)
                step.inputs[input] = relaid(heavy.inputs[input], *needs);
            step.channelMultiple = needs->multiple;
        }
    }

    /// The value as a row-major array of its own type.
    Operand plain(Value value)
    {
        const Operand& place = placeOf(value);
        if (place.addressing.strides == denseStrides(place.type.shape) &&
            schedule_.storages[place.storage].type.dtype == place.type.dtype)
            return place;
        Operand copy = rowMajorIn({Storage::Kind::Workspace, place.type, 0, {}});
        addCopy(value, copy);
        return copy;
    }

    void addCustomLaunch(Value value)
    {
        const Node& node = graph_[value];
        Step step{node.primitive, {}, 1, {}, {}, node.name};
        for (const Value input : node.inputs)
            step.inputs.push_back(plain(input));
        for (const TensorType& type : node.as<Custom>()->kernel->launch.outputs)
            step.results.push_back(rowMajorIn({Storage::Kind::Workspace, type, 0, {}}));
        customResults_[value] = step.results;
        schedule_.steps.push_back(std::move(step));
    }

    void addLaunch(Value stored)
    {
        Step step;
        std::map<Value, int> termOf;
        const auto addTerm = [&](Value value, decltype(Term::source) source) {
            termOf[value] = static_cast<int>(step.terms.size());
            step.terms.push_back({std::move(source), graph_[value].type.dtype});
        };
        std::string lastName;
        for (const Value value : launches_[stored])
        {
            const Node& node = graph_[value];
            if (const auto* elementwise = node.as<Elementwise>())
            {
                Term::Apply apply{elementwise->op, {}};
                for (const Value input : node.inputs)
                {
                    if (termOf.count(input) == 0)
                        addTerm(input, placeOf(input));
                    apply.operands.push_back(termOf[input]);
                }
                addTerm(value, std::move(apply));
            }
            else
            {
                setHeavyNode(step, node);
                addTerm(value, Term::Result{});
            }
            if (node.name != lastName)
                step.name += (step.name.empty() ? "" : " + ") + node.name;
            lastName = node.name;
        }

        if (!places_[stored])
            places_[stored] = allocate(stored, layouts_[stored]);
        step.output = placeOf(stored);
        schedule_.steps.push_back(std::move(step));
    }

    const Graph& graph_;
    const Target& target_;
    std::vector<std::vector<Value>> launches_;
    std::vector<PreferredLayout> layouts_;
    std::vector<bool> keepsPrecision_;
    std::vector<std::optional<Operand>> places_;
    std::vector<std::vector<Copy>> partsToCopy_;
    std::vector<std::vector<Operand>> relaidCopies_;
    std::map<Value, std::vector<Operand>> customResults_;
    Schedule schedule_;
};

} // namespace

Schedule makeSchedule(const Graph& graph, const Target& target)
{
    if (!target.fuses)
        return Scheduler(graph, target).run();
    Schedule schedule = Scheduler(joinRowPatterns(graph, target), target).run();
    if (!target.device.isCpu && target.pinsSizes)
        splitDeepLayers(schedule, target);
    if (target.chainsSteps() && target.device.isCpu)
        formBands(schedule, target);
    else if (target.chainsSteps())
        formRounds(schedule);
    return schedule;
}

} // namespace xmclrt::passes
