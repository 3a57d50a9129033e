// Loads a model from any kind of file.
#include "container/model_files.hpp"

#include "import/formats.hpp"
#include "ir/files.hpp"

#include <algorithm>

namespace xmclrt {
namespace container {
namespace {

PackageInfo infoOf(const SectionReader& reader)
{
    PackageInfo info{reader.version(), reader.crc(), reader.modelInfo(), {}, {}, {}, {}};
    std::vector<std::string>& devices = info.binaryDevices;
    for (std::size_t index = 0; index < reader.sections().size(); ++index)
    {
        const Section& section = reader.sections()[index];
        if (section.kind == Kind::Preset)
        {
            info.presetName = section.name;
            info.presetJson = asText(reader.read(index));
        }
        else if (section.kind == Kind::PrivateData)
            info.privateData = reader.read(index);
        else if (section.kind == Kind::Binary && (devices.empty() || devices.back() != section.device))
            devices.push_back(section.device);
    }
    return info;
}

ModelFiles unpack(const SectionReader& reader)
{
    ModelFiles files{{}, {}, infoOf(reader)};
    std::map<std::string, import::SharedFile> weights;
    for (std::size_t index = 0; index < reader.sections().size(); ++index)
    {
        const Section& section = reader.sections()[index];
        std::vector<std::byte> bytes = reader.read(index);
        if (section.kind == Kind::Model)
            files.model = std::move(bytes);
        else if (section.kind == Kind::Weights)
            weights[section.name] = std::make_shared<const std::vector<std::byte>>(std::move(bytes));
        else if (section.kind == Kind::Binary)
            files.binaries[section.name] = std::move(bytes);
    }
    files.weights = [weights = std::move(weights)](const std::string& location) {
        const auto found = weights.find(location);
        if (found == weights.end())
            fail(ErrorCode::BadModel, "its file '{}' is not in the .xmcl file", location);
        return found->second;
    };
    return files;
}

class PackagedModel final : public Model
{
public:
    PackagedModel(std::shared_ptr<const Model> model, PackageInfo package,
                  std::shared_ptr<const ProgramBinaries> binaries)
        : model_(std::move(model)), package_(std::move(package)), binaries_(std::move(binaries))
    {
    }

    const ModelInfo& info() const override { return model_->info(); }
    const PackageInfo* package() const override { return &package_; }
    std::shared_ptr<const ProgramBinaries> trustedBinaries() const override { return binaries_; }

    std::vector<ir::Value> build(ir::Builder& builder, const std::vector<ir::Value>& inputs,
                                 const std::vector<std::string>& outputNames) const override
    {
        return model_->build(builder, inputs, outputNames);
    }

private:
    std::shared_ptr<const Model> model_;
    PackageInfo package_;
    std::shared_ptr<const ProgramBinaries> binaries_;
};

std::shared_ptr<const Model> load(ModelFiles files, const LoadOptions& options)
{
    std::shared_ptr<const Model> model = import::importModel(std::move(files.model), files.weights, options.operators);
    if (!files.package)
        return model;
    const bool usesBinaries = options.trustBinaries && !files.binaries.empty();
    return std::make_shared<PackagedModel>(
        std::move(model), *std::move(files.package),
        usesBinaries ? std::make_shared<const ProgramBinaries>(std::move(files.binaries)) : nullptr);
}

} // namespace

ModelFiles ModelFiles::read(const std::string& path)
{
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
        fail(ErrorCode::InvalidArgument, "this is a directory; give the path of the model's file itself");
    const Source source = Source::ofFile(path);
    if (looksLikePackage(source))
        return unpack(SectionReader(source));
    return {source.read(0, source.size), import::weightFilesBeside(path)};
}

ModelFiles ModelFiles::read(std::vector<std::byte> bytes)
{
    if (const Source source = Source::ofMemory(bytes.data(), bytes.size()); looksLikePackage(source))
        return unpack(SectionReader(source));
    return {std::move(bytes), import::weightFilesBeside({})};
}

} // namespace container

using namespace container;

std::shared_ptr<const Model> Model::fromFile(const std::string& path, const LoadOptions& options)
{
    return withSubject(fmt::format("cannot load '{}'", path), [&] { return load(ModelFiles::read(path), options); });
}

std::shared_ptr<const Model> Model::fromBytes(std::vector<std::byte> bytes, const LoadOptions& options)
{
    return load(ModelFiles::read(std::move(bytes)), options);
}

PackageInfo packageInfoOf(const Model& model)
{
    PackageInfo info = model.package() != nullptr ? *model.package() : PackageInfo{};
    info.model = model.info();
    return info;
}

PackageInfo readPackageInfo(const std::string& path)
{
    return withSubject(fmt::format("cannot read '{}'", path),
                       [&] { return infoOf(SectionReader(Source::ofFile(path))); });
}

PackageInfo readPackageInfo(const void* data, std::size_t bytes)
{
    return infoOf(SectionReader(Source::ofMemory(data, bytes)));
}

} // namespace xmclrt
