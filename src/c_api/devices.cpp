// Devices, contexts, queues and futures.
#include "c_api/handles.hpp"

#include <algorithm>

using namespace xmclrt;
using namespace xmclrt::c_api;

namespace {

static_assert(XMCL_DEVICE_GPU - XMCL_DEVICE_CPU == static_cast<int>(DeviceType::Gpu) &&
              XMCL_DEVICE_ACCELERATOR - XMCL_DEVICE_CPU == static_cast<int>(DeviceType::Accelerator));
static_assert(XMCL_SHARING_FINE_GRAIN_SYSTEM == static_cast<int>(Sharing::FineGrainSystem));

xmcl_device_info infoOf(const Device& device)
{
    xmcl_device_info info{};
    info.id = device.id;
    info.vendor_id = device.vendorId;
    info.type = static_cast<xmcl_device_type>(XMCL_DEVICE_CPU + static_cast<int>(device.type));
    device.name.copy(info.name, sizeof info.name - 1);
    info.compute_units = device.computeUnits;
    info.max_group_size = device.maxGroupSize;
    info.memory_bytes = device.memoryBytes;
    info.max_allocation_bytes = device.maxAllocationBytes;
    info.local_memory_bytes = device.localMemoryBytes;
    info.shares_host_memory = device.sharesHostMemory;
    info.has_fp64 = device.hasFp64;
    info.platform = device.platform;
    info.handle = device.handle;
    return info;
}

std::vector<Device> devicesOfType(int type)
{
    if (type < XMCL_DEVICE_AUTOMATIC || type > XMCL_DEVICE_ALL)
        fail(ErrorCode::InvalidArgument, "{} is not a type of device", type);
    if (type == XMCL_DEVICE_AUTOMATIC)
        return listDevices().empty() ? std::vector<Device>() : std::vector{selectDevice("")};
    return type == XMCL_DEVICE_ALL ? listDevices() : listDevices(static_cast<DeviceType>(type - XMCL_DEVICE_CPU));
}

xmcl_status outcomeOf(const Future& future)
{
    return guardAlways([&] { return future.wait(), XMCL_OK; });
}

} // namespace

void c_api::offer(Future future, xmcl_future** result)
{
    if (result != nullptr)
        *result = new xmcl_future(std::move(future));
}

xmcl_status xmcl_get_devices(xmcl_device_type type, size_t capacity, xmcl_device_info* devices, size_t* count)
{
    return guard([&] {
        const std::vector<Device> found = devicesOfType(type);
        XMCL_REQUIRED(count) = found.size();
        for (size_t i = 0; i < std::min(capacity, found.size()); ++i)
            (&XMCL_REQUIRED(devices))[i] = infoOf(found[i]);
    });
}

xmcl_status xmcl_context_create(const int* device_ids, size_t count, xmcl_context** contexts)
{
    return guard([&] {
        std::fill_n(&XMCL_REQUIRED(contexts), count, nullptr);
        std::vector<Device> devices;
        if (device_ids == nullptr && count == 1)
            devices.push_back(selectDevice(""));
        else
            for (const int id : listOf(device_ids, count, "device_ids"))
                devices.push_back(selectDevice(std::to_string(static_cast<unsigned>(id))));
        for (std::shared_ptr<Context>& side : Context::openTogether(devices))
            *contexts++ = new xmcl_context(std::move(side));
    });
}

xmcl_status xmcl_context_adopt(cl_context handle, cl_device_id device, xmcl_context** context)
{
    return create(context, [&] { return Context::adopt(handle, device); });
}

xmcl_status xmcl_context_get_info(const xmcl_context* context, xmcl_context_info* info)
{
    return guard([&] {
        const Context& held = *XMCL_REQUIRED(context).value;
        XMCL_REQUIRED(info) = {infoOf(held.device()), held.handle(), static_cast<xmcl_sharing>(bestSharing(held)),
                               held.memoryInUse()};
    });
}

xmcl_status xmcl_context_set_memory_budget(xmcl_context* context, size_t bytes)
{
    return guard([&] { XMCL_REQUIRED(context).value->setMemoryBudget(bytes); });
}

xmcl_status xmcl_context_set_workspace(xmcl_context* context, xmcl_workspace* workspace)
{
    return guard(
        [&] { XMCL_REQUIRED(context).value->setWorkspace(workspace != nullptr ? workspace->value : nullptr); });
}

xmcl_status xmcl_context_get_workspace(const xmcl_context* context, xmcl_workspace** workspace)
{
    return guard([&] {
        xmcl_workspace*& place = XMCL_REQUIRED(workspace);
        const std::shared_ptr<Workspace> held = XMCL_REQUIRED(context).value->workspace();
        place = held ? new xmcl_workspace(held) : nullptr;
    });
}

xmcl_status xmcl_queue_create(xmcl_context* context, xmcl_queue** queue)
{
    return create(queue, [&] { return Queue(XMCL_REQUIRED(context).value); });
}

xmcl_status xmcl_queue_adopt(xmcl_context* context, cl_command_queue handle, xmcl_queue** queue)
{
    return create(queue, [&] { return Queue(XMCL_REQUIRED(context).value, handle); });
}

xmcl_status xmcl_queue_get_handle(const xmcl_queue* queue, cl_command_queue* handle)
{
    return guard([&] { XMCL_REQUIRED(handle) = XMCL_REQUIRED(queue).value.handle(); });
}

xmcl_status xmcl_queue_barrier(xmcl_queue* queue, xmcl_future* const* futures, size_t count)
{
    return guard([&] {
        std::vector<Future> awaited;
        for (const xmcl_future* future : listOf(futures, count, "futures"))
            awaited.push_back(XMCL_REQUIRED(future).value);
        XMCL_REQUIRED(queue).value.barrier(awaited);
    });
}

xmcl_status xmcl_queue_sync(xmcl_queue* queue)
{
    return guard([&] { XMCL_REQUIRED(queue).value.sync(); });
}

xmcl_status xmcl_queue_marker(xmcl_queue* queue, xmcl_future** future)
{
    return create(future, [&] { return XMCL_REQUIRED(queue).value.marker(); });
}

xmcl_status xmcl_future_wait(const xmcl_future* future, int64_t timeout_nanoseconds)
{
    return guard([&] {
        const Future& held = XMCL_REQUIRED(future).value;
        if (timeout_nanoseconds < 0)
            return held.wait(), XMCL_OK;
        return held.waitFor(std::chrono::nanoseconds(timeout_nanoseconds)) ? XMCL_OK : XMCL_PENDING;
    });
}

xmcl_status xmcl_future_on_completion(xmcl_future* future, xmcl_completion_callback callback, void* user_data)
{
    return guard([&] {
        XMCL_REQUIRED(callback);
        XMCL_REQUIRED(future).value.onCompletion([=](const Future& ended) { callback(outcomeOf(ended), user_data); });
    });
}

xmcl_status xmcl_future_get_device_time(const xmcl_future* future, int64_t* nanoseconds)
{
    return guard([&] { XMCL_REQUIRED(nanoseconds) = XMCL_REQUIRED(future).value.deviceTime().count(); });
}

xmcl_status xmcl_future_get_event(const xmcl_future* future, cl_event* event)
{
    return guard([&] { XMCL_REQUIRED(event) = XMCL_REQUIRED(future).value.event(); });
}
