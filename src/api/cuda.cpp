// Interoperation with CUDA.

#include <spinel/cuda.h>

#include "api/arguments.hpp"
#include "core/primitive.hpp"
#include "runtimes/cuda/device.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

cuda::Stream &cuda_stream_of(dnnl_stream_t stream) {
    auto &own = stream_on<cuda::Stream>("a CUDA engine", stream);
    require(!own.device.api.is_hip, "the stream is not on a CUDA engine");
    return own;
}

} // namespace

dnnl_status_t spinel_cuda_engine_create(dnnl_engine_t *engine, int device) {
    return guard(__func__, [&] { hand_over_engine(engine, cuda::Devices::create_engine(device)); });
}

dnnl_status_t spinel_cuda_engine_get_device(dnnl_engine_t engine, int *device) {
    return guard(__func__, [&] { deref(device, "device") = cuda::Devices::of(deref(engine, "engine")).ordinal; });
}

dnnl_status_t spinel_cuda_stream_create(dnnl_stream_t *stream, dnnl_engine_t engine, spinel_cuda_stream_t cuda_stream,
                                        unsigned flags) {
    return guard(__func__, [&] {
        not_null(stream, "stream");
        *stream = cuda::Devices::of(deref(engine, "engine"))
                      .create_stream(engine->shared_from_this(), flags, cuda_stream)
                      .release();
    });
}

dnnl_status_t spinel_cuda_stream_get_cuda_stream(dnnl_stream_t stream, spinel_cuda_stream_t *cuda_stream) {
    return guard(__func__, [&] {
        deref(cuda_stream, "cuda_stream") = static_cast<spinel_cuda_stream_t>(cuda_stream_of(stream).handle);
    });
}

dnnl_status_t spinel_cuda_memory_create(dnnl_memory_t *memory, const_dnnl_memory_desc_t md, dnnl_engine_t engine,
                                        void *device_pointer) {
    const dnnl_status_t status = guard(__func__, [&] { cuda::Devices::of(deref(engine, "engine")); });
    return status == dnnl_success ? dnnl_memory_create(memory, md, engine, device_pointer) : status;
}

dnnl_status_t spinel_cuda_primitive_execute(const_dnnl_primitive_t primitive, dnnl_stream_t stream, int nargs,
                                            const dnnl_exec_arg_t *args, int ndependencies,
                                            const spinel_cuda_event_t *dependencies, spinel_cuda_event_t *finished) {
    return guard(__func__, [&] {
        cuda_stream_of(stream).between(listed(ndependencies, dependencies, "dependencies"), finished, [&] {
            deref(primitive, "primitive").execute(*stream, listed(nargs, args, "args"));
        });
    });
}
