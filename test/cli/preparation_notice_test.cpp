#include "preparation_notice.hpp"

#include <gmock/gmock.h>

#include <thread>

namespace xmcl_command {
namespace {

std::string noticeAfter(std::chrono::milliseconds wait)
{
    testing::internal::CaptureStderr();
    {
        const PreparationNotice notice;
        std::this_thread::sleep_for(wait);
    }
    return testing::internal::GetCapturedStderr();
}

TEST(PreparationNotice, TellsOfALongFirstRunOnly)
{
    EXPECT_EQ(noticeAfter({}), "");
    EXPECT_THAT(noticeAfter(std::chrono::seconds(3)), testing::HasSubstr("compiles kernels on a new device: 2 s\n"));
}

} // namespace
} // namespace xmcl_command
