#include "exec/programs.hpp"

#include "kernels/launch.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <set>
#include <thread>

namespace xmclrt::exec {
namespace {

// A CPU can take a hundred times longer over a denormal number, and no network's answer depends on one.
constexpr const char* buildOptions = "-cl-std=CL1.2 -cl-denorms-are-zero -w";

} // namespace

KernelHandle makeKernel(Context& context, const std::string& source)
{
    cl_int status = CL_SUCCESS;
    KernelHandle kernel(clCreateKernel(context.program(source, buildOptions), kernels::entryPoint, &status));
    check(status, "clCreateKernel");
    return kernel;
}

void buildAhead(Context& context, const std::vector<const std::string*>& sources)
{
    std::vector<const std::string*> distinct;
    std::set<std::string_view> seen;
    std::copy_if(sources.begin(), sources.end(), std::back_inserter(distinct),
                 [&](const std::string* source) { return seen.insert(*source).second; });

    std::atomic<std::size_t> next{0};
    const auto buildSome = [&] {
        for (std::size_t index = next++; index < distinct.size(); index = next++)
            context.program(*distinct[index], buildOptions);
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min<std::size_t>(std::thread::hardware_concurrency(), distinct.size()))
        helpers.push_back(std::async(std::launch::async, buildSome));
    buildSome();
    for (std::future<void>& helper : helpers)
        helper.get();
}

} // namespace xmclrt::exec
