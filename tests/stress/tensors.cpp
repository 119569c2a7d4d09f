#include "stress/tensors.h"

#include <oneapi/dnnl/dnnl_debug.h>

#include <cmath>
#include <cstring>
#include <numeric>

namespace spinel::stress {

Type Tensors::any_type() {
    if (driver_.goes_wild()) return Type(driver_.below(dnnl_s64 + 2));
    return driver_.one_in(2) ? float_type() : driver_.pick({dnnl_s8, dnnl_u8, dnnl_s32, dnnl_f32, dnnl_f8_e4m3});
}

Desc Tensors::plain(const Dims &dims, Type type) {
    return MAKE(driver_, memory_desc, memory_desc_create_with_strides, int(dims.size()), dims.data(), type, nullptr);
}

Desc Tensors::desc(const char *name, Dims dims, Type type, bool open) {
    if (driver_.goes_wild()) dims.resize(driver_.below(14), 2);
    if (!dims.empty() && driver_.goes_wild()) dims[driver_.below(dims.size())] = driver_.number(0, 3);
    if (driver_.goes_wild()) type = any_type();
    driver_.note(name, dims), driver_.description << ':' << dnnl_dt2str(type) << ':';
    const int precision = type == dnnl_bf16 ? 8 : type == dnnl_f16 ? 11 : type == dnnl_f8_e4m3 ? 4 : 24;
    driver_.precision = std::min(driver_.precision, precision);
    driver_.has_integers |= type == dnnl_s8 || type == dnnl_u8 || type == dnnl_s32;
    const int rank = int(dims.size()), form = driver_.below(8);
    const auto row_major = [&] {
        if (driver_.simple && adds_axis) dims.push_back(1);
        return plain(dims, driver_.simple && !keeps_types && precision < 24 ? dnnl_f32 : type);
    };
    if (form < 3 || rank == 0) return row_major();

    if (form == 3) { // in any order, with gaps
        std::vector<int> order(rank);
        std::iota(order.begin(), order.end(), 0);
        for (int i = 1; i < rank; ++i) std::swap(order[i], order[driver_.below(i + 1)]);
        Dims strides(rank);
        for (uint64_t stride = 1; const int axis : order)
            strides[axis] = driver_.number(int64_t(stride)),
            stride *= std::max<uint64_t>(dims[axis], 1) + driver_.one_in(4);
        if (driver_.simple) return row_major();
        return MAKE(driver_, memory_desc, memory_desc_create_with_strides, rank, dims.data(), type,
                    driver_.note("strides", strides).data());
    }
    static const auto tags = [] {
        std::map<size_t, std::vector<dnnl_format_tag_t>> by_rank;
        for (int tag = dnnl_a; tag < dnnl_format_tag_last; ++tag)
            by_rank[std::strcspn(dnnl_fmt_tag2str(dnnl_format_tag_t(tag)), "0123456789")].push_back(
                dnnl_format_tag_t(tag));
        return by_rank;
    }();
    const std::vector<dnnl_format_tag_t> &own = tags.at(std::min(rank, 12));
    dnnl_format_tag_t tag = own[(driver_.below(256) * 256 + driver_.below(256)) % own.size()];
    if (form < 7 && rank >= 3 && rank <= 5)
        tag = driver_.pick(
            {std::array{dnnl_acb, dnnl_acdb, dnnl_acdeb}, std::array{dnnl_aBc8b, dnnl_aBcd8b, dnnl_aBcde8b}})[rank - 3];
    if (form >= 5 && form < 7 && open) tag = dnnl_format_tag_any;
    if (driver_.simple) return row_major();
    driver_.description << dnnl_fmt_tag2str(tag);
    return MAKE(driver_, memory_desc, memory_desc_create_with_tag, rank, dims.data(), type, tag);
}

Dims Tensors::broadcast(Dims dims) {
    const int kept = driver_.pick({-1, 0, 2, driver_.below(64)});
    for (size_t axis = 0; axis < dims.size(); ++axis) dims[axis] = kept >> axis & 1 ? dims[axis] : 1;
    return dims;
}

dnnl_primitive_attr_t Tensors::attributes(const Dims &dst) {
    dnnl_primitive_attr_t attributes = MAKE(driver_, primitive_attr, primitive_attr_create);
    dnnl_post_ops_t post_ops = MAKE(driver_, post_ops, post_ops_create);
    if (driver_.one_in(4)) CALL(driver_, primitive_attr_set_scratchpad_mode, attributes, dnnl_scratchpad_mode_user);
    if (driver_.goes_wild())
        CALL(driver_, primitive_attr_set_rounding, attributes, DNNL_ARG_DST, dnnl_rounding_mode_stochastic);
    if (driver_.goes_wild()) CALL(driver_, primitive_attr_set_dropout, attributes, desc("mask", dst, dnnl_u8, true));
    if (driver_.goes_wild()) {
        const Dims window = driver_.numbers(3, 1, 3);
        CALL(driver_, post_ops_append_dw, post_ops, dnnl_f32, dnnl_f32, any_type(), window[0], window[1], window[2]);
    }
    for (int index = 0; index < 3 && (!dst.empty() || driver_.goes_wild()) && driver_.one_in(3); ++index) {
        const int kind = driver_.below(8);
        const int id = DNNL_ARG_ATTR_MULTIPLE_POST_OP(index);
        auto &formula = driver_.reference.post_ops.emplace_back();
        if (kind == 0) {
            const float scale = driver_.note("sum", driver_.real({1, 0.5}));
            CALL(driver_, post_ops_append_sum, post_ops, scale, 0, dnnl_data_type_undef);
            formula = [=](const Reference &own, const Dims &at, double x) {
                return x + scale * own.at(DNNL_ARG_DST, at);
            };
        } else if (kind == 1) {
            const int mask = driver_.note("prelu", int(driver_.number(0, 1) & 0x7fff) * 2);
            CALL(driver_, post_ops_append_prelu, post_ops, mask);
            parameters_[id | DNNL_ARG_WEIGHTS] = plain({mask && dst.size() > 1 ? dst[1] : 1}, dnnl_f32);
            formula = [=](const Reference &own, const Dims &at, double x) {
                return x > 0 ? x : x * own.at(id | DNNL_ARG_WEIGHTS, {at[at.size() > 1]});
            };
        } else if (kind < 5) {
            const int choice = driver_.below(4);
            const auto algorithm =
                std::array{dnnl_eltwise_relu, dnnl_eltwise_linear, dnnl_eltwise_abs, dnnl_eltwise_tanh}[choice];
            const float alpha = driver_.real({0, 0.5});
            CALL(driver_, post_ops_append_eltwise, post_ops, algorithm, alpha, 1.F);
            driver_.note("then", dnnl_alg_kind2str(algorithm));
            formula = [=](const Reference &, const Dims &, double x) {
                return std::array{std::max(x, alpha == 0 ? 0 : alpha * x), alpha * x + 1, std::abs(x),
                                  std::tanh(x)}[choice];
            };
        } else {
            const int choice = driver_.below(4);
            const auto algorithm =
                std::array{dnnl_binary_add, dnnl_binary_mul, dnnl_binary_max, dnnl_binary_sub}[choice];
            const Dims dims = broadcast(dst);
            CALL(driver_, post_ops_append_binary, post_ops, algorithm,
                 desc(dnnl_alg_kind2str(algorithm), dims, any_type()));
            formula = [=](const Reference &own, const Dims &at, double x) {
                const double y = own.at(id | DNNL_ARG_SRC_1, at);
                return std::array{x + y, x * y, std::max(x, y), x - y}[choice];
            };
        }
    }
    CALL(driver_, primitive_attr_set_post_ops, attributes, post_ops);
    return attributes;
}

void Tensors::quantize(dnnl_primitive_attr_t attributes, int argument, const Dims &dims, Type type, int mask,
                       bool grouped) {
    const bool integer = type == dnnl_s8 || type == dnnl_u8 || type == dnnl_s4 || type == dnnl_u4;
    for (const int kind : {DNNL_ARG_ATTR_SCALES, DNNL_ARG_ATTR_ZERO_POINTS}) {
        if (!driver_.one_in(integer ? 2 : 16)) continue;
        const int own = int(driver_.number(driver_.one_in(2) ? mask & driver_.below(256) : 0));
        const Dims groups =
            (grouped && (dims.end()[-2] < 32 || dims.end()[-2] % 32 == 0) && driver_.one_in(2)) || driver_.goes_wild()
                ? Dims{driver_.number(32), driver_.number(1)}
                : Dims();
        const Type own_type = driver_.goes_wild() ? any_type() : kind == DNNL_ARG_ATTR_SCALES ? dnnl_f32 : dnnl_s32;
        driver_.note(kind == DNNL_ARG_ATTR_SCALES ? "scales" : "zero_points", argument), driver_.note("mask", own),
            driver_.note("groups", groups);
        if (kind == DNNL_ARG_ATTR_SCALES)
            CALL(driver_, primitive_attr_set_scales, attributes, argument, own, int(groups.size()), groups.data(),
                 own_type);
        else
            CALL(driver_, primitive_attr_set_zero_points, attributes, argument, own, int(groups.size()), groups.data(),
                 own_type);
        uint64_t count = 1;
        Reference::Input &input = driver_.reference.inputs[kind | argument];
        for (size_t axis = 0; axis < dims.size(); ++axis) {
            input.groups.push_back(axis + 2 == dims.size() && !groups.empty() && groups[0] > 0 ? groups[0] : 1);
            count *=
                input.dims.emplace_back(own >> axis & 1 ? std::max<int64_t>(dims[axis] / input.groups.back(), 1) : 1);
        }
        parameters_[kind | argument] =
            plain({int64_t(std::clamp<uint64_t>(count, 1, driver_.most_elements() + 1))}, own_type);
    }
}

template <class T> T Tensors::query(Desc desc, dnnl_query_t what) {
    T result{};
    CALL(driver_, memory_desc_query, desc, what, &result);
    return result;
}

Dims Tensors::dims_of(Desc desc) {
    const auto *dims = query<const int64_t *>(desc, dnnl_query_dims);
    return {dims, dims + query<int>(desc, dnnl_query_ndims_s32)};
}

dnnl_memory_t Tensors::memory(Desc desc, void *handle) {
    return MAKE(driver_, memory, memory_create, desc, driver_.engine(), handle);
}

void Tensors::reorder(dnnl_memory_t from, dnnl_memory_t to) {
    Desc descs[2];
    CALL(driver_, memory_get_memory_desc, from, descs), CALL(driver_, memory_get_memory_desc, to, descs + 1);
    const_dnnl_primitive_desc_t pd = MAKE(driver_, primitive_desc, reorder_primitive_desc_create, descs[0],
                                          driver_.engine(), descs[1], driver_.engine(), nullptr);
    const dnnl_exec_arg_t arguments[]{{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}};
    CALL(driver_, primitive_execute, MAKE(driver_, primitive, primitive_create, pd), driver_.stream(), 2, arguments);
    CALL(driver_, stream_wait, driver_.stream());
}

void Tensors::run(const_dnnl_primitive_desc_t pd) {
    if (driver_.kind == dnnl_gpu) return;
    const_dnnl_primitive_t primitive = MAKE(driver_, primitive, primitive_create, pd);
    std::map<int, Desc> descs = parameters_;
    std::vector<int> ids(DNNL_ARG_DIFF_SHIFT);
    std::iota(ids.begin(), ids.end(), 1);
    for (int i = 0; i < 4; ++i)
        ids.push_back(DNNL_ARG_MULTIPLE_SRC + i), ids.push_back(DNNL_ARG_ATTR_MULTIPLE_POST_OP(i) | DNNL_ARG_SRC_1);
    const auto ask = FUNCTION(driver_, primitive_desc_query_md);
    const auto size_of = FUNCTION(driver_, memory_desc_get_size);
    for (const int id : ids)
        if (const Desc desc = ask(pd, dnnl_query_exec_arg_md, id); desc && query<int>(desc, dnnl_query_ndims_s32))
            descs[id] = desc;
    for (const auto &[id, desc] : descs) {
        double count = 1;
        for (const int64_t extent : dims_of(desc)) count *= std::max(std::abs(double(extent)), 1.);
        too_large_ |= size_of(desc) > 1 << 26
                      || (id != DNNL_ARG_SCRATCHPAD && id != DNNL_ARG_WORKSPACE && count > driver_.most_elements());
    }
    if (too_large_) return;

    std::vector<dnnl_exec_arg_t> arguments;
    std::map<int, dnnl_memory_t> plains;
    for (const auto &[id, desc] : descs) {
        dnnl_memory_t own = id == DNNL_ARG_WORKSPACE && workspace_ ? workspace_ : memory(desc, DNNL_MEMORY_ALLOCATE);
        arguments.push_back({id, own});
        if (id == DNNL_ARG_WORKSPACE) workspace_ = own;
        if (id == DNNL_ARG_WORKSPACE || id == DNNL_ARG_SCRATCHPAD) continue;
        const Dims dims = dims_of(desc);
        std::vector<float> &values = driver_.results[id];
        const bool scales = id & DNNL_ARG_ATTR_SCALES, signs = !positive && !scales && id != DNNL_ARG_VARIANCE
                                                               && query<Type>(desc, dnnl_query_data_type) != dnnl_u8;
        const size_t count = std::accumulate(dims.begin(), dims.end(), size_t{1}, std::multiplies());
        for (uint32_t state = id; values.size() < count;)
            state = state * 1664525 + 1013904223,
            values.push_back(driver_.unit * (signs ? float(state >> 29) - 3 : float(1 + (state >> 31))));
        if (Reference::Input &input = driver_.reference.inputs[id]; input.values.empty()) {
            input.values = values, input.type = query<Type>(desc, dnnl_query_data_type);
            if (input.groups.empty()) input.dims = dims;
        }
        reorder(plains[id] = memory(plain(dims, dnnl_f32), values.data()), own);
    }
    CALL(driver_, primitive_execute, primitive, driver_.stream(), int(arguments.size()), arguments.data());
    for (const dnnl_exec_arg_t &own : arguments)
        if (plains.contains(own.arg)) reorder(own.memory, plains[own.arg]);
}

} // namespace spinel::stress
