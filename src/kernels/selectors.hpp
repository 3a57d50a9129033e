// Each of these returns the candidates of one template, or none if the template does not suit the job.
#pragma once

#include "kernels/candidates.hpp"

namespace xmclrt::kernels {

Candidates selectDepthwise(const Job& job);
Candidates selectTensorCoreGemm(const Job& job);
Candidates selectTensorCoreAttention(const Job& job);
Candidates selectWinograd(const Job& job);
Candidates selectCpuMatMul(const Job& job);
Candidates selectCpuGemm(const Job& job);
Candidates selectGpuGemm(const Job& job);
Candidates selectPortableConvolution(const Job& job);
Candidates selectPortableMatMul(const Job& job);
Candidates selectMap(const Job& job);
Candidates selectGather(const Job& job);
Candidates selectResample(const Job& job);
Candidates selectReduce(const Job& job);
Candidates selectSoftmax(const Job& job);
Candidates selectNormalize(const Job& job);
Candidates selectSerial(const Job& job);
Candidates selectRecurrence(const Job& job);
Candidates selectOpaque(const Job& job);
Candidates selectCustom(const Job& job);

} // namespace xmclrt::kernels
