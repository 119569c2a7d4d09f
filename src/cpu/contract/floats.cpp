// Strategies that multiply in floating point.
#include <optional>

#include "cpu/contract/borders.hpp"
#include "cpu/contract/strategy.hpp"

namespace spinel::cpu {
namespace {

// Whether the kernels can decode the side from words: no word may span two segments, and zero points go with integers.
bool is_decodable(const Contract::Side &side) {
    const DataType type = side.values.type;
    return bits_of(type) < 32 && segment_of(side) % per_word(type) == 0 && (is_integer(type) || !side.zero_point);
}

bool has_fast_pairs(const Contract &step) { return processor().bf16 || fills_tiles(step.m, step.n, step.k / 2); }
bool has_adjacent_columns(const Contract &step) { return row_axis(step.b.values).is(1); }

// Weights with adjacent columns are swept along this many of their rows at a time.
constexpr Dim streams = 128;

// Outer products of f32 or f64. It converts whatever does not have that type.
template <class T> class Outer final : public Strategy {
public:
    explicit Outer(const Contract &step) {
        const Operand &b = step.b.values;
        const bool as_is = std::is_same_v<T, float> && b.type == dnnl_f32 && !is_quantized(step.b);
        const bool in_vectors = row_axis(b).step() == 1 && row_axis(b).run() % kernels().lanes == 0;
        const Dim budget = processor().l2_bytes / 2 / Dim(sizeof(T));
        name = "outer", sums_type = type_of<T>, finishes = std::is_same_v<T, float>, speed = finishes ? 1 : 0.5;
        // Rows whose elements lie apart along K are gathered first, unless few columns would repay that.
        const Axis &depth = column_axis(step.a.values);
        const bool spread = depth.step() % 256 != 0 && (step.n <= 2 * widest_tile || !depth.affine());
        scatters_ = finishes && !is_quantized(step.a) && !(depth.is(1) && row_axis(step.a.values).affine())
                    && (depth.step() == 1 || spread);
        if (!step.a.unfolded.empty()) borders_.emplace(step), scatters_ = false, strip = most_rows_in_place;

        const bool in_rows = has_adjacent_columns(step) && column_axis(b).affine(), in_panels = lies_in_panels(b);
        const bool crowds = in_rows && column_axis(b).stride % 256 == 0; // a few of the cache's sets
        if (as_is && (in_rows || in_panels) && step.m <= (crowds ? 2 * few_rows : most_rows_in_place)) {
            read_in_place(step, in_rows);
            return;
        }
        if (as_is && (has_adjacent_columns(step) || column_axis(b).is(1) || in_vectors)) source_ = Source::words;
        if (finishes && is_decodable(step.b)) source_ = Source::decoded, segment = segment_of(step.b);
        choose_blocks(step, depth.step() == 1 && finishes ? std::min<Dim>(1024, budget / 128) : 512, budget);
        // Panels far apart may fall on the same sets of the cache.
        borrows_ = block_depth >= step.k;
    }

    void multiply(const ProductBlock &block) const override {
        const Panels<const T> b = panels(block);
        const Scattered scattered = scatters_ ? Scattered(block.a.values, dnnl_f32, block.k, block.frame) : Scattered();
        block.for_each_strip([&](Range rows, const Sums &sums, Frame &frame) {
            Product<T> product = sums.product<T>(rows.size(), block.n.size(), block.k.size(), b);
            product.b_ahead = b_ahead_;
            if constexpr (std::is_same_v<T, float>)
                if (borders_) return borders_->multiply(block.a.values, rows, block.k, product, frame);
            if (scattered)
                scattered.describe(product, rows, frame);
            else
                rows_of<T>(block.a, rows, block.k, frame).describe(product);
            if constexpr (std::is_same_v<T, float>)
                kernels().product.f32(product);
            else
                kernels().product.f64(product);
        });
    }

private:
    enum class Source { in_place, words, decoded, anything };

    // With more rows than this, packing the right side is repaid.
    static constexpr Dim most_rows_in_place = 192;

    // All rows pass over a tile's columns while the next ones are fetched. Few rows follow panels along K instead.
    void read_in_place(const Contract &step, bool in_rows) {
        const bool few = step.m < 2 * few_rows;
        source_ = in_rows ? Source::in_place : Source::words, strip = most_rows_in_place;
        b_ahead_ = in_rows ? usual_tile() : few ? reading_ahead(step) : row_axis(step.b.values).offset(widest_tile);
        if (!few)
            choose_blocks(step, in_rows ? 256 : 512, 512 * 512);
        else if (in_rows && step.m <= 2 && step.n >= 16 * widest_tile && processor().l2_bytes < 1 << 20
                 && step.n * step.k >= 1 << 22)
            choose_blocks(step, 12, 12 * 4096), b_ahead_ = 0; // few enough streams for the processor's own fetching
        else if (in_rows)
            choose_blocks(step, step.n < 4 * widest_tile ? 256 : streams, streams * 4096);
        else
            choose_blocks(step, step.m <= 8 ? 8192 : 1024, processor().l2_bytes / 8);
    }

    Panels<const T> panels(const ProductBlock &block) const {
        const View &values = block.b.values;
        if (source_ == Source::in_place)
            return {values.at<T>(block.n.begin, block.k.begin), values.columns->stride, kernels().lanes};
        if (source_ == Source::anything) return dequantized_panels<T>(block.b, block.n, block.k, block.frame);
        if (source_ == Source::words)
            return panels_of_words(values, block.n, block.k, borrows_, block.frame).template as<const T>();
        const Dim step = per_word(values.type), words = ceil_div(block.k.size(), step);
        const Words decoded = new_panels(block.n.size(), words * step, block.frame);
        Frame frame;
        kernels().pack.decode(values.type, panels_of_words(values, block.n, block.k, true, frame), words,
                              block.n.size(), dequantization_of(block.b, block.n, block.k, segment, frame), dnnl_f32,
                              decoded);
        return decoded.as<const T>();
    }

    Source source_ = Source::anything;
    bool borrows_ = true, scatters_ = false;
    std::optional<Borders> borders_;
    Dim b_ahead_ = 0;
};

// Outer products of pairs of bf16.
class Bf16Pairs final : public Strategy {
public:
    explicit Bf16Pairs(const Contract &step) : in_tiles_(fills_tiles(step.m, step.n, step.k / 2)) {
        name = in_tiles_ ? "amx_bf16" : "bf16", finishes = true, speed = in_tiles_ ? 8 : 2,
        segment = segment_of(step.b);

        const bool streamed = step.m <= strip / 2 && lies_in_panels(step.b.values) && step.b.values.type == dnnl_bf16;
        choose_blocks(step, streamed ? 8192 : 1024, processor().l2_bytes / 4);
        borrows_ = block_depth >= step.k || step.m <= strip;
        b_ahead_ = streamed ? reading_ahead(step) : 0;
    }

    void multiply(const ProductBlock &block) const override {
        const View &values = block.b.values;
        const bool as_is = values.type == dnnl_bf16 && !block.b.quantized();
        Words b = panels_of_words(values, block.n, block.k, borrows_ || !as_is, block.frame);
        if (!as_is) {
            const Dim step = per_word(values.type), words = ceil_div(block.k.size(), step);
            const Words decoded = new_panels(block.n.size(), words * step / 2, block.frame);
            kernels().pack.decode(values.type, b, words, block.n.size(),
                                  dequantization_of(block.b, block.n, block.k, segment, block.frame), dnnl_bf16,
                                  decoded);
            b = decoded;
        }
        const Scattered scattered(block.a.values, dnnl_bf16, block.k, block.frame);
        block.for_each_strip([&](Range rows, const Sums &sums, Frame &frame) {
            Product<float> product =
                sums.product<float>(rows.size(), block.n.size(), ceil_div(block.k.size(), 2), b.as<const float>());
            if (scattered)
                scattered.describe(product, rows, frame);
            else
                rows_of_words(block.a.values, dnnl_bf16, rows, block.k, true, frame).describe(product);
            product.b_ahead = b_ahead_;
            (in_tiles_ ? kernels().product.bf16_in_tiles : kernels().product.bf16)(product);
        });
    }

private:
    bool in_tiles_, borrows_;
    Dim b_ahead_;
};

// Dot products, for few rows by weights that lie along K, and for few columns.
class Dot final : public Strategy {
public:
    Dot(const Contract &step, bool in_place)
        : in_place_(in_place), streams_(in_place && reads_short_lines(step, step.k)) {
        name = "dot", finishes = true;
        choose_blocks(step, std::min(step.m, step.n) <= 2 ? 8192 : 2048, processor().l2_bytes / (streams_ ? 1 : 8));
    }

    void multiply(const ProductBlock &block) const override {
        const View &values = block.b.values;
        const DataType type = in_place_ ? values.type : dnnl_f32;
        const void *first = values.address(block.n.begin, block.k.begin);
        const Array<const float> b = in_place_ ? Array{static_cast<const float *>(first), values.rows->stride}
                                               : rows_of<float>(block.b, block.n, block.k, block.frame);
        block.for_each_strip([&](Range rows, const Sums &sums, Frame &frame) {
            Product<float> product =
                sums.product<float>(rows.size(), block.n.size(), block.k.size(), {b.data, 1, b.stride});
            rows_of<float>(block.a, rows, block.k, frame).describe(product);
            product.streams = streams_;
            kernels().product.dot(product, type);
        });
    }

private:
    bool in_place_, streams_;
};

// Few rows by narrow weights, which are decoded in registers.
class Decoding final : public Strategy {
public:
    explicit Decoding(const Contract &step) {
        const Operand &b = step.b.values;
        const Dim step_size = per_word(b.type), l1_words = processor().l1_bytes / 8;
        const bool wide = has_adjacent_columns(step) && step.n >= 4 * widest_tile;
        name = "decode", segment = segment_of(step.b);
        by_rows_ = has_adjacent_columns(step) && decodes_by_rows(b.type) && column_axis(b).affine();
        if (lies_in_panels(b))
            choose_blocks(step, 8192, 1 << 20);
        else if (by_rows_)
            choose_blocks(step, wide ? streams : 256, streams * 4096);
        else if (wide)
            choose_blocks(step, 16 * step_size, 4 * l1_words * step_size);
        else
            choose_blocks(step, 256 * step_size, l1_words * step_size);
    }

    void multiply(const ProductBlock &block) const override {
        const View &values = block.b.values;
        const Dim step = by_rows_ ? 1 : per_word(values.type);
        const Words b = by_rows_ ? Words{static_cast<uint32_t *>(values.address(block.n.begin, block.k.begin)),
                                         values.columns->stride, kernels().lanes}
                                 : panels_of_words(values, block.n, block.k, true, block.frame);
        Dequantization steps = dequantization_of(block.b, block.n, block.k, segment, block.frame);
        if (by_rows_) steps.segment *= per_word(values.type);
        block.for_each_strip([&](Range rows, const Sums &sums, Frame &frame) {
            const Array<const float> a = rows_of<float>(block.a, rows, block.k, frame, step);
            kernels().decode.multiply({rows.size(), block.n.size(), ceil_div(block.k.size(), step), a.data, a.stride,
                                       values.type, b, steps, static_cast<float *>(sums.data), sums.stride,
                                       sums.accumulate(), by_rows_});
        });
    }

private:
    bool by_rows_;
};

// The columns that share their scales and zero points, for rows of int4 that start at whole bytes; or else 0.
Dim group_along_n(const Contract::Side &side) {
    const auto is_even = [](const Axis &axis) { return axis.affine() && (axis.stride % 2 == 0 || axis.is(1)); };
    const auto group_of = [](const Operand &own) {
        return row_axis(own).step() == 0 && row_axis(own).inner.size() == 1 ? row_axis(own).run() : 0;
    };
    const Layout &layout = side.values.layout;
    if (!one_of(side.values.type, dnnl_s4, dnnl_u4) || !side.scale || layout.offset % 2
        || !std::ranges::all_of(layout.axes, is_even) || std::ranges::count(layout.axes, Axis(1)) != 1)
        return 0;
    const Dim group = group_of(side.scale);
    return group % widest_vector == 0 && (!side.zero_point || group_of(side.zero_point) == group) ? group : 0;
}

// Few rows by short rows of weights, such as the values of attention, or by weights with groups along N.
class Streaming final : public Strategy {
public:
    explicit Streaming(const Contract &step) : group_(group_along_n(step.b)) {
        name = "stream", choose_blocks(step, group_ ? 512 : 8192, 1 << 30);
    }

    void multiply(const ProductBlock &block) const override {
        const View &values = block.b.values;
        const Words b{static_cast<uint32_t *>(values.address(block.n.begin, block.k.begin)), values.columns->stride, 0};
        const Range groups = group_ ? Range{block.n.begin / group_, ceil_div(block.n.end, group_)} : Range();
        const Dim stride = round_up(groups.size(), widest_vector);
        const auto by_group = [&](const View &parameter) -> const float * {
            if (!parameter) return nullptr;
            auto *to = block.frame.take<float>(block.k.size() * stride);
            load_tile(
                {parameter.data, parameter.type, parameter.first, *parameter.columns, Axis(parameter.rows->stride)},
                block.k, groups, to, stride);
            return to;
        };
        const Dequantization steps{group_, by_group(block.b.scale), by_group(block.b.zero_point), stride};
        block.for_each_strip([&](Range rows, const Sums &sums, Frame &frame) {
            const Array<const float> a = rows_of<float>(block.a, rows, block.k, frame);
            kernels().decode.stream({rows.size(), block.n.size(), block.k.size(), a.data, a.stride, values.type, b,
                                     steps, static_cast<float *>(sums.data), sums.stride, sums.accumulate(), true,
                                     block.n.begin - groups.begin * group_});
        });
    }

private:
    Dim group_;
};

} // namespace

// In cycles. A dot product ends with a sum over its lanes, and an outer product wastes the lanes past the last column.
bool dots_are_faster(Dim m, Dim n, Dim k, bool adjacent_along_k) {
    const Dim lanes = kernels().lanes;
    const double transposing = 3. * double(round_up(n, lanes)) * double(k) / double(lanes);
    const double dots = double(m) * double(n) * (0.58 * double(ceil_div(k, lanes)) + 2);
    const double outers = 0.5 * double(m) * double(k) * std::max(double(ceil_div(n, lanes)), 1.25);
    return adjacent_along_k ? dots < outers + transposing : dots + transposing < outers;
}

std::unique_ptr<Strategy> dot_strategy(const Contract &step) {
    const Operand &b = step.b.values;
    const bool in_place = one_of(b.type, dnnl_f32, dnnl_bf16, dnnl_f16) && !is_quantized(step.b) && column_axis(b).is(1)
                          && row_axis(b).affine();
    const bool pairs_are_faster = has_fast_pairs(step) && step.a.values.type == dnnl_bf16 && b.type == dnnl_bf16
                                  && step.m > few_rows / 2 && step.n > few_rows / 2;
    const bool is_patches = !column_axis(step.a.values).affine() && step.m > few_rows && 4 * step.n > kernels().lanes;
    return !pairs_are_faster && !is_patches && dots_are_faster(step.m, step.n, step.k, in_place)
               ? std::make_unique<Dot>(step, in_place)
               : nullptr;
}

bool suits_streaming(const Contract &step) {
    const Operand &b = step.b.values;
    if (group_along_n(step.b)) return step.m <= 8 && has_adjacent_columns(step);
    return step.m <= 4 && (b.type == dnnl_f32 || decodes_by_rows(b.type)) && !is_quantized(step.b)
           && has_adjacent_columns(step) && column_axis(b).affine() && reads_short_lines(step, step.n);
}

std::unique_ptr<Strategy> streaming_strategy(const Contract &step) {
    return suits_streaming(step) ? std::make_unique<Streaming>(step) : nullptr;
}

// Scaled weights may be rounded to the type of src, as in oneDNN. Nothing else is.
std::unique_ptr<Strategy> bf16_strategy(const Contract &step) {
    const auto fits = [](const Operand &values) {
        return traits(values.type).precision <= 8 && values.type != dnnl_e8m0;
    };
    const bool may_round = step.a.values.type == dnnl_bf16 && step.b.scale && step.b.values.type != dnnl_bf16;
    const bool decodes = step.b.values.type != dnnl_bf16 || is_quantized(step.b);
    const bool suits = has_fast_pairs(step) && fits(step.a.values) && !is_quantized(step.a) && fits(step.b.values)
                       && is_decodable(step.b) && (may_round || !is_quantized(step.b))
                       && step.m > (decodes                         ? few_rows
                                    : lies_in_panels(step.b.values) ? 1
                                                                    : 4);
    return suits ? std::make_unique<Bf16Pairs>(step) : nullptr;
}

std::unique_ptr<Strategy> decoding_strategy(const Contract &step) {
    return step.m <= few_rows && is_decodable(step.b) ? std::make_unique<Decoding>(step) : nullptr;
}

// f64 holds every sum of 8-bit products exactly.
std::unique_ptr<Strategy> outer_strategy(const Contract &step) {
    if (step.accumulator_type() == dnnl_f32) return std::make_unique<Outer<float>>(step);
    return std::make_unique<Outer<double>>(step);
}

} // namespace spinel::cpu
