#include "npy.hpp"

#include "files.hpp"
#include "support/scratch.hpp"

#include <gmock/gmock.h>

namespace xmcl_command {
namespace {

using xmclrt::DType;
using xmclrt::HostTensor;

class Npy : public testing::Test
{
protected:
    /// A version 2.0 file, whose header has a four-byte length.
    void writeByHand(const std::string& header, const std::string& data) const
    {
        const std::string versionAndLength = {2, 0, static_cast<char>(header.size()), 0, 0, 0};
        writeFile(path, "\x93NUMPY" + versionAndLength + header + data);
    }

    void expectRefusal(const std::string& cause) const
    {
        using namespace testing;
        EXPECT_THAT([&] { readNpy(path); },
                    ThrowsMessage<std::runtime_error>(AllOf(HasSubstr(path.string()), HasSubstr(cause))));
    }

    xmcl_test::ScratchFolder scratch;
    std::filesystem::path path = scratch.path() / "array.npy";
};

TEST_F(Npy, KeepsEveryTypeAndRank)
{
    for (int dtype = 0; dtype <= static_cast<int>(DType::Bool); ++dtype)
        for (const xmclrt::Shape& shape : std::vector<xmclrt::Shape>{{}, {3}, {2, 0}, {1, 2, 3}})
        {
            const xmclrt::TensorType type{static_cast<DType>(dtype), shape};
            std::vector<int64_t> values(type.elements());
            for (std::size_t i = 0; i < values.size(); i += 2)
                values[i] = 1;
            writeNpy(path, HostTensor::fromIntegers(type, values));

            const HostTensor read = readNpy(path);
            EXPECT_EQ(read.type, type) << toString(type);
            EXPECT_EQ(read.toIntegers(), values) << toString(type);
            EXPECT_EQ((std::filesystem::file_size(path) - type.bytes()) % 64, 0U);
        }
}

TEST_F(Npy, ReadsKeysInAnyOrder)
{
    writeByHand("{'shape': (1, 2), 'fortran_order': False, 'descr': '|u1', }\n", "\x05\x06");
    const HostTensor read = readNpy(path);
    EXPECT_EQ(toString(read.type), "uint8 1x2");
    EXPECT_THAT(read.toIntegers(), testing::ElementsAre(5, 6));
}

TEST_F(Npy, NamesWhatIsWrongWithAHeader)
{
    for (const auto& [header, cause] : std::vector<std::pair<std::string, std::string>>{
             {"{'descr': '|u1', 'fortran_order': True, 'shape': (1,)}", "Fortran"},
             {"{'descr': '>f4', 'fortran_order': False, 'shape': (1,)}", ">f4"},
             {"{'descr': '|u1', 'fortran_order': False, 'shape': (x,)}", "not a list of sizes"},
             {"{'descr': '|u1', 'fortran_order': False}", "no valid shape"},
             {"{'descr': '<f8', 'fortran_order': False, 'shape': (1000000000,)}", "truncated"}})
    {
        writeByHand(header, "data");
        expectRefusal(cause);
    }
}

TEST_F(Npy, RefusesAMissingFileAndEveryTruncation)
{
    expectRefusal("No such file");

    writeNpy(path, HostTensor::fromIntegers({DType::I16, {2}}, {1, 2}));
    for (auto size = std::filesystem::file_size(path); size-- > 0;)
    {
        std::filesystem::resize_file(path, size);
        expectRefusal(size < 6 ? "not a .npy file" : "truncated");
    }
}

} // namespace
} // namespace xmcl_command
