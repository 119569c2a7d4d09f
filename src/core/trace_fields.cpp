// How a verbose line spells tensors and attributes.
#include <bit>

#include "core/trace.hpp"

namespace spinel {
namespace {

std::string tag_of(const MemoryDesc &desc) {
    if (std::ranges::count(Shape(desc.strides, desc.rank), runtime_dim)) return "*";
    std::vector<int> order(desc.rank);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int axis) {
        return std::pair(uint64_t(desc.strides[axis]) - 1, desc.padded_dims[axis] / block_of(desc, axis));
    });
    std::string tag;
    for (const int axis : order) tag += char((block_of(desc, axis) == 1 ? 'a' : 'A') + axis);
    for (int i = 0; i < desc.block_count; ++i) tag += text(desc.block_sizes[i], char('a' + desc.block_axes[i]));
    return tag;
}

// Empty where there are no gaps.
std::string strides_of(const MemoryDesc &desc) {
    const bool dense = has_runtime_values(desc) || is_empty(desc)
                       || Dim(size_in_bytes(desc)) == bytes_of(desc.type, volume(Shape(desc.padded_dims, desc.rank)));
    return dense ? "" : dims_field(Shape(desc.strides, desc.rank));
}

std::string argument_name(int id) {
    if (id & DNNL_ARG_ATTR_POST_OP_DW) return "attr_post_op_dw_" + argument_name(id & ~DNNL_ARG_ATTR_POST_OP_DW);
    if (id >= DNNL_ARG_MULTIPLE_SRC) return text("msrc", id - DNNL_ARG_MULTIPLE_SRC);
    return id >= DNNL_ARG_WEIGHTS ? "wei" : id >= DNNL_ARG_DST ? "dst" : text("src", id - DNNL_ARG_SRC);
}

std::string quantization_list(const Attributes &attributes, int role) {
    std::string list;
    for (const auto &[id, own] : attributes.quantization) {
        const int flag = id & (DNNL_ARG_ATTR_SCALES | DNNL_ARG_ATTR_ZERO_POINTS);
        if ((flag ? flag : DNNL_ARG_ATTR_PRECOMPUTED_REDUCTIONS) != role) continue;
        std::string entry = text(argument_name(id & ~role), ':', own.mask, ':', own.type);
        append(entry, ":", dims_field(own.groups)), append(entry, ":", own.on_host ? "host_scalar" : "");
        append(entry, ":", own.dynamic() ? dnnl_quantization_mode2str(own.mode) : "");
        append(list, "+", entry);
    }
    return list;
}

// Trailing parts that have their usual values are left out.
std::string abridged(std::string name, std::vector<std::pair<std::string, const char *>> parts) {
    while (!parts.empty() && parts.back().first == parts.back().second) parts.pop_back();
    for (const auto &[part, usual] : parts) name += ':' + part;
    return name;
}

std::string spelling(const SumPostOp &own, const MemoryDesc &) {
    return abridged("sum", {{text(own.scale), "1"}, {text(own.zero_point), "0"}, {text(own.type), "undef"}});
}
std::string spelling(const EltwisePostOp &own, const MemoryDesc &) {
    return abridged(text(own.algorithm), {{text(own.alpha), "0"}, {text(own.beta), "0"}});
}
std::string spelling(const PreluPostOp &own, const MemoryDesc &) { return text("prelu:", own.mask); }
std::string spelling(const DepthwisePostOp &own, const MemoryDesc &) {
    return abridged(text("dw:k", own.kernel, 's', own.stride, 'p', own.padding),
                    {{text(own.dst_type), own.weights_type == dnnl_s8 ? "" : "f32"}});
}
std::string spelling(const BinaryPostOp &own, const MemoryDesc &operand) {
    const int mask = mask_of(own.operand);
    const std::string head = text(own.algorithm, ':', own.operand.type, ':', mask);
    if (is_any(own.operand) || own.operand.encoding) return head + (is_any(own.operand) ? ":any" : ":grouped");
    return std::popcount(unsigned(mask)) < 2 ? head
                                             : abridged(head + ':' + tag_of(operand), {{strides_of(operand), ""}});
}

} // namespace

std::string dims_field(Shape dims) {
    std::string field;
    for (const Dim extent : dims) append(field, "x", extent == runtime_dim ? "*" : std::to_string(extent));
    return field;
}

int mask_of(const MemoryDesc &desc) {
    int mask = 0;
    for (int axis = 0; axis < desc.rank; ++axis) mask |= (desc.dims[axis] != 1) << axis;
    return mask;
}

std::string tensor_field(const std::string &name, const MemoryDesc &desc, bool chosen) {
    if (is_absent(desc)) return name + ":undef::undef:::";
    const bool padded = !std::ranges::equal(shape_of(desc), Shape(desc.padded_dims, desc.rank));
    const std::string layout = desc.encoding ? text("sparse:", dnnl_sparse_encoding2str(desc.encoding.kind), ':')
                               : desc.format == dnnl_blocked ? text("blocked:", tag_of(desc), ':', strides_of(desc))
                                                             : text(dnnl_fmt_kind2str(desc.format), "::");
    return text(name, ':', desc.type, ':', chosen ? "a" : "", padded ? "p" : "", desc.offset ? "0" : "", ':', layout,
                ":f0");
}

std::string attributes_field(const Attributes &own, std::span<const Argument> arguments) {
    std::string field, rounding, post_ops;
    const auto add = [&](bool present, const auto &...parts) { append(field, " ", present ? text(parts...) : ""); };
    add(own.scratchpad_mode == dnnl_scratchpad_mode_user, "attr-scratchpad:user");
    add(own.fpmath_mode != dnnl_fpmath_mode_strict || own.fpmath_applies_to_integers,
        "attr-fpmath:", dnnl_fpmath_mode2str(own.fpmath_mode), own.fpmath_applies_to_integers ? ":true" : "");
    add(own.accumulation_mode != dnnl_accumulation_mode_strict,
        "attr-acc-mode:", dnnl_accumulation_mode2str(own.accumulation_mode));
    for (const auto &[id, mode] : own.rounding)
        if (mode == dnnl_rounding_mode_stochastic) append(rounding, "+", argument_name(id) + ":stochastic");
    add(!rounding.empty(), "attr-rounding-mode:", rounding), add(own.deterministic, "attr-deterministic:1");
    for (const auto &[role, name] : {std::pair{DNNL_ARG_ATTR_SCALES, "attr-scales:"},
                                     {DNNL_ARG_ATTR_ZERO_POINTS, "attr-zero-points:"},
                                     {DNNL_ARG_ATTR_PRECOMPUTED_REDUCTIONS, "attr-precomputed-reductions:"}}) {
        const std::string list = quantization_list(own, role);
        add(!list.empty(), name, list);
    }
    for (int index = 0; const PostOp &entry : own.post_ops.entries) {
        const auto operand =
            std::ranges::find(arguments, DNNL_ARG_ATTR_MULTIPLE_POST_OP(index++) | DNNL_ARG_SRC_1, &Argument::id);
        const MemoryDesc &desc = operand == arguments.end() ? absent_desc : operand->desc;
        append(post_ops, "+", std::visit([&](const auto &form) { return spelling(form, desc); }, entry));
    }
    add(!post_ops.empty(), "attr-post-ops:", post_ops);
    add(own.rnn_data_scale != 1 || own.rnn_data_shift != 0, "rnn_data_qparams:", own.rnn_data_scale, ':',
        own.rnn_data_shift, ';');
    if (const auto &dropout = own.dropout)
        add(true, "attr-dropout:",
            is_absent(dropout->mask) ? "undef"
            : is_any(dropout->mask)  ? "any"
                                     : tag_of(dropout->mask),
            ':', dropout->seed_type, ':', dropout->use_offset, ':', dropout->host_scalars);
    return field;
}

} // namespace spinel
