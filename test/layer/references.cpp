// Counts the references that calls give and take.
#include "hooks.hpp"
#include "layer.hpp"

#include <mutex>
#include <tuple>

namespace xmcl_test::layer {
namespace {

using Count = int64_t References::*;
using Calls = cl_icd_dispatch;

std::mutex mutex;
References held;

void add(Count count, int amount)
{
    const std::lock_guard lock(mutex);
    held.*count += amount;
}

/// What `entry` called before its latest hook.
template <auto entry>
auto& inner()
{
    static auto call = hooks.*entry != nullptr ? hooks.*entry : next->*entry;
    return call;
}

template <Count count, auto entry>
void countCreation()
{
    inner<entry>();
    hooks.*entry = [](auto... arguments) {
        const auto object = inner<entry>()(arguments...);
        add(count, object != nullptr ? 1 : 0);
        return object;
    };
}

template <Count count, auto... entries>
void countCreations()
{
    (countCreation<count, entries>(), ...);
}

template <Count count, auto entry, int amount>
void countSuccesses()
{
    hooks.*entry = [](auto object) {
        const cl_int status = (next->*entry)(object);
        add(count, status == CL_SUCCESS ? amount : 0);
        return status;
    };
}

template <Count count, auto retain, auto release>
void countRetentions()
{
    countSuccesses<count, retain, 1>();
    countSuccesses<count, release, -1>();
}

/// For a call that gives an event through its one parameter of the type cl_event*.
template <auto entry>
void countEvent()
{
    inner<entry>();
    hooks.*entry = [](auto... arguments) {
        cl_event* event = std::get<cl_event*>(std::tuple(arguments...));
        if (event != nullptr)
            *event = nullptr;
        const auto result = inner<entry>()(arguments...);
        add(&References::events, event != nullptr && *event != nullptr ? 1 : 0);
        return result;
    };
}

template <auto... entries>
void countEvents()
{
    (countEvent<entries>(), ...);
}

} // namespace

void hookReferences()
{
    using R = References;
    countCreations<&R::contexts, &Calls::clCreateContext, &Calls::clCreateContextFromType>();
    countCreations<&R::queues, &Calls::clCreateCommandQueue, &Calls::clCreateCommandQueueWithProperties>();
    countCreations<&R::buffers, &Calls::clCreateBuffer, &Calls::clCreateSubBuffer>();
    countCreations<&R::programs, &Calls::clCreateProgramWithSource, &Calls::clCreateProgramWithBinary>();
    countCreations<&R::kernels, &Calls::clCreateKernel>();
    countCreations<&R::events, &Calls::clCreateUserEvent>();
    countCreations<&R::svmBlocks, &Calls::clSVMAlloc>();
    countEvents<&Calls::clEnqueueNDRangeKernel, &Calls::clEnqueueMarkerWithWaitList,
                &Calls::clEnqueueBarrierWithWaitList, &Calls::clEnqueueReadBuffer, &Calls::clEnqueueWriteBuffer,
                &Calls::clEnqueueCopyBuffer, &Calls::clEnqueueMapBuffer, &Calls::clEnqueueUnmapMemObject>();

    countRetentions<&R::contexts, &Calls::clRetainContext, &Calls::clReleaseContext>();
    countRetentions<&R::queues, &Calls::clRetainCommandQueue, &Calls::clReleaseCommandQueue>();
    countRetentions<&R::buffers, &Calls::clRetainMemObject, &Calls::clReleaseMemObject>();
    countRetentions<&R::programs, &Calls::clRetainProgram, &Calls::clReleaseProgram>();
    countRetentions<&R::kernels, &Calls::clRetainKernel, &Calls::clReleaseKernel>();
    countRetentions<&R::events, &Calls::clRetainEvent, &Calls::clReleaseEvent>();
    hooks.clSVMFree = [](cl_context context, void* block) {
        next->clSVMFree(context, block);
        add(&R::svmBlocks, block != nullptr ? -1 : 0);
    };
}

References references()
{
    const std::lock_guard lock(mutex);
    return held;
}

std::string referencesAddedSince(const References& earlier)
{
    using R = References;
    const References now = references();
    std::string added;
    for (const auto& [count, name] :
         {std::pair(&R::contexts, "contexts"), std::pair(&R::queues, "queues"), std::pair(&R::buffers, "buffers"),
          std::pair(&R::programs, "programs"), std::pair(&R::kernels, "kernels"), std::pair(&R::events, "events"),
          std::pair(&R::svmBlocks, "SVM blocks")})
        if (now.*count > earlier.*count)
            added += std::to_string(now.*count - earlier.*count) + " " + name + "; ";
    return added;
}

} // namespace xmcl_test::layer
