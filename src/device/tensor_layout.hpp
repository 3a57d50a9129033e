#pragma once

#include "xmclrt/buffer.hpp"

namespace xmclrt {

/// The strides as given, or those of a row-major array.
template <typename Tensor>
Strides stridesOf(const Tensor& tensor)
{
    return tensor.strides.empty() ? denseStrides(tensor.type.shape) : tensor.strides;
}

/// The byte after the last element, of a tensor whose strides are valid.
std::size_t endOf(const DeviceTensor& tensor);

/// Kernels trust the sizes that they are given, so these throw unless the buffer holds them.
void checkFits(cl_mem buffer, std::size_t offset, std::size_t bytes, const std::string& name);
void checkLayout(const DeviceTensor& tensor, const std::string& name);

void checkStrides(const Shape& shape, const Strides& strides, const std::string& name);

/// Throws unless a buffer, if there is one, belongs to this context.
void checkOwner(cl_mem buffer, const Context& context, const std::string& name);

} // namespace xmclrt
