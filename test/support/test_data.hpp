#pragma once

// Include GoogleTest first: the module's tests take it from opencv_ts, whose copy cannot be mixed with another.

#include <cstdlib>
#include <filesystem>
#include <string>

namespace xmcl_test {

inline std::string environmentVariable(const char* name)
{
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

/// A path under XMCL_TEST_DATA, such as "models/yolox_nano.onnx". An absolute path stays as it is.
inline std::string dataPath(const std::string& path)
{
    return (std::filesystem::path(environmentVariable("XMCL_TEST_DATA")) / path).string();
}

/// One of OpenCV's sample videos or photographs, such as "vtest.avi", from Debian's opencv-doc.
inline std::string opencvSamplePath(const std::string& name)
{
    return "/usr/share/doc/opencv-doc/examples/data/" + name;
}

} // namespace xmcl_test

#ifdef GTEST_SKIP
#define XMCL_SKIP(reason) GTEST_SKIP() << (reason)
#else
#define XMCL_SKIP(reason) throw cvtest::SkipTestException(reason)
#endif

/// Ends the test unless the file exists: as a skip, or with CI=true as a failure.
#define XMCL_REQUIRE_FILE(path)                                                                                        \
    do                                                                                                                 \
    {                                                                                                                  \
        if (!std::filesystem::exists(path))                                                                            \
        {                                                                                                              \
            const std::string xmclReason = std::string(path) + " is missing: see Test data in docs/building.md";       \
            if (xmcl_test::environmentVariable("CI") == "true")                                                        \
                FAIL() << xmclReason;                                                                                  \
            XMCL_SKIP(xmclReason);                                                                                     \
        }                                                                                                              \
    } while (false)
