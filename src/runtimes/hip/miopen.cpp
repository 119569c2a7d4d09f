// Forward 2-D convolutions through MIOpen's immediate mode, which times nothing.
#include "runtimes/hip/device.hpp"

namespace spinel::hip {
namespace {

constexpr int correlation = 0, explicit_gemm = 0, implicit_gemm = 5;

struct Solution {
    float time;
    size_t workspace_bytes;
    uint64_t id;
    int algorithm;
};

// A problem is the descriptors of the filter, the source, the convolution and the result.
struct Functions {
    gpu::SharedLibrary library{"MIOpen", {"libMIOpen.so.1"}};
    Import<Handle *> create{library, "miopenCreate"}, create_tensor{library, "miopenCreateTensorDescriptor"},
        create_convolution{library, "miopenCreateConvolutionDescriptor"};
    Import<Handle *, Handle> create_on_stream{library, "miopenCreateWithStream"};
    Import<Handle> destroy{library, "miopenDestroy"}, destroy_tensor{library, "miopenDestroyTensorDescriptor"},
        destroy_convolution{library, "miopenDestroyConvolutionDescriptor"};
    Import<Handle, int, int, const int *, const int *> set_tensor{library, "miopenSetTensorDescriptor"};
    Import<Handle, int, int, int, int, int, int, int> set_convolution{library, "miopenInitConvolutionDescriptor"};
    Import<Handle, Handle, Handle, Handle, Handle, size_t, size_t *, Solution *> solutions{
        library, "miopenConvolutionForwardGetSolution"};
    Import<Handle, Handle, Handle, Handle, Handle, uint64_t, size_t *> workspace_size{
        library, "miopenConvolutionForwardGetSolutionWorkspaceSize"};
    Import<Handle, Handle, void *, Handle, void *, Handle, Handle, void *, void *, size_t, uint64_t> convolve{
        library, "miopenConvolutionForwardImmediate"};
};

class Call final : public gpu::VendorCall {
public:
    Call(Vendor<Functions> &api, const Device &device, const PlainConvolution &plain)
        : api_(api),
          operands_(plain.operands),
          source_(tensor(plain.images, plain.in_channels, plain.input)),
          filter_(tensor(plain.out_channels, plain.in_channels, plain.taps)),
          result_(tensor(plain.images, plain.out_channels, plain.output)),
          convolution_(created(api.create_convolution, api.destroy_convolution)) {
        api.set_convolution(convolution_.get(), correlation, plain.padding[0], plain.padding[1], plain.strides[0],
                            plain.strides[1], plain.dilations[0], plain.dilations[1]);
        Handle handle = api.handle_for(device);
        const std::lock_guard lock(api.mutex);
        Solution all[16]{}; // the quickest first
        size_t count = 0, bytes = 0;
        api.solutions(handle, filter_.get(), source_.get(), convolution_.get(), result_.get(), std::size(all), &count,
                      all);
        // Winograd and FFT would lose digits, and the direct kernels for this layout are the naive ones.
        const Solution *chosen = std::find_if(all, all + count, [](const Solution &solution) {
            return one_of(solution.algorithm, explicit_gemm, implicit_gemm);
        });
        require_support(chosen != all + count, "MIOpen has no solution by products");
        api.workspace_size(handle, filter_.get(), source_.get(), convolution_.get(), result_.get(), chosen->id, &bytes);
        name = "miopen", workspace_bytes = Dim(bytes), solution_ = chosen->id;
    }

    void run(const gpu::Work &work, spinel::Stream &stream) const override {
        const auto at = [&](int i) { return work.address_of(operands_[i]); };
        api_.convolve(static_cast<Stream &>(stream).miopen(), filter_.get(), at(1), source_.get(), at(0),
                      convolution_.get(), result_.get(), at(2), work.workspace(), workspace_bytes, solution_);
    }

private:
    Owned tensor(int count, int channels, std::array<int, 2> size) const {
        const DataType type = operands_[0].type;
        const int extents[]{count, channels, size[0], size[1]},
            strides[]{size[0] * size[1] * channels, 1, size[1] * channels, channels};
        Owned descriptor = created(api_.create_tensor, api_.destroy_tensor);
        api_.set_tensor(descriptor.get(), type == dnnl_f16 ? 0 : type == dnnl_f32 ? 1 : 5, 4, extents, strides);
        return descriptor;
    }

    const Functions &api_;
    std::array<Operand, 3> operands_;
    Owned source_, filter_, result_, convolution_;
    uint64_t solution_ = 0;
};

} // namespace

Owned miopen_handle(Handle stream) {
    const Functions *api = Vendor<Functions>::get();
    require_support(api, "MIOpen could not be loaded");
    return created(api->create_on_stream, api->destroy, stream);
}

std::unique_ptr<gpu::VendorCall> miopen_call(const Device &device, const PlainProduct &product) {
    const std::optional<PlainConvolution> plain = as_convolution(product);
    Vendor<Functions> *api = plain && product.result.type != dnnl_f64 ? Vendor<Functions>::get() : nullptr;
    return plain && api ? std::make_unique<Call>(*api, device, *plain) : nullptr;
}

} // namespace spinel::hip
