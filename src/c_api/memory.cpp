// Memory and tensors.
#include "c_api/handles.hpp"

#include <algorithm>

using namespace xmclrt;
using namespace xmclrt::c_api;

namespace {

static_assert(XMCL_INT8 == static_cast<int>(DType::I8) && XMCL_BOOL == static_cast<int>(DType::Bool));

Strides stridesOf(const xmcl_tensor& tensor)
{
    const Strides strides(tensor.strides, tensor.strides + tensor.type.rank);
    return std::count(strides.begin(), strides.end(), 0) == tensor.type.rank ? Strides() : strides;
}

HostArray hostArrayOf(const xmcl_tensor& tensor)
{
    return {fromC(tensor.type), static_cast<std::byte*>(tensor.host) + tensor.offset, stridesOf(tensor)};
}

Memory memoryOf(std::shared_ptr<MemoryView> view, bool isShared)
{
    return {view->deviceMemory(), std::move(view), isShared};
}

MemoryView& viewOf(xmcl_memory* memory)
{
    if (!XMCL_REQUIRED(memory).value.view)
        fail(ErrorCode::InvalidOperation, "the memory is on the device alone; use xmcl_copy");
    return *memory->value.view;
}

} // namespace

const Buffer& Memory::forDevice() const
{
    if (isShared && view->hostPointer() != nullptr)
        fail(ErrorCode::InvalidOperation, "the host has the shared memory; call xmcl_memory_to_device first");
    return buffer;
}

TensorType c_api::fromC(const xmcl_tensor_type& type)
{
    const int element = type.element;
    if (element < XMCL_FLOAT32 || element > XMCL_BOOL || type.rank < 0 || type.rank > XMCL_MAX_RANK)
        fail(ErrorCode::InvalidArgument, "a tensor has the element type {} and the rank {}", element, type.rank);
    return {static_cast<DType>(element), {type.shape, type.shape + type.rank}};
}

xmcl_tensor_type c_api::toC(const TensorType& type)
{
    if (type.rank() > XMCL_MAX_RANK)
        fail(ErrorCode::Unsupported, "a tensor of {} axes is not supported by the C API", type.rank());
    xmcl_tensor_type result{static_cast<xmcl_element_type>(type.dtype), type.rank(), {}};
    std::copy(type.shape.begin(), type.shape.end(), result.shape);
    return result;
}

DeviceTensor c_api::fromC(const xmcl_tensor& tensor, std::vector<Buffer>& held)
{
    if (tensor.host != nullptr)
        fail(ErrorCode::InvalidArgument, "the tensor must be on the device; use xmcl_copy or a memory view");
    return {fromC(tensor.type),
            tensor.memory != nullptr ? held.emplace_back(tensor.memory->value.forDevice()).handle() : nullptr,
            tensor.offset, stridesOf(tensor)};
}

xmcl_status xmcl_memory_create(xmcl_context* context, size_t bytes, xmcl_memory** memory)
{
    return create(memory, [&] { return Memory{Buffer(*XMCL_REQUIRED(context).value, bytes)}; });
}

xmcl_status xmcl_memory_adopt(cl_mem buffer, xmcl_memory** memory)
{
    return create(memory, [&] { return Memory{Buffer::adopt(buffer)}; });
}

xmcl_status xmcl_memory_wrap_svm(xmcl_context* context, void* block, size_t bytes, xmcl_memory** memory)
{
    return create(memory, [&] { return Memory{Buffer::overSvm(*XMCL_REQUIRED(context).value, block, bytes)}; });
}

xmcl_status xmcl_memory_tie(xmcl_context* context, void* host, size_t bytes, xmcl_memory** memory)
{
    return create(memory, [&] {
        return memoryOf(std::make_shared<MemoryView>(XMCL_REQUIRED(context).value, host, bytes), false);
    });
}

xmcl_status xmcl_memory_create_shared(xmcl_context* context, size_t bytes, xmcl_memory** memory)
{
    return create(memory,
                  [&] { return memoryOf(std::make_shared<MemoryView>(XMCL_REQUIRED(context).value, bytes), true); });
}

xmcl_status xmcl_memory_to_device(xmcl_memory* memory, xmcl_queue* queue)
{
    return guard([&] { viewOf(memory).toDevice(XMCL_REQUIRED(queue).value.handle()); });
}

xmcl_status xmcl_memory_to_host(xmcl_memory* memory, xmcl_queue* queue)
{
    return guard([&] { viewOf(memory).toHost(XMCL_REQUIRED(queue).value.handle()); });
}

xmcl_status xmcl_memory_get_info(const xmcl_memory* memory, xmcl_memory_info* info)
{
    return guard([&] {
        const auto& [buffer, view, isShared] = XMCL_REQUIRED(memory).value;
        XMCL_REQUIRED(info) = {buffer.bytes(), view ? view->hostPointer() : nullptr, buffer.handle(),
                               view ? view->sharedPointer() : nullptr};
    });
}

xmcl_status xmcl_copy(xmcl_queue* queue, const xmcl_tensor* from, const xmcl_tensor* to)
{
    return guard([&] {
        const cl_command_queue handle = XMCL_REQUIRED(queue).value.handle();
        const xmcl_tensor& destination = XMCL_REQUIRED(to);
        std::vector<Buffer> held;
        if (XMCL_REQUIRED(from).host != nullptr)
            return copyTensor(handle, hostArrayOf(*from), fromC(destination, held));
        if (destination.host != nullptr)
            return copyTensor(handle, fromC(*from, held), hostArrayOf(destination));
        copyTensor(handle, fromC(*from, held), fromC(destination, held));
        queue->value.marker(std::make_shared<std::vector<Buffer>>(std::move(held)));
    });
}
