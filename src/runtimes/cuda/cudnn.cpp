// Forward 2-D convolutions through cuDNN's implicit GEMM, for dense tensors with their channels last.
#include "gpu/contract/feed.hpp"
#include "runtimes/cuda/vendors.hpp"

namespace spinel::cuda {
namespace {

constexpr int channels_last = 1, correlation = 1, in_f32 = 0, tensor_cores = 1, implicit_gemm = 1;

struct Functions {
    gpu::SharedLibrary library{"cuDNN", {"libcudnn.so.9"}, vendor_failed};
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
    Import<Handle, const float *, Handle, void *, Handle, void *, Handle, int, void *, size_t, const float *, Handle,
           void *>
        convolve{library, "cudnnConvolutionForward"};
};

class Call final : public gpu::VendorCall {
public:
    Call(Vendor<Functions> &api, const Device &device, const PlainProduct &plain, const gpu::Image &image)
        : api_(api),
          handle_(api.handle_for(device)),
          operands_{plain.step.a.values, plain.step.b.values, plain.result},
          source_(created(api.create_tensor, api.destroy_tensor)),
          result_(created(api.create_tensor, api.destroy_tensor)),
          filter_(created(api.create_filter, api.destroy_filter)),
          convolution_(created(api.create_convolution, api.destroy_convolution)) {
        const Contract::Unfolded &down = plain.step.a.unfolded[0], &across = plain.step.a.unfolded[1];
        const int type = plain.result.type == dnnl_f16 ? 2 : 9;
        operands_[0].layout.offset = image.offset;
        api.set_tensor(source_.get(), channels_last, type, image.count, image.channels, down.extent, across.extent);
        api.set_tensor(result_.get(), channels_last, type, image.count, plain.step.n, down.positions, across.positions);
        api.set_filter(filter_.get(), type, channels_last, plain.step.n, image.channels, down.taps, across.taps);
        api.set_convolution(convolution_.get(), -down.coordinate.offset, -across.coordinate.offset, down.step,
                            across.step, down.tap_step, across.tap_step, correlation, in_f32);
        api.set_math(convolution_.get(), tensor_cores);
        size_t bytes = 0;
        const std::lock_guard lock(api.mutex);
        api.workspace_size(handle_, source_.get(), filter_.get(), convolution_.get(), result_.get(), implicit_gemm,
                           &bytes);
        name = "cudnn", workspace_bytes = Dim(bytes);
    }

    void run(void *const *buffers, void *workspace, void *stream) const override {
        const float one = 1, zero = 0;
        const std::lock_guard lock(api_.mutex);
        api_.set_stream(handle_, stream);
        api_.convolve(handle_, &one, source_.get(), address_of(operands_[0], buffers), filter_.get(),
                      address_of(operands_[1], buffers), convolution_.get(), implicit_gemm, workspace, workspace_bytes,
                      &zero, result_.get(), address_of(operands_[2], buffers));
    }

private:
    Vendor<Functions> &api_;
    Handle handle_;
    std::array<Operand, 3> operands_;
    Owned source_, result_, filter_, convolution_;
};

} // namespace

std::unique_ptr<gpu::VendorCall> cudnn_call(const Device &device, const PlainProduct &product) {
    const Contract &step = product.step;
    const std::optional<gpu::Image> image = gpu::image_of(step, step.a);
    if (!image || step.a.unfolded.size() != 2 || product.bias || product.result.type != step.a.values.type)
        return nullptr;
    Dim size = image->channels;
    for (const Contract::Unfolded &axis :
         {step.a.unfolded[1], step.a.unfolded[0]}) { // the padding is the same at both ends
        const Dim room = axis.extent - 2 * axis.coordinate.offset - (axis.taps - 1) * axis.tap_step - 1;
        if (axis.stride != size || axis.tap_step < 1 || axis.coordinate.offset > 0 || room < 0
            || room / axis.step + 1 != axis.positions)
            return nullptr;
        size *= axis.extent;
    }
    const auto is_dense = [](const Operand &operand, Dim columns) {
        return operand.layout.axes == std::vector<Axis>{columns, 1} && operand.layout.offset % 8 == 0;
    };
    const bool takes = (image->count == 1 || image->stride == size)
                       && (image->offset | image->channels | step.n) % 8 == 0 && is_dense(step.b.values, step.k)
                       && is_dense(product.result, step.n)
                       && std::max({size * image->count, step.m * step.n, step.n * step.k}) < 1 << 30;
    Vendor<Functions> *api = takes ? Vendor<Functions>::get() : nullptr;
    return api ? std::make_unique<Call>(*api, device, product, *image) : nullptr;
}

} // namespace spinel::cuda
