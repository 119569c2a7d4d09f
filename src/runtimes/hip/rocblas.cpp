// Matrix products through rocBLAS.
#include "gpu/contract/product_writer.hpp"
#include "runtimes/hip/device.hpp"

namespace spinel::hip {
namespace {

constexpr int as_stored = 111, transposed = 112, no_atomics = 0;

struct Functions {
    gpu::SharedLibrary library{"rocBLAS", {"librocblas.so.5", "librocblas.so.4"}};
    Import<Handle *> create{library, "rocblas_create_handle"};
    Import<Handle> destroy{library, "rocblas_destroy_handle"};
    Import<Handle, Handle> set_stream{library, "rocblas_set_stream"};
    Import<Handle, int> set_atomics{library, "rocblas_set_atomics_mode"};
    // Each of the four matrices is an address, a type, and the strides of its columns and of its batch.
    Import<Handle, int, int, int, int, int, const void *, void *, int, int, Dim, void *, int, int, Dim, const void *,
           void *, int, int, Dim, void *, int, int, Dim, int, int, int, int32_t, uint32_t>
        multiply{library, "rocblas_gemm_strided_batched_ex"};
};

int type_number(DataType type) {
    return type == dnnl_f16 ? 150 : type == dnnl_f32 ? 151 : type == dnnl_f64 ? 152 : 168;
}

struct Matrix {
    Matrix(Operand given, Dim rows, Dim columns)
        : operand(std::move(given)),
          type(type_number(operand.type)),
          by_rows(gpu::column_axis(operand.layout).is(1)),
          line(by_rows ? columns : rows),
          pitch((by_rows ? rows : columns) == 1 ? line
                                                : (by_rows ? gpu::row_axis : gpu::column_axis)(operand.layout).stride),
          batch_stride(operand.layout.axes.size() > 2 ? operand.layout.axes[0].stride : 0) {}

    bool fits() const { return pitch >= line && pitch <= std::numeric_limits<int>::max(); }

    Operand operand;
    int type;
    bool by_rows;
    Dim line, pitch, batch_stride;
};

struct Call final : gpu::VendorCall {
    Call(const Functions &api, const PlainProduct &plain)
        : api(api),
          m(plain.step.m),
          n(plain.step.n),
          k(plain.step.k),
          batch(volume(plain.step.batch)),
          sums(plain.step.accumulator_type()),
          a(plain.step.a.values, m, k),
          b(plain.step.b.values, n, k),
          c(plain.result, m, n) {
        require_support(
            a.fits() && b.fits() && c.fits() && std::max({m, n, k, batch}) <= std::numeric_limits<int>::max(),
            "rocBLAS takes sizes of 32 bits");
        name = "rocblas";
    }

    void run(const gpu::Work &work, spinel::Stream &stream) const override {
        void *result = work.address_of(c.operand);
        api.multiply(static_cast<Stream &>(stream).rocblas(), b.by_rows ? transposed : as_stored,
                     a.by_rows ? as_stored : transposed, int(n), int(m), int(k), factor(1, sums == dnnl_f64),
                     work.address_of(b.operand), b.type, int(b.pitch), b.batch_stride, work.address_of(a.operand),
                     a.type, int(a.pitch), a.batch_stride, factor(0, sums == dnnl_f64), result, c.type, int(c.pitch),
                     c.batch_stride, result, c.type, int(c.pitch), c.batch_stride, int(batch), type_number(sums), 0, 0,
                     0);
    }

    const Functions &api;
    Dim m, n, k, batch;
    DataType sums;
    Matrix a, b, c;
};

} // namespace

Owned rocblas_handle(Handle stream) {
    const Functions *api = Vendor<Functions>::get();
    require_support(api, "rocBLAS could not be loaded");
    Owned handle = created(api->create, api->destroy);
    api->set_stream(handle.get(), stream), api->set_atomics(handle.get(), no_atomics); // so that results repeat
    return handle;
}

std::unique_ptr<gpu::VendorCall> rocblas_call(const PlainProduct &product) {
    const Functions *api = product.is_matmul() && !product.bias ? Vendor<Functions>::get() : nullptr;
    return api ? std::make_unique<Call>(*api, product) : nullptr;
}

} // namespace spinel::hip
