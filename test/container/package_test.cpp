#include "container/sections.hpp"
#include "device/helpers.hpp"
#include "ir/files.hpp"
#include "layer.hpp"
#include "onnx_writer.hpp"
#include "scratch.hpp"
#include "xmclrt/package.hpp"
#include "xmclrt/preset.hpp"

#include <sys/resource.h>
#include <zlib.h>

#include <csignal>

namespace xmclrt::test {
namespace {

namespace fs = std::filesystem;
using device_test::failsWith;
using testing::ElementsAre;

/// Written by the first release of the format, with the preset "imagenet", the private data "serial 42", and a
/// model that adds the external weights 1, 2, 3, 4 to an image of four pixels.
const std::string versionOneFile = XMCL_TEST_SOURCE_DIR "/container/version-1.xmcl";
constexpr uint32_t versionOneCrc = 0x1db7bcf6;

std::vector<double> runOnTens(const std::shared_ptr<const Model>& model)
{
    const auto context = device_test::openContext();
    const HostTensor tens = HostTensor::fromReals({DType::F32, {1, 1, 2, 2}}, {10, 20, 30, 40});
    const Buffer input = Buffer::copyOf(*context, tens.data.get(), 16);
    const Buffer output(*context, 16);
    Graph(model, context, {})
        .enqueue(context->queue(), {DeviceTensor{tens.type, input.handle(), 0, {}}}, [&](auto& types) {
            return std::vector<DeviceTensor>{{types[0], output.handle(), 0, {}}};
        });
    std::vector<std::byte> bytes(16);
    readBuffer(context->queue(), output.handle(), 0, 16, bytes.data());
    return HostTensor::fromBytes(tens.type, bytes).toReals();
}

class Package : public testing::Test
{
protected:
    std::string compile(const PackageOptions& options = {}) const
    {
        writePackage(versionOneFile, path, options);
        return path;
    }

    static PackageOptions withBinaries()
    {
        PackageOptions options;
        options.binariesFor = selectDevice("");
        return options;
    }

    /// Doubles the same image.
    std::string plainModel() const
    {
        const std::string model = scratch.path() / "model.onnx";
        const OnnxWriter writer =
            OnnxWriter().input("x", {DType::F32, {1, 1, 2, 2}}).node("Add", {"x", "x"}, {"y"}).output("y");
        replaceFile(model, {asText(writer.bytes())}, Keeping::Document);
        return model;
    }

    xmcl_test::ScratchFolder scratch;
    const std::string path = scratch.path() / "model.xmcl";
};

TEST_F(Package, VersionOneOpensWhole)
{
    const auto model = Model::fromFile(versionOneFile);
    EXPECT_THAT(runOnTens(model), ElementsAre(11, 22, 33, 44));
    EXPECT_EQ(model->package()->version, 1);
    EXPECT_EQ(model->package()->crc, versionOneCrc);
    EXPECT_EQ(asText(model->package()->privateData), "serial 42");
    EXPECT_EQ(std::get<ClassificationOptions>(presetOf(*model).task).count, 5);
    EXPECT_EQ(presetOf(*model).image.fit, ImageFit::CenterCrop);
}

TEST_F(Package, TellsOfItselfWithoutItsModel)
{
    std::vector<std::byte> bytes = readFile(versionOneFile);
    const std::size_t model = asText(bytes).find("weights.bin", asText(bytes).find("weights.bin") + 1);
    bytes.at(model) = std::byte{0};
    EXPECT_THAT([&] { Model::fromBytes(bytes); }, failsWith(ErrorCode::BadModel, "section 0"));

    for (const PackageInfo& info : {readPackageInfo(versionOneFile), readPackageInfo(bytes.data(), bytes.size())})
    {
        EXPECT_EQ(info.crc, versionOneCrc);
        EXPECT_EQ(info.presetName, "imagenet");
        EXPECT_EQ(asText(info.privateData), "serial 42");
        EXPECT_EQ(info.model.format, "ONNX opset 13");
        EXPECT_EQ(toString(info.model.inputs.at(0).type), "float32 1x1x2x2");
        EXPECT_EQ(info.model.outputs.at(0).name, "y");
        EXPECT_EQ(info.model.operators.at("Add"), 1);
    }
    EXPECT_THAT([&] { readPackageInfo(plainModel()); }, failsWith(ErrorCode::BadModel, "not a .xmcl file"));
}

TEST_F(Package, RecompilingKeepsWhatIsNotGivenAgain)
{
    PackageOptions options;
    options.privateData = toBytes("other");
    const auto model = Model::fromFile(compile(options));
    EXPECT_EQ(asText(model->package()->privateData), "other");
    EXPECT_EQ(model->package()->presetName, "imagenet");
    EXPECT_THAT(runOnTens(model), ElementsAre(11, 22, 33, 44));
}

TEST_F(Package, OnlyTrustedBinariesSpareTheSourceBuilds)
{
    // A vendor's probe would be one more program.
    const xmcl_test::ScopedVariable portable("XMCL_PORTABLE", "1");
    writePackage(plainModel(), path, withBinaries());
    EXPECT_THAT(readPackageInfo(path).binaryDevices, ElementsAre(testing::HasSubstr(selectDevice("").name)));
    const auto sourceBuilds = [&](const char* cache, bool trusts) {
        const xmcl_test::ScopedVariable empty("XMCL_CACHE_DIR", scratch.path() / cache);
        xmcl_test::layer::resetCounters();
        EXPECT_THAT(runOnTens(Model::fromFile(path, {{}, trusts})), ElementsAre(20, 40, 60, 80));
        return xmcl_test::layer::counters().programsFromSource;
    };
    EXPECT_EQ(sourceBuilds("trusting", true), 0);
    EXPECT_EQ(sourceBuilds("wary", false), 1);

    const xmcl_test::layer::PoseAsOpenCL12 anotherDriver;
    EXPECT_EQ(sourceBuilds("elsewhere", true), 1);
}

TEST_F(Package, AnyFlippedBitOrChangeOfLengthIsRefused)
{
    writePackage(plainModel(), path, withBinaries());
    for (const std::vector<std::byte>& whole : {readFile(versionOneFile), readFile(path)})
    {
        const auto isRefused = [](std::vector<std::byte> bytes) {
            return testing::Value(
                [&] {
                    Model::fromBytes(bytes, {{}, true});
                },
                failsWith(ErrorCode::BadModel, "damaged"));
        };
        // A binary is long, so there each byte has one of its bits flipped.
        const std::size_t everyBit = 8 * 2048;
        for (std::size_t bit = 0; bit < 8 * whole.size(); bit += bit < everyBit ? 1 : 9)
        {
            std::vector<std::byte> bytes = whole;
            bytes[bit / 8] ^= std::byte{1} << bit % 8;
            ASSERT_TRUE(isRefused(std::move(bytes))) << "bit " << bit;
        }
        for (const std::size_t size : {std::size_t{8}, std::size_t{30}, whole.size() - 1, whole.size() + 1})
        {
            std::vector<std::byte> bytes = whole;
            bytes.resize(size);
            EXPECT_TRUE(isRefused(bytes)) << size << " bytes";
        }
    }
}

TEST_F(Package, UnknownSectionsAreSkippedAndALaterVersionIsRefused)
{
    using container::Kind;
    const std::vector<std::byte> model = readFile(plainModel());
    container::writeSections(path, {},
                             {{{static_cast<Kind>(99), "", ""}, "future"}, {{Kind::Model, "", ""}, asText(model)}});
    EXPECT_EQ(Model::fromFile(path)->info().inputs.size(), 1U);

    // The header as docs/xmcl-file.md describes it.
    std::vector<std::byte> bytes = readFile(path);
    bytes[8] = std::byte{2};
    uint32_t tableBytes = 0;
    std::memcpy(&tableBytes, &bytes[12], 4);
    const uint32_t crc = crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), 16 + tableBytes);
    std::memcpy(&bytes[16 + tableBytes], &crc, 4);
    EXPECT_THAT([&] { Model::fromBytes(bytes); }, failsWith(ErrorCode::Unsupported, "version 2"));
}

TEST_F(Package, AFailedWriteLeavesTheEarlierFileAndNothingElse)
{
    const std::vector<std::byte> earlier = readFile(compile());
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tiny{100, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tiny);
    const bool failed = testing::Value([&] { compile(); }, failsWith(ErrorCode::InvalidArgument, "cannot write"));
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);

    EXPECT_TRUE(failed);
    EXPECT_EQ(readFile(path), earlier);
    EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), fs::directory_iterator()), 1);
}

} // namespace
} // namespace xmclrt::test
