#pragma once

#include "xmclrt/launch.hpp"
#include "xmclrt/tensor.hpp"

#include <functional>
#include <map>
#include <variant>

namespace xmclrt {

/// A node of a model, as a custom operator's shape function sees it.
struct OperatorNode
{
    std::vector<TensorType> inputs;
    /// The attributes. A number is a list of one, and a tensor is its elements.
    std::map<std::string, std::vector<double>> numbers;
    std::map<std::string, std::string> texts;
};

/// What that function decides.
struct OperatorLaunch
{
    std::vector<TensorType> outputs;
    /// Empty gives one work-item to each element of the first output.
    Range global;
    /// Empty leaves it to the driver.
    Range local;
    /// These follow the arrays.
    std::vector<std::variant<ValueArgument, LocalArray>> arguments;
};

/// An OpenCL kernel that stands for an operator. It takes an XMCL_ARRAY for each input and then for each output, all
/// row-major and of the model's own types.
struct CustomOperator
{
    std::string source;
    std::string kernelName;
    CompilerOptions options;
    /// Called whenever a graph meets new input shapes, on the thread that runs it.
    std::function<OperatorLaunch(const OperatorNode&)> inferShapes;
};

/// By "domain.Name" in ONNX, and by the custom code in TFLite. They take the place of built-in ones.
using CustomOperators = std::map<std::string, CustomOperator>;

} // namespace xmclrt
