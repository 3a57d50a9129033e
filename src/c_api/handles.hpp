// What the C API's handles are, and how its calls begin and end.
#pragma once

#include "ir/fail.hpp"
#include "xmclrt/graph.hpp"
#include "xmclrt/memory_view.hpp"
#include "xmclrt/program.hpp"
#include "xmclrt/xmclrt.h"

#include <atomic>

namespace xmclrt::c_api {

/// Every handle has this as its one base, and so at its own address.
struct Counted
{
    virtual ~Counted() = default;
    std::atomic<int> references = 1;
};

template <typename Value>
struct Handle : Counted
{
    explicit Handle(Value held) : value(std::move(held)) {}
    Value value;
};

struct Memory
{
    Buffer buffer;
    std::shared_ptr<MemoryView> view{};
    bool isShared = false;

    /// Throws while the host has shared memory.
    const Buffer& forDevice() const;
};

/// Returns what `body` does, or else XMCL_OK. An exception becomes the thread's last error, and its status.
xmcl_status guardAlways(const std::function<xmcl_status()>& body) noexcept;
void requireInitialised();

template <typename Body>
xmcl_status guard(Body body) noexcept
{
    return guardAlways([&] {
        requireInitialised();
        if constexpr (std::is_void_v<decltype(body())>)
            return body(), XMCL_OK;
        else
            return body();
    });
}

xmcl_status statusOf(ErrorCode code);
ErrorCode codeOf(xmcl_status status);

void withdrawAtUninit(int64_t id, const std::shared_ptr<Graph>& graph);

template <typename T>
T& required(T* pointer, const char* name)
{
    if (pointer == nullptr)
        fail(ErrorCode::InvalidArgument, "'{}' is null", name);
    return *pointer;
}

/// What a parameter points to.
#define XMCL_REQUIRED(parameter) ::xmclrt::c_api::required(parameter, #parameter)

/// The members of an array, which may be null if it has none.
template <typename T>
std::vector<T> listOf(const T* first, std::size_t count, const char* name)
{
    return count == 0 ? std::vector<T>() : std::vector<T>(&required(first, name), first + count);
}

/// Checks the place for a result before `make` does any work, and leaves null there if that fails.
template <typename Made, typename Make>
xmcl_status create(Made** result, Make make)
{
    if (result != nullptr)
        *result = nullptr;
    return guard([&] {
        Made*& place = required(result, "the place for the result");
        place = new Made(make());
    });
}

TensorType fromC(const xmcl_tensor_type& type);
xmcl_tensor_type toC(const TensorType& type);
/// Adds its memory, if it has any, to `held`.
DeviceTensor fromC(const xmcl_tensor& tensor, std::vector<Buffer>& held);
CompilerOptions fromC(const xmcl_compiler_options* options);
Precision fromC(xmcl_precision precision);
/// The global and the local range.
std::pair<Range, Range> fromC(const xmcl_range& range);
InputShapes shapesFromC(const xmcl_tensor_info* shapes, std::size_t count);
CustomOperators operatorsFromC(const xmcl_operator* operators, std::size_t count);

/// Gives the future to a caller who wants it.
void offer(Future future, xmcl_future** result);

const Model& modelOf(const xmcl_graph& graph);

} // namespace xmclrt::c_api

#define XMCL_DEFINE_HANDLE(name, ...)                                                                                  \
    struct name : xmclrt::c_api::Handle<__VA_ARGS__>                                                                   \
    {                                                                                                                  \
        using Handle::Handle;                                                                                          \
    }

XMCL_DEFINE_HANDLE(xmcl_context, std::shared_ptr<xmclrt::Context>);
XMCL_DEFINE_HANDLE(xmcl_queue, xmclrt::Queue);
XMCL_DEFINE_HANDLE(xmcl_future, xmclrt::Future);
XMCL_DEFINE_HANDLE(xmcl_memory, xmclrt::c_api::Memory);
XMCL_DEFINE_HANDLE(xmcl_program, xmclrt::Program);
XMCL_DEFINE_HANDLE(xmcl_kernel, xmclrt::Kernel);
XMCL_DEFINE_HANDLE(xmcl_model, std::shared_ptr<const xmclrt::Model>);
XMCL_DEFINE_HANDLE(xmcl_workspace, std::shared_ptr<xmclrt::Workspace>);
