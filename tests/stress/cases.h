// The driver's problems in seeded tests.
#pragma once

#include <dlfcn.h>

#include "stress/driver.h"
#include "support/property.h"

namespace spinel::stress {

using test::for_each_case, test::Random;
using Drive = void (*)(Driver &);

inline std::vector<uint8_t> bytes_from(Random &random) {
    std::vector<uint8_t> bytes(1024);
    for (uint8_t &byte : bytes) byte = uint8_t(random.bits());
    return bytes;
}

inline Refusal outcome_of(Driver &driver, Drive drive) {
    try {
        return drive(driver), Refusal{dnnl_success, ""};
    } catch (const Refusal &refusal) {
        return refusal;
    }
}

} // namespace spinel::stress
