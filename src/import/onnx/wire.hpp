// Protobuf fields are matched by number and wire type together, since protozero leaves that check to its caller.
#pragma once

#include <protozero/pbf_reader.hpp>

#include <vector>

namespace xmclrt::import::onnx {

using Message = protozero::pbf_reader;

constexpr uint32_t varintField(uint32_t number)
{
    return protozero::tag_and_type(number, protozero::pbf_wire_type::varint);
}

constexpr uint32_t fixed32Field(uint32_t number)
{
    return protozero::tag_and_type(number, protozero::pbf_wire_type::fixed32);
}

constexpr uint32_t fixed64Field(uint32_t number)
{
    return protozero::tag_and_type(number, protozero::pbf_wire_type::fixed64);
}

/// A string, a message or a packed array.
constexpr uint32_t bytesField(uint32_t number)
{
    return protozero::tag_and_type(number, protozero::pbf_wire_type::length_delimited);
}

inline bool isPacked(const Message& message)
{
    return message.wire_type() == protozero::pbf_wire_type::length_delimited;
}

/// A key and its value.
inline std::pair<std::string, std::string> readStringEntry(Message message)
{
    std::pair<std::string, std::string> entry;
    while (message.next())
    {
        switch (message.tag_and_type())
        {
        case bytesField(1): entry.first = message.get_string(); break;
        case bytesField(2): entry.second = message.get_string(); break;
        default: message.skip();
        }
    }
    return entry;
}

// These append the current field of a repeated number, which a writer may or may not have packed.

inline void appendRepeated(Message& message, std::vector<int64_t>& values)
{
    if (!isPacked(message))
        return values.push_back(message.get_int64());
    for (int64_t value : message.get_packed_int64())
        values.push_back(value);
}

inline void appendRepeated(Message& message, std::vector<float>& values)
{
    if (!isPacked(message))
        return values.push_back(message.get_float());
    const auto packed = message.get_packed_float();
    values.insert(values.end(), packed.begin(), packed.end());
}

inline void appendRepeated(Message& message, std::vector<double>& values)
{
    if (!isPacked(message))
        return values.push_back(message.get_double());
    const auto packed = message.get_packed_double();
    values.insert(values.end(), packed.begin(), packed.end());
}

} // namespace xmclrt::import::onnx
