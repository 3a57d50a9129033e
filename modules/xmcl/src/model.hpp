#pragma once

#include "opencv2/xmcl/model.hpp"
#include "xmclrt/model.hpp"

namespace cv::xmcl {

/// The runtime's model behind one that readModel() returned.
std::shared_ptr<const xmclrt::Model> runtimeModel(const Ptr<Model>& model);
/// The same, but throws if xmcl cannot run it.
std::shared_ptr<const xmclrt::Model> runnableModel(const Ptr<Model>& model);

Ptr<Model> toOpenCV(const std::shared_ptr<const xmclrt::Model>& model);

inline std::vector<std::byte> toRuntime(const std::vector<uchar>& bytes)
{
    const auto* first = reinterpret_cast<const std::byte*>(bytes.data());
    return {first, first + bytes.size()};
}

inline std::vector<uchar> toOpenCV(const std::vector<std::byte>& bytes)
{
    const auto* first = reinterpret_cast<const uchar*>(bytes.data());
    return {first, first + bytes.size()};
}

} // namespace cv::xmcl
