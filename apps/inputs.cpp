#include "inputs.hpp"

#include "commands.hpp"
#include "npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <random>

namespace xmcl_command {
namespace {

using xmclrt::HostTensor;
using xmclrt::ModelInfo;
using xmclrt::Shape;
using xmclrt::TensorInfo;

/// The VALUE of each NAME=VALUE, at the index of the input with that name.
std::vector<std::optional<std::string>> assignToInputs(const ModelInfo& model,
                                                       const std::vector<std::string>& arguments)
{
    std::vector<std::optional<std::string>> values(model.inputs.size());
    for (const std::string& argument : arguments)
    {
        if (argument.find('=') == std::string::npos)
            throw UsageError(fmt::format("'{}' must start with the name of an input and '='", argument));
        // A name and a path may each hold '=' too.
        const auto input = std::find_if(model.inputs.begin(), model.inputs.end(), [&](const TensorInfo& candidate) {
            return argument.rfind(candidate.name + "=", 0) == 0;
        });
        if (input == model.inputs.end())
        {
            std::string names;
            for (const TensorInfo& known : model.inputs)
                names += fmt::format("\n  {}: {}", known.name, toString(known.type));
            throw std::runtime_error(fmt::format("'{}' names no input of the model, which has:{}", argument, names));
        }
        std::optional<std::string>& value = values[input - model.inputs.begin()];
        if (value)
            throw UsageError(fmt::format("input '{}' is given twice", input->name));
        value = argument.substr(input->name.size() + 1);
    }
    return values;
}

Shape parseShape(const std::string& text)
{
    Shape shape;
    for (std::size_t start = 0; start <= text.size();)
    {
        const std::size_t stop = std::min(text.find('x', start), text.size());
        const auto [end, error] = std::from_chars(text.data() + start, text.data() + stop, shape.emplace_back());
        if (error != std::errc() || end != text.data() + stop || shape.back() <= 0)
            throw UsageError(fmt::format("'{}' is not a shape: write positive sizes, as in 1x3x224x224", text));
        start = stop + 1;
    }
    return shape;
}

Shape defaultShape(const TensorInfo& input)
{
    Shape shape = input.type.shape;
    if (!shape.empty() && shape.front() < 0)
        shape.front() = 1;
    if (!input.hasShape || std::any_of(shape.begin(), shape.end(), [](int64_t size) { return size < 0; }))
        throw std::runtime_error(
            fmt::format("the model leaves sizes of input '{0}' open: give them with --shape {0}={1}", input.name,
                        input.hasShape ? xmclrt::toString(shape) : "?x?"));
    return shape;
}

} // namespace

std::vector<HostTensor> readInputs(const ModelInfo& model, const std::vector<std::string>& arguments)
{
    const auto paths = assignToInputs(model, arguments);
    std::vector<HostTensor> tensors;
    for (std::size_t i = 0; i < paths.size(); ++i)
    {
        if (!paths[i])
            throw std::runtime_error(fmt::format("input '{0}' ({1}) is missing: give it with --input {0}=FILE.npy",
                                                 model.inputs[i].name, toString(model.inputs[i].type)));
        tensors.push_back(readNpy(*paths[i]));
    }
    return tensors;
}

std::map<std::string, Shape> givenShapes(const ModelInfo& model, const std::vector<std::string>& arguments)
{
    const auto texts = assignToInputs(model, arguments);
    std::map<std::string, Shape> shapes;
    for (std::size_t i = 0; i < texts.size(); ++i)
        if (texts[i])
            shapes[model.inputs[i].name] = parseShape(*texts[i]);
    return shapes;
}

std::vector<Shape> chooseShapes(const ModelInfo& model, const std::vector<std::string>& arguments)
{
    const std::map<std::string, Shape> given = givenShapes(model, arguments);
    std::vector<Shape> shapes;
    for (const TensorInfo& input : model.inputs)
        shapes.push_back(given.count(input.name) > 0 ? given.at(input.name) : defaultShape(input));
    return shapes;
}

std::vector<HostTensor> randomInputs(const ModelInfo& model, const std::vector<Shape>& shapes)
{
    std::mt19937 generator(1);
    std::vector<HostTensor> tensors;
    for (std::size_t i = 0; i < shapes.size(); ++i)
    {
        const xmclrt::TensorType type{model.inputs[i].type.dtype, shapes[i]};
        // Wide integers are usually indices, for which 1 is safe.
        const double highest = !isFloat(type.dtype) && byteSize(type.dtype) == 1 ? 127 : 1;
        std::uniform_real_distribution<double> distribution(isFloat(type.dtype) ? 0.01 : 1, highest);
        std::vector<double> values(type.elements());
        std::generate(values.begin(), values.end(), [&] { return distribution(generator); });
        tensors.push_back(HostTensor::fromReals(type, values));
    }
    return tensors;
}

} // namespace xmcl_command
