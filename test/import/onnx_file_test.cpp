// Reading files: good ones, damaged ones, and ones that are not models.
#include "helpers.hpp"
#include "scratch.hpp"

#include <fstream>

namespace xmclrt::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

OnnxWriter smallNetwork()
{
    return OnnxWriter(13)
        .input("x", {DType::F32, {1, 2, 4, 4}})
        .initializer("w", ones({2, 2, 1, 1}))
        .initializer("scales", floats({4}, {1, 1, 2, 2}))
        .integers("shape", {0, -1})
        .node("Conv", {"x", "w"}, {"a"}, {{"strides", Ints{2, 2}}, {"group", 1}})
        .node("LeakyRelu", {"a"}, {"b"}, {{"alpha", 0.1f}})
        .node("Resize", {"b", "", "scales"}, {"c"}, {{"mode", "linear"}})
        .node("Reshape", {"c", "shape"}, {"y"})
        .output("y", {DType::F32, {1, 32}});
}

/// A recurrent layer, and a Scan whose body calls a function.
OnnxWriter nestedNetwork()
{
    const OnnxWriter function =
        OnnxWriter().input("a", {}).node("Elu", {"a"}, {"b"}, {{"alpha", Reference{"k"}}}).output("b");
    const OnnxWriter body = OnnxWriter().input("i", {}).node("F", {"i"}, {"o"}, {{"k", 2.0f}}, "local").output("o");
    return OnnxWriter(14)
        .input("x", {DType::F32, {2, 1, 1}})
        .input("w", {DType::F32, {1, 4, 1}})
        .node("LSTM", {"x", "w", "w"}, {"h"})
        .node("Scan", {"h"}, {"y"}, {{"body", body.graph()}, {"num_scan_inputs", 1}})
        .output("y")
        .function("F", function, {"k"});
}

/// A model whose output is a TensorProto with these dims and data_type, and with what `addData` writes.
template <typename AddData>
OnnxWriter modelOfTensor(const Ints& dims, int dataType, AddData addData)
{
    std::string message;
    protozero::pbf_writer writer(message);
    writer.add_packed_int64(1, dims.begin(), dims.end());
    writer.add_int32(2, dataType);
    writer.add_string(8, "y");
    addData(writer);
    return OnnxWriter().encodedInitializer(message).output("y");
}

auto loading(const std::string& contents)
{
    return [contents] { Model::fromBytes(toBytes(contents)); };
}

TEST(OnnxFile, DescribesItsInputsOutputsAndOperators)
{
    const auto model = Model::fromBytes(OnnxWriter(11)
                                            .input("x", {DType::U8, {-1, 3}})
                                            .input("w", {DType::F32, {3}})
                                            .initializer("w", ones({3}))
                                            .node("Cast", {"x"}, {"a"}, {{"to", 1}})
                                            .node("Add", {"a", "w"}, {"b"}, {}, "ai.onnx")
                                            .node("Add", {"b", "w"}, {"y"})
                                            .output("y")
                                            .bytes());
    const ModelInfo& info = model->info();
    EXPECT_EQ(info.format, "ONNX opset 11");
    ASSERT_EQ(info.inputs.size(), 1U);
    EXPECT_EQ(info.inputs[0].name, "x");
    EXPECT_EQ(info.inputs[0].type, (TensorType{DType::U8, {-1, 3}}));
    EXPECT_TRUE(info.inputs[0].hasShape);
    EXPECT_FALSE(info.outputs.at(0).hasShape);
    EXPECT_THAT(info.operators, ElementsAre(Pair("Add", 2), Pair("Cast", 1)));
    EXPECT_THAT(info.unsupported, testing::IsEmpty());
}

TEST(OnnxFile, RawWeightsAreReadInPlaceAndOutliveTheModel)
{
    std::vector<std::byte> file = OnnxWriter().initializer("y", floats({2}, {3, 4})).output("y").bytes();
    const std::byte* begin = file.data();
    const std::byte* end = begin + file.size();
    const ir::Graph graph = lower(*Model::fromBytes(std::move(file)));
    const HostTensor weights = graph[graph.outputs[0]].as<ir::Constant>()->tensor();
    EXPECT_TRUE(weights.data.get() > begin && weights.data.get() < end);
    EXPECT_THAT(weights.toFloats(), ElementsAre(3, 4));
}

TEST(OnnxFile, ReadsTypedDataPackedOrNot)
{
    const Floats reals{1.5f, -2};
    const Ints integers{-3, 4};
    const auto read = [](int dataType, auto addData) { return foldedValues(modelOfTensor({2}, dataType, addData)); };
    EXPECT_THAT(read(1, [&](auto& out) { out.add_packed_float(4, reals.begin(), reals.end()); }), ElementsAre(1.5, -2));
    EXPECT_THAT(read(1, [](auto& out) { out.add_float(4, 1), out.add_float(4, 2); }), ElementsAre(1, 2));
    EXPECT_THAT(read(11, [](auto& out) { out.add_double(10, 0.1), out.add_double(10, 2); }), ElementsAre(0.1, 2));
    EXPECT_THAT(read(7, [&](auto& out) { out.add_packed_int64(7, integers.begin(), integers.end()); }),
                ElementsAre(-3, 4));
    EXPECT_THAT(read(3, [](auto& out) { out.add_int32(5, -128), out.add_int32(5, 127); }), ElementsAre(-128, 127));
    EXPECT_THAT(read(10, [](auto& out) { out.add_int32(5, 0x3c00), out.add_int32(5, 0xc000); }), ElementsAre(1, -2));
    EXPECT_THAT(read(12, [](auto& out) { out.add_uint64(11, 4e9), out.add_uint64(11, 0); }), ElementsAre(4e9, 0));
}

TEST(OnnxFile, RefusesDataThatDoesNotFillItsShape)
{
    // The last two would need four bytes if their sizes were allowed to wrap around.
    for (const Ints& dims : {Ints{2}, Ints{-1, -1}, Ints{(int64_t{1} << 62) + 1}, Ints{INT64_MAX, INT64_MAX}})
    {
        const OnnxWriter model = modelOfTensor(dims, 1, [](auto& out) { out.add_bytes(9, "abcd"); });
        EXPECT_THAT([&] { lower(model); }, failsWith(ErrorCode::BadModel, "tensor 'y' is damaged"));
    }
}

TEST(OnnxFile, RefusesUnknownTypesAlongWithOperators)
{
    OnnxWriter brainFloat = modelOfTensor({1}, 16, [](auto& out) { out.add_bytes(9, "ab"); });
    brainFloat.node("Exotic", {"y"}, {"z"});
    EXPECT_THAT([&] { lower(brainFloat); }, failsWith(ErrorCode::Unsupported, "bfloat16", "Exotic"));
}

TEST(OnnxFile, ACutAtAnyByteIsAnError)
{
    const std::vector<std::byte> file = smallNetwork().bytes();
    for (auto end = file.begin(); end != file.end(); ++end)
    {
        const std::vector<std::byte> part(file.begin(), end);
        EXPECT_THAT([&] { Model::fromBytes(part); }, failsWith(ErrorCode::BadModel, "export the model again"))
            << "cut at " << part.size();
    }
}

void flipEachBit(const OnnxWriter& model)
{
    ASSERT_EQ(lower(model).outputs.size(), 1U);
    const std::vector<std::byte> file = model.bytes();
    std::size_t refused = 0;
    for (std::size_t bit = 0; bit < 8 * file.size(); ++bit)
    {
        std::vector<std::byte> damaged = file;
        damaged[bit / 8] ^= std::byte{1} << bit % 8;
        try
        {
            EXPECT_EQ(lower(*Model::fromBytes(damaged)).outputs.size(), 1U);
        }
        catch (const Error&)
        {
            ++refused;
        }
    }
    EXPECT_GT(refused, 4 * file.size());
}

TEST(OnnxFile, AnyFlippedBitGivesAGraphOrAnError)
{
    flipEachBit(smallNetwork());
    flipEachBit(nestedNetwork());
}

TEST(OnnxFile, NamesWhatWasGivenInPlaceOfAModel)
{
    EXPECT_THAT(loading(""), failsWith(ErrorCode::BadModel, "empty"));
    EXPECT_THAT(loading("version https://git-lfs.github.com/spec/v1\n"),
                failsWith(ErrorCode::BadModel, "git lfs pull"));
    EXPECT_THAT(loading("\n\n<!DOCTYPE html>"), failsWith(ErrorCode::BadModel, "web page", "raw link"));
    EXPECT_THAT(loading("PK\x03\x04 archive/data.pkl"), failsWith(ErrorCode::BadModel, "torch.onnx.export"));
    EXPECT_THAT(loading("Some notes about a model."), failsWith(ErrorCode::BadModel, "not an ONNX model"));
}

TEST(OnnxFile, LoadsFromAPathAndNamesItInErrors)
{
    const xmcl_test::ScratchFolder folder;
    const std::string path = folder.path() / "my modèle.onnx";
    EXPECT_THAT([&] { Model::fromFile(path); }, failsWith(ErrorCode::InvalidArgument, path, "No such file"));
    EXPECT_THAT([&] { Model::fromFile(folder.path()); }, failsWith(ErrorCode::InvalidArgument, "directory"));

    std::ofstream file(path, std::ios::binary);
    EXPECT_THAT([&] { Model::fromFile(path); }, failsWith(ErrorCode::BadModel, path, "empty"));

    const std::vector<std::byte> bytes = smallNetwork().bytes();
    file.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size())).flush();
    EXPECT_EQ(Model::fromFile(path)->info().operators.size(), 4U);
}

} // namespace
} // namespace xmclrt::test
