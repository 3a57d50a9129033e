// Weights that lie in files of their own, and the files that a model may not name.
#include "helpers.hpp"
#include "scratch.hpp"

#include <fstream>

namespace xmclrt::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using Entries = std::map<std::string, std::string>;

/// Its output is two floats that lie where the entries say.
std::vector<std::byte> modelWith(const Entries& entries)
{
    std::string message;
    protozero::pbf_writer writer(message);
    writer.add_int64(1, 2);
    writer.add_int32(2, 1);
    writer.add_string(8, "y");
    for (const auto& [key, value] : entries)
    {
        protozero::pbf_writer entry(writer, 13);
        entry.add_string(1, key);
        entry.add_string(2, value);
    }
    writer.add_enum(14, 1);
    return OnnxWriter().encodedInitializer(message).output("y").bytes();
}

class OnnxExternalData : public testing::Test
{
protected:
    OnnxExternalData() { writeWeights(folder / "weights"); }

    static void writeWeights(const fs::path& path)
    {
        const float weights[] = {1, 2, 3};
        fs::create_directories(path.parent_path());
        std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(weights), sizeof weights);
    }

    std::vector<float> load(const Entries& entries) const
    {
        const std::vector<std::byte> bytes = modelWith(entries);
        std::ofstream(modelFile, std::ios::binary)
            .write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
        const ir::Graph graph = lower(*Model::fromFile(modelFile));
        return graph[graph.outputs[0]].as<ir::Constant>()->tensor().toFloats();
    }

    auto loading(const Entries& entries) const
    {
        return [this, entries] { load(entries); };
    }

    const xmcl_test::ScratchFolder scratch;
    const fs::path folder = scratch.path() / "model";
    const fs::path modelFile = folder / "model.onnx";
};

TEST_F(OnnxExternalData, ReadsFromTheModelsFolderAndThoseUnderIt)
{
    writeWeights(folder / "my data/poids é");
    EXPECT_THAT(load({{"location", "weights"}}), ElementsAre(1, 2));
    EXPECT_THAT(load({{"location", "./my data/poids é"}, {"offset", "4"}, {"length", "8"}}), ElementsAre(2, 3));
}

TEST_F(OnnxExternalData, FollowsLinksIntoTheFolderThatTheModelResolvesTo)
{
    writeWeights(scratch.path() / "blobs/1234");
    fs::create_symlink("../blobs/5678", modelFile);
    fs::create_symlink("../blobs/1234", folder / "link");
    EXPECT_THAT(load({{"location", "link"}}), ElementsAre(1, 2));
    EXPECT_THAT(load({{"location", "1234"}}), ElementsAre(1, 2));
}

TEST_F(OnnxExternalData, RefusesEveryWayOutOfTheFolder)
{
    // This folder's name starts with that of the model's.
    const fs::path other = scratch.path() / "model2";
    writeWeights(other / "weights");
    fs::create_symlink(other / "weights", folder / "link");
    fs::create_directory_symlink(other, folder / "door");
    for (const std::string& location :
         Names{"../model2/weights", "../absent", other / "weights", "link", "door/weights"})
        EXPECT_THAT(loading({{"location", location}}), failsWith(ErrorCode::BadModel, location, "outside"));
}

TEST_F(OnnxExternalData, ChecksTheOffsetAndTheLength)
{
    for (const char* offset : {"5", "13", "18446744073709551615"})
        EXPECT_THAT(loading({{"location", "weights"}, {"offset", offset}}), failsWith(ErrorCode::BadModel, "too few"));
    for (const char* offset : {"", "-4", "4x", "18446744073709551616"})
        EXPECT_THAT(loading({{"location", "weights"}, {"offset", offset}}),
                    failsWith(ErrorCode::BadModel, "not a number"));
    EXPECT_THAT(loading({{"location", "weights"}, {"length", "12"}}), failsWith(ErrorCode::BadModel, "12 bytes"));
}

TEST_F(OnnxExternalData, ExplainsWhatIsMissing)
{
    EXPECT_THAT(loading({{"location", "absent"}}), failsWith(ErrorCode::InvalidArgument, "'y'", "absent' is missing"));
    EXPECT_THAT(loading({{"location", "."}}), failsWith(ErrorCode::BadModel, "not a regular file"));
    EXPECT_THAT(loading({}), failsWith(ErrorCode::BadModel, "does not name its file"));
    EXPECT_THAT(loading({{"location", "weights"}, {"cipher", "x"}}), failsWith(ErrorCode::Unsupported, "'cipher'"));
    EXPECT_THAT(
        [] {
            Model::fromBytes(modelWith({{"location", "weights"}}));
        },
        failsWith(ErrorCode::InvalidArgument, "buffer", "load it by its path"));
}

} // namespace
} // namespace xmclrt::test
