#include "preparation_notice.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace xmcl_command {
namespace {

using namespace std::chrono_literals;

void report(const std::future<void>& end)
{
    const bool onTerminal = isatty(STDERR_FILENO) != 0;
    const auto start = std::chrono::steady_clock::now();
    for (auto elapsed = 2s; end.wait_until(start + elapsed) == std::future_status::timeout;
         elapsed += onTerminal ? 1s : 5s)
        fmt::print(stderr, "In the first run, which compiles kernels on a new device: {} s{}", elapsed.count(),
                   onTerminal ? "\r" : "\n");
    if (onTerminal)
        std::fputs("\033[K", stderr);
}

} // namespace

PreparationNotice::PreparationNotice() : reporter_(std::async(std::launch::async, report, end_.get_future())) {}

} // namespace xmcl_command
