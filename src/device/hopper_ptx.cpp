#include "device/hopper_ptx.hpp"

#include "ir/fail.hpp"
#include "ir/text.hpp"

namespace xmclrt {

std::vector<std::byte> uncoverHopperPtx(const std::vector<std::byte>& binary)
{
    const std::string target = ".target sm_90";
    std::string text(reinterpret_cast<const char*>(binary.data()), binary.size());
    if (text.find(target) == std::string::npos)
        fail(ErrorCode::Unsupported, "the driver's program is not PTX for sm_90");
    text = replaceAll(replaceAll(text, target, target + "a"), "// hopper: ", "");
    const auto* first = reinterpret_cast<const std::byte*>(text.data());
    return {first, first + text.size()};
}

} // namespace xmclrt
