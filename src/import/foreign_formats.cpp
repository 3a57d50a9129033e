#include "import/foreign_formats.hpp"

#include "ir/fail.hpp"

namespace xmclrt::import {
namespace {

struct Signature
{
    std::string_view magic;
    std::string_view advice;
};

constexpr Signature signatures[] = {
    {"version https://git-lfs", "a Git LFS pointer, not the model itself; fetch the model with 'git lfs pull'"},
    {"PK\x03\x04",
     "a zip archive, such as a PyTorch checkpoint; unpack the .onnx file from it, or make one with torch.onnx.export"},
    {"\x80\x02", "a Python pickle, such as a PyTorch checkpoint; make an ONNX model from it with torch.onnx.export"},
    {"\x1f\x8b", "a gzip archive; unpack the .onnx file from it"},
    {"\x89HDF", "an HDF5 file, such as a Keras model; export the model to ONNX"},
};

bool isMarkup(std::string_view file)
{
    constexpr std::string_view spaceAndByteOrderMark = " \t\r\n\xef\xbb\xbf";
    const std::size_t first = file.find_first_not_of(spaceAndByteOrderMark);
    return first != std::string_view::npos && file[first] == '<';
}

} // namespace

void refuseForeignFormat(std::string_view file)
{
    if (file.empty())
        fail(ErrorCode::BadModel, "the file is empty; download or export the model again");
    for (const Signature& signature : signatures)
        if (file.substr(0, signature.magic.size()) == signature.magic)
            fail(ErrorCode::BadModel, "the file is {}", signature.advice);
    if (isMarkup(file))
        fail(ErrorCode::BadModel, "the file is a web page or XML, not a model; download it from its raw link");
}

} // namespace xmclrt::import
