#include "test_precomp.hpp"

#include "scratch.hpp"

#include <fstream>

namespace opencv_test {
namespace {

TEST(Xmcl_Model, describes_a_file)
{
    const xmcl_test::ScratchFolder folder;
    const std::string path = folder.path() / "model.onnx";
    const std::vector<uchar> bytes = fileContents(sumAndDifference({-1, 4}));
    std::ofstream(path, std::ios::binary) << std::string(bytes.begin(), bytes.end());

    const Ptr<Model> model = readModel(path);
    EXPECT_EQ(std::vector<String>({"a", "b"}), model->getInputNames());
    EXPECT_EQ(std::vector<String>({"sum", "difference"}), model->getOutputNames());
    EXPECT_EQ(std::vector<int>({-1, 4}), model->getShape("b"));
    EXPECT_EQ(std::vector<int>({-1, 4}), model->getShape("sum"));
    EXPECT_TRUE(failsWith([&] { model->getShape("c"); }, "'c'"));
}

TEST(Xmcl_Model, refuses_what_is_not_one)
{
    EXPECT_TRUE(failsWith([] { readModel("missing.onnx"); }, "missing.onnx"));
    EXPECT_TRUE(failsWith([] { readModel(std::vector<uchar>()); }, "empty"));
    std::vector<uchar> bytes = fileContents(sumAndDifference({4}));
    bytes.resize(bytes.size() / 2);
    EXPECT_TRUE(failsWith([&] { readModel(bytes); }, "truncated"));
}

TEST(Xmcl_Model, lists_all_unsupported_operators_in_one_error)
{
    const Ptr<Model> model =
        modelOf(imageInput({8, 8}).node("First", {"image"}, {"t"}).node("Second", {"t"}, {"y"}).output("y"));
    for (const char* name : {"First", "Second"})
        EXPECT_TRUE(failsWith([&] { Graph::create(model); }, name));
}

TEST(Xmcl_Model, compiles_to_a_file_that_holds_its_preset_and_private_data)
{
    const xmcl_test::ScratchFolder folder;
    const std::string source = folder.path() / "means.onnx", path = folder.path() / "means.XMCL";
    const std::vector<uchar> contents = fileContents(meanColourWriter(224));
    std::ofstream(source, std::ios::binary) << std::string(contents.begin(), contents.end());
    CompileParams compiling;
    compiling.preset = "imagenet";
    compiling.privateData = {1, 0, 255};
    compiling.withBinaries = true;
    compileModel(source, path, compiling);

    const ModelInfo info = readModelInfo(path);
    EXPECT_EQ(compiling.privateData, info.privateData);
    EXPECT_EQ(std::vector<int>({1, 3, 224, 224}), info.types.at("image").shape);
    ReadParams reading;
    reading.trustBinaries = true;
    const Ptr<Model> model = readModel(path, reading);
    EXPECT_EQ(info.crc, model->getInfo().crc);
    EXPECT_EQ(compiling.privateData, Graph::create(model)->getModel()->getInfo().privateData);
    EXPECT_EQ(TASK_CLASSIFICATION, getModelTask(model));
    EXPECT_TRUE(failsWith([&] { DetectorParams::fromModel(model); }, "is for a Classifier"));
    EXPECT_TRUE(failsWith([&] { ClassifierParams::fromModel(readModel(source)); }, "holds no preset"));

    const xmcl_test::ScopedVariable emptyCache("XMCL_CACHE_DIR", folder.path() / "cache");
    const ocl::OpenCLExecutionContextScope scope(makeOtherContext());
    std::vector<Classification> best;
    Classifier::create(model, ClassifierParams::fromModel(model))
        ->classify(Mat(90, 70, CV_8UC3, Scalar(0, 255, 0)), best);
    EXPECT_EQ(1, best.at(0).classId);
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "cache")) << "a program was built from source";
}

} // namespace
} // namespace opencv_test
