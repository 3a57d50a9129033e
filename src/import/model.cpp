#include "xmclrt/model.hpp"

#include "import/foreign_formats.hpp"
#include "import/onnx/onnx_model.hpp"
#include "import/read_file.hpp"
#include "import/tflite/tflite_model.hpp"
#include "import/unsupported.hpp"
#include "ir/fail.hpp"

namespace xmclrt {
namespace {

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
        if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
            fail(ErrorCode::InvalidArgument, "this is a directory; give the path of the .onnx or .tflite file itself");
        return load(import::readFile(path), path);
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
