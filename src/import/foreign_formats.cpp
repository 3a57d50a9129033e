#include "import/foreign_formats.hpp"

#include "ir/fail.hpp"

namespace xmclrt::import {
namespace {

struct Signature
{
    std::size_t offset;
    std::string_view magic;
    ErrorCode code;
    std::string_view advice;
};

constexpr Signature signatures[] = {
    {0, "version https://git-lfs", ErrorCode::BadModel,
     "a Git LFS pointer, not the model itself; fetch the model with 'git lfs pull'"},
    {0, "PK\x03\x04", ErrorCode::BadModel,
     "a zip archive, such as a PyTorch checkpoint; unpack the .onnx file from it, or make one with torch.onnx.export"},
    {0, "\x80\x02", ErrorCode::BadModel,
     "a Python pickle, such as a PyTorch checkpoint; make an ONNX model from it with torch.onnx.export"},
    {0, "\x1f\x8b", ErrorCode::BadModel, "a gzip archive; unpack the .onnx file from it"},
    {0, "\x89HDF", ErrorCode::BadModel, "an HDF5 file, such as a Keras model; export the model to ONNX"},
    {4, "TFL3", ErrorCode::Unsupported, "a TFLite model, which xmcl cannot read; use an ONNX export of it"},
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
        if (file.size() > signature.offset && file.substr(signature.offset, signature.magic.size()) == signature.magic)
            fail(signature.code, "the file is {}", signature.advice);
    if (isMarkup(file))
        fail(ErrorCode::BadModel, "the file is a web page or XML, not a model; download it from its raw link");
}

} // namespace xmclrt::import
