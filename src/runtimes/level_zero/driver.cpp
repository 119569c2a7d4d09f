#include "runtimes/level_zero/driver.hpp"

namespace spinel::level_zero {

void complain(const char *function, int result) {
    constexpr int no_host_memory = 0x70000002, no_device_memory = 0x70000003;
    fail(one_of(result, no_host_memory, no_device_memory) ? dnnl_out_of_memory : dnnl_runtime_error, "Level Zero's ",
         function, " failed with error 0x", std::hex, result);
}

const Driver &driver() {
    gpu::watch_for_exit();
    static const Driver loaded;
    return loaded;
}

} // namespace spinel::level_zero
