#include "gpu/hardware.hpp"

#include <charconv>

#include "core/error.hpp"

namespace spinel::gpu {

Hardware named_hardware(const std::string &architecture) {
    if (architecture == "opencl") return {Dialect::opencl, architecture, 0, 32, 32 << 10};
    if (architecture.starts_with("gfx") && architecture.size() > 5 && architecture.size() < 8
        && architecture.find_first_not_of("0123456789abcdef", 3) == std::string::npos)
        return {Dialect::hip, architecture, 0, 104, 64 << 10};
    int capability = 0;
    if (architecture.starts_with("sm_"))
        std::from_chars(architecture.data() + 3, architecture.data() + architecture.size(), capability);
    require(capability >= 75 && capability < 1000 && one_of(architecture, "sm_" + std::to_string(capability), "sm_90a"),
            "the architecture is '", architecture, "'; expected sm_75 or later, sm_90a, a gfx name or opencl");
    const Dim kibibytes = capability < 80                      ? 64
                          : one_of(capability, 80, 87)         ? 163
                          : one_of(capability / 10, 9, 10, 11) ? 227
                                                               : 99;
    return {Dialect::cuda, architecture, capability, capability < 90 ? 108 : 132, kibibytes << 10};
}

} // namespace spinel::gpu
