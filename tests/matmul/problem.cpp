#include "matmul/problem.h"

#include <algorithm>

namespace spinel::test {
namespace {

using enum Type;

bool decompresses(MatmulTypes types) { return !is_integer(types.src) && is_integer(types.weights); }

Type random_bias_type(Random &random, Type src) {
    if (src == f64) return random.pick({f64, f64, f32, f16, bf16, s8, u8});
    if (is_integer(src)) return random.pick({f32, f32, s32, s8, u8, f16, bf16});
    return src == f32 ? random.pick({f32, f32, bf16, f16, s8, u8}) : random.pick({f32, bf16, f16});
}

} // namespace

std::string describe(const MatmulProblem &p) {
    std::string text = "matmul on " + std::string(p.data == Data::full_range ? "full-range data" : "small integers");
    text += "\n  src " + describe(p.src) + "\n  weights " + describe(p.weights) + (p.any_weights ? " to any" : "");
    text += "\n  bias " + describe(p.bias) + "\n  dst " + describe(p.dst);
    if (p.runtime_strides) {
        text += "\n  at run time: strides, dst axes " + std::to_string(p.runtime_axes) + (p.runtime_k ? ", K" : "");
    }
    return text + describe(p.attributes);
}

MatmulTypes random_types(Random &random, Family family) {
    const Type half = random.pick({bf16, f16});
    const Type fp8 = random.pick({f8_e5m2, f8_e4m3}), fp4 = random.pick({f4_e2m1, f4_e2m1, f4_e3m0});
    switch (family) {
    case Family::f32: return {f32, f32, f32};
    case Family::f64: return {f64, f64, f64};
    case Family::half:
        return {half, half, random.pick({f32, f32, half, half, half == f16 ? random.pick({s8, u8}) : half})};
    case Family::int8:
        return {random.pick({u8, s8}), random.pick({s8, s8, s8, u8, s4, u4}),
                random.pick({s32, s32, f32, f32, s8, u8, half})};
    case Family::compressed_weights:
        if (random.chance(0.2)) return {half, random.pick({fp8, fp4}), random.pick({f32, bf16, f16})};
        return {random.pick({f32, half}), random.pick({s8, u8, s4, u4}), random.pick({f32, f32, half})};
    default:
        if (random.chance(0.4)) return {fp4, random.pick({fp4, f4_e2m1}), random.pick({f32, f32, half, fp4})};
        return {fp8, random.pick({f8_e5m2, f8_e4m3}), random.pick({f32, f32, half, f8_e5m2, f8_e4m3})};
    }
}

Family random_family(Random &random) {
    if (random.chance(0.04)) return Family::f64;
    return random.pick({Family::f32, Family::f32, Family::half, Family::int8, Family::int8, Family::compressed_weights,
                        Family::compressed_weights, Family::minifloat});
}

MatmulProblem plain_matmul(ProductShape shape, MatmulTypes types) {
    MatmulProblem p{row_major({shape.m, shape.k}, types.src), row_major({shape.k, shape.n}, types.weights),
                    row_major({shape.m, shape.n}, types.dst)};
    p.attributes.fpmath_on_integers = decompresses(types);
    return p;
}

MatmulProblem random_matmul(Random &random, ShapeClass shape_class, MatmulTypes types, Layouts layouts) {
    auto [m, n, k] = random_shape(random, shape_class);
    // Quantized products usually have whole groups.
    if (k > 16 && bits_of(types.weights) <= 8 && random.chance(0.5)) k = (k + 31) / 32 * 32;

    Dims src, weights, dst;
    int64_t elements = m * k + k * n + m * n;
    for (int axes = random.pick({0, 0, 0, 1, 1, 2, 3, 4}); axes > 0; --axes) {
        const int64_t extent = std::min(random.pick<int64_t>({1, 2, 2, 3, 5}), std::max<int64_t>(150000 / elements, 1));
        const int varying = random.pick({1, 2, 3, 3});
        src.push_back(varying & 1 ? extent : 1);
        weights.push_back(varying & 2 ? extent : 1);
        dst.push_back(extent);
        elements *= extent;
    }
    src.insert(src.end(), {m, k});
    weights.insert(weights.end(), {k, n});
    dst.insert(dst.end(), {m, n});

    MatmulProblem p{random_layout(random, src, types.src, layouts),
                    random_layout(random, weights, types.weights, layouts),
                    random_layout(random, dst, types.dst, random.chance(0.4) ? Layouts::row_major : layouts)};
    if (random.chance(0.4)) {
        const int mask = random.chance(0.5) ? 1 << (dst.size() - 1) : random.mask(dst.size());
        p.bias = random_layout(random, masked(dst, mask), random_bias_type(random, types.src), layouts);
    }
    p.attributes.fpmath_on_integers = decompresses(types);
    p.data = random.chance(0.3) ? Data::small_integers : Data::full_range;
    return p;
}

MatmulProblem random_matmul(Random &random, Layouts layouts) {
    const ShapeClass shape_class = random_shape_class(random);
    return random_matmul(random, shape_class, random_types(random, random_family(random)), layouts);
}

void add_quantization(Random &random, MatmulProblem &p) {
    const bool integer_src = is_integer(p.src.get_data_type());
    Attributes &a = p.attributes;
    const auto add_scales = [&](int argument, const Desc &desc, double probability) {
        if (!random.chance(probability)) return;
        a.scales[argument] = random_scales(random, desc.get_dims(), bits_of(desc.get_data_type()) <= 8);
    };
    add_scales(DNNL_ARG_SRC, p.src, 0.5);
    add_scales(DNNL_ARG_WEIGHTS, p.weights, 0.7);
    add_scales(DNNL_ARG_DST, p.dst, 0.3);
    const auto add_zero_points = [&](int argument, const Desc &desc, double probability) {
        if (random.chance(probability)) a.zero_points[argument] = random_zero_points(random, desc.get_dims(), argument);
    };
    if (integer_src) add_zero_points(DNNL_ARG_SRC, p.src, 0.4);
    if (is_integer(p.weights.get_data_type())) add_zero_points(DNNL_ARG_WEIGHTS, p.weights, 0.5);
    if (integer_src) add_zero_points(DNNL_ARG_DST, p.dst, 0.3);
}

MatmulProblem random_full_matmul(Random &random, ShapeClass shape_class) {
    MatmulProblem p = random_matmul(random, shape_class, random_types(random, random_family(random)));
    if (random.chance(0.5)) add_quantization(random, p);
    if (random.chance(0.5)) p.attributes.post_ops = random_post_ops(random, p.dst);
    p.attributes.user_scratchpad = random.chance(0.2);
    p.attributes.deterministic = random.chance(0.1);
    p.any_weights = random.chance(0.3);
    return p;
}

MatmulProblem random_common_matmul(Random &random, ShapeClass shape_class, Family family) {
    const MatmulTypes types = random_types(random, family);
    auto [m, n, k] = random_shape(random, shape_class);
    const int64_t group = bits_of(types.weights) <= 8 && random.chance(0.5) ? random.pick({32, 32, 64, 128}) : 1;
    k = (k + group - 1) / group * group;
    if (bits_of(types.weights) == 4) n += n % 2, k += k % 2;

    MatmulProblem p = plain_matmul({m, n, k}, types);
    if (bits_of(types.src) > 4 && random.chance(0.2)) p.src = Desc({m, k}, types.src, Tag::ba);
    if (random.chance(0.5)) p.weights = Desc({k, n}, types.weights, Tag::ba);
    p.any_weights = random.chance(0.4);
    if (random.chance(0.5)) p.bias = row_major({1, n}, random_bias_type(random, types.src));
    if (random.chance(0.2)) p.data = Data::small_integers;

    Attributes &a = p.attributes;
    if (bits_of(types.weights) <= 8 && random.chance(0.8)) {
        Quantization q = group > 1 ? Quantization{3, random.pick({f32, f16, bf16, e8m0}), {group, 1}}
                                   : Quantization{random.pick({0, 2, 2})};
        a.scales[DNNL_ARG_WEIGHTS] = q;
        q.type = bits_of(types.weights) == 4 && q.mask ? random.pick({u4, u8, s8}) : random.pick({s32, s8});
        if (is_integer(types.weights) && random.chance(0.4)) a.zero_points[DNNL_ARG_WEIGHTS] = q;
    }
    if (bits_of(types.src) <= 8 && random.chance(0.6)) {
        a.scales[DNNL_ARG_SRC] =
            group > 1 && random.chance(0.5) ? Quantization{3, f32, {1, group}} : Quantization{random.pick({0, 1})};
    }
    if (bits_of(types.dst) <= 8 && random.chance(0.6)) a.scales[DNNL_ARG_DST] = {};
    for (const int argument : {DNNL_ARG_SRC, DNNL_ARG_DST}) {
        if (is_integer(types.src) && random.chance(0.25)) a.zero_points[argument] = {0, s32};
    }
    if (random.chance(0.2)) a.post_ops.push_back(PostOp::sum(random.pick({1.0F, 0.5F})));
    if (random.chance(0.4)) {
        using enum Algorithm;
        a.post_ops.push_back(random_eltwise(
            random, random.pick({eltwise_relu, eltwise_relu, eltwise_clip, eltwise_gelu_erf, eltwise_swish})));
    }
    if (random.chance(0.2)) a.post_ops.push_back(PostOp::binary(Algorithm::binary_add, row_major({m, n}, f32)));
    return p;
}

} // namespace spinel::test
