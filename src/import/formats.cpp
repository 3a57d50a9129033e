#include "import/formats.hpp"

#include "import/foreign_formats.hpp"
#include "import/onnx/onnx_model.hpp"
#include "import/tflite/tflite_model.hpp"
#include "import/unsupported.hpp"
#include "ir/files.hpp"

namespace xmclrt {

std::shared_ptr<const Model> import::importModel(std::vector<std::byte> bytes, const WeightFiles& weightFiles,
                                                 const CustomOperators& customOperators)
{
    for (const auto& [type, custom] : customOperators)
        if (custom.source.empty() || custom.kernelName.empty() || !custom.inferShapes)
            fail(ErrorCode::InvalidArgument,
                 "the custom operator '{}' needs a source, a kernel name and a shape function", type);
    if (tflite::hasSignature(asText(bytes)))
        return tflite::loadModel(std::move(bytes), customOperators);
    refuseForeignFormat(asText(bytes));
    return onnx::loadModel(std::move(bytes), weightFiles, customOperators);
}

void Model::requireSupported() const
{
    import::refuseUnsupported(info().unsupported);
}

} // namespace xmclrt
