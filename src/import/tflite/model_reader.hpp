#pragma once

#include "xmclrt/custom_operator.hpp"

#include <optional>
#include <schema_generated.h>
#include <set>

namespace xmclrt::import::tflite {

using Integers = std::vector<int64_t>;

/// The index that stands for an optional input that is left out.
constexpr int absentTensor = -1;

struct QuantizationEntry
{
    HostTensor scales;
    HostTensor zeroPoints;
    int axis = 0;
};

struct TensorEntry
{
    /// Unlike the file's own, it is unique and not empty.
    std::string name;
    /// A size that the file leaves open is -1.
    TensorType type;
    std::optional<HostTensor> contents;
    std::optional<QuantizationEntry> quantization;
};

struct OperatorEntry
{
    /// Such as "CONV_2D", or the name of a custom operator.
    std::string type;
    std::vector<int> inputs;
    /// There is at least one.
    std::vector<int> outputs;
    const schema::Operator* table = nullptr;
};

/// The main subgraph. Every index of a tensor is in range, and the operators are in the order that they run in.
struct ModelFile
{
    /// What the operators' tables point into.
    std::shared_ptr<const std::vector<std::byte>> bytes;
    std::vector<TensorEntry> tensors;
    std::vector<OperatorEntry> operators;
    std::vector<int> inputs;
    std::vector<int> outputs;
    /// Kinds of tensor that could not be read.
    std::set<std::string> unsupported;
    CustomOperators customOperators{};
};

ModelFile readModel(std::vector<std::byte> bytes);

/// A list that is left out is empty.
template <typename T>
Integers toIntegers(const flatbuffers::Vector<T>* list)
{
    return list != nullptr ? Integers(list->begin(), list->end()) : Integers();
}

} // namespace xmclrt::import::tflite
