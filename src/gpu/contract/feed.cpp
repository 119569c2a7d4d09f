#include "gpu/contract/feed.hpp"

#include <ranges>

namespace spinel::gpu {

std::optional<Image> image_of(const Contract &step, const Contract::Side &side) {
    const Axis &by_row = row_axis(side.values.layout), &by_k = column_axis(side.values.layout);
    Image image{side.values.layout.offset, step.k, &side == &step.a ? step.m : step.n, 0};
    for (const Contract::Unfolded &axis : side.unfolded) image.channels /= axis.taps;
    if (side.unfolded.empty() || !step.batch.empty() || image.channels == 0 || by_k.step() != 1
        || by_k.run() < image.channels)
        return {};
    Dim depth = image.channels, positions = 1;
    for (const Contract::Unfolded &axis : side.unfolded | std::views::reverse) {
        const Axis &coordinate = column_axis(axis.coordinate);
        if (axis.taps > 1 && (coordinate.offset(1) != 0 || coordinate.offset(depth) != axis.tap_step)) return {};
        if (axis.positions > 1 && row_axis(axis.coordinate).offset(positions) != axis.step) return {};
        image.offset -= axis.coordinate.offset * axis.stride, depth *= axis.taps, positions *= axis.positions;
    }
    if (depth != step.k || image.count % positions || by_row.period() > positions) return {};
    image.count /= positions, image.stride = by_row.offset(positions);
    return image;
}

Depth::Depth(const Contract &step) : tile(8 * per_vector(step.a.values.type)), run(step.k) {
    for (const Contract::Side *side : {&step.a, &step.b})
        if (const std::optional<Image> image = image_of(step, *side); image && image->channels % tile)
            run = image->channels, runs = step.k / run;
}

std::optional<Feed> Feed::of(const Contract &step, const Contract::Side &side, const Generation &generation) {
    if (side.scale || side.zero_point || std::ranges::count(generation.misaligned, side.values.buffer)) return {};
    const Dim rows = &side == &step.a ? step.m : step.n, vector = per_vector(side.values.type);
    Feed feed(step, side);
    if (!feed.describe_matrix(step, rows)) {
        feed = Feed(step, side);
        if (!feed.describe_windows(step)) return {};
    }
    const auto fits = [&](Dim stride) { return stride > 0 && stride % vector == 0 && stride < Dim{1} << 38; };
    if (feed.map_.first.layout.offset % vector || !std::ranges::all_of(feed.map_.strides, fits)
        || std::max({rows, step.k, std::ranges::max(feed.map_.extents)}) >= 1 << 30)
        return {};
    return feed;
}

bool Feed::describe_matrix(const Contract &step, Dim rows) {
    const Layout &layout = side_->values.layout;
    along_k_ = column_axis(layout).is(1);
    if (reads_padding(*side_) || !std::ranges::all_of(layout.axes, &Axis::affine)) return false;
    if (!along_k_ && (!row_axis(layout).is(1) || bits_of(side_->values.type) != 16)) return false;
    map_.extents = along_k_ ? Dims{depth_.run, rows} : Dims{rows, depth_.run};
    map_.strides = {along_k_ && rows == 1 ? round_up(step.k, 16)
                                          : (along_k_ ? row_axis(layout) : column_axis(layout)).stride};
    if (depth_.runs > 1)
        map_.extents.push_back(depth_.runs), map_.strides.push_back(depth_.run * column_axis(layout).stride);
    for (int axis = int(step.batch.size()); axis-- > 0;)
        if (const Dim stride = layout.axes[axis].stride)
            batch_axes_.push_back(axis), map_.extents.push_back(step.batch[axis]), map_.strides.push_back(stride);
    return map_.extents.size() <= 5;
}

bool Feed::describe_windows(const Contract &step) {
    const std::optional<Image> image = image_of(step, *side_);
    if (!image) return false;
    const Dim corner_limit = Dim{1} << (16 / side_->unfolded.size() - 1);
    map_.first.layout.offset = image->offset, map_.extents = {image->channels}, map_.steps = {1};
    const auto add_axis = [&](Dim extent, Dim stride, Dim distance) {
        map_.extents.push_back(extent), map_.strides.push_back(extent > 1 ? stride : 16),
            map_.steps.push_back(distance);
    };
    for (const Contract::Unfolded &axis : side_->unfolded | std::views::reverse) {
        const Dim across = (axis.taps - 1) * axis.tap_step, distance = axis.positions > 1 ? axis.step : 1;
        const Dim lower = axis.coordinate.offset + std::min<Dim>(across, 0),
                  upper = lower + (axis.positions - 1) * distance + 1 - axis.extent;
        if (distance > 8 || std::max({std::abs(lower), std::abs(upper), std::abs(across) / 2}) >= corner_limit)
            return false;
        add_axis(axis.extent, axis.stride, distance);
        map_.lower_corner.push_back(int(lower)), map_.upper_corner.push_back(int(upper));
    }
    add_axis(image->count, image->stride, 1);
    return true;
}

void Feed::declare(Writer &writer, Dim rows, Dim cluster) {
    rows_ = rows, cluster_ = cluster;
    map_.box = {depth_.tile, (along_k_ ? rows : 64) / cluster};
    if (map_.steps.empty()) map_.box.resize(map_.extents.size(), 1);
    name_ = writer.parameter("const __grid_constant__ TensorMap", map_);
    writer.line("if (THREAD == 0) PREFETCH_MAP(", name_, ");");
}

void Feed::copy(Writer &writer, const Texts &batch, const Text &first_row, const Text &step, const Text &rank,
                const Text &offset, const Text &barrier) const {
    const Dim lines = map_.box[1], tile_k = map_.box[0];
    const Text share = writer.index(cluster_ > 1 ? rank : "0", " * ", lines), k = writer.index(step, " * ", tile_k);
    Numeral runs(writer, k);
    const Text within = depth_.runs > 1 ? runs.take(round_up(depth_.run, tile_k)) : k;
    for (Dim square = 0; square < (along_k_ ? 1 : rows_ / 64); ++square) {
        Texts coordinates = along_k_ ? Texts{within, writer.index(first_row, " + ", share)}
                                     : Texts{plus(first_row, square * 64), cat(within, " + ", share)},
              taps;
        if (depth_.runs > 1) coordinates.push_back(runs.rest());
        for (const int axis : batch_axes_) coordinates.push_back(batch[axis]);
        if (!map_.steps.empty()) {
            Numeral depth(writer, k), position(writer, coordinates[1]);
            coordinates = {depth.take(round_up(map_.extents[0], tile_k))};
            for (const Contract::Unfolded &axis : side_->unfolded | std::views::reverse) {
                coordinates.push_back(
                    cat(position.take(axis.positions), " * ", axis.step, " + ", map_.lower_corner[taps.size()]));
                taps.push_back(cat(depth.take(axis.taps), " * ", axis.tap_step, " + ",
                                   std::max<Dim>((1 - axis.taps) * axis.tap_step, 0)));
            }
            coordinates.push_back(position.rest());
        }
        Texts operands;
        const auto list = [&](const Texts &values, const char *kind) {
            Texts numbers;
            for (const Text &value : values)
                numbers.push_back(cat("%", 3 + operands.size())), operands.push_back(cat(kind, value, "))"));
            return joined(numbers, ", ");
        };
        const Text place = list(coordinates, "\"r\"((int)(");
        Text rest = taps.empty() ? "" : cat(", {", list(taps, "\"h\"((u16)("), "}");
        if (cluster_ > 1) rest += ", " + list({cat((1 << cluster_) - 1)}, "\"h\"((u16)(");
        writer.line("COPY_BOX(\"", coordinates.size(), "d.shared::cluster.global", taps.empty() ? "" : ".im2col",
                    "\", \"", cluster_ > 1 ? ".multicast::cluster" : "", "\", \"", place, "\", \"", rest, "\", ",
                    offset, " + ", square * 8192, " + ", share, " * 128, ", name_, ", ", barrier, ", ",
                    joined(operands, ", "), ");");
    }
}

} // namespace spinel::gpu
