// Plain descriptions of how a kernel is built and launched.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace xmclrt {

struct CompilerOptions
{
    /// Allows results that are less exact, and assumes that there are no NaNs or infinities.
    bool fastMath = false;
    bool optimizes = true;
    /// The version of OpenCL C, as in its __OPENCL_C_VERSION__.
    int languageVersion = 120;
};

/// Native code, by a hash of its source, its options, the device and the driver.
using ProgramBinaries = std::map<std::string, std::vector<std::byte>>;

/// Sizes along one to three axes.
using Range = std::vector<std::size_t>;

/// A number, a vector or a struct that a kernel takes by value.
struct ValueArgument
{
    std::vector<std::byte> bytes;

    static ValueArgument copyOf(const void* data, std::size_t size)
    {
        const auto* first = static_cast<const std::byte*>(data);
        return {{first, first + size}};
    }

    template <typename T>
    static ValueArgument of(const T& value)
    {
        return copyOf(&value, sizeof value);
    }
};

/// Memory for a __local pointer.
struct LocalArray
{
    std::size_t bytes = 0;
};

} // namespace xmclrt
