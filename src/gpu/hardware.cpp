#include "gpu/hardware.hpp"

#include <charconv>
#include <cstdio>
#include <optional>

#include "core/error.hpp"
#include "gpu/code.hpp"

namespace spinel::gpu {
namespace {

std::optional<Hardware> nvidia_hardware(const std::string &name) {
    const bool opencl = name.starts_with("opencl_sm_");
    const std::string prefix = opencl ? "opencl_sm_" : "sm_";
    int capability = 0;
    if (name.starts_with(prefix)) std::from_chars(name.data() + prefix.size(), name.data() + name.size(), capability);
    if (capability < 75 || capability >= 1000 || !one_of(name, cat(prefix, capability), "sm_90a")) return {};
    const Dim kibibytes = opencl                               ? 48
                          : capability < 80                    ? 64
                          : one_of(capability, 80, 87)         ? 163
                          : one_of(capability / 10, 9, 10, 11) ? 227
                                                               : 99;
    Hardware hardware{opencl ? Dialect::opencl : Dialect::cuda, name, capability, capability < 90 ? 108 : 132,
                      kibibytes << 10};
    if (capability >= 80) hardware.matrices = Matrices::mma;
    return hardware;
}

std::optional<Hardware> amd_hardware(const std::string &name) {
    if (!name.starts_with("gfx") || !one_of(name.size(), 6U, 7U)
        || name.find_first_not_of("0123456789abcdef", 3) != std::string::npos)
        return {};
    const std::string family = name.substr(3, name.size() - 4);
    const Matrices matrices = name == "gfx90a"               ? Matrices::mfma2
                              : one_of(family, "94", "95")   ? Matrices::mfma3
                              : one_of(family, "110", "115") ? Matrices::wmma3
                              : family == "120"              ? Matrices::wmma4
                                                             : Matrices::none;
    const bool radeon = name.size() == 7;
    return Hardware{Dialect::hip, name, 0, radeon ? 48 : 104, 64 << 10, 1024, radeon ? 32 : 64, matrices};
}

std::optional<Hardware> intel_hardware(const std::string &name) {
    int major = 12, minor = name == "dg2" ? 55 : 60, revision = 0;
    if (!one_of(name, "dg2", "pvc")
        && (std::sscanf(name.c_str(), "xe_%3d.%3d.%2d", &major, &minor, &revision) != 3 // NOLINT(*-conversion)
            || name != cat("xe_", major, ".", minor, ".", revision)))
        return {};
    const Matrices matrices = major >= 20 || (major == 12 && minor == 60)        ? Matrices::dpas16
                              : major == 12 && one_of(minor, 50, 55, 56, 57, 74) ? Matrices::dpas8
                                                                                 : Matrices::none;
    return Hardware{Dialect::opencl, name, 0, name == "pvc" ? 56 : 32, 64 << 10, 256, 1, matrices};
}

} // namespace

Hardware named_hardware(const std::string &architecture) {
    if (architecture == "opencl") return {Dialect::opencl, architecture, 0, 32, 32 << 10, 256, 1};
    for (const auto describe : {nvidia_hardware, amd_hardware, intel_hardware})
        if (const std::optional<Hardware> hardware = describe(architecture)) return *hardware;
    fail(dnnl_invalid_arguments, "the architecture is '", architecture,
         "'; expected sm_75 or later, sm_90a, a gfx name, dg2, pvc, xe_ and a version, opencl, or opencl_sm_75 or "
         "later");
}

Hardware opencl_hardware(const std::string &architecture, Dim multiprocessors, Dim most_threads, Dim shared_bytes) {
    require_support(most_threads >= 256 && shared_bytes >= 32 << 10, "the device allows ", most_threads,
                    " work-items and ", shared_bytes,
                    " bytes of local memory in a group; the kernels need 256 and 32768");
    Hardware hardware = named_hardware(architecture);
    hardware.multiprocessors = std::max<Dim>(multiprocessors, 2);
    hardware.most_threads = std::min(hardware.most_threads, most_threads);
    hardware.shared_bytes = std::min(hardware.shared_bytes, shared_bytes);
    return hardware;
}

std::string opencl_options(const Hardware &hardware, bool rounds) {
    return cat("-w", rounds ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
               hardware.is_intel() ? " -cl-intel-greater-than-4GB-buffer-required" : "");
}

std::string intel_architecture(uint32_t version) {
    return cat("xe_", version >> 22, ".", version >> 14 & 255, ".", version & 63);
}

} // namespace spinel::gpu
