#include "core/desc_views.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"

namespace spinel {
namespace {

void require_static_tensor(const MemoryDesc &desc, const char *action) {
    require(!desc.encoding, "cannot ", action, " a sparse or grouped descriptor");
    require(!is_absent(desc) && one_of(desc.format, dnnl_blocked, dnnl_format_kind_any), "cannot ", action,
            " a descriptor that is empty or has no format");
    require(!has_runtime_values(desc), "cannot ", action, " a descriptor with run-time dimensions or strides");
}

Dim nonzero_volume(Shape dims) {
    Dim volume = 1;
    for (const Dim dim : dims) volume *= std::max<Dim>(dim, 1);
    return volume;
}

void move_axis(const MemoryDesc &from, int axis, MemoryDesc &to, int new_axis) {
    to.dims[new_axis] = from.dims[axis];
    to.padded_dims[new_axis] = from.padded_dims[axis];
    to.strides[new_axis] = from.strides[axis];
    for (int i = 0; i < from.block_count; ++i)
        if (from.block_axes[i] == axis) to.block_axes[i] = new_axis;
}

} // namespace

MemoryDesc submemory(const MemoryDesc &parent, const Dim *dims, const Dim *offsets) {
    require_support(!parent.encoding, "the parent of a submemory cannot be sparse or grouped");
    require_support(!has_runtime_values(parent), "the parent of a submemory cannot have run-time values");
    for (int axis = 0; axis < parent.rank; ++axis) {
        const Dim dim = dims[axis], first = offsets[axis];
        require_support(dim != runtime_dim && first != runtime_dim, "a submemory cannot have run-time dimensions");
        require(dim >= 0 && first >= 0 && dim <= parent.dims[axis] - first, "a submemory with dims[", axis, "] = ", dim,
                " at offset ", first, " does not fit in the parent's ", parent.dims[axis]);
    }
    require_support(parent.format == dnnl_blocked, "the parent of a submemory has the format kind ",
                    dnnl_fmt_kind2str(parent.format), "; expected blocked");
    MemoryDesc view = parent;
    for (int axis = 0; axis < parent.rank; ++axis) {
        const Dim dim = dims[axis], first = offsets[axis], block = block_of(parent, axis);
        const bool at_end = first + dim == parent.dims[axis];
        require_support(first % block == 0 && (at_end || dim % block == 0 || dim < block), "a submemory with dims[",
                        axis, "] = ", dim, " at offset ", first, " cuts through blocks of ", block);
        view.dims[axis] = dim;
        view.padded_dims[axis] = at_end ? parent.padded_dims[axis] - first : dim;
        const Dim skipped = checked_product(first / block, std::max<Dim>(parent.strides[axis], 0));
        view.offset = checked_sum(view.offset, skipped);
    }
    return view;
}

// Walks both shapes from the innermost axis, pairing the shortest stretches of equal volume.
MemoryDesc reshape(const MemoryDesc &desc, Shape dims) {
    require_static_tensor(desc, "reshape");
    MemoryDesc result = tagged_desc(dims, desc.type, dnnl_format_tag_any);
    const auto expect = [&](bool condition, const char *cause) {
        require(condition, "cannot reshape ", extents_of(desc), " to ", Extents{dims}, ": ", cause);
    };
    expect(
        !dims.empty() && nonzero_volume(dims) == nonzero_volume(shape_of(desc)) && is_empty(desc) == is_empty(result),
        "the volumes differ");
    if (is_any(desc)) return result;

    result.format = desc.format, result.offset = desc.offset, result.block_count = desc.block_count;
    std::ranges::copy(desc.block_sizes, result.block_sizes);
    Dim next_stride = 1;
    for (int i = 0; i < desc.block_count; ++i) next_stride *= desc.block_sizes[i];
    for (int from = desc.rank - 1, to = result.rank - 1; from >= 0 || to >= 0;) {
        if (from >= 0 && desc.padded_dims[from] == 1 && block_of(desc, from) == 1) {
            next_stride = desc.strides[from--];
        } else if (from >= 0 && to >= 0 && desc.dims[from] == dims[to]) {
            next_stride = desc.strides[from] * ceil_div(desc.padded_dims[from], block_of(desc, from));
            move_axis(desc, from--, result, to--);
        } else if (to >= 0 && dims[to] == 1) {
            result.strides[to--] = next_stride;
        } else {
            expect(from >= 0 && to >= 0, "a padded or empty axis has no counterpart");
            next_stride = desc.strides[from];
            Dim taken = 1, given = 1;
            const Dim first_stride = next_stride;
            do {
                if (taken <= given) {
                    expect(from >= 0 && desc.dims[from] != 0, "an empty axis has no counterpart");
                    expect(block_of(desc, from) == 1, "a blocked axis cannot be split or joined");
                    expect(desc.dims[from] == 1 || desc.strides[from] == first_stride * taken,
                           "the axes to join are not adjacent in memory");
                    taken *= desc.dims[from--];
                } else {
                    expect(to >= 0 && dims[to] != 0, "an empty axis has no counterpart");
                    result.strides[to] = next_stride;
                    next_stride *= dims[to], given *= dims[to--];
                }
            } while (taken != given);
        }
    }
    return result;
}

MemoryDesc permute_axes(const MemoryDesc &desc, const int *permutation) {
    require_static_tensor(desc, "permute");
    MemoryDesc result = desc;
    std::array<bool, max_rank> used{};
    for (int axis = 0; axis < desc.rank; ++axis) {
        const int to = permutation[axis];
        require(to >= 0 && to < desc.rank && !std::exchange(used[to], true), "permutation[", axis, "] is ", to,
                "; expected each of 0 to ", desc.rank - 1, " once");
        move_axis(desc, axis, result, to);
    }
    return result;
}

} // namespace spinel
