#include "runtimes/listing.hpp"

#include "core/settings.hpp"
#include "cpu/engine.hpp"
#include "runtimes/cuda/device.hpp"
#include "runtimes/hip/device.hpp"
#include "runtimes/level_zero/device.hpp"
#include "runtimes/opencl/device.hpp"
#include "runtimes/sycl/engine.hpp"

namespace spinel {
namespace {

using Makers = decltype(Listing::engines);

template <class Devices> void add_numbered(Makers &makers) {
    for (int i = 0, count = Devices::count(); i < count; ++i)
        makers.emplace_back([i] { return Devices::create_engine(i); });
}

// Level Zero and OpenCL both list an Intel GPU, which then counts once.
void add_sycl(Makers &makers, dnnl_engine_kind_t kind, bool cpus) {
    const std::vector<sycl::Place> places = sycl::adapter().list(cpus, kind == dnnl_gpu);
    const bool has_level_zero = std::ranges::count(places, sycl::Backend::level_zero, &sycl::Place::backend);
    for (const sycl::Place &place : places)
        if (cpus || !has_level_zero || place.backend != sycl::Backend::opencl)
            makers.emplace_back([place, kind] { return sycl::create_engine(place, kind); });
}

void add(Makers &makers, dnnl_engine_kind_t kind, const std::string &runtime) {
    const bool cpus = kind == dnnl_cpu || runtime.ends_with(":all");
    if (runtime == "native") makers.emplace_back(cpu::create_engine);
    if (runtime == "cuda") add_numbered<cuda::Devices>(makers);
    if (runtime == "hip") add_numbered<hip::Devices>(makers);
    if (runtime.starts_with("sycl")) add_sycl(makers, kind, cpus);
    if (runtime.starts_with("opencl"))
        for (cl_device_id id : opencl::list_devices(cpus ? CL_DEVICE_TYPE_ALL : CL_DEVICE_TYPE_GPU))
            makers.emplace_back([id] { return opencl::create_engine(id); });
    if (runtime == "level_zero")
        for (const auto &device : level_zero::list_devices())
            makers.emplace_back([device] { return level_zero::create_engine(device.first, device.second); });
}

// The devices of the first runtime that has any.
Listing first_of(dnnl_engine_kind_t kind, const std::vector<std::string> &runtimes) {
    Listing found;
    for (const std::string &runtime : runtimes) {
        try {
            add(found.engines, kind, runtime);
            if (!found.engines.empty()) return {found.engines, ""};
            found.obstacles += text("; ", runtime, " lists no such device");
        } catch (const std::exception &error) {
            found.obstacles += text("; ", error.what());
        }
    }
    return found;
}

Listing list_cpus(const std::string &choice) {
    if (one_of(choice, "", "native", "sycl")) return first_of(dnnl_cpu, {choice.empty() ? "native" : choice});
    return {{}, text("; SPINEL_CPU_RUNTIME is '", choice, "'; expected native or sycl")};
}

Listing list_gpus(const std::string &choice) {
    if (one_of(choice, "cuda", "hip", "level_zero", "opencl", "opencl:all", "sycl", "sycl:all"))
        return first_of(dnnl_gpu, {choice});
    if (!choice.empty())
        return {{},
                text("; SPINEL_GPU_RUNTIME is '", choice,
                     "'; expected cuda, hip, level_zero, opencl, opencl:all, sycl or sycl:all")};
    std::vector<std::string> runtimes{"cuda", "hip", "opencl", "level_zero"};
    if (sycl::is_in_use()) runtimes.insert(runtimes.begin(), "sycl");
    return first_of(dnnl_gpu, runtimes);
}

} // namespace

const Listing &listing_of(dnnl_engine_kind_t kind) {
    if (kind == dnnl_cpu) {
        static const auto &cpus = *new Listing(list_cpus(environment("SPINEL_CPU_RUNTIME")));
        return cpus;
    }
    static const auto &gpus = *new Listing(list_gpus(environment("SPINEL_GPU_RUNTIME")));
    return gpus;
}

} // namespace spinel
