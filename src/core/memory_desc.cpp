#include "core/memory_desc.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <numeric>

#include "core/error.hpp"

namespace spinel {
namespace {

using Order = std::array<int, max_rank>;
constexpr Order natural_order{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};

// No machine addresses more, and the room above keeps sums of offsets from overflowing.
constexpr Dim most_elements = Dim{1} << 56;
void check_addressable(Dim elements) {
    require(elements <= most_elements, "a tensor spans ", elements, " elements, which overflows the limit of 2^56");
}

void check_shape(Shape dims, DataType type) {
    require(!dims.empty() && dims.size() <= max_rank, "ndims is ", dims.size(), "; expected 1 to ", max_rank);
    require(is_tensor_type(type), "the data type ", type, " is not one that a tensor can have");
    Dim volume = 1;
    for (size_t axis = 0; axis < dims.size(); ++axis) {
        if (dims[axis] == runtime_dim) continue;
        require(dims[axis] >= 0, "dims[", axis, "] is ", dims[axis], "; a dimension cannot be negative");
        volume = checked_product(volume, std::max<Dim>(dims[axis], 1));
    }
    check_addressable(volume);
}

MemoryDesc unarranged_desc(Shape dims, DataType type, dnnl_format_kind_t format) {
    check_shape(dims, type);
    MemoryDesc desc{.rank = int(dims.size()), .type = type, .format = format};
    std::ranges::copy(dims, desc.dims);
    std::ranges::copy(dims, desc.padded_dims);
    return desc;
}

Dim block_volume(const MemoryDesc &desc) {
    return std::accumulate(desc.block_sizes, desc.block_sizes + desc.block_count, Dim{1}, checked_product);
}

Dim blocks_along(const MemoryDesc &desc, int axis) { return ceil_div(desc.padded_dims[axis], block_of(desc, axis)); }

// The axes, outermost first. Of two with the same stride, the one with a single block is the inner one.
Order order_of(const MemoryDesc &desc) {
    Order order = natural_order;
    std::stable_sort(order.begin(), order.begin() + desc.rank, [&](int a, int b) {
        return std::pair(desc.strides[a], blocks_along(desc, a) > 1)
               > std::pair(desc.strides[b], blocks_along(desc, b) > 1);
    });
    return order;
}

// Each axis must step over the whole of those inside it, unless it has one block or broadcasts.
void check_strides(const MemoryDesc &desc) {
    const Order order = order_of(desc);
    Dim extent = block_volume(desc);
    for (int i = desc.rank; i-- > 0;) {
        const int axis = order[i];
        const Dim stride = desc.strides[axis], count = blocks_along(desc, axis);
        if (count == 1 || stride == 0) continue;
        require(stride >= extent, "strides[", axis, "] is ", stride, "; expected 0, or at least ", extent,
                " so that the axes do not overlap");
        extent = checked_product(stride, count);
    }
    check_addressable(checked_sum(desc.offset, extent));
}

} // namespace

void validate(const MemoryDesc &desc) {
    if (is_absent(desc)) return;
    check_shape(shape_of(desc), desc.type);
    require(one_of(desc.format, dnnl_blocked, dnnl_format_kind_any, dnnl_format_kind_host_scalar), "the format kind ",
            int(desc.format), " is unknown");
    require(desc.format != dnnl_format_kind_host_scalar || equivalent(desc, host_scalar_desc(desc.type)),
            "a host scalar must be a single element");
    require(desc.offset >= 0, "the offset ", desc.offset, " is negative");
    require(desc.block_count >= 0 && desc.block_count <= max_rank, "the block count ", desc.block_count,
            " is out of range");
    for (int i = 0; i < desc.block_count; ++i)
        require(desc.block_sizes[i] > 0 && desc.block_axes[i] >= 0 && desc.block_axes[i] < desc.rank, "block ", i,
                " is invalid");
    const Dim block = block_volume(desc);
    for (int axis = 0; axis < desc.rank; ++axis) {
        const Dim dim = desc.dims[axis], padded = desc.padded_dims[axis];
        require(dim == runtime_dim ? padded == dim : padded >= dim, "padded_dims[", axis, "] is less than dims[", axis,
                "]");
        checked_sum(padded, block); // so that padding to whole blocks cannot overflow
    }
    if (desc.format == dnnl_blocked && !has_runtime_values(desc) && !is_empty(desc)) check_strides(desc);
}

MemoryDesc blocked_desc(Shape dims, DataType type, std::span<const int> order, std::span<const Block> blocks) {
    MemoryDesc desc = unarranged_desc(dims, type, dnnl_blocked);
    for (const Block &block : blocks) {
        desc.block_axes[desc.block_count] = block.axis;
        desc.block_sizes[desc.block_count++] = block.size;
    }
    Dim stride = block_volume(desc);
    for (int i = desc.rank; i-- > 0;) {
        const int axis = order[i];
        desc.strides[axis] = stride;
        if (dims[axis] == runtime_dim) {
            stride = runtime_dim;
            continue;
        }
        const Dim block = block_of(desc, axis), count = checked_sum(dims[axis], block - 1) / block;
        desc.padded_dims[axis] = count * block;
        if (stride != runtime_dim && count != 0) stride = checked_product(stride, count);
    }
    if (stride != runtime_dim) check_addressable(stride);
    return desc;
}

MemoryDesc plain_desc(Shape dims, DataType type) { return blocked_desc(dims, type, natural_order); }

MemoryDesc named_desc(Shape dims, DataType type, std::string_view name) {
    const auto axis_of = [](char letter) { return std::tolower(letter) - 'a'; };
    const size_t rank = std::min(name.find_first_of("0123456789"), name.size());
    require(rank == dims.size(), "the format tag ", name, " has ", rank, " dimensions, but ndims is ", dims.size());
    Order order{};
    std::transform(name.begin(), name.begin() + rank, order.begin(), axis_of);
    require(std::is_permutation(order.begin(), order.begin() + rank, natural_order.begin()), "the format tag ", name,
            " does not name each axis once");
    Dim room = 1 << 20;
    std::vector<Block> blocks;
    for (const char *at = name.data() + rank, *end = name.data() + name.size(); at < end; ++at) {
        Dim size = 0;
        at = std::from_chars(at, end, size).ptr;
        require(at < end && size_t(*at - 'a') < rank && size > 1 && (room /= size) > 0 && blocks.size() < max_rank,
                "the format tag ", name, " has a malformed block, or blocks of more than 2^20 elements");
        blocks.push_back({axis_of(*at), size});
    }
    return blocked_desc(dims, type, order, blocks);
}

MemoryDesc tagged_desc(Shape dims, DataType type, dnnl_format_tag_t tag) {
    if (tag == dnnl_format_tag_any) {
        require(std::ranges::count(dims, runtime_dim) == 0, "the format tag any cannot have run-time dimensions");
        return unarranged_desc(dims, type, dnnl_format_kind_any);
    }
    return named_desc(dims, type, dnnl_fmt_tag2str(tag));
}

MemoryDesc strided_desc(Shape dims, DataType type, const Dim *strides) {
    if (!strides) return plain_desc(dims, type);
    MemoryDesc desc = unarranged_desc(dims, type, dnnl_blocked);
    std::copy_n(strides, desc.rank, desc.strides);
    validate(desc);
    return desc;
}

MemoryDesc host_scalar_desc(DataType type) {
    MemoryDesc desc = plain_desc(std::array{Dim{1}}, type);
    desc.format = dnnl_format_kind_host_scalar;
    return desc;
}

MemoryDesc desc_like(Shape dims, DataType type, const MemoryDesc &model) {
    if (has_runtime_values(model)) return plain_desc(dims, type);
    std::vector<Block> blocks(model.block_count);
    for (int i = 0; i < model.block_count; ++i) blocks[i] = {int(model.block_axes[i]), model.block_sizes[i]};
    return blocked_desc(dims, type, order_of(model), blocks);
}

bool is_empty(const MemoryDesc &desc) { return std::ranges::count(shape_of(desc), 0) != 0; }

bool has_runtime_values(const MemoryDesc &desc) {
    for (int axis = 0; axis < desc.rank; ++axis)
        if (desc.dims[axis] == runtime_dim || desc.strides[axis] == runtime_dim) return true;
    return false;
}

Dim block_of(const MemoryDesc &desc, int axis) {
    Dim product = 1;
    for (int i = 0; i < desc.block_count; ++i)
        if (desc.block_axes[i] == axis) product *= desc.block_sizes[i];
    return product;
}

size_t size_in_bytes(const MemoryDesc &desc) {
    if (desc.format == dnnl_format_kind_sparse) return bytes_of(desc.type, desc.encoding.count);
    if (!one_of(desc.format, dnnl_blocked, dnnl_format_kind_host_scalar) || is_empty(desc)) return 0;
    if (has_runtime_values(desc)) return DNNL_RUNTIME_SIZE_VAL;
    Dim elements = block_volume(desc);
    for (int axis = 0; axis < desc.rank; ++axis)
        if (const Dim count = blocks_along(desc, axis); count > 1)
            elements = std::max(elements, count * desc.strides[axis]);
    return bytes_of(desc.type, elements);
}

Dim reach_in_bytes(const MemoryDesc &desc) {
    if (size_in_bytes(desc) == 0 || has_runtime_values(desc)) return 0;
    if (desc.format == dnnl_format_kind_sparse) return Dim(size_in_bytes(desc));
    const Layout layout = layout_of(desc);
    Dim last = layout.offset;
    for (int axis = 0; axis < desc.rank; ++axis) last += layout.axes[axis].offset(desc.padded_dims[axis] - 1);
    return bytes_of(desc.type, last + 1);
}

Layout layout_of(const MemoryDesc &desc) {
    Layout layout{desc.offset, std::vector<Axis>(desc.rank)};
    const bool empty = is_empty(desc);
    for (int axis = 0; axis < desc.rank; ++axis) {
        if (desc.padded_dims[axis] == 1) continue;
        std::vector<Axis::Factor> factors;
        Dim stride = 1;
        for (int i = desc.block_count; i-- > 0; stride *= desc.block_sizes[i])
            if (desc.block_axes[i] == axis) factors.push_back({desc.block_sizes[i], stride});
        // A stride that leads to no element may be any number.
        layout.axes[axis] = Axis(factors, std::min(desc.strides[axis], empty ? 1 : most_elements));
    }
    return layout;
}

bool equivalent(const MemoryDesc &a, const MemoryDesc &b) {
    if (is_absent(a) || is_absent(b)) return a.rank == b.rank;
    if (std::tie(a.rank, a.type, a.format, a.offset, a.block_count, a.encoding)
        != std::tie(b.rank, b.type, b.format, b.offset, b.block_count, b.encoding))
        return false;
    for (int axis = 0; axis < a.rank; ++axis)
        if (a.dims[axis] != b.dims[axis] || a.padded_dims[axis] != b.padded_dims[axis]
            || (a.padded_dims[axis] != 1 && a.strides[axis] != b.strides[axis]))
            return false;
    return std::equal(a.block_sizes, a.block_sizes + a.block_count, b.block_sizes)
           && std::equal(a.block_axes, a.block_axes + a.block_count, b.block_axes);
}

std::ostream &operator<<(std::ostream &out, Extents extents) {
    for (size_t axis = 0; axis < extents.dims.size(); ++axis) {
        if (axis) out << 'x';
        extents.dims[axis] == runtime_dim ? out << '*' : out << extents.dims[axis];
    }
    return out;
}

} // namespace spinel
