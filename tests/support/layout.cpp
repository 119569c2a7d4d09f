#include "support/layout.h"

#include <algorithm>
#include <cctype>
#include <functional>
#include <numeric>
#include <utility>

#include "oneapi/dnnl/dnnl_debug.h"

namespace spinel::test {
namespace {

/// `base` plus the sum over the axes of term(axis, index on that axis), for each index in row-major order.
std::vector<int64_t> sum_over_axes(const Dims &dims, int64_t base, const std::function<int64_t(int, int64_t)> &term) {
    std::vector<int64_t> sums = {base};
    for (int axis = 0; axis < std::ssize(dims); ++axis) {
        std::vector<int64_t> terms(dims[axis]), longer;
        for (int64_t i = 0; i < dims[axis]; ++i) terms[i] = term(axis, i);
        longer.reserve(sums.size() * terms.size());
        for (const int64_t sum : sums) {
            for (const int64_t t : terms) longer.push_back(sum + t);
        }
        sums = std::move(longer);
    }
    return sums;
}

TagInfo parse(dnnl_format_tag_t tag) {
    TagInfo info{static_cast<Tag>(tag), dnnl_fmt_tag2str(tag), {}, {}, {}};
    int64_t number = 0;
    for (const unsigned char c : info.name) {
        if (std::isdigit(c)) {
            number = number * 10 + (c - '0');
        } else if (number == 0) {
            info.axes.push_back(std::tolower(c) - 'a');
        } else {
            info.block_sizes.push_back(std::exchange(number, 0));
            info.block_axes.push_back(c - 'a');
        }
    }
    return info;
}

/// Rows of 4-bit elements start on a byte.
int64_t whole_bytes(int64_t elements, Type type) { return bits_of(type) == 4 ? (elements + 1) / 2 * 2 : elements; }

Desc strided(const Dims &dims, Type type, const std::vector<int> &order, const std::function<int64_t()> &gap) {
    Dims strides(dims.size());
    int64_t stride = 1;
    for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
        stride += gap();
        strides[*axis] = stride == 1 ? 1 : whole_bytes(stride, type);
        stride = strides[*axis] * std::max<int64_t>(dims[*axis], 1);
    }
    return {dims, type, strides};
}

std::vector<int> in_order(size_t rank) {
    std::vector<int> order(rank);
    std::iota(order.begin(), order.end(), 0);
    return order;
}

Desc random_strides(Random &random, const Dims &dims, Type type, bool gaps) {
    std::vector<int> order = random.chance(0.3) ? random.permutation(dims.size()) : in_order(dims.size());
    if (dims.size() > 1 && random.chance(0.4)) std::swap(order.back(), order[dims.size() - 2]);
    bool innermost = true;
    return strided(dims, type, order, [&]() -> int64_t {
        if (std::exchange(innermost, false)) return gaps && random.chance(0.15) ? random.integer(1, 2) : 0;
        return gaps && random.chance(0.6) ? random.integer(1, 9) : 0;
    });
}

Desc random_submemory(Random &random, const Dims &dims, Type type) {
    Dims parent = dims, origin(dims.size());
    for (size_t axis = 0; axis < dims.size(); ++axis) {
        if (random.chance(axis + 2 < dims.size() ? 0.7 : 0.2)) continue;
        origin[axis] = whole_bytes(random.integer(0, 2), type);
        parent[axis] += origin[axis] + random.integer(0, 1);
    }
    return random_strides(random, parent, type, false).submemory_desc(dims, origin);
}

Desc random_blocked(Random &random, const Dims &dims, Type type) {
    for (int attempt = 0; attempt < 200; ++attempt) {
        const TagInfo &info = all_tags()[random.bits() % all_tags().size()];
        if (info.axes.size() != dims.size() || info.block_sizes.empty()) continue;
        const Desc desc(dims, type, info.tag);
        if (volume(desc.get_padded_dims()) <= 2 * volume(dims) + 20000) return desc;
    }
    return row_major(dims, type);
}

} // namespace

int64_t volume(const Dims &dims) { return std::accumulate(dims.begin(), dims.end(), int64_t{1}, std::multiplies()); }

Dims masked(Dims dims, int mask) {
    for (size_t axis = 0; axis < dims.size(); ++axis) {
        if (!(mask >> axis & 1)) dims[axis] = 1;
    }
    return dims;
}

std::string describe(const Dims &dims) {
    std::string text = "{";
    for (const int64_t dim : dims) text += (text.size() > 1 ? ", " : "") + std::to_string(dim);
    return text + "}";
}

std::string describe(const Desc &desc) {
    if (desc.is_zero()) return "none";
    std::string text = name_of(desc.get_data_type()) + describe(desc.get_dims());
    if (desc.get_format_kind() != dnnl::memory::format_kind::blocked) return text;
    text += " strides " + describe(desc.get_strides());
    if (desc.get_submemory_offset()) text += " offset " + std::to_string(desc.get_submemory_offset());
    if (desc.get_inner_nblks()) {
        text += " blocks " + describe(desc.get_inner_blks()) + " on axes " + describe(desc.get_inner_idxs());
    }
    return text;
}

std::vector<int64_t> element_offsets(const Desc &desc, const Dims &dims) {
    const Dims strides = desc.get_strides(), sizes = desc.get_inner_blks(), axes = desc.get_inner_idxs();
    return sum_over_axes(dims, desc.get_submemory_offset(), [&](int axis, int64_t index) {
        int64_t offset = 0, step = 1;
        for (size_t block = sizes.size(); block-- > 0; step *= sizes[block]) {
            if (axes[block] != axis) continue;
            offset += index % sizes[block] * step;
            index /= sizes[block];
        }
        return offset + index * strides[axis];
    });
}

std::vector<int64_t> covering_positions(const Dims &part, const Dims &full) {
    Dims strides(part.size(), 1);
    for (size_t axis = part.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * part[axis];
    return sum_over_axes(full, 0, [&](int axis, int64_t i) { return i / (full[axis] / part[axis]) * strides[axis]; });
}

int64_t TagInfo::block_on(int axis) const {
    int64_t size = 1;
    for (size_t i = 0; i < block_sizes.size(); ++i) size *= block_axes[i] == axis ? block_sizes[i] : 1;
    return size;
}

const std::vector<TagInfo> &all_tags() {
    static const std::vector<TagInfo> tags = [] {
        std::vector<TagInfo> list;
        for (int tag = dnnl_a; tag < dnnl_format_tag_last; ++tag) {
            list.push_back(parse(static_cast<dnnl_format_tag_t>(tag)));
        }
        return list;
    }();
    return tags;
}

Desc with_placeholders(const Desc &desc, int axes) {
    Dims dims = desc.get_dims(), strides = desc.get_strides();
    for (size_t axis = 0; axis < dims.size(); ++axis) {
        if (strides[axis] != 1 || dims[axis] == 1) strides[axis] = DNNL_RUNTIME_DIM_VAL;
        if (axes >> axis & 1) dims[axis] = DNNL_RUNTIME_DIM_VAL;
    }
    return {dims, desc.get_data_type(), strides};
}

Desc row_major(const Dims &dims, Type type) {
    return strided(dims, type, in_order(dims.size()), [] { return 0; });
}

Desc random_layout(Random &random, const Dims &dims, Type type, Layouts up_to) {
    using enum Layouts;
    const Layouts kind = random.pick({row_major, row_major, permuted, permuted, strided, strided, submemory, blocked});
    switch (std::min(kind, up_to)) {
    case permuted: return random_strides(random, dims, type, false);
    case strided: return random_strides(random, dims, type, true);
    case submemory: return random_submemory(random, dims, type);
    case blocked: return random_blocked(random, dims, type);
    default: return test::row_major(dims, type);
    }
}

} // namespace spinel::test
