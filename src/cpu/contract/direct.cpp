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

enum class Method { outer, dot, transposing };

class Direct final : public Routine {
public:
    Direct(const Contract &step, const Epilogue &epilogue, Method method)
        : a_(step.a.values),
          b_(step.b.values),
          c_(epilogue.output()),
          bias_(epilogue.bias()),
          method_(method),
          use_(kernels()) {
        const Operand &a = step.a.values, &b = step.b.values;
        const Dim panel_stride =
            row_axis(b).stride * (method == Method::outer && row_axis(b).affine() ? use_.lanes : 1);
        shape_ = {step.m,
                  step.n,
                  step.k,
                  nullptr,
                  row_axis(a).stride,
                  column_axis(a).stride,
                  {nullptr, column_axis(b).stride, panel_stride},
                  nullptr,
                  row_axis(epilogue.output()).stride,
                  epilogue.finish(),
                  step.batch.empty() ? 1 : step.batch[0],
                  a_.batch,
                  b_.batch,
                  c_.batch};
        nanoseconds_ = product_nanoseconds(double(shape_.batch), double(step.m), step.n, double(step.k));
    }

    const char *name() const override { return "direct"; }

    void run(void *const *buffers, const Threads &threads) const override {
        Product<float> whole = shape_;
        whole.a = a_.in(buffers), whole.b.data = b_.in(buffers), whole.c = c_.in(buffers);
        if (bias_.buffer >= 0) whole.finish.bias = bias_.in(buffers);
        const Team team(threads, nanoseconds_);
        if (team.size() == 1) return multiply(whole);

        const Split split(whole.batch, whole.m, whole.n, team.size());
        const Dim groups = split.parts() > 1 ? whole.batch : std::min<Dim>(whole.batch, team.size());
        team.for_each(groups * split.parts(), [this, whole, split, groups](Dim task) {
            const Range items = Range{0, whole.batch}.share(task / split.parts(), groups);
            const Range rows = split.rows(whole.m, task % split.parts()),
                        columns = split.columns(whole.n, task % split.parts());
            Product<float> part = whole;
            part.batch = items.size(), part.m = rows.size(), part.n = columns.size();
            part.a += items.begin * part.a_batch + rows.begin * part.a_row;
            part.b.data = part.b.at(0, method_ != Method::outer ? columns.begin : columns.begin / use_.lanes)
                          + items.begin * part.b_batch;
            part.c += items.begin * part.c_batch + rows.begin * part.c_row + columns.begin;
            if (part.finish.bias) part.finish.bias += columns.begin;
            multiply(part);
        });
    }

private:
    void multiply(const Product<float> &product) const {
        if (method_ == Method::outer)
            use_.product.f32(product);
        else if (method_ == Method::dot)
            use_.product.dot(product, dnnl_f32);
        else
            multiply_transposing(product);
    }

    Place a_, b_, c_, bias_;
    Method method_;
    const Kernels &use_;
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
    Product<float> one{product.m,
                       product.n,
                       product.k,
                       product.a,
                       product.a_row,
                       product.a_depth,
                       {transposed, stride, use.lanes},
                       product.c,
                       product.c_row,
                       product.finish};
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
        || !affine(epilogue.output()))
        return nullptr;
    if (!step.batch.empty()
        && (!b.layout.axes[0].affine() || (epilogue.bias() && !epilogue.bias().layout.axes[0].is(0))))
        return nullptr;

    // A span counts the gaps between rows, which would crowd some of the cache's sets.
    const Dim room = processor().l2_bytes / 2 / Dim(sizeof(float));
    const auto fits = [&](Dim rows, Dim stride) { return stride <= room / rows; };
    const bool in_panels = lies_in_panels(b), along_k = affine(b) && column_axis(b).is(1);
    if (dots_are_faster(step.m, step.n, step.k, along_k)) {
        const bool suits =
            along_k && column_axis(a).is(1) && fits(std::min(step.m, step.n), 4 * step.k) && step.k <= 4096;
        return suits ? std::make_unique<Direct>(step, epilogue, Method::dot) : nullptr;
    }
    const bool b_fits =
        in_panels ? fits(step.k, step.n)
                  : affine(b) && row_axis(b).is(1) && fits(step.k, std::max(column_axis(b).stride, widest_vector));
    const bool a_fits = column_axis(a).is(1)
                            ? step.n <= widest_tile || fits(step.m, 2 * step.k)
                            : fits(step.k, 4 * column_axis(a).stride) && fits(step.m, row_axis(a).stride);
    const bool c_fits = step.n <= widest_tile || fits(step.m, step.n);
    if (along_k && !b_fits && a_fits && c_fits && transposes_on_stack(step.n, step.k))
        return std::make_unique<Direct>(step, epilogue, Method::transposing);
    return b_fits && a_fits && c_fits && step.k <= 2048 ? std::make_unique<Direct>(step, epilogue, Method::outer)
                                                        : nullptr;
}

} // namespace spinel::cpu
