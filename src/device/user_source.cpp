#include "device/user_source.hpp"

#include "ir/embedded_files.hpp"
#include "ir/fail.hpp"

#include <algorithm>
#include <cstdio>

namespace xmclrt {
namespace {

bool compilesVersion(const Device& device, int version)
{
    // The headers hide this at API level 1.2. An OpenCL 3.0 device need not compile every version below its newest.
    constexpr cl_device_info allLanguageVersions = 0x1066;
    struct NameAndVersion
    {
        cl_uint version;
        char name[64];
    };
    NameAndVersion listed[16] = {};
    if (clGetDeviceInfo(device.handle, allLanguageVersions, sizeof listed, listed, nullptr) == CL_SUCCESS)
    {
        const cl_uint majorAndMinor = (version / 100) << 10 | version % 100 / 10;
        return std::any_of(std::begin(listed), std::end(listed),
                           [&](const NameAndVersion& entry) { return entry.version >> 12 == majorAndMinor; });
    }

    char text[256] = {};
    check(clGetDeviceInfo(device.handle, CL_DEVICE_OPENCL_C_VERSION, sizeof text - 1, text, nullptr),
          "clGetDeviceInfo");
    int major = 0;
    int minor = 0;
    return std::sscanf(text, "OpenCL C %d.%d", &major, &minor) == 2 && version <= major * 100 + minor * 10;
}

std::string flagsFor(const Device& device, const CompilerOptions& options)
{
    const int version = options.languageVersion;
    if (version != 110 && version != 120 && version != 200 && version != 300)
        fail(ErrorCode::InvalidArgument, "the language version must be 110, 120, 200 or 300, not {}", version);
    const std::string dotted = fmt::format("{}.{}", version / 100, version % 100 / 10);
    if (!compilesVersion(device, version))
        fail(ErrorCode::Unsupported, "OpenCL C {} is not supported by {}", dotted, device.name);
    return fmt::format("-cl-std=CL{}{}{}", dotted, options.fastMath ? " -cl-fast-relaxed-math" : "",
                       options.optimizes ? "" : " -cl-opt-disable");
}

} // namespace

cl_program buildUserSource(Context& context, std::string_view source, const CompilerOptions& options)
{
    constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";
    if (source.substr(0, byteOrderMark.size()) == byteOrderMark)
        source.remove_prefix(byteOrderMark.size());
    // Not every driver's log follows #line, so a source that has no use for the definitions goes without.
    const bool takesArrays = source.find("XMCL_") != std::string_view::npos;
    return context.program(takesArrays ? fmt::format("{}#line 1\n{}", kernelFiles().at("user/arrays.cl"), source)
                                       : std::string(source),
                           flagsFor(context.device(), options));
}

void checkParameterCount(cl_kernel kernel, const std::string& name, std::size_t given)
{
    const auto count = property<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
    if (count != given)
        fail(ErrorCode::InvalidArgument,
             "the kernel '{}' has {} parameters, but was given {}; an XMCL_ARRAY counts as three", name, count, given);
}

} // namespace xmclrt
