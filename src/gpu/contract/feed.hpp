// How Hopper's copy engine reads one side of a product: as a matrix, or as the windows of an image.
#pragma once

#include "gpu/contract/product_writer.hpp"

namespace spinel::gpu {

// An image with adjacent channels, whose windows are a side: its rows are their positions, image by image, and K is the
// channels and then the taps.
struct Image {
    Dim offset, channels, count, stride;
};
std::optional<Image> image_of(const Contract &step, const Contract::Side &side);

// K as the copy engine walks it. No tile spans two taps of an image: it ends in zeros instead, on both sides.
struct Depth {
    explicit Depth(const Contract &step);
    Dim padded() const { return round_up(run, tile) * runs; }

    Dim tile, run, runs = 1;
};

class Feed {
public:
    // Nothing if the copy engine cannot read the side.
    static std::optional<Feed> of(const Contract &step, const Contract::Side &side, const Generation &generation);

    // If not, a tile is squares of 64 lines, with the rows along the lines.
    bool along_k() const { return along_k_; }
    // What a descriptor of wgmma adds for each quarter of a tile along K.
    Dim quarter() const { return along_k_ ? 2 : 128; }
    // Adds the kernel's parameter, for tiles of `rows` that `cluster` blocks load together.
    void declare(Writer &writer, Dim rows, Dim cluster);
    // Prints the copies of the share of block `rank`. They arrive at `offset` in every block of the cluster.
    void copy(Writer &writer, const Texts &batch, const Text &first_row, const Text &step, const Text &rank,
              const Text &offset, const Text &barrier) const;

private:
    Feed(const Contract &step, const Contract::Side &side) : side_(&side), depth_(step), map_{side.values} {}
    bool describe_matrix(const Contract &step, Dim rows);
    bool describe_windows(const Contract &step);

    const Contract::Side *side_;
    Depth depth_;
    TensorMap map_;
    bool along_k_ = true;
    std::vector<int> batch_axes_;
    Text name_;
    Dim rows_ = 0, cluster_ = 1;
};

} // namespace spinel::gpu
