#pragma once

#include "ir/builder.hpp"
#include "onnx_writer.hpp"
#include "xmclrt/model.hpp"

#include <gmock/gmock.h>

namespace xmclrt::test {

inline HostTensor floats(const Shape& shape, const std::vector<double>& values)
{
    return HostTensor::fromReals({DType::F32, shape}, values);
}

inline HostTensor ones(const Shape& shape)
{
    return floats(shape, std::vector<double>(elementCount(shape), 1));
}

/// Builds the model for inputs of the types that it declares.
inline ir::Graph lower(const Model& model, const std::vector<std::string>& outputs = {"y"})
{
    ir::Builder builder;
    std::vector<ir::Value> inputs;
    for (const TensorInfo& input : model.info().inputs)
        inputs.push_back(builder.input({static_cast<int>(inputs.size()), {}}, input.type));
    const std::vector<ir::Value> results = model.build(builder, inputs, outputs);
    return std::move(builder).finish(results);
}

inline ir::Graph lower(const OnnxWriter& writer, const std::vector<std::string>& outputs = {"y"})
{
    return lower(*Model::fromBytes(writer.bytes()), outputs);
}

/// For failsWith().
inline auto lowering(const OnnxWriter& model, const std::string& output = "y")
{
    return [model, output] { lower(model, {output}); };
}

/// The node that gives the model's output "y".
inline ir::Node resultOf(const OnnxWriter& writer)
{
    const ir::Graph graph = lower(writer);
    return graph[graph.outputs.front()];
}

/// The contents of "y", which must fold to a constant.
inline std::vector<double> foldedValues(const OnnxWriter& writer)
{
    return std::get<ir::Constant>(resultOf(writer).primitive).tensor().toReals();
}

/// Matches a function that throws an Error with this code, and with all these words in its message.
template <typename... Words>
auto failsWith(ErrorCode code, const Words&... words)
{
    using namespace testing;
    return Throws<Error>(AllOf(Property(&Error::code, code), Property(&Error::what, HasSubstr(words))...));
}

} // namespace xmclrt::test
