#include "cpu/contract/borders.hpp"

#include <algorithm>
#include <ranges>

namespace spinel::cpu {

// Windows with the same taps.
struct Borders::Kind {
    Box taps;
    Dim count, end; // of its rows, in the sorted order
};

// Neighbouring rows of one kind.
struct Borders::Stretch {
    Kind *kind;
    Range rows;
};

Borders::Borders(const Contract &step) : channels_(step.k) {
    auto *slide = slides_.end() - std::ssize(step.a.unfolded);
    for (const Contract::Unfolded &axis : step.a.unfolded) {
        const Dim origin = axis.coordinate.offset, reach = (axis.taps - 1) * axis.tap_step;
        const auto first_from = [&](Dim start) {
            return *std::ranges::partition_point(std::views::iota(Dim{0}, axis.positions),
                                                 [&](Dim position) { return origin + position * axis.step < start; });
        };
        const Range inside{first_from(-std::min<Dim>(reach, 0)), first_from(axis.extent - std::max<Dim>(reach, 0))};
        *slide++ = {origin, axis.extent, axis.stride, axis.positions, axis.step, axis.taps, axis.tap_step, inside};
        channels_ /= axis.taps;
    }
}

Range Borders::Slide::taps_at(Dim position) const {
    const auto is_padding = [start = origin + position * step, this](Dim tap) {
        return uint64_t(start + tap * tap_step) >= uint64_t(extent);
    };
    Range own{0, taps};
    while (own.size() > 0 && is_padding(own.begin)) ++own.begin;
    while (own.size() > 0 && is_padding(own.end - 1)) --own.end;
    return own;
}

class Borders::Strip {
public:
    Strip(const Borders &borders, const View &image, Range rows, Range k, const Product<float> &product, Frame &frame)
        : slides_(borders.slides_),
          channels_(borders.channels_),
          image_(static_cast<const float *>(image.data) + image.first),
          k_(k),
          product_(product),
          frame_(frame),
          kinds_(frame.take<Kind>(rows.size()), size_t{0}),
          a_rows_(frame.take<Dim>(rows.size())),
          c_rows_(frame.take<Dim>(rows.size())),
          runs_(frame.take<Run>(k.size() / channels_ + 2)) {
        Dim *const offsets = frame.take<Dim>(rows.size());
        image.rows->offsets(rows, offsets);
        const std::span<const Stretch> stretches = classify(rows);
        for (Dim end = 0; const bool many : {true, false})
            for (Kind &kind : kinds_)
                if ((kind.count >= fewest) == many) kind.end = end, end += kind.count;
        for (const auto &[kind, own] : stretches)
            for (Dim row = own.begin - rows.begin; row < own.end - rows.begin; ++row, ++kind->end)
                a_rows_[kind->end] = offsets[row], c_rows_[kind->end] = row * product.c_row;
        product_.c_row = 0;
    }

    // The largest kind goes first, and fetches the right side.
    void multiply() {
        const Kind &largest = *std::ranges::max_element(kinds_, {}, &Kind::count);
        if (largest.count >= fewest) multiply_in_place(largest);
        Kind **const rare = frame_.take<Kind *>(std::ssize(kinds_)), **end = rare;
        Dim left = 0;
        for (Kind &kind : kinds_) {
            if (kind.count < fewest)
                *end++ = &kind, left += kind.count;
            else if (&kind != &largest)
                multiply_in_place(kind);
        }
        for (Kind **first = rare, **next = rare; first != end; first = next) {
            for (Dim count = 0; next != end && (count < fewest || left < fewest - 1); ++next)
                count += (*next)->count, left -= (*next)->count;
            next - first == 1 ? multiply_in_place(**first) : multiply_copies({first, next});
        }
    }

private:
    static constexpr Dim fewest = 5; // rows that keep the processor busy

    std::span<const Stretch> classify(Range rows) {
        Stretch *const first = frame_.take<Stretch>(rows.size()), *next = first;
        const auto &[deep, down, across] = slides_;
        Dim x = rows.begin % across.positions, y = rows.begin / across.positions % down.positions,
            z = rows.begin / across.positions / down.positions % deep.positions;
        Box taps{deep.taps_at(z), down.taps_at(y)};
        for (Dim row = rows.begin; row < rows.end; row = next++->rows.end) {
            taps[2] = across.taps_at(x);
            Kind *kind = std::to_address(std::ranges::find(kinds_, taps, &Kind::taps));
            if (kind == std::to_address(kinds_.end())) *kind = {taps, 0, 0}, kinds_ = {kinds_.data(), kind + 1};
            *next = {kind,
                     rows.slice(row, x >= across.inside.begin && x < across.inside.end ? across.inside.end - x : 1)};
            kind->count += next->rows.size();
            x += next->rows.size();
            if (x < across.positions) continue;
            x = 0, ++y;
            if (y == down.positions) y = 0, z = (z + 1) % deep.positions, taps[0] = deep.taps_at(z);
            taps[1] = down.taps_at(y);
        }
        return {first, next};
    }

    // Calls `visit` with the part of K that each tap has in this block, and where that starts in a window.
    void for_each_tap(const Box &taps, auto &&visit) const {
        const auto &[deep, down, across] = slides_;
        for (Dim z = taps[0].begin; z < taps[0].end; ++z)
            for (Dim y = taps[1].begin; y < taps[1].end; ++y)
                for (Dim x = taps[2].begin; x < taps[2].end; ++x) {
                    const Dim first = ((z * down.taps + y) * across.taps + x) * channels_;
                    const Range part{std::max(first, k_.begin), std::min(first + channels_, k_.end)};
                    if (part.size() > 0)
                        visit(Range{part.begin - k_.begin, part.end - k_.begin},
                              z * deep.tap_step * deep.stride + y * down.tap_step * down.stride
                                  + x * across.tap_step * across.stride + part.begin - first);
                }
    }

    void run(const float *a, Range rows, const Box &taps, bool copied) {
        Run *next = runs_;
        Dim reached = 0;
        for_each_tap(taps, [&](Range part, Dim offset) {
            if (copied) offset = part.begin;
            if (next != runs_ && part.begin == reached && next[-1].offset + next[-1].words == offset)
                next[-1].words += part.size();
            else
                *next++ = {offset, part.size(), (part.begin - reached) * product_.b.depth_stride};
            reached = part.end;
        });
        product_.m = rows.size(), product_.a = a, product_.a_runs = {runs_, next};
        product_.a_rows = a_rows_ + rows.begin, product_.c_rows = c_rows_ + rows.begin;
        kernels().product.f32(product_);
        if (reached) product_.b_ahead = 0;
    }

    void multiply_in_place(const Kind &kind) { run(image_, {kind.end - kind.count, kind.end}, kind.taps, false); }

    // Kinds with few rows join up, as copies that have zeros for the taps that they lack.
    void multiply_copies(std::span<Kind *const> kinds) {
        const Range rows{kinds[0]->end - kinds[0]->count, kinds.back()->end};
        const Dim stride = spread_stride(k_.size());
        Frame frame;
        auto *const copies = frame.take<float>(rows.size() * stride);
        Box all = kinds[0]->taps;
        for (const Kind *kind : kinds)
            for (int axis = 0; axis < 3; ++axis)
                all[axis] = {std::min(all[axis].begin, kind->taps[axis].begin),
                             std::max(all[axis].end, kind->taps[axis].end)};
        std::fill_n(copies, rows.size() * stride, 0.f);
        for (const Kind *kind : kinds)
            for (Dim row = kind->end - kind->count; row < kind->end; ++row) {
                const Dim window = std::exchange(a_rows_[row], (row - rows.begin) * stride);
                for_each_tap(kind->taps, [&](Range part, Dim offset) {
                    std::copy_n(image_ + (window + offset), part.size(), copies + a_rows_[row] + part.begin);
                });
            }
        run(copies, rows, all, true);
    }

    const std::array<Slide, 3> &slides_;
    Dim channels_;
    const float *image_;
    Range k_;
    Product<float> product_;
    Frame &frame_;
    std::span<Kind> kinds_;
    Dim *a_rows_, *c_rows_; // sorted by kind
    Run *runs_;
};

void Borders::multiply(const View &image, Range rows, Range k, const Product<float> &product, Frame &frame) const {
    Strip(*this, image, rows, k, product, frame).multiply();
}

} // namespace spinel::cpu
