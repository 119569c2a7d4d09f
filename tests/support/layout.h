// Where the elements of a memory descriptor lie, and random descriptors of every kind.
#pragma once

#include <string>

#include "support/codec.h"
#include "support/random.h"

namespace spinel::test {

using Desc = dnnl::memory::desc;
using Dims = dnnl::memory::dims;
using Tag = dnnl::memory::format_tag;

int64_t volume(const Dims &dims);
/// `dims` with a 1 on each axis that `mask` leaves out.
Dims masked(Dims dims, int mask);
std::string describe(const Dims &dims);
std::string describe(const Desc &desc);

/// The offset, in elements, of each index below `dims`, in row-major order. Uses only the descriptor's queries.
std::vector<int64_t> element_offsets(const Desc &desc, const Dims &dims);
/// For each index below `full`, the row-major position of the element of `part` that covers it. An extent of `part`
/// divides that of `full`, so this is both broadcasting and grouping.
std::vector<int64_t> covering_positions(const Dims &part, const Dims &full);

/// A format tag as its name spells it: "aBc8b" has the axes {0, 1, 2}, and a block of 8 on axis 1.
struct TagInfo {
    Tag tag;
    std::string name;
    std::vector<int> axes; // outermost first, like the blocks
    Dims block_sizes, block_axes;

    int64_t block_on(int axis) const;
};
const std::vector<TagInfo> &all_tags();

/// Each kind includes those before it.
enum class Layouts : uint8_t { row_major, permuted, strided, submemory, blocked };

/// `desc` with run-time placeholders for all strides but a unit one, and for the extents on `axes`.
Desc with_placeholders(const Desc &desc, int axes);

Desc row_major(const Dims &dims, Type type);
Desc random_layout(Random &random, const Dims &dims, Type type, Layouts up_to = Layouts::blocked);

} // namespace spinel::test
