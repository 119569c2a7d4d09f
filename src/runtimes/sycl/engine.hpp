// Engines on SYCL devices. A CPU's runs the CPU kernels in host tasks. A GPU's builds its kernels on the back end.
#pragma once

#include "gpu/program.hpp"
#include "gpu/staged_storage.hpp"
#include "runtimes/sycl/adapter.hpp"

namespace spinel::sycl {

// Throws where the module or the SYCL runtime cannot be loaded.
const Adapter &adapter();
// Whether the program has loaded a SYCL runtime.
bool is_in_use();

// What the engines on one Place share. It lasts as long as they and their memory do.
struct Site : std::enable_shared_from_this<Site> {
    explicit Site(Place given) : place(std::move(given)), mapping_queue(adapter().create_queue(place, false, false)) {}

    auto key() const { return place.identity; }
    StoragePtr allocate(size_t bytes, bool as_buffer) const;
    // A buffer's handle is the address of a sycl::buffer<uint8_t, 1>.
    StoragePtr wrap(void *handle, bool as_buffer) const;

    const Place place;
    const Queue mapping_queue;
};

EnginePtr create_engine(const Place &place, dnnl_engine_kind_t kind);
bool is_sycl(const Engine &engine);
// Refuses an engine of another runtime.
const Site &site_of(const Engine &engine);
// The CUDA or HIP engine under a GPU engine, whose streams must make its launches; else null.
EnginePtr launching_engine(const Engine &engine);
// Any memory that is not a SYCL buffer is a pointer.
Value value_of(const Storage *storage);

} // namespace spinel::sycl
