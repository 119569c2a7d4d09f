// A libFuzzer target. The build names the driver's function as DRIVE.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "spinel/error.h"
#include "stress/driver.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace spinel::stress;
    static const bool describes = std::getenv("SPINEL_TEST_DESCRIBE"); // as the problem is made, for one that crashes
    Driver driver(RTLD_DEFAULT, {{data, size}, true});
    if (describes) driver.description.std::ios::rdbuf(std::cerr.rdbuf());
    try {
        DRIVE(driver);
    } catch (const Refusal &refusal) {
        if (refusal.status != dnnl_runtime_error) return 0;
        std::fprintf(stderr, "%s: %s\n", refusal.function, spinel_last_error());
        std::abort();
    }
    return 0;
}
