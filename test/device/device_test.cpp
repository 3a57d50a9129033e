#include "device/helpers.hpp"
#include "layer/layer.hpp"

#include <array>

namespace xmclrt::device_test {
namespace {

using testing::ElementsAre;
namespace layer = xmcl_test::layer;

TEST(Check, NamesTheOperationAndTheStatus)
{
    EXPECT_NO_THROW(check(CL_SUCCESS, "clFinish"));
    EXPECT_THAT([] { check(CL_INVALID_KERNEL_ARGS, "clFinish"); },
                failsWith(ErrorCode::InvalidArgument, "clFinish failed with CL_INVALID_KERNEL_ARGS"));
    EXPECT_THAT([] { check(CL_OUT_OF_HOST_MEMORY, "clFinish"); }, failsWith(ErrorCode::OutOfMemory, "memory"));
    EXPECT_THAT([] { check(-9999, "clFinish"); }, failsWith(ErrorCode::DeviceLost, "-9999"));
    EXPECT_THAT([] { check(CL_OUT_OF_RESOURCES, "clCreateKernel"); }, failsWith(ErrorCode::DeviceFailure, "RESOURCES"));
    EXPECT_THAT([] { checkExecution(CL_OUT_OF_RESOURCES, "clFinish"); }, failsWith(ErrorCode::DeviceLost, "lost"));
}

TEST(Devices, AreChosenByIndexTypeOrName)
{
    const std::vector<Device> devices = listDevices();
    ASSERT_FALSE(devices.empty());
    for (std::size_t index = 0; index < devices.size(); ++index)
        EXPECT_EQ(selectDevice(std::to_string(index)).handle, devices[index].handle);

    const Device best = selectDevice("");
    EXPECT_EQ(selectDevice(best.name.substr(1)).handle, best.handle);
    EXPECT_EQ(selectDevice(best.type == DeviceType::Gpu ? "GPU" : "cpu").handle, best.handle);
}

TEST(Devices, AWrongChoiceListsTheRightOnes)
{
    const std::vector<Device> devices = listDevices();
    for (const std::string& choice : {std::string("no such device"), std::to_string(devices.size())})
        EXPECT_THAT([&] { selectDevice(choice); }, failsWith(ErrorCode::NoDevice, "0: " + devices.at(0).name));
}

TEST(Context, TheSameHandlesGiveTheSameObject)
{
    const auto context = openContext();
    EXPECT_EQ(Context::adopt(context->handle(), context->device().handle), context);
    EXPECT_NE(openContext(), context);
}

TEST(Context, OutlivesTheReferenceOfItsCreator)
{
    cl_device_id device = selectDevice("").handle;
    cl_context handle = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    const auto context = Context::adopt(handle, device);
    clReleaseContext(handle);

    const int value = 40;
    EXPECT_THAT(addOnDevice(*context, Buffer::copyOf(*context, &value, sizeof value), 2), ElementsAre(42));
}

TEST(Context, RefusesNullHandles)
{
    EXPECT_THAT([] { Context::open({}); }, failsWith(ErrorCode::InvalidArgument, "no handle"));
    EXPECT_THAT([] { Context::adopt(nullptr, nullptr); }, failsWith(ErrorCode::InvalidArgument, "null"));
}

TEST(Buffer, ReadsAndWritesAtOffsets)
{
    const auto context = openContext();
    const std::array initial = {1, 2, 3, 4};
    const Buffer buffer = Buffer::copyOf(*context, initial.data(), sizeof initial);
    const int replacement = 9;
    writeBuffer(context->queue(), buffer.handle(), 2 * sizeof(int), sizeof replacement, &replacement);

    std::array<int, 3> tail{};
    readBuffer(context->queue(), buffer.handle(), sizeof(int), sizeof tail, tail.data());
    EXPECT_THAT(tail, ElementsAre(2, 9, 4));
}

TEST(Buffer, LetsKernelsReadHostMemory)
{
    const auto context = openContext();
    const std::array values = {1, 2, 3};
    EXPECT_THAT(addOnDevice(*context, Buffer::over(*context, values.data(), sizeof values), 2), ElementsAre(3, 4, 5));
}

TEST(Buffer, MayBeEmpty)
{
    const auto context = openContext();
    for (const Buffer& buffer :
         {Buffer(*context, 0), Buffer::copyOf(*context, nullptr, 0), Buffer::over(*context, nullptr, 0)})
    {
        EXPECT_EQ(buffer.bytes(), 0U);
        EXPECT_NO_THROW(writeBuffer(context->queue(), buffer.handle(), 0, 0, nullptr));
        EXPECT_NO_THROW(readBuffer(context->queue(), buffer.handle(), 0, 0, nullptr));
    }
}

TEST(Buffer, TooLargeIsOutOfMemory)
{
    const auto context = openContext();
    const std::size_t bytes = std::size_t{1} << 50;
    EXPECT_THAT([&] { return Buffer(*context, bytes); }, failsWith(ErrorCode::OutOfMemory, std::to_string(bytes)));
}

TEST(Layer, CountsWhatReachesTheDriver)
{
    const auto context = openContext();
    ASSERT_TRUE(layer::isActive());
    const std::array values = {1, 2, 3};

    layer::resetCounters();
    const Buffer input = Buffer::copyOf(*context, values.data(), sizeof values);
    writeBuffer(context->queue(), input.handle(), 0, sizeof(int), values.data());
    addOnDevice(*context, input, 2);

    const layer::Counters seen = layer::counters();
    EXPECT_EQ(seen.uploads, 2);
    EXPECT_EQ(seen.uploadedBytes, 16);
    EXPECT_EQ(seen.readOrMappedBytes, 12);
    EXPECT_EQ(seen.allocations, 2);
    EXPECT_EQ(seen.builds, 1);
    EXPECT_EQ(seen.launches, 1);
}

} // namespace
} // namespace xmclrt::device_test
