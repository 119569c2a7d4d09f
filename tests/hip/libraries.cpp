// Stands in for rocBLAS and MIOpen. Each call waits for its stream, and computes on the host.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

#include "layer.h"

extern "C" {
int hipMemcpyAsync(void *to, const void *from, size_t bytes, int kind, void *stream);
int hipStreamSynchronize(void *stream);
}

namespace {

constexpr int bad_parameter = 3;
enum class Type { f16, f32, f64, bf16 };

struct Context {
    void *stream = nullptr;
};

// A host copy of device memory.
class Elements {
public:
    Elements(const Context &context, const void *address, Type type, int64_t count)
        : stream_(context.stream),
          type_(type),
          size_(type == Type::f64   ? 8
                : type == Type::f32 ? 4
                                    : 2),
          bytes_(count * size_) {
        exchange(bytes_.data(), address);
    }

    double operator[](int64_t index) const {
        switch (type_) {
        case Type::f16: return at<_Float16>(index);
        case Type::f32: return at<float>(index);
        case Type::f64: return at<double>(index);
        default: return std::bit_cast<float>(uint32_t{at<uint16_t>(index)} << 16);
        }
    }
    void set(int64_t index, double value) {
        const auto single = static_cast<float>(is_faulty_ ? value = -value : value);
        const auto bits = std::bit_cast<uint32_t>(single);
        const auto half = type_ == Type::f16 ? std::bit_cast<uint16_t>(static_cast<_Float16>(single))
                                             : static_cast<uint16_t>((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
        std::memcpy(&bytes_.at(index * size_),
                    size_ == 8   ? static_cast<const void *>(&value)
                    : size_ == 4 ? static_cast<const void *>(&single)
                                 : &half,
                    size_);
    }
    void write(void *address) { exchange(address, bytes_.data()); }

private:
    template <class T> T at(int64_t index) const { return *reinterpret_cast<const T *>(&bytes_.at(index * size_)); }
    void exchange(void *to, const void *from) {
        hipMemcpyAsync(to, from, bytes_.size(), 4, stream_), hipStreamSynchronize(stream_);
    }

    void *stream_;
    Type type_;
    size_t size_;
    std::vector<char> bytes_;
    bool is_faulty_ = is_faulty();
};

// Column-major.
struct Matrix {
    Matrix(const Context &context, const void *address, int type, int rows, int columns, int pitch, int64_t stride,
           int batch)
        : elements(context, address, type == 168 ? Type::bf16 : static_cast<Type>(type - 150),
                   (batch - 1) * stride + int64_t{columns - 1} * pitch + rows),
          pitch(pitch),
          stride(stride),
          is_valid(pitch >= rows) {}
    int64_t index(int number, int row, int column) const { return number * stride + column * pitch + row; }

    Elements elements;
    int64_t pitch, stride;
    bool is_valid;
};

struct Tensor {
    Type type;
    std::array<int, 4> extents, strides;

    int64_t index(int a, int b, int c, int d) const {
        return a * strides[0] + b * strides[1] + c * strides[2] + d * strides[3];
    }
    Elements read(const Context &context, const void *address) const {
        return {context, address, type, index(extents[0] - 1, extents[1] - 1, extents[2] - 1, extents[3] - 1) + 1};
    }
};

struct Convolution {
    std::array<int, 2> padding, strides, dilations;
};

struct Solution {
    float time;
    size_t workspace_bytes;
    uint64_t id;
    int algorithm;
};
constexpr Solution winograd{1, 0, 37, 3}, implicit_gemm{2, 4096, 107, 5};

} // namespace

extern "C" {

int rocblas_create_handle(Context **context) { return *context = new Context, 0; }
int rocblas_destroy_handle(Context *context) { return delete context, 0; }
int rocblas_set_stream(Context *context, void *stream) { return context->stream = stream, 0; }
int rocblas_get_stream(Context *context, void **stream) { return *stream = context->stream, 0; }
int rocblas_set_atomics_mode(Context *, int mode) { return mode == 0 || mode == 1 ? 0 : bad_parameter; }

int rocblas_gemm_strided_batched_ex(Context *context, int a_form, int b_form, int m, int n, int k, const void *alpha,
                                    const void *a_address, int a_type, int a_pitch, int64_t a_stride,
                                    const void *b_address, int b_type, int b_pitch, int64_t b_stride, const void *beta,
                                    const void *c_address, int c_type, int c_pitch, int64_t c_stride, void *d_address,
                                    int d_type, int d_pitch, int64_t d_stride, int batch, int sums_type, int, int32_t,
                                    uint32_t) {
    const bool a_turns = a_form == 112, b_turns = b_form == 112;
    const Matrix a(*context, a_address, a_type, a_turns ? k : m, a_turns ? m : k, a_pitch, a_stride, batch),
        b(*context, b_address, b_type, b_turns ? n : k, b_turns ? k : n, b_pitch, b_stride, batch),
        c(*context, c_address, c_type, m, n, c_pitch, c_stride, batch);
    Matrix d(*context, d_address, d_type, m, n, d_pitch, d_stride, batch);
    if (!a.is_valid || !b.is_valid || !d.is_valid || a_type != b_type || c_type != d_type
        || sums_type != (a_type == 152 ? 152 : 151) || (d_type != a_type && d_type != sums_type))
        return bad_parameter;
    const auto factor = [&](const void *at) {
        return sums_type == 152 ? *static_cast<const double *>(at) : *static_cast<const float *>(at);
    };
    for (int number = 0; number < batch; ++number)
        for (int i = 0; i < m * n; ++i) {
            const int row = i % m, column = i / m;
            double sum = 0;
            for (int depth = 0; depth < k; ++depth)
                sum += a.elements[a_turns ? a.index(number, depth, row) : a.index(number, row, depth)]
                       * b.elements[b_turns ? b.index(number, column, depth) : b.index(number, depth, column)];
            const double old = factor(beta) ? factor(beta) * c.elements[c.index(number, row, column)] : 0;
            d.elements.set(d.index(number, row, column), factor(alpha) * sum + old);
        }
    return d.elements.write(d_address), 0;
}

int miopenCreateWithStream(Context **context, void *stream) { return *context = new Context{stream}, 0; }
int miopenCreate(Context **context) { return miopenCreateWithStream(context, nullptr); }
int miopenDestroy(Context *context) { return delete context, 0; }
int miopenGetStream(Context *context, void **stream) { return *stream = context->stream, 0; }

int miopenCreateTensorDescriptor(Tensor **tensor) { return *tensor = new Tensor, 0; }
int miopenDestroyTensorDescriptor(Tensor *tensor) { return delete tensor, 0; }
int miopenSetTensorDescriptor(Tensor *tensor, int type, int rank, const int *extents, const int *strides) {
    if (rank != 4 || (type > 1 && type != 5)) return bad_parameter;
    tensor->type = type == 5 ? Type::bf16 : static_cast<Type>(type);
    return std::copy_n(extents, 4, tensor->extents.begin()), std::copy_n(strides, 4, tensor->strides.begin()), 0;
}

int miopenCreateConvolutionDescriptor(Convolution **convolution) { return *convolution = new Convolution, 0; }
int miopenDestroyConvolutionDescriptor(Convolution *convolution) { return delete convolution, 0; }
int miopenInitConvolutionDescriptor(Convolution *convolution, int mode, int pad_h, int pad_w, int stride_h,
                                    int stride_w, int dilation_h, int dilation_w) {
    *convolution = {{pad_h, pad_w}, {stride_h, stride_w}, {dilation_h, dilation_w}};
    return mode == 0 ? 0 : bad_parameter;
}

int miopenConvolutionForwardGetSolution(Context *, const Tensor *w, const Tensor *x, const Convolution *p,
                                        const Tensor *y, size_t most, size_t *count, Solution *solutions) {
    for (int i = 0; i < 2; ++i)
        if ((x->extents[2 + i] + 2 * p->padding[i] - (w->extents[2 + i] - 1) * p->dilations[i] - 1) / p->strides[i] + 1
            != y->extents[2 + i])
            return bad_parameter;
    if (most < 2 || w->extents[1] != x->extents[1] || w->extents[0] != y->extents[1]) return bad_parameter;
    return solutions[0] = winograd, solutions[1] = implicit_gemm, *count = 2, 0;
}
int miopenConvolutionForwardGetSolutionWorkspaceSize(Context *, const Tensor *, const Tensor *, const Convolution *,
                                                     const Tensor *, uint64_t id, size_t *bytes) {
    return *bytes = (id == winograd.id ? winograd : implicit_gemm).workspace_bytes, 0;
}

int miopenConvolutionForwardImmediate(Context *context, const Tensor *w, const void *w_address, const Tensor *x,
                                      const void *x_address, const Convolution *p, const Tensor *y, void *y_address,
                                      void *workspace, size_t workspace_bytes, uint64_t id) {
    if (id != implicit_gemm.id || !workspace || workspace_bytes < implicit_gemm.workspace_bytes) return bad_parameter;
    const Elements filter = w->read(*context, w_address), source = x->read(*context, x_address);
    Elements result = y->read(*context, y_address);
    const auto [images, outputs, height, width] = y->extents;
    for (int i = 0; i < images * outputs * height * width; ++i) {
        const int column = i % width, row = i / width % height, output = i / width / height % outputs,
                  image = i / width / height / outputs;
        double sum = 0;
        for (int tap = 0; tap < w->extents[2] * w->extents[3]; ++tap) {
            const int down = tap / w->extents[3], across = tap % w->extents[3];
            const int top = row * p->strides[0] + down * p->dilations[0] - p->padding[0],
                      left = column * p->strides[1] + across * p->dilations[1] - p->padding[1];
            if (top < 0 || top >= x->extents[2] || left < 0 || left >= x->extents[3]) continue;
            for (int input = 0; input < w->extents[1]; ++input)
                sum += source[x->index(image, input, top, left)] * filter[w->index(output, input, down, across)];
        }
        result.set(y->index(image, output, row, column), sum);
    }
    return result.write(y_address), 0;
}
}
