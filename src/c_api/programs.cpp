// Programs, kernels and custom operators.
#include "c_api/handles.hpp"

#include <algorithm>

using namespace xmclrt;
using namespace xmclrt::c_api;

struct xmcl_node
{
    const OperatorNode& given;
    std::vector<xmcl_tensor_type> inputs{};
    OperatorLaunch launch{};
};

namespace {

std::variant<ValueArgument, LocalArray> plainArgument(const xmcl_argument& argument)
{
    if (argument.buffer != nullptr || argument.array != nullptr || argument.bytes == 0)
        fail(ErrorCode::InvalidArgument, "an argument is neither a value nor a local array of some bytes");
    if (argument.value == nullptr)
        return LocalArray{argument.bytes};
    return ValueArgument::copyOf(argument.value, argument.bytes);
}

LaunchArgument launchArgument(const xmcl_argument& argument, std::vector<Buffer>& held)
{
    if (argument.buffer != nullptr)
        return held.emplace_back(argument.buffer->value.forDevice()).handle();
    if (argument.array != nullptr)
        return fromC(*argument.array, held);
    return std::visit([](const auto& plain) { return LaunchArgument(plain); }, plainArgument(argument));
}

OperatorLaunch inferShapes(const OperatorNode& given, xmcl_status (*infer)(xmcl_node*, void*), void* userData)
{
    xmcl_node node{given};
    for (const TensorType& input : given.inputs)
        node.inputs.push_back(toC(input));
    if (const xmcl_status status = infer(&node, userData); status != XMCL_OK)
        fail(codeOf(status), "its shape function returned {}", static_cast<int>(status));
    return std::move(node.launch);
}

} // namespace

CompilerOptions c_api::fromC(const xmcl_compiler_options* options)
{
    if (options == nullptr)
        return {};
    return {options->fast_math != 0, options->no_optimisation == 0,
            options->language_version != 0 ? options->language_version : CompilerOptions().languageVersion};
}

std::pair<Range, Range> c_api::fromC(const xmcl_range& range)
{
    if (range.axes < 1 || range.axes > 3)
        fail(ErrorCode::InvalidArgument, "a launch has 1 to 3 axes, not {}", range.axes);
    const Range local(range.local, range.local + range.axes);
    return {Range(range.global, range.global + range.axes),
            std::count(local.begin(), local.end(), 0) == range.axes ? Range() : local};
}

CustomOperators c_api::operatorsFromC(const xmcl_operator* operators, std::size_t count)
{
    CustomOperators all;
    for (const xmcl_operator& custom : listOf(operators, count, "operators"))
        all[&XMCL_REQUIRED(custom.name)] = {
            &XMCL_REQUIRED(custom.source), &XMCL_REQUIRED(custom.kernel_name), fromC(&custom.options),
            [infer = &XMCL_REQUIRED(custom.infer_shapes), userData = custom.user_data](const OperatorNode& node) {
                return inferShapes(node, infer, userData);
            }};
    return all;
}

xmcl_status xmcl_program_from_source(xmcl_context* context, const char* source, const xmcl_compiler_options* options,
                                     xmcl_program** program)
{
    return create(program, [&] {
        return Program::fromSource(XMCL_REQUIRED(context).value, &XMCL_REQUIRED(source), fromC(options));
    });
}

xmcl_status xmcl_program_from_file(xmcl_context* context, const char* path, const xmcl_compiler_options* options,
                                   xmcl_program** program)
{
    return create(
        program, [&] { return Program::fromFile(XMCL_REQUIRED(context).value, &XMCL_REQUIRED(path), fromC(options)); });
}

xmcl_status xmcl_program_from_binary(xmcl_context* context, const void* binary, size_t bytes, xmcl_program** program)
{
    return create(program, [&] {
        return Program::fromBinary(XMCL_REQUIRED(context).value,
                                   listOf(static_cast<const std::byte*>(binary), bytes, "binary"));
    });
}

xmcl_status xmcl_program_adopt(xmcl_context* context, cl_program handle, xmcl_program** program)
{
    return create(program, [&] { return Program::adopt(XMCL_REQUIRED(context).value, handle); });
}

xmcl_status xmcl_program_get_handles(const xmcl_program* program, cl_program* handle, cl_device_id* device)
{
    return guard([&] {
        XMCL_REQUIRED(handle) = XMCL_REQUIRED(program).value.handle();
        XMCL_REQUIRED(device) = program->value.context()->device().handle;
    });
}

xmcl_status xmcl_program_get_binary(const xmcl_program* program, size_t capacity, void* binary, size_t* bytes)
{
    return guard([&] {
        const std::vector<std::byte> whole = XMCL_REQUIRED(program).value.binary();
        XMCL_REQUIRED(bytes) = whole.size();
        if (binary == nullptr)
            return;
        if (capacity < whole.size())
            fail(ErrorCode::InvalidArgument, "the binary needs {} bytes, but was given {}", whole.size(), capacity);
        std::copy(whole.begin(), whole.end(), static_cast<std::byte*>(binary));
    });
}

xmcl_status xmcl_kernel_create(xmcl_program* program, const char* name, xmcl_kernel** kernel)
{
    return create(kernel, [&] { return Kernel(XMCL_REQUIRED(program).value, &XMCL_REQUIRED(name)); });
}

xmcl_status xmcl_kernel_launch(xmcl_kernel* kernel, xmcl_queue* queue, const xmcl_range* range,
                               const xmcl_argument* arguments, size_t count, xmcl_future** future)
{
    return guard([&] {
        const auto held = std::make_shared<std::vector<Buffer>>();
        std::vector<LaunchArgument> given;
        for (const xmcl_argument& argument : listOf(arguments, count, "arguments"))
            given.push_back(launchArgument(argument, *held));
        const auto [global, local] = fromC(XMCL_REQUIRED(range));
        offer(XMCL_REQUIRED(kernel).value.launch(XMCL_REQUIRED(queue).value, global, local, given, held), future);
    });
}

xmcl_status xmcl_node_get_inputs(const xmcl_node* node, const xmcl_tensor_type** inputs, size_t* count)
{
    return guard([&] {
        XMCL_REQUIRED(inputs) = XMCL_REQUIRED(node).inputs.data();
        XMCL_REQUIRED(count) = node->inputs.size();
    });
}

xmcl_status xmcl_node_get_numbers(const xmcl_node* node, const char* name, const double** numbers, size_t* count)
{
    return guard([&] {
        const auto& all = XMCL_REQUIRED(node).given.numbers;
        const auto found = all.find(&XMCL_REQUIRED(name));
        XMCL_REQUIRED(numbers) = found != all.end() ? found->second.data() : nullptr;
        XMCL_REQUIRED(count) = found != all.end() ? found->second.size() : 0;
    });
}

xmcl_status xmcl_node_get_text(const xmcl_node* node, const char* name, const char** text)
{
    return guard([&] {
        const auto& all = XMCL_REQUIRED(node).given.texts;
        const auto found = all.find(&XMCL_REQUIRED(name));
        XMCL_REQUIRED(text) = found != all.end() ? found->second.c_str() : nullptr;
    });
}

xmcl_status xmcl_node_add_output(xmcl_node* node, const xmcl_tensor_type* type)
{
    return guard([&] { XMCL_REQUIRED(node).launch.outputs.push_back(fromC(XMCL_REQUIRED(type))); });
}

xmcl_status xmcl_node_set_range(xmcl_node* node, const xmcl_range* range)
{
    return guard([&] {
        OperatorLaunch& launch = XMCL_REQUIRED(node).launch;
        std::tie(launch.global, launch.local) = fromC(XMCL_REQUIRED(range));
    });
}

xmcl_status xmcl_node_add_argument(xmcl_node* node, const xmcl_argument* argument)
{
    return guard([&] { XMCL_REQUIRED(node).launch.arguments.push_back(plainArgument(XMCL_REQUIRED(argument))); });
}
