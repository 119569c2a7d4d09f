// What the stand-ins for ROCm's libraries share. They forward to CUDA's, which may be real or emulated.
#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <string>

template <class... Arguments> int forward_to(const char *library, const char *function, Arguments... arguments) {
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(dlopen(library, RTLD_LAZY), function))(arguments...);
}

/// The GPU that they pretend to drive, such as gfx942.
inline std::string architecture() { return std::getenv("SPINEL_TEST_ARCHITECTURE"); }
/// Whether matrix instructions and libraries give wrong results.
inline bool is_faulty() { return std::getenv("SPINEL_TEST_FAULT") != nullptr; }
