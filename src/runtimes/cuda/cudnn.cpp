// Forward 2-D convolutions through cuDNN's implicit GEMM, for dense tensors with their channels last.
#include "runtimes/cuda/device.hpp"

namespace spinel::cuda {
namespace {

constexpr int channels_last = 1, correlation = 1, in_f32 = 0, tensor_cores = 1, implicit_gemm = 1;

struct Functions {
    gpu::SharedLibrary library{"cuDNN", {"libcudnn.so.9"}};
    Import<Handle *> create{library, "cudnnCreate"}, create_tensor{library, "cudnnCreateTensorDescriptor"},
        create_filter{library, "cudnnCreateFilterDescriptor"},
        create_convolution{library, "cudnnCreateConvolutionDescriptor"};
    Import<Handle> destroy_tensor{library, "cudnnDestroyTensorDescriptor"},
        destroy_filter{library, "cudnnDestroyFilterDescriptor"},
        destroy_convolution{library, "cudnnDestroyConvolutionDescriptor"};
    Import<Handle, int, int, int, int, int, int> set_tensor{library, "cudnnSetTensor4dDescriptor"},
        set_filter{library, "cudnnSetFilter4dDescriptor"};
    Import<Handle, int, int, int, int, int, int, int, int> set_convolution{library, "cudnnSetConvolution2dDescriptor"};
    Import<Handle, int> set_math{library, "cudnnSetConvolutionMathType"};
    Import<Handle, Handle> set_stream{library, "cudnnSetStream"};
    Import<Handle, Handle, Handle, Handle, Handle, int, size_t *> workspace_size{
        library, "cudnnGetConvolutionForwardWorkspaceSize"};
    Import<Handle, const void *, Handle, void *, Handle, void *, Handle, int, void *, size_t, const void *, Handle,
           void *>
        convolve{library, "cudnnConvolutionForward"};
};

class Call final : public gpu::VendorCall {
public:
    Call(Vendor<Functions> &api, const Device &device, const PlainConvolution &plain)
        : api_(api),
          handle_(api.handle_for(device)),
          operands_(plain.operands),
          source_(created(api.create_tensor, api.destroy_tensor)),
          result_(created(api.create_tensor, api.destroy_tensor)),
          filter_(created(api.create_filter, api.destroy_filter)),
          convolution_(created(api.create_convolution, api.destroy_convolution)) {
        const int type = operands_[0].type == dnnl_f16 ? 2 : 9;
        api.set_tensor(source_.get(), channels_last, type, plain.images, plain.in_channels, plain.input[0],
                       plain.input[1]);
        api.set_tensor(result_.get(), channels_last, type, plain.images, plain.out_channels, plain.output[0],
                       plain.output[1]);
        api.set_filter(filter_.get(), type, channels_last, plain.out_channels, plain.in_channels, plain.taps[0],
                       plain.taps[1]);
        api.set_convolution(convolution_.get(), plain.padding[0], plain.padding[1], plain.strides[0], plain.strides[1],
                            plain.dilations[0], plain.dilations[1], correlation, in_f32);
        api.set_math(convolution_.get(), tensor_cores);
        size_t bytes = 0;
        const std::lock_guard lock(api.mutex);
        api.workspace_size(handle_, source_.get(), filter_.get(), convolution_.get(), result_.get(), implicit_gemm,
                           &bytes);
        name = "cudnn", workspace_bytes = Dim(bytes);
    }

    void run(const gpu::Work &work, spinel::Stream &stream) const override {
        const auto at = [&](int i) { return work.address_of(operands_[i]); };
        const std::lock_guard lock(api_.mutex);
        api_.set_stream(handle_, static_cast<Stream &>(stream).handle);
        api_.convolve(handle_, factor(1), source_.get(), at(0), filter_.get(), at(1), convolution_.get(), implicit_gemm,
                      work.workspace(), workspace_bytes, factor(0), result_.get(), at(2));
    }

private:
    Vendor<Functions> &api_;
    Handle handle_;
    std::array<Operand, 3> operands_;
    Owned source_, result_, filter_, convolution_;
};

} // namespace

std::unique_ptr<gpu::VendorCall> cudnn_call(const Device &device, const PlainProduct &product) {
    const std::optional<PlainConvolution> plain = as_convolution(product);
    Vendor<Functions> *api = plain ? Vendor<Functions>::get() : nullptr;
    return plain && api ? std::make_unique<Call>(*api, device, *plain) : nullptr;
}

} // namespace spinel::cuda
