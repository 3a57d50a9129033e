#pragma once

#include "xmclrt/custom_operator.hpp"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace xmclrt {

namespace ir {
class Builder;
using Value = int;
} // namespace ir

/// An input or output as the file declares it.
struct TensorInfo
{
    std::string name;
    /// A size that the file leaves open is -1.
    TensorType type;
    /// False where the file gives no shape at all.
    bool hasShape = true;
};

struct ModelInfo
{
    /// Such as "ONNX opset 11".
    std::string format;
    std::vector<TensorInfo> inputs;
    std::vector<TensorInfo> outputs;
    /// How often each operator occurs.
    std::map<std::string, int> operators;
    /// The operators that xmcl cannot run.
    std::vector<std::string> unsupported;
    /// What the exporter has noted, such as the names of the classes.
    std::map<std::string, std::string> metadata{};
};

struct LoadOptions
{
    CustomOperators operators;
    /// Lets graphs run the device binaries in a .xmcl file. They are native code, and its checksums are no signature.
    bool trustBinaries = false;
};

struct PackageInfo;

/// A parsed model file: immutable, shareable, and tied to no device.
class Model
{
public:
    /// These accept a model with unsupported operators, so that it can be inspected.
    static std::shared_ptr<const Model> fromFile(const std::string& path, const LoadOptions& options = {});
    static std::shared_ptr<const Model> fromBytes(std::vector<std::byte> bytes, const LoadOptions& options = {});

    virtual ~Model() = default;

    virtual const ModelInfo& info() const = 0;

    /// Null unless the model came from a .xmcl file.
    virtual const PackageInfo* package() const { return nullptr; }
    /// Null unless that file had some, and they were trusted.
    virtual std::shared_ptr<const ProgramBinaries> trustedBinaries() const { return nullptr; }

    /// Throws one error that lists every unsupported operator, if there is any.
    void requireSupported() const;

    /// Adds the network to `builder`. Takes one value for each of info().inputs, and returns the named outputs.
    virtual std::vector<ir::Value> build(ir::Builder& builder, const std::vector<ir::Value>& inputs,
                                         const std::vector<std::string>& outputNames) const = 0;
};

} // namespace xmclrt
