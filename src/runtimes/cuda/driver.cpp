#include "runtimes/cuda/driver.hpp"

namespace spinel::cuda {
namespace {

void complain(const char *function, int result) {
    constexpr int out_of_memory = 2;
    const char *name = "unknown", *meaning = "error";
    driver().error_name.attempt(result, &name), driver().error_string.attempt(result, &meaning);
    fail(result == out_of_memory ? dnnl_out_of_memory : dnnl_runtime_error, "the CUDA driver's ", function,
         " failed: ", meaning ? meaning : "error", " (", name ? name : std::to_string(result), ")");
}

} // namespace

Driver::Driver() : cuda_and_hip::Driver({"the CUDA driver", {"libcuda.so.1"}, complain}, false) {}

const Driver &driver() {
    gpu::watch_for_exit();
    static const Driver loaded;
    return loaded;
}

} // namespace spinel::cuda
