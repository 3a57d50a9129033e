// Runs small graphs with each kernel candidate forced in turn, between guard bytes.
#pragma once

#include "ir/builder.hpp"
#include "ir/schedule.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <random>

namespace xmclrt::test {

/// A builder that also makes seeded random operands.
class Network : public ir::Builder
{
public:
    /// Floats lie between -1 and 1, and integers between -9 and 9.
    ir::Value randomInput(const Shape& shape, DType dtype = DType::F32);
    /// The same through a launch, so that it lies in the workspace as a layer's input does.
    ir::Value randomActivation(const Shape& shape);
    ir::Value randomConstant(const Shape& shape, DType dtype = DType::F32);
    ir::Value inputOf(const HostTensor& tensor);

    ir::Value convolve(ir::Value input, int64_t filters, const ir::Window& window, int64_t groups = 1);
    /// Attention as exporters spell it, on random queries and values of these shapes, and keys that fit both.
    ir::Value attend(const Shape& queries, const Shape& values, std::optional<ir::Value> bias = {});
    /// A layer's normalisation along an axis, spelled out.
    ir::Value standardize(ir::Value input, int axis);

    std::vector<HostTensor> inputs;

private:
    HostTensor random(const TensorType& type);

    std::mt19937 generator_{2027};
};

using Build = std::function<ir::Value(Network&)>;

/// Which kernels a test runs. Any device can run the portable GPU kernels.
enum class Family
{
    Native,
    PortableGpu
};

class KernelTest : public testing::TestWithParam<Family>
{
protected:
    /// Checks each candidate for the steps whose kernels' names contain `kernel` against the portable kernels.
    static void expectCandidatesAgree(const std::string& kernel, const Build& build);
    /// Of 10,000 for each precision.
    static void expectSameBitsInEveryRun(const Build& build);
    /// Whether the family has the kernels that only NVIDIA gets.
    static bool hasTensorCores();
    /// Checks the output of the kernels that would be chosen.
    static void expectOutput(const Build& build, const std::vector<double>& expected);
};

/// For what only a CPU runs.
class CpuKernelTest : public KernelTest
{
protected:
    void SetUp() override;
    static ir::Target pinnedTarget();
    /// Checks the kernels that would be chosen against the portable ones, and that the schedule is the one to test.
    static void expectAgreementOn(const std::vector<ir::Target>& targets, const Build& build,
                                  const std::function<bool(const ir::Schedule&)>& isAsMeant);
};

/// The output on the test device, with the kernels that would be chosen, simplified first or not.
std::vector<double> evaluate(const Build& build, bool simplifies);

/// The L2 error over the larger of the reference's norm and 0.02 times the root of its length. NaN if any value is.
double relativeError(const std::vector<double>& actual, const std::vector<double>& expected);

} // namespace xmclrt::test
