// Matrix products through cuBLASLt.
#include "gpu/contract/product_writer.hpp"
#include "runtimes/cuda/device.hpp"

namespace spinel::cuda {
namespace {

enum LayoutAttribute { batch_count = 5, batch_stride = 6 };
enum ProductAttribute { first_transposed = 3, second_transposed = 4, epilogue_kind = 7, bias_address = 8 };
enum Preference { most_workspace = 1, reduction_schemes = 3, first_alignment = 5 };
constexpr int adds_bias = 4, reduces_in_sums_type = 2;
constexpr int in_f32 = 68, in_f64 = 70, in_tf32 = 77;

struct Heuristic {
    uint64_t algorithm[8];
    size_t workspace_bytes;
    int rest[6];
};

struct Functions {
    gpu::SharedLibrary library{"cuBLASLt", {"libcublasLt.so.13", "libcublasLt.so.12"}};
    Import<Handle *> create{library, "cublasLtCreate"}, create_preference{library, "cublasLtMatmulPreferenceCreate"};
    Import<Handle *, int, int> create_product{library, "cublasLtMatmulDescCreate"};
    Import<Handle *, int, uint64_t, uint64_t, int64_t> create_layout{library, "cublasLtMatrixLayoutCreate"};
    Import<Handle> destroy_preference{library, "cublasLtMatmulPreferenceDestroy"},
        destroy_product{library, "cublasLtMatmulDescDestroy"}, destroy_layout{library, "cublasLtMatrixLayoutDestroy"};
    Import<Handle, int, const void *, size_t> set_preference{library, "cublasLtMatmulPreferenceSetAttribute"},
        set_product{library, "cublasLtMatmulDescSetAttribute"}, set_layout{library, "cublasLtMatrixLayoutSetAttribute"};
    Import<Handle, Handle, Handle, Handle, Handle, Handle, Handle, int, Heuristic *, int *> choose{
        library, "cublasLtMatmulAlgoGetHeuristic"};
    Import<Handle, Handle, const void *, void *, Handle, void *, Handle, const void *, void *, Handle, void *, Handle,
           const void *, void *, size_t, Handle>
        multiply{library, "cublasLtMatmul"};
};

int type_number(DataType type) { return type == dnnl_f32 ? 0 : type == dnnl_f64 ? 1 : type == dnnl_f16 ? 2 : 14; }
void set(const Import<Handle, int, const void *, size_t> &setter, const Owned &object, int attribute, auto value) {
    setter(object.get(), attribute, &value, sizeof value);
}

class Call final : public gpu::VendorCall {
public:
    Call(Vendor<Functions> &api, const Device &device, const PlainProduct &plain)
        : api_(api),
          handle_(api.handle_for(device)),
          operands_(plain.matrices()),
          bias_(plain.bias),
          wide_(plain.result.type == dnnl_f64),
          product_(created(api.create_product, api.destroy_product,
                           wide_                                                         ? in_f64
                           : operands_[0].type == dnnl_f32 && plain.step.precision <= 11 ? in_tf32
                                                                                         : in_f32,
                           wide_)) {
        const Contract &step = plain.step;
        const Owned preference = created(api.create_preference, api.destroy_preference);
        for (int i = 0; const auto &[rows, columns] : {std::pair{step.n, step.k}, {step.m, step.k}, {step.m, step.n}}) {
            const auto &[buffer, type, layout] = operands_[i];
            const bool by_rows = gpu::column_axis(layout).is(1);
            const Owned &own = layouts_.emplace_back(
                created(api.create_layout, api.destroy_layout, type_number(type), by_rows ? columns : rows,
                        by_rows ? rows : columns, (by_rows ? gpu::row_axis(layout) : gpu::column_axis(layout)).stride));
            if (!step.batch.empty())
                set(api.set_layout, own, batch_count, int(step.batch[0])),
                    set(api.set_layout, own, batch_stride, layout.axes[0].stride);
            if (i < 2)
                set(api.set_product, product_, i ? second_transposed : first_transposed, int(by_rows == (i == 0)));
            const auto alignment = uint32_t(gpu::power_dividing(bytes_of(type, layout.offset), 16));
            for (int which = i; which <= i + i / 2; ++which)
                set(api.set_preference, preference, first_alignment + which, alignment); // C and D are one
            ++i;
        }
        if (plain.bias) set(api.set_product, product_, epilogue_kind, adds_bias);
        set(api.set_preference, preference, most_workspace, uint64_t{32} << 20),
            set(api.set_preference, preference, reduction_schemes, reduces_in_sums_type);
        int found = 0;
        api.choose(handle_, product_.get(), layouts_[0].get(), layouts_[1].get(), layouts_[2].get(), layouts_[2].get(),
                   preference.get(), 1, &heuristic_, &found);
        require_support(found, "cuBLASLt has no algorithm");
        name = "cublaslt", workspace_bytes = Dim(heuristic_.workspace_bytes);
    }

    void run(const gpu::Work &work, spinel::Stream &stream) const override {
        const auto at = [&](int i) { return work.address_of(operands_[i]); };
        const std::lock_guard lock(api_.mutex);
        if (bias_) set(api_.set_product, product_, bias_address, work.address_of(bias_));
        api_.multiply(handle_, product_.get(), factor(1, wide_), at(0), layouts_[0].get(), at(1), layouts_[1].get(),
                      factor(0, wide_), at(2), layouts_[2].get(), at(2), layouts_[2].get(), heuristic_.algorithm,
                      work.workspace(), workspace_bytes, static_cast<Stream &>(stream).handle);
    }

private:
    Vendor<Functions> &api_;
    Handle handle_;
    std::array<Operand, 3> operands_;
    Operand bias_;
    bool wide_;
    Owned product_;
    std::vector<Owned> layouts_;
    Heuristic heuristic_{};
};

} // namespace

std::unique_ptr<gpu::VendorCall> cublas_call(const Device &device, const PlainProduct &product) {
    const bool takes = product.is_matmul() && bytes_of(product.bias.type, product.bias.layout.offset) % 16 == 0;
    Vendor<Functions> *api = takes ? Vendor<Functions>::get() : nullptr;
    return api ? std::make_unique<Call>(*api, device, product) : nullptr;
}

} // namespace spinel::cuda
