// Engines and streams.

#include "cpu/engine.hpp"

#include <oneapi/dnnl/dnnl_threadpool.h>
#include <spinel/info.h>

#include "api/arguments.hpp"
#include "cpu/isa.hpp"
#include "gpu/program.hpp"
#include "runtimes/listing.hpp"

using namespace spinel;
using namespace spinel::api;

size_t dnnl_engine_get_count(dnnl_engine_kind_t kind) {
    size_t count = 0;
    if (one_of(raw(kind), dnnl_cpu, dnnl_gpu)) guard(__func__, [&] { count = listing_of(kind).engines.size(); });
    return count;
}

dnnl_status_t dnnl_engine_create(dnnl_engine_t *engine, dnnl_engine_kind_t kind, size_t index) {
    return guard(__func__, [&] {
        not_null(engine, "engine");
        const char *name = dnnl_engine_kind2str(enumerator(kind, "the engine kind", dnnl_gpu));
        const size_t count = dnnl_engine_get_count(kind);
        require(index < count, "the engine index is ", index, ", but the number of ", name, " engines is ", count,
                kind == dnnl_any_engine ? std::string_view() : listing_of(kind).obstacles);
        hand_over_engine(engine, listing_of(kind).engines[index]());
    });
}

dnnl_status_t dnnl_engine_get_kind(dnnl_engine_t engine, dnnl_engine_kind_t *kind) {
    return guard(__func__, [&] { deref(kind, "kind") = deref(engine, "engine").kind(); });
}

dnnl_status_t spinel_engine_get_name(dnnl_engine_t engine, const char **name) {
    return guard(__func__, [&] {
        const auto *on_gpu = dynamic_cast<const gpu::DeviceEngine *>(not_null(engine, "engine"));
        deref(name, "name") = on_gpu ? on_gpu->gpu().model.c_str() : cpu::kernels().name;
    });
}

dnnl_status_t dnnl_engine_destroy(dnnl_engine_t engine) {
    if (engine) std::exchange(engine->user_reference, nullptr).reset();
    return dnnl_success;
}

dnnl_status_t dnnl_stream_create(dnnl_stream_t *stream, dnnl_engine_t engine, unsigned flags) {
    return guard(__func__, [&] {
        not_null(stream, "stream");
        require_support(deref(engine, "engine").kind() != dnnl_cpu || !(flags & dnnl_stream_profiling),
                        "a stream on a CPU engine cannot have the profiling flag");
        *stream = engine->create_stream(flags).release();
    });
}

dnnl_status_t dnnl_stream_get_engine(const_dnnl_stream_t stream, dnnl_engine_t *engine) {
    return guard(__func__, [&] { deref(engine, "engine") = deref(stream, "stream").engine.get(); });
}

dnnl_status_t dnnl_stream_wait(dnnl_stream_t stream) {
    return guard(__func__, [&] { deref(stream, "stream").wait(); });
}

dnnl_status_t dnnl_stream_destroy(dnnl_stream_t stream) { return destroy(stream); }

dnnl_status_t dnnl_reset_profiling(dnnl_stream_t stream) {
    return guard(__func__,
                 [&] { require(deref(stream, "stream").reset_timings(), "the stream lacks the profiling flag"); });
}

dnnl_status_t dnnl_query_profiling_data(dnnl_stream_t stream, dnnl_profiling_data_kind_t kind, int *num_entries,
                                        uint64_t *data) {
    return guard(__func__, [&] {
        int &count = deref(num_entries, "num_entries");
        const auto timings = deref(stream, "stream").timings();
        require(timings.has_value(), "the stream lacks the profiling flag");
        if (data) {
            require(raw(kind) == dnnl_profiling_data_kind_time, "the kind of data is ", raw(kind), "; expected time");
            require(count >= std::ssize(*timings), "num_entries is ", count, "; expected at least ", timings->size());
            std::ranges::copy(*timings, data);
        }
        count = int(timings->size());
    });
}

dnnl_status_t dnnl_threadpool_interop_stream_create(dnnl_stream_t *stream, dnnl_engine_t engine, void *threadpool) {
    return guard(__func__, [&] {
        not_null(stream, "stream");
        require(!deref(engine, "engine").device, "a threadpool stream needs a CPU engine, outside SYCL");
        *stream = cpu::create_pool_stream(engine->shared_from_this(), static_cast<cpu::Pool *>(threadpool)).release();
    });
}

dnnl_status_t dnnl_threadpool_interop_stream_get_threadpool(dnnl_stream_t stream, void **threadpool) {
    return guard(__func__, [&] { deref(threadpool, "threadpool") = cpu::pool_of(deref(stream, "stream")); });
}
