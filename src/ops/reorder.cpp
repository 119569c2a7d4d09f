#include <algorithm>

#include "core/error.hpp"
#include "ops/epilogue.hpp"
#include "ops/ops.hpp"
#include "ops/quantization.hpp"

namespace spinel::ops {
namespace {

void check(Operation &operation) {
    const MemoryDesc &src = operation.desc(DNNL_ARG_SRC), &dst = operation.desc(DNNL_ARG_DST);
    require(std::ranges::equal(shape_of(src), shape_of(dst)), "src is ", extents_of(src), " and dst is ",
            extents_of(dst), "; a reorder keeps the shape");
    if (is_absent(src)) return;
    declare_quantization(operation, {scales_of(DNNL_ARG_SRC), scales_of(DNNL_ARG_DST), zero_points_of(DNNL_ARG_SRC),
                                     zero_points_of(DNNL_ARG_DST)});
    declare_epilogue(operation);
}

void lower(const Operation &operation, Plan &plan) {
    if (!operation.find(DNNL_ARG_DST)) return;
    Map map{whole(shape_of(operation.desc(DNNL_ARG_DST))), {}};
    store_result(operation, load_dequantized(operation, map.expression, DNNL_ARG_SRC));
    plan.steps.emplace_back(std::move(map));
}

} // namespace

Operation reorder(const MemoryDesc &src, const MemoryDesc &dst, const Attributes &attributes) {
    require(!is_any(src) && !is_any(dst), is_any(src) ? "src" : "dst", " has format any; a reorder needs both layouts");
    require(dst.format != dnnl_format_kind_host_scalar, "dst cannot be a host scalar");
    Operation operation{dnnl_reorder, attributes, {}, check, lower};
    operation.declare(DNNL_ARG_SRC, src);
    operation.declare(DNNL_ARG_DST, dst, true);
    check(operation);
    return operation;
}

} // namespace spinel::ops
