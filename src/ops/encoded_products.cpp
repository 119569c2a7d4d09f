#include "ops/encoded_products.hpp"

#include "ops/declare.hpp"
#include "ops/quantization.hpp"
#include "ops/steps.hpp"

namespace spinel::ops {
namespace {

int sparse_side(const Operation &operation) {
    return is_sparse(operation.desc(DNNL_ARG_SRC))       ? DNNL_ARG_SRC
           : is_sparse(operation.desc(DNNL_ARG_WEIGHTS)) ? DNNL_ARG_WEIGHTS
                                                         : 0;
}

} // namespace

void check_encodings(const Operation &operation) {
    const MemoryDesc &src = operation.desc(DNNL_ARG_SRC), &dst = operation.desc(DNNL_ARG_DST);
    const int sparse = sparse_side(operation);
    for (const Argument &argument : operation.arguments) {
        const MemoryDesc &desc = argument.desc;
        require_support(!is_sparse(desc) || argument.id == sparse, ArgumentName{argument.id},
                        " cannot be sparse: only one of src and the weights can");
        require(!is_grouped(desc) || (desc.encoding == src.encoding && argument.id != DNNL_ARG_WEIGHTS),
                ArgumentName{argument.id}, " is grouped, but only src and the tensors with its rows and groups can be");
        require_support(!argument.part || desc.type == dnnl_s32, "the indices of ", ArgumentName{argument.id},
                        " have type ", desc.type, "; expected s32");
    }
    if (!sparse && !is_grouped(src)) return;
    const Quantization *dst_scales = quantization_of(operation.attributes, scales_of(DNNL_ARG_DST));
    require_support(!operation.has_runtime_values() && !(dst_scales && dst_scales->dynamic()),
                    "a sparse or grouped product takes no run-time dimensions or computed scales");
    require_support(std::max({src.encoding.count, operation.desc(sparse).encoding.count, src.dims[0]}) < 1U << 31,
                    "indices of type s32 cannot count 2^31 entries, groups or rows");
    if (!sparse) return;
    require_support(dst.rank == 2, "a sparse product has 2 dimensions, not ", dst.rank);
    for (const int id : {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS}) {
        const DataType type = operation.desc(id).type;
        const Operand scale = parameter(operation, scales_of(id));
        require_support(!is_integer(type) && type != dnnl_f64,
                        "a sparse product takes floating-point types up to f32, not ", type);
        require_support(!operation.find(zero_points_of(id)) && !scale.layout.varies_along(id == DNNL_ARG_SRC ? 2 : 1),
                        "a sparse product takes no zero points, and no scales that vary along K");
    }
}

void check_grouped_shapes(const MemoryDesc &src, const MemoryDesc &weights, const MemoryDesc &bias,
                          const MemoryDesc &dst) {
    const Dim groups = src.encoding.count;
    require_support(src.encoding.axis == 0, "only dimension 0 of a grouped src can vary");
    require(dst.encoding == src.encoding, "src has ", groups, " groups, so dst must be grouped in the same way");
    require_shape(DNNL_ARG_WEIGHTS, weights, std::array{groups, src.dims[1], dst.dims[1]});
    require_shape(DNNL_ARG_DST, dst, std::array{src.dims[0], dst.dims[1]});
    if (!is_absent(bias))
        require_shape(DNNL_ARG_BIAS, bias,
                      std::array{bias.dims[0] == 1 ? 1 : groups, bias.dims[1] == 1 ? 1 : dst.dims[1]});
}

void add_group_axis(const Operation &operation, Contract &product) {
    const auto add_axis = [&](Operand &operand) {
        std::vector<Axis> &axes = operand.layout.axes;
        const auto argument = std::ranges::find(operation.arguments, operand.buffer, &Argument::buffer);
        const bool by_group =
            argument != operation.arguments.end()
            && (argument->id == DNNL_ARG_BIAS
                || (argument->id >= DNNL_ARG_ATTR_MULTIPLE_POST_OP_BASE && argument->desc.dims[0] != product.m));
        if (axes.size() == 2) axes.insert(axes.begin() + by_group, Axis());
    };
    for_each_operand(product.a, add_axis), product.epilogue.for_each_operand(add_axis);
    product.ends = operation.operand(DNNL_ARG_SRC, 1);
}

void add_sparse(const Operation &operation, Contract product, Plan &plan) {
    const int id = sparse_side(operation);
    const Encoding &encoding = operation.desc(id).encoding;
    const bool compressed = encoding.kind == dnnl_csr, transposed = id == DNNL_ARG_WEIGHTS;
    if (transposed) product.swap_sides();
    if (product.m == 0 || product.n == 0 || product.k == 0) return void(plan.steps.emplace_back(std::move(product)));
    Operand values = product.a.values, dense = product.b.values;
    values.layout.axes = {1};
    if (const std::array dims{encoding.count}; values.type != dnnl_f32) {
        const Operand given = std::exchange(values, plan.scratch.place(dims, dnnl_f32));
        add_copy(plan, dims, given, values);
    }
    const bool readable = one_of(dense.type, dnnl_f32, dnnl_bf16, dnnl_f16);
    if (!readable || !(dense.layout.axes[0].is(1) || product.n == 1) || !dense.layout.axes[1].affine()) {
        Operand copy = plan.scratch.place(std::array{product.k, product.n}, readable ? dense.type : dnnl_f32);
        std::swap(copy.layout.axes[0], copy.layout.axes[1]);
        add_copy(plan, std::array{product.n, product.k}, std::exchange(dense, copy), copy);
    }
    plan.steps.emplace_back(Sparse{product.m, product.n, product.k, encoding.count, values,
                                   operation.operand(id, compressed ? 2 : 1), operation.operand(id, compressed ? 1 : 2),
                                   compressed, transposed, dense, std::move(product.epilogue)});
}

} // namespace spinel::ops
