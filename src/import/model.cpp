#include "xmclrt/model.hpp"

#include "import/foreign_formats.hpp"
#include "import/onnx/onnx_model.hpp"
#include "import/tflite/tflite_model.hpp"
#include "import/unsupported.hpp"
#include "ir/fail.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>

namespace xmclrt {
namespace {

std::vector<std::byte> readFile(const std::string& path)
{
    std::error_code error;
    if (std::filesystem::is_directory(path, error))
        fail(ErrorCode::InvalidArgument, "this is a directory; give the path of the .onnx or .tflite file itself");
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error)
        fail(ErrorCode::InvalidArgument, "{}; check the path of the model", error.message());

    std::vector<std::byte> bytes(size);
    std::ifstream file(path, std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size)))
        fail(ErrorCode::InvalidArgument, "{}; check that the file can be read", std::generic_category().message(errno));
    return bytes;
}

std::shared_ptr<const Model> load(std::vector<std::byte> bytes, const std::filesystem::path& file)
{
    const std::string_view contents(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (import::tflite::hasSignature(contents))
        return import::tflite::loadModel(std::move(bytes));
    import::refuseForeignFormat(contents);
    return import::onnx::loadModel(std::move(bytes), file);
}

} // namespace

std::shared_ptr<const Model> Model::fromFile(const std::string& path)
{
    try
    {
        return load(readFile(path), path);
    }
    catch (const Error& error)
    {
        fail(error.code(), "cannot load '{}': {}", path, error.what());
    }
}

std::shared_ptr<const Model> Model::fromBytes(std::vector<std::byte> bytes)
{
    return load(std::move(bytes), {});
}

void Model::requireSupported() const
{
    import::refuseUnsupported(info().unsupported);
}

} // namespace xmclrt
