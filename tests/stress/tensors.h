// Descriptors, attributes and data for the driver's primitives.
#pragma once

#include "stress/driver.h"

namespace spinel::stress {

using Desc = const_dnnl_memory_desc_t;
using Type = dnnl_data_type_t;

class Tensors {
public:
    explicit Tensors(Driver &driver) : driver_(driver) {}

    Type any_type();
    Type float_type() { return driver_.one_in(4) ? driver_.pick({dnnl_bf16, dnnl_f16}) : dnnl_f32; }
    /// Of any layout, also `any` where that is `open`.
    Desc desc(const char *name, Dims dims, Type type, bool open = false);
    Desc plain(const Dims &dims, Type type);
    Dims dims_of(Desc desc);
    /// Some extents become 1.
    Dims broadcast(Dims dims);

    /// With random post-ops for this dst, if it has any dimensions.
    dnnl_primitive_attr_t attributes(const Dims &dst = {});
    /// Perhaps adds scales and zero points for an argument, which may vary along the axes in `mask`.
    void quantize(dnnl_primitive_attr_t attributes, int argument, const Dims &dims, Type type, int mask,
                  bool grouped = false);

    /// Runs a primitive. Its arguments start as they were after the one before, or else as small numbers.
    void run(const_dnnl_primitive_desc_t pd);
    bool positive = false;    // whether those numbers are
    bool adds_axis = false;   // whether simple tensors get a last axis of 1
    bool keeps_types = false; // whether they keep narrow floats, since the results depend much on those

private:
    template <class T> T query(Desc desc, dnnl_query_t what);
    dnnl_memory_t memory(Desc desc, void *handle);
    void reorder(dnnl_memory_t from, dnnl_memory_t to);

    Driver &driver_;
    std::map<int, Desc> parameters_; // the arguments that no query describes
    dnnl_memory_t workspace_ = nullptr;
    bool too_large_ = false;
};

} // namespace spinel::stress
