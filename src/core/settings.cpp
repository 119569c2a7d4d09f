#include "core/settings.hpp"

#include <oneapi/dnnl/dnnl_debug.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>

namespace spinel {

std::string environment(const std::string &name) {
    const char *found = std::getenv(name.c_str());
    std::string value = found ? found : "";
    std::ranges::transform(value, value.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return value;
}

std::string onednn_environment(const std::string &name) {
    const std::string value = environment("ONEDNN_" + name);
    return value.empty() ? environment("DNNL_" + name) : value;
}

int environment_number(const std::string &name, int otherwise) {
    const std::string digits = environment(name);
    int value = -1;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value < 0 ? otherwise : value;
}

int onednn_number(const std::string &name, int otherwise) {
    return environment_number("ONEDNN_" + name, environment_number("DNNL_" + name, otherwise));
}

std::atomic<int> &cache_capacity() {
    static std::atomic capacity = onednn_number("PRIMITIVE_CACHE_CAPACITY", 1024);
    return capacity;
}

int64_t cache_bytes() { return int64_t(environment_number("SPINEL_MEMORY_CACHE_MEGABYTES", 32)) << 20; }

std::atomic<dnnl_fpmath_mode_t> &default_fpmath_mode() {
    static std::atomic mode = [] {
        const std::string name = onednn_environment("DEFAULT_FPMATH_MODE");
        for (const auto choice :
             {dnnl_fpmath_mode_bf16, dnnl_fpmath_mode_f16, dnnl_fpmath_mode_tf32, dnnl_fpmath_mode_any})
            if (name == dnnl_fpmath_mode2str(choice)) return choice;
        return dnnl_fpmath_mode_strict;
    }();
    return mode;
}

} // namespace spinel
