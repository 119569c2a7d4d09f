#include "runtimes/listing.hpp"

#include "core/settings.hpp"
#include "runtimes/cuda/device.hpp"
#include "runtimes/opencl/device.hpp"

namespace spinel {
namespace {

GpuListing list(const std::string &choice) {
    GpuListing found;
    if (!one_of(choice, "", "cuda", "opencl", "opencl:all"))
        return {{}, text("; SPINEL_GPU_RUNTIME is '", choice, "'; expected cuda, opencl or opencl:all")};
    if (!choice.starts_with("opencl")) {
        for (int i = 0; i < int(cuda::device_count()); ++i)
            found.engines.emplace_back([i] { return cuda::create_engine(i); });
        found.obstacles = cuda::why_no_devices();
    }
    if (choice == "cuda" || !found.engines.empty()) return found;
    try {
        for (cl_device_id id : opencl::list_devices(choice == "opencl:all" ? CL_DEVICE_TYPE_ALL : CL_DEVICE_TYPE_GPU))
            found.engines.emplace_back([id] { return opencl::create_engine(id); });
        found.obstacles = found.engines.empty() ? found.obstacles + "; OpenCL lists no such device" : "";
    } catch (const Error &error) {
        found.obstacles += text("; ", error.what());
    }
    return found;
}

} // namespace

const GpuListing &gpu_listing() {
    static const GpuListing listing = list(environment("SPINEL_GPU_RUNTIME"));
    return listing;
}

} // namespace spinel
