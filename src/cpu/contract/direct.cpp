#include "cpu/contract/direct.hpp"

#include "cpu/contract/split.hpp"
#include "cpu/contract/strategy.hpp"

namespace spinel::cpu {
namespace {

struct Place {
    int buffer;
    Dim offset, batch;

    explicit Place(const Operand &operand)
        : buffer(operand.buffer),
          offset(operand.layout.offset),
          batch(operand.layout.axes.size() > 2 ? operand.layout.axes[0].stride : 0) {}
    float *in(void *const *buffers) const { return static_cast<float *>(buffers[buffer]) + offset; }
};

using Kernel = void (*)(const Product<float> &);

void dot_f32(const Product<float> &product) { kernels().product.dot(product, dnnl_f32); }

class Direct final : public Routine {
public:
    // `panel` is the number of columns in each of the kernel's panels.
    Direct(const Contract &step, const Epilogue &epilogue, Kernel kernel, Dim panel)
        : a_(step.a.values),
          b_(step.b.values),
          c_(epilogue.output()),
          bias_(epilogue.bias()),
          kernel_(kernel),
          panel_(panel),
          shape_(step.m, step.n, step.k, nullptr, row_axis(step.a.values).stride, column_axis(step.a.values).stride,
                 {nullptr, column_axis(step.b.values).stride, row_axis(step.b.values).offset(panel)}, nullptr,
                 row_axis(epilogue.output()).stride),
          nanoseconds_(product_nanoseconds(double(volume(step.batch)), double(step.m), step.n, double(step.k))) {
        shape_.finish = epilogue.finish();
        shape_.cold_c = step.k >= 64 && step.m * step.n * Dim(sizeof(float)) > processor().l1_bytes;
        if (step.m > 2 * few_rows && row_axis(step.b.values).is(1)
            && step.n * step.k * Dim(sizeof(float)) > 2 * processor().l1_bytes)
            shape_.b_ahead = usual_tile();
        shape_.streams = reads_short_lines(step, step.k);
        shape_.batch = volume(step.batch), shape_.a_batch = a_.batch, shape_.b_batch = b_.batch,
        shape_.c_batch = c_.batch;
    }

    const char *name() const override { return "direct"; }

    void run(void *const *buffers, const Threads &threads) const override {
        const Addresses addresses{a_.in(buffers), b_.in(buffers), bias_.buffer >= 0 ? bias_.in(buffers) : nullptr,
                                  c_.in(buffers)};
        const Team team(threads, nanoseconds_);
        if (team.size() == 1) return multiply(addresses, {0, shape_.batch}, {0, shape_.m}, {0, shape_.n});

        // The closure is small, since other threads must fetch it on every call.
        const Split split(shape_.batch, shape_.m, shape_.n, team.size());
        const Dim groups = split.parts() > 1 ? shape_.batch : std::min<Dim>(shape_.batch, team.size());
        team.for_each(groups * split.parts(), [this, addresses, split, groups](Dim task) {
            const Dim part = task % split.parts();
            multiply(addresses, Range{0, shape_.batch}.share(task / split.parts(), groups), split.rows(shape_.m, part),
                     split.columns(shape_.n, part));
        });
    }

private:
    struct Addresses {
        const float *a, *b, *bias;
        float *c;
    };

    void multiply(const Addresses &addresses, Range items, Range rows, Range columns) const {
        Product<float> part = shape_;
        part.batch = items.size(), part.m = rows.size(), part.n = columns.size();
        part.a = addresses.a + items.begin * part.a_batch + rows.begin * part.a_row;
        part.b.data = addresses.b + items.begin * part.b_batch
                      + (columns.begin ? columns.begin / panel_ * part.b.panel_stride : 0);
        part.c = addresses.c + items.begin * part.c_batch + rows.begin * part.c_row + columns.begin;
        if (addresses.bias) part.finish.bias = addresses.bias + columns.begin;
        kernel_(part);
    }

    Place a_, b_, c_, bias_;
    Kernel kernel_;
    Dim panel_;
    Product<float> shape_;
    double nanoseconds_;
};

} // namespace

void multiply_transposing(const Product<float> &product) {
    const Kernels &use = kernels();
    const Dim stride = round_up(product.n, widest_vector);
    alignas(64) float transposed[most_transposed];
    Dim columns[widest_tile];
    Axis(product.b.panel_stride).offsets({0, std::min(product.n, widest_tile)}, columns);
    Product<float> one{
        product.m, product.n,    product.k, product.a, product.a_row, product.a_depth, {transposed, stride, use.lanes},
        product.c, product.c_row};
    one.finish = product.finish;
    for (Dim item = 0; item < product.batch; ++item) {
        for (Dim column = 0; column < product.n; column += widest_tile)
            use.pack.transpose({const_cast<float *>(product.b.at(0, column)), dnnl_f32, item * product.b_batch, columns,
                                std::min(product.n - column, widest_tile)},
                               product.k, transposed + column, stride);
        one.a = product.a + item * product.a_batch, one.c = product.c + item * product.c_batch;
        use.product.f32(one);
    }
}

std::unique_ptr<Routine> direct_product(const Contract &step, const Epilogue &epilogue) {
    const Operand &a = step.a.values, &b = step.b.values;
    const auto affine = [](const Operand &operand) { return std::ranges::all_of(operand.layout.axes, &Axis::affine); };
    if (!epilogue.in_registers() || epilogue.computes_columns() || a.type != dnnl_f32 || b.type != dnnl_f32
        || is_quantized(step.a) || is_quantized(step.b) || step.batch.size() > 1 || !affine(a)
        || !step.a.unfolded.empty() || !affine(epilogue.output()))
        return nullptr;
    if (!step.batch.empty()
        && (!b.layout.axes[0].affine() || (epilogue.bias() && !epilogue.bias().layout.axes[0].is(0))))
        return nullptr;

    if (bands_of(step, epilogue.output(), 2)) return nullptr;

    // A span counts the gaps between rows, which would crowd some of the cache's sets.
    const Dim room = processor().l2_bytes / 2 / Dim(sizeof(float));
    const auto fits = [&](Dim rows, Dim stride) { return stride <= room / rows; };
    if (suits_streaming(step)) return nullptr;
    const bool in_panels = lies_in_panels(b), along_k = affine(b) && column_axis(b).is(1);
    if (dots_are_faster(step.m, step.n, step.k, along_k)) {
        const bool suits =
            along_k && column_axis(a).is(1) && fits(std::min(step.m, step.n), 4 * step.k) && step.k <= 4096;
        return suits ? std::make_unique<Direct>(step, epilogue, dot_f32, 1) : nullptr;
    }
    // One tile's columns are enough if the stride spreads them over the sets and there are rows to reuse them.
    const Dim b_row = column_axis(b).stride;
    const bool b_fits =
        in_panels ? fits(step.k, step.n)
                  : affine(b) && row_axis(b).is(1)
                        && (fits(step.k, std::max(b_row, widest_vector))
                            || (step.m > 2 * few_rows && fits(step.k, 2 * std::max(b_row & -b_row, widest_tile))));
    const bool a_fits = column_axis(a).is(1)
                            ? step.n <= widest_tile || fits(step.m, 2 * step.k)
                            : fits(step.k, 4 * column_axis(a).stride) && fits(step.m, row_axis(a).stride);
    const bool c_fits = step.n <= widest_tile || step.k >= 128 || fits(step.m, step.n);
    if (along_k && !b_fits && a_fits && c_fits && transposes_on_stack(step.n, step.k))
        return std::make_unique<Direct>(step, epilogue, multiply_transposing, 1);
    const Kernels &use = kernels();
    const bool narrow = 2 * step.n <= use.lanes && step.k >= 8 && column_axis(a).is(1);
    return b_fits && a_fits && c_fits && step.k <= 2048
               ? std::make_unique<Direct>(step, epilogue, narrow ? use.product.narrow : use.product.f32, use.lanes)
               : nullptr;
}

} // namespace spinel::cpu
