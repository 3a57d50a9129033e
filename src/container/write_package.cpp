#include "container/model_files.hpp"
#include "exec/lowering.hpp"
#include "import/formats.hpp"
#include "ir/files.hpp"
#include "xmclrt/tasks.hpp"

#include <algorithm>

namespace xmclrt {
namespace {

using namespace container;

/// A frame's size is an argument of the kernels, so any usual one will do.
InputShapes usualFrame(const Model& model)
{
    return {{model.info().inputs[0].name, {480, 640}}};
}

void loadTask(const std::shared_ptr<const Model>& model, const std::shared_ptr<Context>& context, const Preset& preset,
              Precision precision)
{
    Graph graph(model, context, taskOptions(*model, preset.image, preset.task, precision));
    graph.load(usualFrame(*model));
    MaskPainter(graph).load();
}

/// Throws if the preset does not fit the model. It needs no device.
void checkFit(const Model& model, const Preset& preset)
{
    const GraphOptions options = taskOptions(model, preset.image, preset.task, Precision::FP32);
    exec::lower(model, exec::signatureFor(exec::declaredInputs(model, options), options, usualFrame(model)), options,
                {});
}

ProgramBinaries buildPrograms(const std::shared_ptr<const Model>& model, const std::optional<Preset>& preset,
                              const PackageOptions& options)
{
    // A context of its own has no other programs.
    const std::shared_ptr<Context> context = Context::open(*options.binariesFor);
    if (preset)
        loadTask(model, context, *preset, options.precision);
    const std::vector<TensorInfo>& inputs = model->info().inputs;
    if (!preset || !options.shapes.empty() || std::all_of(inputs.begin(), inputs.end(), exec::hasFixedShape))
        Graph(model, context, {options.precision, {}, {}}).load(options.shapes);
    return context->programBinaries();
}

} // namespace

uint32_t writePackage(const std::string& modelPath, const std::string& path, const PackageOptions& options)
{
    ModelFiles files;
    std::map<std::string, import::SharedFile> weights;
    const auto model = withSubject(fmt::format("cannot load '{}'", modelPath), [&] {
        files = ModelFiles::read(modelPath);
        const auto record = [&](const std::string& location) { return weights[location] = files.weights(location); };
        return import::importModel(files.model, record, options.operators);
    });
    model->requireSupported();

    const PackageInfo kept = files.package.value_or(PackageInfo{});
    std::optional<Preset> preset;
    if (!options.preset.empty() || !kept.presetJson.empty())
    {
        preset = options.preset.empty() ? parsePreset(kept.presetName, kept.presetJson) : findPreset(options.preset);
        checkFit(*model, *preset);
    }
    const std::vector<std::byte>& privateData = options.privateData ? *options.privateData : kept.privateData;

    std::vector<std::pair<Section, std::string_view>> sections{{{Kind::Model, {}, {}}, asText(files.model)}};
    for (const auto& [location, file] : weights)
        sections.push_back({{Kind::Weights, location, {}}, asText(*file)});
    if (preset)
        sections.push_back({{Kind::Preset, preset->name, {}}, preset->json});
    if (!privateData.empty())
        sections.push_back({{Kind::PrivateData, {}, {}}, asText(privateData)});

    const ProgramBinaries binaries = options.binariesFor ? buildPrograms(model, preset, options) : ProgramBinaries{};
    for (const auto& [key, binary] : binaries)
        sections.push_back(
            {{Kind::Binary, key,
              fmt::format("{}, driver {}", options.binariesFor->name, options.binariesFor->driverVersion)},
             asText(binary)});
    return withSubject(fmt::format("cannot write '{}'", path),
                       [&] { return writeSections(path, model->info(), sections); });
}

} // namespace xmclrt
