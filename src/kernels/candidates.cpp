#include "kernels/selectors.hpp"

namespace xmclrt::kernels {
namespace {

using namespace ir;

double operationsPerOutput(const Job& job)
{
    const std::vector<Operand>& inputs = job.step.inputs;
    if (job.as<Convolution>() != nullptr)
        return 2 * static_cast<double>(inputs[1].type.elements()) / static_cast<double>(job.outputShape()[1]);
    if (job.as<MatMul>() != nullptr)
        return 2 * static_cast<double>(inputs[0].type.shape.back()) / static_cast<double>(job.step.depthParts);
    if (job.as<Attention>() != nullptr)
        return 2 * static_cast<double>(inputs[1].type.elements() + inputs[2].type.elements()) /
               static_cast<double>(job.step.output.type.elements()) *
               static_cast<double>(*(job.outputShape().end() - 2));
    if (job.as<Reduce>() != nullptr)
        return static_cast<double>(inputs[0].type.elements()) / static_cast<double>(job.step.output.type.elements());
    double taps = 1;
    if (const auto* pool = job.as<Pool>())
        for (const WindowAxis& axis : pool->window)
            taps *= static_cast<double>(axis.size);
    return taps;
}

} // namespace

Candidates candidatesFor(const Job& job)
{
    Candidates all;
    for (const auto select :
         {selectDepthwise, selectTensorCoreGemm, selectTensorCoreAttention, selectWinograd, selectCpuGemm,
          selectCpuMatMul, selectGpuGemm, selectPortableConvolution, selectPortableMatMul, selectMap, selectGather,
          selectResample, selectReduce, selectSoftmax, selectNormalize, selectSerial, selectRecurrence, selectOpaque,
          selectCustom})
        for (Candidate& candidate : select(job))
            all.push_back(std::move(candidate));
    return all;
}

Work workOf(const Job& job)
{
    Work work{operationsPerOutput(job) * static_cast<double>(job.step.output.type.elements()), 0};
    for (const Operand& operand : operandsOf(job.step))
    {
        const Storage& storage = job.storageOf(operand);
        const bool isHalved =
            storage.kind == Storage::Kind::Constant && job.target.storesHalves && storage.type.dtype == DType::F32;
        work.bytes +=
            static_cast<double>(TensorType{isHalved ? DType::F16 : storage.type.dtype, operand.type.shape}.bytes());
    }
    return work;
}

} // namespace xmclrt::kernels
