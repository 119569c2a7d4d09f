// Part of dnnl.hpp: the primitives that move data: reorder, concat and shuffle.
#pragma once

#include "oneapi/dnnl/detail/primitive_desc.hpp"

namespace dnnl {

/// A copy that may change layout, type and engine.
struct reorder : public primitive {
    struct primitive_desc : public primitive_desc_base {
        using primitive_desc_base::primitive_desc_base;
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt(pd, kind::reorder); }
        primitive_desc(const engine &src_engine, const memory::desc &src, const engine &dst_engine,
                       const memory::desc &dst, const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("reorder", allow_empty, dnnl_reorder_primitive_desc_create, src, src_engine, dst, dst_engine,
                        attr);
        }
        primitive_desc(const memory &src, const memory &dst, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false)
            : primitive_desc(src.get_engine(), src.get_desc(), dst.get_engine(), dst.get_desc(), attr, allow_empty) {}

        engine get_src_engine() const { return query_engine(query::reorder_src_engine); }
        engine get_dst_engine() const { return query_engine(query::reorder_dst_engine); }
    };

    SPINEL_PRIMITIVE_CONSTRUCTORS(reorder)
    reorder(const memory &src, const memory &dst, const primitive_attr &attr = primitive_attr())
        : reorder(primitive_desc(src, dst, attr)) {}

    using primitive::execute;
    void execute(const stream &astream, memory &src, memory &dst) const {
        const dnnl_exec_arg_t list[] = {{DNNL_ARG_FROM, src.get(true)}, {DNNL_ARG_TO, dst.get(true)}};
        execute_list(astream, 2, list);
    }
};

/// Joins the sources along `axis`. Source i comes as DNNL_ARG_MULTIPLE_SRC + i.
struct concat : public primitive {
    struct primitive_desc : public primitive_desc_base {
        using primitive_desc_base::primitive_desc_base;
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt(pd, kind::concat); }
        primitive_desc(const engine &eng, int axis, const std::vector<memory::desc> &srcs,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("concat", allow_empty, dnnl_concat_primitive_desc_create, eng, nullptr, srcs.size(), axis,
                        convert_to_c(srcs), attr);
        }
        primitive_desc(const engine &eng, const memory::desc &dst, int axis, const std::vector<memory::desc> &srcs,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("concat", allow_empty, dnnl_concat_primitive_desc_create, eng, dst, srcs.size(), axis,
                        convert_to_c(srcs), attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(concat)
};

/// Views `axis` as a matrix with a side of `group_size`, and transposes it.
struct shuffle_forward : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt_forward(pd, kind::shuffle); }
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &src, const memory::desc &dst, int axis,
                       int group_size, const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("shuffle_forward", allow_empty, dnnl_shuffle_forward_primitive_desc_create, eng, prop, src, dst,
                        axis, group_size, attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(shuffle_forward)
};

struct shuffle_backward : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt(pd, kind::shuffle, prop_kind::backward_data); }
        primitive_desc(const engine &eng, const memory::desc &diff_src, const memory::desc &diff_dst, int axis,
                       int group_size, const shuffle_forward::primitive_desc &hint,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("shuffle_backward", allow_empty, dnnl_shuffle_backward_primitive_desc_create, eng, diff_src,
                        diff_dst, axis, group_size, hint, attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(shuffle_backward)
};

} // namespace dnnl
