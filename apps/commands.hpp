#pragma once

#include "usage_error.hpp"
#include "xmclrt/graph.hpp"

#include <string>
#include <vector>

/// Each command prints its results, and throws to fail.
namespace xmcl_command {

/// The options of the commands that call the runtime. Each command takes some of them.
struct Options
{
    std::string model;
    std::string device;
    /// "fp32" or "fp16".
    std::string precision = "fp32";
    /// Each is NAME=FILE.npy.
    std::vector<std::string> inputs;
    /// Each is NAME=1x3x224x224.
    std::vector<std::string> shapes;
    /// The tensors to compute in place of the model's outputs.
    std::vector<std::string> tensors;
    std::string outputFolder;
    std::string outputFile;
    std::string traceFile;
    std::string preset;
    std::string privateDataFile;
    bool withBinaries = false;
    bool trustBinaries = false;
    bool json = false;
    bool noFusion = false;

    xmclrt::Precision runtimePrecision() const
    {
        return precision == "fp16" ? xmclrt::Precision::FP16 : xmclrt::Precision::FP32;
    }
};

void inferCommand(const Options& options);
void benchCommand(const Options& options);
void profileCommand(const Options& options);
void inspectCommand(const Options& options);
void compileCommand(const Options& options);
void devicesCommand(const Options& options);

} // namespace xmcl_command
