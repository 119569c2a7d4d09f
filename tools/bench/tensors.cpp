#include "bench/tensors.hpp"

#include <memory>
#include <numeric>

// Every oneDNN 3 exports it, though no header has it.
extern "C" dnnl_status_t dnnl_memory_desc_create_with_string_tag(dnnl_memory_desc_t *, int, const dnnl_dims_t,
                                                                 dnnl_data_type_t, const char *);

#include <oneapi/dnnl/dnnl_threadpool.h>

#include "bench/pool.hpp"

namespace spinel::tool {
namespace {

template <class T> T query(Desc desc, dnnl_query_t what) {
    T result{};
    return CALL(dnnl_memory_desc_query, desc, what, &result), result;
}

Dims list_of(Desc desc, dnnl_query_t what) {
    const int rank = desc ? query<int>(desc, dnnl_query_ndims_s32) : 0;
    const Dim *values = rank ? query<const Dim *>(desc, what) : nullptr;
    return {values, values + rank};
}

// f32 values in row-major order, in memory that the caller frees.
std::unique_ptr<dnnl_memory, dnnl_status_t (*)(dnnl_memory_t)> plain_like(dnnl_memory_t memory, float *values) {
    dnnl_memory_t plain = nullptr;
    CALL(dnnl_memory_create, &plain, row_major("f32", dims_of(desc_of(memory))), cpu_engine(), values);
    return {plain, FUNCTION(dnnl_memory_destroy)};
}

dnnl::threadpool_interop::threadpool_iface *pool;

} // namespace

dnnl_engine_t cpu_engine() {
    static dnnl_engine_t engine;
    if (!engine) CALL(dnnl_engine_create, &engine, dnnl_cpu, 0);
    return engine;
}

dnnl_stream_t cpu_stream() {
    static dnnl_stream_t stream;
    if (!stream && pool) CALL(dnnl_threadpool_interop_stream_create, &stream, cpu_engine(), pool);
    if (!stream) CALL(dnnl_stream_create, &stream, cpu_engine(), dnnl_stream_in_order);
    return stream;
}

void use_threadpool(int threads) {
    CALL(dnnl_threadpool_interop_set_max_concurrency, threads), pool = new Pool(threads);
}

void *threadpool() { return pool; }

double volume(const Dims &dims) { return std::accumulate(dims.begin(), dims.end(), 1.0, std::multiplies()); }

Dims masked(Dims dims, int mask) {
    for (size_t axis = 0; axis < dims.size(); ++axis)
        if (!(mask >> axis & 1)) dims[axis] = 1;
    return dims;
}

Desc describe(const std::optional<Tensor> &tensor, const Dims &dims) {
    if (!tensor) return nullptr;
    const int rank = int(dims.size());
    const dnnl_data_type_t type = types[tensor->type];
    if (volume(dims) > 0x1p35) fail("a tensor of ", join(dims, "x"), " is past the limit of 2^35 elements");
    if (tensor->format == "sparse") fail("the line does not say how many entries a sparse tensor has");
    if (!tensor->any && tensor->format != "blocked")
        fail("the ", tensor->format, " format of ", tensor->name, " is private to oneDNN");
    if (tensor->any)
        return MAKE(dnnl_memory_desc, dnnl_memory_desc_create_with_tag, rank, dims.data(), type, dnnl_format_tag_any);
    const bool has_gaps = tensor->strides.size() == dims.size() && tensor->tag.size() <= dims.size();
    if (has_gaps || tensor->tag.empty())
        return MAKE(dnnl_memory_desc, dnnl_memory_desc_create_with_strides, rank, dims.data(), type,
                    has_gaps ? tensor->strides.data() : nullptr);
    return MAKE(dnnl_memory_desc, dnnl_memory_desc_create_with_string_tag, rank, dims.data(), type,
                tensor->tag.c_str());
}

Desc describe_exactly(Tensor tensor, const Dims &dims) { return tensor.any = false, describe(tensor, dims); }

Desc row_major(const std::string &type, const Dims &dims) { return describe(Tensor{"", type}, dims); }

Dims dims_of(Desc desc) { return list_of(desc, dnnl_query_dims); }
Dims strides_of(Desc desc) { return list_of(desc, dnnl_query_strides); }

Desc desc_of(dnnl_memory_t memory) {
    Desc desc = nullptr;
    return CALL(dnnl_memory_get_memory_desc, memory, &desc), desc;
}

dnnl_memory_t allocate(Desc desc) {
    return MAKE(dnnl_memory, dnnl_memory_create, desc, cpu_engine(), DNNL_MEMORY_ALLOCATE);
}

void *data_of(dnnl_memory_t memory) {
    void *data = nullptr;
    return CALL(dnnl_memory_get_data_handle, memory, &data), data;
}

std::function<void()> copier(dnnl_memory_t from, dnnl_memory_t to) {
    const auto pd = MAKE(dnnl_primitive_desc, dnnl_reorder_primitive_desc_create, desc_of(from), cpu_engine(),
                         desc_of(to), cpu_engine(), nullptr);
    return [from, to, primitive = MAKE(dnnl_primitive, dnnl_primitive_create, pd)] {
        const dnnl_exec_arg_t ends[] = {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}};
        CALL(dnnl_primitive_execute, primitive, cpu_stream(), 2, ends), CALL(dnnl_stream_wait, cpu_stream());
    };
}

void fill(const dnnl_exec_arg_t &argument, bool tame, float size, size_t seed) {
    const Desc desc = desc_of(argument.memory);
    const auto type = query<dnnl_data_type_t>(desc, dnnl_query_data_type);
    if (!tame && type != dnnl_s8) return;
    if (query<dnnl_format_kind_t>(desc, dnnl_query_format_kind) == dnnl_format_kind_host_scalar) return;
    const int id = argument.arg;
    const auto value_of = [&](int byte) -> float {
        if (id & DNNL_ARG_ATTR_ZERO_POINTS) return float(byte % 4);
        if (id & DNNL_ARG_ATTR_SCALES || id == DNNL_ARG_VARIANCE)
            return float(128 + (byte >> 1)) / (id == (DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS) ? 65536 / size : 256.f);
        switch (type) {
        case dnnl_u8: return float(byte);
        case dnnl_s32:
        case dnnl_s8: return float(tame ? (byte >> 2) * 2 - 64 : byte - 128);
        case dnnl_u4: return float(byte >> 4);
        case dnnl_s4: return float((byte >> 4) - 8);
        default: return size * float(2 * byte - 255) / 256;
        }
    };
    float choices[256];
    for (int byte = 0; byte < 256; ++byte) choices[byte] = value_of(byte);
    std::vector<float> values(size_t(volume(dims_of(desc))));
    uint64_t state = id + (seed << 32);
    for (float &value : values) value = choices[(state = state * 6364136223846793005 + 1442695040888963407) >> 56];
    if (!values.empty()) copy(plain_like(argument.memory, values.data()).get(), argument.memory);
}

void append_values(dnnl_memory_t memory, std::vector<float> &values) {
    const size_t start = values.size();
    values.resize(start + size_t(volume(dims_of(desc_of(memory)))));
    if (values.size() > start) copy(memory, plain_like(memory, &values[start]).get());
}

} // namespace spinel::tool
