// Attributes, from the way that a log spells them.
#include "bench/job.hpp"

namespace spinel::tool {
namespace {

// The parts of a word such as wei:3:f16:32x1, of which the later ones may be left out.
struct Parts {
    explicit Parts(const std::string &word) : all(split(word, ':')) {}
    std::string operator()(size_t index, const std::string &usual = "") const {
        return index < all.size() && !all[index].empty() ? all[index] : usual;
    }
    bool has(const char *part) const { return std::ranges::count(all, part); }

    std::vector<std::string> all;
};

int argument_named(const std::string &name) {
    static const Names<int> ids{"argument",
                                {{"src", DNNL_ARG_SRC},
                                 {"src0", DNNL_ARG_SRC},
                                 {"src1", DNNL_ARG_SRC_1},
                                 {"wei", DNNL_ARG_WEIGHTS},
                                 {"dst", DNNL_ARG_DST},
                                 {"attr_post_op_dw_wei", DNNL_ARG_ATTR_POST_OP_DW | DNNL_ARG_WEIGHTS},
                                 {"attr_post_op_dw_dst", DNNL_ARG_ATTR_POST_OP_DW | DNNL_ARG_DST}}};
    return name.starts_with("msrc") ? DNNL_ARG_MULTIPLE_SRC + number<uint8_t>(name.substr(4)) : ids[name];
}

dnnl_memory_t host_scalar(const std::string &type, bool is_scale) {
    const std::map<std::string, uint64_t> ones{{"f32", 0x3f800000}, {"bf16", 0x3f80}, {"f16", 0x3c00}};
    uint64_t bits = is_scale && ones.contains(type) ? ones.at(type) : 1;
    return MAKE(dnnl_memory, dnnl_memory_create_host_scalar,
                MAKE(dnnl_memory_desc, dnnl_memory_desc_create_host_scalar, types[type]), &bits);
}

// Scales or zero points. Groups lie along the last axes.
dnnl_exec_arg_t quantize(dnnl_primitive_attr_t attr, int role, const Parts &parts, const std::map<int, Dims> &shapes) {
    const bool is_scale = role == DNNL_ARG_ATTR_SCALES, on_host = parts.has("host_scalar");
    const int id = argument_named(parts(0)), mask = number<int>(parts(1, "0"));
    const std::string type = parts(2, is_scale ? "f32" : "s32");
    const Dims groups = std::isdigit(parts(3)[0]) ? dims_from(parts(3)) : Dims();
    const int rank = int(groups.size());
    if (parts.has("dynamic_mx") || parts.has("dynamic_fp"))
        CALL(dnnl_primitive_attr_set_scales_v3, attr, id, mask, rank, groups.data(), types[type], on_host,
             parts.has("dynamic_mx") ? dnnl_quantization_mode_dynamic_mx : dnnl_quantization_mode_dynamic_fp);
    else if (on_host && is_scale)
        CALL(dnnl_primitive_attr_set_scales_v2, attr, id, mask, rank, groups.data(), types[type], true);
    else if (on_host)
        CALL(dnnl_primitive_attr_set_zero_points_v2, attr, id, mask, rank, groups.data(), types[type], true);
    else if (is_scale)
        CALL(dnnl_primitive_attr_set_scales, attr, id, mask, rank, groups.data(), types[type]);
    else
        CALL(dnnl_primitive_attr_set_zero_points, attr, id, mask, rank, groups.data(), types[type]);
    if (on_host) return {role | id, host_scalar(type, is_scale)};

    if (mask && !shapes.contains(id)) fail("the values for ", parts(0), " cannot vary along its axes");
    Dims dims = mask ? masked(shapes.at(id), mask) : Dims();
    for (size_t i = 1; i <= std::min(groups.size(), dims.size()); ++i)
        dims[dims.size() - i] = (dims[dims.size() - i] - 1) / std::max<Dim>(groups[groups.size() - i], 1) + 1;
    return {role | id, allocate(row_major(type, {Dim(volume(dims))}))};
}

void add_post_op(dnnl_post_ops_t list, const Parts &parts, const Problem &problem, const Dims &dst,
                 Arguments &arguments) {
    const std::string name = parts(0);
    const auto real = [&](size_t index, const char *usual) { return number<float>(parts(index, usual)); };
    if (name == "sum") {
        CALL(dnnl_post_ops_append_sum, list, real(1, "1"), number<int>(parts(2, "0")), types[parts(3, "undef")]);
    } else if (name == "prelu") {
        const int mask = number<int>(parts(1, "0")), index = FUNCTION(dnnl_post_ops_len)(list);
        CALL(dnnl_post_ops_append_prelu, list, mask);
        arguments.push_back({DNNL_ARG_ATTR_MULTIPLE_POST_OP(index) | DNNL_ARG_WEIGHTS,
                             allocate(row_major("f32", {Dim(volume(masked(dst, mask)))}))});
    } else if (name == "dw") {
        const Problem window("dw,,,,," + parts(1));
        const auto bias = problem.find({"bia_fused"});
        CALL(dnnl_post_ops_append_dw, list, types[problem.tensor({"wei_fused"}).type],
             types[bias ? bias->type : "undef"], types[parts(2, "f32")], window.size("k"), window.size("s"),
             window.size("p"));
    } else if (name.starts_with("binary_")) {
        const Tensor operand{name, parts(1), parts(3) == "any", "blocked", parts(3), dims_from(parts(4))};
        const Desc desc = describe(operand, masked(dst, number<int>(parts(2, "0"))));
        if (name == "binary_select")
            CALL(dnnl_post_ops_append_binary_v2, list, algorithms[name], desc, row_major("s8", dst));
        else
            CALL(dnnl_post_ops_append_binary, list, algorithms[name], desc);
    } else {
        CALL(dnnl_post_ops_append_eltwise, list, algorithms[name], real(1, "0"), real(2, "0"));
    }
}

} // namespace

Attributes::Attributes(const Problem &problem, const std::map<int, Dims> &shapes)
    : handle(MAKE(dnnl_primitive_attr, dnnl_primitive_attr_create)) {
    static const Names<dnnl_fpmath_mode_t> fpmath_modes{"fpmath mode", {SPINEL_FPMATH_MODES(SPINEL_NAMED)}};
    static const Names<dnnl_accumulation_mode_t> accumulation_modes{"accumulation mode",
                                                                    {SPINEL_ACCUMULATION_MODES(SPINEL_NAMED)}};
    for (const auto &[name, value] : problem.attributes) {
        const Parts parts(value);
        if (name == "attr-scratchpad") {
            CALL(dnnl_primitive_attr_set_scratchpad_mode, handle, dnnl_scratchpad_mode_user);
        } else if (name == "attr-fpmath") {
            CALL(dnnl_primitive_attr_set_fpmath_mode_v2, handle, fpmath_modes[parts(0)], parts.has("true"));
        } else if (name == "attr-acc-mode" || name == "attr-acc") {
            CALL(dnnl_primitive_attr_set_accumulation_mode, handle, accumulation_modes[value]);
        } else if (name == "attr-deterministic") {
            CALL(dnnl_primitive_attr_set_deterministic, handle, true);
        } else if (name == "rnn_data_qparams") {
            CALL(dnnl_primitive_attr_set_rnn_data_qparams, handle, number<float>(parts(0)),
                 number<float>(parts(1).substr(0, parts(1).find(';'))));
        } else if (name == "attr-scales" || name == "attr-zero-points") {
            for (const std::string &word : split(value, '+'))
                arguments.push_back(quantize(handle,
                                             name == "attr-scales" ? DNNL_ARG_ATTR_SCALES : DNNL_ARG_ATTR_ZERO_POINTS,
                                             Parts(word), shapes));
        } else if (name == "attr-post-ops" && shapes.contains(DNNL_ARG_DST)) {
            const auto list = MAKE(dnnl_post_ops, dnnl_post_ops_create);
            for (const std::string &word : problem.post_ops)
                add_post_op(list, Parts(word), problem, shapes.at(DNNL_ARG_DST), arguments);
            CALL(dnnl_primitive_attr_set_post_ops, handle, list);
        } else {
            fail("the log lacks the values that ", name, " takes");
        }
    }
}

} // namespace spinel::tool
