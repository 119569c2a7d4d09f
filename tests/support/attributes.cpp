#include "support/attributes.h"

#include <algorithm>
#include <sstream>

#include "oneapi/dnnl/dnnl_debug.h"

namespace spinel::test {
namespace {

using enum Type;
using Kind = PostOp::Kind;

void append(dnnl::post_ops &chain, const PostOp &op) {
    if (op.kind == Kind::eltwise) {
        chain.append_eltwise(op.algorithm, op.alpha, op.beta);
    } else if (op.kind == Kind::sum) {
        chain.append_sum(op.alpha, op.zero_point, op.type);
    } else if (op.kind == Kind::prelu) {
        chain.append_prelu(op.mask);
    } else if (op.algorithm == Algorithm::binary_select) {
        chain.append_binary(op.algorithm, op.operand, op.condition);
    } else {
        chain.append_binary(op.algorithm, op.operand);
    }
}

void print(std::ostream &out, const PostOp &op) {
    out << "\n  post-op ";
    if (op.kind == Kind::eltwise) out << name_of(op.algorithm) << " alpha " << op.alpha << " beta " << op.beta;
    if (op.kind == Kind::sum) out << "sum scale " << op.alpha << " zero " << op.zero_point << " " << name_of(op.type);
    if (op.kind == Kind::prelu) out << "prelu mask " << op.mask;
    if (op.kind == Kind::binary) out << name_of(op.algorithm) << " " << describe(op.operand);
    if (!op.condition.is_zero()) out << " if " << describe(op.condition);
}

void print(std::ostream &out, const char *what, const std::map<int, Quantization> &by_argument) {
    const std::map<int, const char *> names = {
        {DNNL_ARG_SRC, "src"}, {DNNL_ARG_WEIGHTS, "weights"}, {DNNL_ARG_DST, "dst"}};
    for (const auto &[argument, q] : by_argument) {
        const std::string name = names.contains(argument) ? names.at(argument) : "argument " + std::to_string(argument);
        out << "\n  " << name << " " << what << " " << name_of(q.type) << " mask " << q.mask << " groups "
            << describe(q.groups) << (q.on_host ? " on host" : "") << (q.is_dynamic() ? " dynamic" : "");
    }
}

int64_t random_group(Random &random, int64_t extent) {
    Dims usual, all = {1};
    for (int64_t size = 2; size <= extent; ++size) {
        if (extent % size != 0) continue;
        all.push_back(size);
        if (size == 16 || size == 32 || size == 64 || size == 128) usual.push_back(size);
    }
    return random.pick(!usual.empty() && random.chance(0.8) ? usual : all);
}

Quantization random_quantization(Random &random, const Dims &dims, bool may_group) {
    const size_t rank = dims.size();
    const int last = 1 << (rank - 1);
    Quantization q{.mask = random.pick({0, 0, last, last, last / 2, random.mask(rank)})};
    if (may_group && rank >= 2 && random.chance(0.4)) {
        q.mask = last | last / 2 | random.pick({0, 2 * last - 1, random.mask(rank)});
        const int grouped = random.pick({1, 1, 2, 2, 3});
        q.groups = {grouped & 1 ? random_group(random, dims[rank - 2]) : 1,
                    grouped & 2 ? random_group(random, dims[rank - 1]) : 1};
    }
    q.on_host = q.mask == 0 && random.chance(0.3);
    return q;
}

PostOp random_sum(Random &random, Type dst, bool may_reinterpret) {
    PostOp op = PostOp::sum(random.pick({1.0F, 1.0F, 0.5F, -2.0F, 0.3F}));
    if (is_integer(dst) && random.chance(0.4)) op.zero_point = static_cast<int>(random.integer(-9, 9));
    if (may_reinterpret && (dst == s8 || dst == u8)) op.type = random.pick({undef, s8, u8});
    return op;
}

} // namespace

Dims Quantization::shape(const Dims &dims) const {
    Dims result = masked(dims, mask);
    for (size_t i = 0; i < groups.size(); ++i) result[dims.size() - groups.size() + i] /= groups[i];
    return result;
}

dnnl::primitive_attr Attributes::to_dnnl() const {
    dnnl::primitive_attr attr;
    for (const auto &[argument, q] : scales) attr.set_scales(argument, q.mask, q.groups, q.type, q.on_host, q.mode);
    for (const auto &[argument, q] : zero_points) attr.set_zero_points(argument, q.mask, q.groups, q.type, q.on_host);
    for (const auto &[argument, q] : reductions) attr.set_precomputed_reductions(argument, q.mask, q.groups, q.type);
    dnnl::post_ops chain;
    for (const PostOp &op : post_ops) append(chain, op);
    attr.set_post_ops(chain);
    if (dropout.enabled) attr.set_dropout(dropout.mask, dropout.seed_type, dropout.use_offset, dropout.on_host);
    if (rounding_seed) attr.set_rounding_mode(DNNL_ARG_DST, dnnl::rounding_mode::stochastic);
    attr.set_fpmath_mode(fpmath, fpmath_on_integers);
    attr.set_deterministic(deterministic);
    if (user_scratchpad) attr.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    return attr;
}

std::string describe(const Attributes &attributes) {
    std::ostringstream out;
    out << "\n  fpmath " << dnnl_fpmath_mode2str(static_cast<dnnl_fpmath_mode_t>(attributes.fpmath))
        << (attributes.fpmath_on_integers ? " on integers" : "") << (attributes.deterministic ? ", deterministic" : "")
        << (attributes.user_scratchpad ? ", user scratchpad" : "");
    print(out, "scales", attributes.scales);
    print(out, "zero points", attributes.zero_points);
    print(out, "reductions", attributes.reductions);
    if (const Dropout &d = attributes.dropout; d.enabled) {
        out << "\n  dropout " << d.probability << " seed " << name_of(d.seed_type) << " " << d.seed << " offset "
            << (d.use_offset ? std::to_string(d.offset) : "none") << " mask " << describe(d.mask)
            << (d.on_host ? " on host" : "");
    }
    if (attributes.rounding_seed) out << "\n  stochastic rounding, seed " << *attributes.rounding_seed;
    for (const PostOp &op : attributes.post_ops) print(out, op);
    return out.str();
}

Quantization random_scales(Random &random, const Dims &dims, bool may_group) {
    Quantization q = random_quantization(random, dims, may_group);
    if (random.chance(0.4)) q.type = q.mask ? random.pick({bf16, f16, e8m0, f8_e4m3}) : random.pick({bf16, f16});
    return q;
}

Quantization random_zero_points(Random &random, const Dims &dims, int argument) {
    Quantization q = random_quantization(random, dims, argument != DNNL_ARG_DST);
    q.type = argument == DNNL_ARG_DST ? s32 : random.pick({s32, s32, s32, s8, u8, s4, u4});
    const bool splits_bytes = std::ranges::any_of(q.shape(dims), [](int64_t dim) { return dim > 1 && dim % 2; });
    if (bits_of(q.type) == 4 && (splits_bytes || q.mask == 0)) q.type = s8;
    return q;
}

PostOp random_eltwise(Random &random, Algorithm algorithm) {
    PostOp op =
        PostOp::eltwise(algorithm, random.pick({1.0F, 0.25F, 1.7F, -0.5F}), random.pick({0.0F, 0.5F, 2.0F, -1.0F}));
    const std::string name = name_of(algorithm);
    if (name.ends_with("use_dst_for_bwd")) op.alpha = std::abs(op.alpha);
    if (name.starts_with("eltwise_relu") && random.chance(0.5)) op.alpha = 0;
    if (name.starts_with("eltwise_clip") && op.alpha > op.beta) std::swap(op.alpha, op.beta);
    return op;
}

PostOp random_binary(Random &random, Algorithm algorithm, const Dims &dst, int axes) {
    const int mask = random.pick({0, 1 << (dst.size() - 1), -1, random.mask(dst.size()), random.mask(dst.size())});
    const Type type = random.chance(0.5) ? f32 : random.pick({bf16, f16, s32, s8, u8, f8_e5m2, f8_e4m3});
    PostOp op = PostOp::binary(algorithm, random_layout(random, masked(dst, mask & axes), type));
    if (algorithm == Algorithm::binary_select) op.condition = random_layout(random, dst, s8);
    return op;
}

std::vector<PostOp> random_post_ops(Random &random, const Desc &dst, int axes) {
    const Dims dims = dst.get_dims();
    const int64_t length = random.pick({1, 1, 2, 2, 3, 5});
    std::vector<PostOp> chain;
    for (int64_t i = 0; i < length; ++i) {
        const Kind kind =
            random.pick({Kind::eltwise, Kind::eltwise, Kind::binary, Kind::binary, Kind::sum, Kind::prelu});
        if (kind == Kind::sum) {
            chain.push_back(random_sum(random, dst.get_data_type(), length == 1));
        } else if (kind == Kind::prelu) {
            chain.push_back({.kind = kind, .mask = random.mask(dims.size()) & axes});
        } else if (kind == Kind::binary) {
            Algorithm algorithm =
                random.pick({Algorithm::binary_add, Algorithm::binary_mul, random.pick(binary_algorithms())});
            // A condition cannot be broadcast.
            if (algorithm == Algorithm::binary_select && axes != -1) algorithm = Algorithm::binary_sub;
            chain.push_back(random_binary(random, algorithm, dims, axes));
        } else {
            chain.push_back(random_eltwise(
                random, random.chance(0.3) ? Algorithm::eltwise_relu : random.pick(eltwise_algorithms())));
        }
    }
    return chain;
}

} // namespace spinel::test
