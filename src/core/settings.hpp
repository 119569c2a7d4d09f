// Process-wide settings, which start from the environment.
#pragma once

#include <oneapi/dnnl/dnnl_types.h>

#include <atomic>
#include <string>

namespace spinel {

// The variable's value in lower case, or an empty string.
std::string environment(const std::string &name);
// The same for ONEDNN_name, or else DNNL_name.
std::string onednn_environment(const std::string &name);

// The variable's value if that is a number of at least 0.
int environment_number(const std::string &name, int otherwise);
int onednn_number(const std::string &name, int otherwise);

std::atomic<dnnl_fpmath_mode_t> &default_fpmath_mode();
// The number of kernels that each GPU keeps loaded for later primitives.
std::atomic<int> &cache_capacity();
// What those kernels may take in all, and likewise the compiled forms of each partition.
int64_t cache_bytes();

} // namespace spinel
