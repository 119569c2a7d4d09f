// Winograd: transforms the filter once, then takes blocks of tiles through transform, 36 products and back.
#include "cpu/kernels/winograd.hpp"
#include "cpu/contract/split.hpp"
#include "cpu/epilogue.hpp"
#include "cpu/program.hpp"

namespace spinel::cpu {
namespace {

class Tiles final : public Routine {
public:
    explicit Tiles(Winograd step)
        : step_(std::move(step)),
          epilogue_(std::move(step_.epilogue), dnnl_f32, true),
          lanes_(kernels().lanes),
          across_(ceil_div(step_.output[1], winograd_tile)),
          down_(ceil_div(step_.output[0], winograd_tile)),
          tiles_(step_.batch * down_ * across_),
          panels_(ceil_div(step_.out_channels, lanes_)),
          filter_plane_(spread_stride(panels_ * lanes_ * step_.in_channels)) {
        // A block stays in the second-level cache if the filter does. If not, it is large enough to repay reading that.
        const Dim filter_bytes = winograd_planes * filter_plane_ * Dim(sizeof(float));
        block_ = filter_bytes < processor().l2_bytes * 3 / 4 ? 12 : filter_bytes < 4 * processor().l2_bytes ? 24 : 66;
    }

    const char *name() const override { return "winograd"; }

    void run(void *const *buffers, const Threads &threads) const override {
        const Team team(threads, product_nanoseconds(winograd_planes, double(tiles_), step_.out_channels,
                                                     double(step_.in_channels)));
        Frame frame;
        auto *filter = frame.take<float>(winograd_planes * filter_plane_);
        const Dim layers = ceil_div(team.size(), panels_);
        team.for_each(panels_ * layers, [&](Dim task) {
            transform_filter(buffers, task / layers, Range{0, step_.in_channels}.share(task % layers, layers), filter);
        });
        // Each part of the channels transforms the same patches, so they are narrow only where tiles are scarce.
        const Dim wanted = ceil_div(tiles_, block_), most_blocks = std::max(wanted, tiles_ / 6);
        const Dim wide_parts = ceil_div(step_.out_channels, widest_tile),
                  grain = most_blocks * wide_parts < team.size() ? widest_vector : widest_tile;
        const Dim parts = std::min(ceil_div(team.size(), grain < widest_tile ? most_blocks : wanted),
                                   ceil_div(step_.out_channels, grain));
        const Dim blocks = parts > 1 ? std::clamp(team.size() / parts, wanted, most_blocks)
                                     : std::min(tiles_, round_up(wanted, team.size()));
        team.for_each(blocks * parts, [&](Dim task) {
            compute(buffers, filter, Range{0, tiles_}.share(task / parts, blocks),
                    Range{0, step_.out_channels}.share(task % parts, parts, grain));
        });
    }

private:
    struct Place {
        Dim item, y, x;
    };
    Place place_of(Dim tile) const {
        return {tile / across_ / down_, tile / across_ % down_ * winograd_tile, tile % across_ * winograd_tile};
    }

    void transform_filter(void *const *buffers, Dim panel, Range depth, float *filter) const {
        constexpr Dim stretch = 32;
        float taps[9 * stretch * widest_vector];
        const Range columns = Range{0, step_.out_channels}.slice(panel * lanes_, lanes_);
        if (columns.size() < lanes_) std::ranges::fill(taps, 0.f);
        for (Dim first = depth.begin; first < depth.end; first += stretch) {
            const Range rows = depth.slice(first, stretch);
            const Dim count = rows.size() * lanes_;
            for (Dim tap = 0; tap < 9; ++tap)
                load_tile({step_.filter, buffers, std::array{tap / 3, tap % 3}.data()}, rows, columns,
                          taps + tap * count, lanes_);
            kernels().winograd.transform_filter(taps, count, filter + (panel * step_.in_channels + first) * lanes_,
                                                filter_plane_);
        }
    }

    void transform_patches(void *const *buffers, Range tiles, float *to, Dim stride, Dim plane) const {
        Frame frame;
        auto *zeros = frame.take<float>(step_.in_channels);
        std::fill_n(zeros, step_.in_channels, 0.f);
        const std::vector<Axis> &axes = step_.image.layout.axes;
        const float *image = static_cast<float *>(buffers[step_.image.buffer]) + step_.image.layout.offset,
                    *pixels[winograd_planes];
        for (Dim tile = tiles.begin; tile < tiles.end; ++tile, to += stride) {
            const Place place = place_of(tile);
            for (Dim i = 0; i < winograd_patch; ++i)
                for (Dim j = 0; j < winograd_patch; ++j) {
                    const Dim y = place.y + i - step_.padding[0], x = place.x + j - step_.padding[1];
                    const bool inside = y >= 0 && y < step_.input[0] && x >= 0 && x < step_.input[1];
                    pixels[i * winograd_patch + j] =
                        inside ? image + place.item * axes[0].stride + y * axes[1].stride + x * axes[2].stride : zeros;
                }
            kernels().winograd.transform_patch(pixels, step_.in_channels, to, plane);
        }
    }

    // One row of tiles at a time, so that the epilogue gets whole stretches of pixels.
    void restore(void *const *buffers, Range tiles, Range channels, const float *from, Dim stride, Dim plane) const {
        const Dim height = step_.output[0], width = step_.output[1];
        for (Range some{tiles.begin, tiles.begin}; some.end < tiles.end;) {
            some = tiles.slice(some.end, across_ - some.end % across_);
            const Place place = place_of(some.begin);
            const Dim rows = std::min<Dim>(winograd_tile, height - place.y),
                      pixels = std::min(some.size() * winograd_tile, width - place.x);
            const Dim position = place.y * width + place.x;
            Frame frame;
            const Epilogue::At epilogue(epilogue_, buffers, &place.item, frame);
            const bool direct = epilogue_.in_registers();
            const Dim pixel_stride = direct ? epilogue.output.rows->stride : stride,
                      row_stride = (direct ? width : pixels) * pixel_stride;
            float *to =
                direct ? epilogue.output.at<float>(position, channels.begin) : frame.take<float>(rows * row_stride);
            const Finish<float> finish = epilogue.finish(channels, frame);
            for (Dim x = 0; x < pixels; x += winograd_tile, from += stride)
                kernels().winograd.restore_tile(from, plane, channels.size(), to + x * pixel_stride, rows, row_stride,
                                                pixels - x, pixel_stride, finish);
            for (Dim row = 0; row < rows; ++row)
                epilogue.run({position + row * width, position + row * width + pixels}, channels, to + row * row_stride,
                             stride);
        }
    }

    void compute(void *const *buffers, const float *filter, Range tiles, Range channels) const {
        const Dim depth = step_.in_channels, patch_stride = round_up(depth, widest_vector),
                  patch_plane = spread_stride(tiles.size() * patch_stride);
        Frame frame;
        auto *patches = frame.take<float>(winograd_planes * patch_plane);
        transform_patches(buffers, tiles, patches, patch_stride, patch_plane);
        const Dim stride = round_up(channels.size(), widest_vector), plane = spread_stride(tiles.size() * stride);
        auto *sums = frame.take<float>(winograd_planes * plane);
        Product<float> product{tiles.size(),
                               round_up(channels.size(), lanes_),
                               depth,
                               patches,
                               patch_stride,
                               1,
                               {filter + channels.begin * depth, lanes_, depth * lanes_},
                               sums,
                               stride};
        product.batch = winograd_planes, product.a_batch = patch_plane, product.b_batch = filter_plane_,
        product.c_batch = plane;
        kernels().product.f32(product);
        restore(buffers, tiles, channels, sums, stride, plane);
    }

    Winograd step_;
    Epilogue epilogue_;
    Dim lanes_, across_, down_, tiles_, panels_, filter_plane_, block_;
};

} // namespace

void compile(Winograd step, Routines &routines) { routines.push_back(std::make_unique<Tiles>(std::move(step))); }

} // namespace spinel::cpu
