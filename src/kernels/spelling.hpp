// How types and numbers are written in OpenCL C.
#pragma once

#include "ir/primitives.hpp"

namespace xmclrt::kernels {

/// The type that arithmetic is done in.
std::string computedType(DType dtype);

/// The type of an element in memory. Halves are held as their bits, which needs no extension.
std::string storedType(DType dtype);

/// The exact value of a tensor's only element, in its computed type.
std::string literal(const HostTensor& scalar);
std::string literal(double value, DType dtype);

/// An expression that combines `a` and `b`, as a reduction of this kind does.
std::string combination(ir::Reduce::Kind kind, DType dtype);

std::string toUpper(std::string name);
/// A line for each macro, given its text by its name.
std::string defines(const std::map<std::string, std::string>& macros);
/// The type in which a few scalars travel as one kernel argument, such as "float8".
std::string vectorTypeOf(const TensorType& type);

/// The text of files under opencl/, one after another.
std::string sourceOf(const std::vector<std::string>& paths);

} // namespace xmclrt::kernels
