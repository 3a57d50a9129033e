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

} // namespace
} // namespace opencv_test
