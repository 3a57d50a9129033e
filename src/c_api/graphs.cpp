// Workspaces, and graphs with their bindings.
#include "c_api/handles.hpp"
#include "device/tensor_layout.hpp"

using namespace xmclrt;
using namespace xmclrt::c_api;

namespace {

/// A tensor with a reference to its memory.
struct Bound
{
    Bound() = default;
    explicit Bound(const xmcl_tensor& given) : tensor(given), reference(given.memory, xmcl_release)
    {
        xmcl_retain(given.memory);
    }

    std::optional<xmcl_tensor> tensor;
    std::shared_ptr<xmcl_memory> reference;
};

template <typename List>
auto& entryAt(List& list, size_t index, const char* kind)
{
    if (index >= list.size())
        fail(ErrorCode::InvalidArgument, "there is no {} {}, since the graph has {}", kind, index, list.size());
    return list[index];
}

/// A kernel would overwrite what it has yet to read, or another output.
void refuseOverlaps(std::vector<DeviceTensor> used, const std::vector<DeviceTensor>& outputs)
{
    for (const DeviceTensor& output : outputs)
    {
        for (const DeviceTensor& other : used)
            if (other.buffer == output.buffer &&
                std::max(other.offset, output.offset) < std::min(endOf(other), endOf(output)))
                fail(ErrorCode::InvalidArgument, "output {} overlaps an input or another output",
                     &output - &outputs[0]);
        used.push_back(output);
    }
}

} // namespace

struct xmcl_graph : Handle<std::shared_ptr<Graph>>
{
    explicit xmcl_graph(const std::shared_ptr<Graph>& graph)
        : Handle(graph), inputs(graph->model()->info().inputs.size()), outputs(graph->outputNames().size())
    {
    }

    InputShapes boundShapes() const
    {
        InputShapes shapes;
        for (size_t i = 0; i < inputs.size(); ++i)
            if (inputs[i].tensor)
                shapes[value->model()->info().inputs[i].name] = fromC(inputs[i].tensor->type).shape;
        return shapes;
    }

    std::vector<DeviceTensor> provideOutputs(const std::vector<TensorType>& types, std::vector<Buffer>& held)
    {
        std::vector<DeviceTensor> tensors;
        for (size_t i = 0; i < types.size(); ++i)
        {
            xmcl_tensor result = outputs[i].tensor.value_or(xmcl_tensor{});
            result.type = toC(types[i]);
            std::shared_ptr<xmcl_memory> own;
            if (result.memory == nullptr)
            {
                own.reset(new xmcl_memory({pool.take(value->context(), types[i].bytes())}), xmcl_release);
                result.memory = own.get();
            }
            tensors.push_back(fromC(*results.emplace_back(result).tensor, held));
        }
        return tensors;
    }

    Future submit(const Queue& queue)
    {
        const auto held = std::make_shared<std::vector<Buffer>>();
        std::vector<DeviceTensor> arguments;
        for (const Bound& input : inputs)
        {
            if (!input.tensor)
                fail(ErrorCode::InvalidOperation, "input {} is not bound", arguments.size());
            arguments.emplace_back(fromC(*input.tensor, *held));
        }
        results.clear();
        const auto provide = [&](const std::vector<TensorType>& types) {
            std::vector<DeviceTensor> tensors = provideOutputs(types, *held);
            refuseOverlaps(arguments, tensors);
            return tensors;
        };
        return value->submit(queue, {arguments.begin(), arguments.end()}, provide, held);
    }

    std::vector<Bound> inputs;
    std::vector<Bound> outputs;
    /// Of the last run.
    std::vector<Bound> results;
    BufferPool pool;
    std::vector<size_t> inputBytes;
    std::vector<size_t> outputBytes;
};

const Model& c_api::modelOf(const xmcl_graph& graph)
{
    return *graph.value->model();
}

xmcl_status xmcl_workspace_create(xmcl_memory* memory, xmcl_workspace** workspace)
{
    return create(workspace, [&] {
        return memory != nullptr ? std::make_shared<Workspace>(memory->value.forDevice())
                                 : std::make_shared<Workspace>();
    });
}

xmcl_status xmcl_workspace_get_size(const xmcl_workspace* workspace, size_t* bytes)
{
    return guard([&] { XMCL_REQUIRED(bytes) = XMCL_REQUIRED(workspace).value->bytes(); });
}

xmcl_status xmcl_graph_create(xmcl_model* model, xmcl_context* context, const xmcl_graph_options* options,
                              xmcl_graph** graph)
{
    return create(graph, [&] {
        const xmcl_graph_options given = options != nullptr ? *options : xmcl_graph_options{};
        GraphOptions converted;
        converted.precision = fromC(given.precision);
        for (const char* name : listOf(given.outputs, given.output_count, "outputs"))
            converted.outputs.emplace_back(&XMCL_REQUIRED(name));
        converted.shapes = shapesFromC(given.shapes, given.shape_count);
        if (given.workspace != nullptr)
            converted.workspace = given.workspace->value;
        if (given.weight_memory != nullptr)
            converted.weightMemory = given.weight_memory->value.forDevice();
        return std::make_shared<Graph>(XMCL_REQUIRED(model).value, XMCL_REQUIRED(context).value, std::move(converted));
    });
}

xmcl_status xmcl_graph_bind_input(xmcl_graph* graph, size_t index, const xmcl_tensor* tensor)
{
    return guard([&] { entryAt(XMCL_REQUIRED(graph).inputs, index, "input") = Bound(XMCL_REQUIRED(tensor)); });
}

xmcl_status xmcl_graph_bind_output(xmcl_graph* graph, size_t index, xmcl_memory* memory, size_t offset)
{
    return guard([&] {
        entryAt(XMCL_REQUIRED(graph).outputs, index, "output") =
            memory != nullptr ? Bound({{}, memory, nullptr, offset, {}}) : Bound();
    });
}

xmcl_status xmcl_graph_get_memory_needs(xmcl_graph* graph, xmcl_memory_needs* needs)
{
    return guard([&] {
        xmcl_graph& held = XMCL_REQUIRED(graph);
        const MemoryNeeds found = held.value->memoryNeeds(held.boundShapes());
        held.inputBytes = bytesOfEach(found.inputs);
        held.outputBytes = bytesOfEach(found.outputs);
        XMCL_REQUIRED(needs) = {found.weightBytes,      found.workspaceBytes,    held.inputBytes.data(),
                                held.inputBytes.size(), held.outputBytes.data(), held.outputBytes.size()};
    });
}

xmcl_status xmcl_graph_load(xmcl_graph* graph)
{
    return guard([&] { XMCL_REQUIRED(graph).value->load(graph->boundShapes()); });
}

xmcl_status xmcl_graph_submit(xmcl_graph* graph, xmcl_queue* queue, xmcl_future** future)
{
    return guard([&] { offer(XMCL_REQUIRED(graph).submit(XMCL_REQUIRED(queue).value), future); });
}

xmcl_status xmcl_graph_run(xmcl_graph* graph, xmcl_queue* queue)
{
    return guard([&] { XMCL_REQUIRED(graph).submit(XMCL_REQUIRED(queue).value).wait(); });
}

xmcl_status xmcl_graph_get_output(const xmcl_graph* graph, size_t index, xmcl_tensor* tensor)
{
    return guard([&] {
        if (XMCL_REQUIRED(graph).results.empty())
            fail(ErrorCode::InvalidOperation, "the graph has not run");
        XMCL_REQUIRED(tensor) = *entryAt(graph->results, index, "output").tensor;
    });
}

xmcl_status xmcl_graph_publish(xmcl_graph* graph, int64_t id)
{
    return guard([&] {
        publishGraph(id, XMCL_REQUIRED(graph).value);
        withdrawAtUninit(id, graph->value);
    });
}

xmcl_status xmcl_graph_take(int64_t id, xmcl_graph** graph)
{
    return create(graph, [&] { return takeGraph(id); });
}

xmcl_status xmcl_graph_withdraw(int64_t id)
{
    return guard([&] { withdrawGraph(id); });
}

xmcl_status xmcl_graph_get_context(const xmcl_graph* graph, xmcl_context** context)
{
    return create(context, [&] { return XMCL_REQUIRED(graph).value->context(); });
}
