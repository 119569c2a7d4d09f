// A transformer's feed-forward block, y = x + gelu(x W1 + b1) W2 + b2, as two fused matrix products.
// Runs it in f32, int8 and int4, and prints each one's error and speed. Uses only the oneDNN API.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <exception>
#include <numbers>
#include <random>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include <dnnl.hpp>

namespace {

using dnnl::memory;
using Dim = memory::dim;
using Tag = memory::format_tag;
using Type = memory::data_type;

constexpr Dim model_width = 1024;
constexpr Dim hidden_width = 4096;
constexpr Dim batch_tokens = 128;
constexpr Dim int4_group = 32; // this many weights of a column share a scale

struct Precision {
    const char *name;
    Type activations, weights;
    double tolerance;
};

constexpr Precision precisions[] = {
    {"f32", Type::f32, Type::f32, 1e-5},
    {"int8", Type::s8, Type::s8, 0.03},
    {"int4", Type::f32, Type::s4, 0.12},
};

template <typename T> struct Matrix {
    Dim rows, cols;
    std::vector<T> values = std::vector<T>(rows * cols);

    T &operator()(Dim row, Dim col) { return values[row * cols + col]; }
    T operator()(Dim row, Dim col) const { return values[row * cols + col]; }
};

struct Layer {
    Matrix<float> weights, bias;
};

Matrix<float> random_matrix(Dim rows, Dim cols, float deviation, std::mt19937 &random) {
    Matrix<float> result{rows, cols};
    std::normal_distribution<float> normal(0, deviation);
    for (float &value : result.values) value = normal(random);
    return result;
}

Layer random_layer(Dim inputs, Dim outputs, std::mt19937 &random) {
    return {random_matrix(inputs, outputs, 1 / std::sqrt(float(inputs)), random),
            random_matrix(1, outputs, 0.1f, random)};
}

// x W + b in f64, with plain loops.
template <typename T> Matrix<double> reference_product(const Matrix<T> &x, const Layer &layer) {
    Matrix<double> y{x.rows, layer.weights.cols};
    for (Dim i = 0; i < y.rows; ++i) {
        for (Dim j = 0; j < y.cols; ++j) y(i, j) = layer.bias(0, j);
        for (Dim k = 0; k < x.cols; ++k)
            for (Dim j = 0; j < y.cols; ++j) y(i, j) += double(x(i, k)) * layer.weights(k, j);
    }
    return y;
}

struct Reference {
    Matrix<double> hidden, output;
};

Reference reference_block(const Matrix<float> &x, const Layer &up, const Layer &down) {
    Matrix<double> hidden = reference_product(x, up);
    for (double &value : hidden.values) value *= (1 + std::erf(value / std::numbers::sqrt2)) / 2;
    Matrix<double> output = reference_product(hidden, down);
    for (size_t i = 0; i < output.values.size(); ++i) output.values[i] += x.values[i];
    return {hidden, output};
}

double relative_error(std::span<const float> actual, std::span<const double> expected) {
    double error = 0, norm = 0;
    for (size_t i = 0; i < expected.size(); ++i) {
        error += (actual[i] - expected[i]) * (actual[i] - expected[i]);
        norm += expected[i] * expected[i];
    }
    return std::sqrt(error / norm);
}

// The scale that maps the whole matrix onto [-127, 127].
template <typename T> float int8_scale(const Matrix<T> &matrix) {
    const auto [low, high] = std::ranges::minmax(matrix.values);
    return float(std::max(-low, high) / 127);
}

// Rounds the weights to integers in [-limit, limit]. Returns a scale for each `group` rows of each column.
Matrix<float> quantize(Matrix<float> &weights, Dim group, float limit) {
    Matrix<float> scales{weights.rows / group, weights.cols};
    for (Dim k = 0; k < weights.rows; ++k)
        for (Dim j = 0; j < weights.cols; ++j)
            scales(k / group, j) = std::max(scales(k / group, j), std::abs(weights(k, j)) / limit);
    for (Dim k = 0; k < weights.rows; ++k)
        for (Dim j = 0; j < weights.cols; ++j) weights(k, j) = std::round(weights(k, j) / scales(k / group, j));
    return scales;
}

class FeedForward {
public:
    // `hidden_scale` is int8's calibration: the step between quantized values of the GELU's output.
    FeedForward(const Precision &precision, const Matrix<float> &x, const Layer &up, const Layer &down,
                float hidden_scale)
        : input_(upload(x)), output_({{x.rows, x.cols}, Type::f32, Tag::ab}, engine_) {
        Tensor input{input_, {}};
        Tensor hidden{memory({{x.rows, up.weights.cols}, precision.activations, Tag::ab}, engine_), {}};
        if (precision.activations == Type::s8) {
            input = {memory({{x.rows, x.cols}, Type::s8, Tag::ab}, engine_), scalar(int8_scale(x))};
            hidden.scale = scalar(hidden_scale);
            add_quantization(input_, input);
        }

        dnnl::post_ops gelu;
        gelu.append_eltwise(dnnl::algorithm::eltwise_gelu_erf, 0, 0);
        add_product(input, up, precision.weights, hidden, gelu, {});

        dnnl::post_ops residual;
        residual.append_binary(dnnl::algorithm::binary_add, input_.get_desc());
        add_product(hidden, down, precision.weights, {output_, {}}, residual,
                    {{DNNL_ARG_ATTR_MULTIPLE_POST_OP(0) | DNNL_ARG_SRC_1, input_}});
    }

    void run() {
        for (const Step &step : steps_) step.primitive.execute(stream_, step.arguments);
        stream_.wait();
    }

    std::span<const float> output() const {
        return {static_cast<const float *>(output_.get_data_handle()), output_.get_desc().get_size() / sizeof(float)};
    }

private:
    using Arguments = std::unordered_map<int, memory>;

    struct Step {
        dnnl::primitive primitive;
        Arguments arguments;
    };

    struct Tensor {
        memory data, scale; // no scale unless the data is int8
    };

    memory upload(const Matrix<float> &matrix) const {
        memory result({{matrix.rows, matrix.cols}, Type::f32, Tag::ab}, engine_);
        std::ranges::copy(matrix.values, static_cast<float *>(result.get_data_handle()));
        return result;
    }

    memory scalar(float value) const {
        memory result({{1}, Type::f32, Tag::a}, engine_);
        *static_cast<float *>(result.get_data_handle()) = value;
        return result;
    }

    memory convert(memory from, const memory::desc &desc) {
        memory to(desc, engine_);
        dnnl::reorder(from, to).execute(stream_, from, to);
        stream_.wait();
        return to;
    }

    void add_quantization(const memory &src, const Tensor &dst) {
        dnnl::primitive_attr attr;
        attr.set_scales_mask(DNNL_ARG_DST, 0);
        steps_.push_back(
            {dnnl::reorder(src, dst.data, attr),
             {{DNNL_ARG_SRC, src}, {DNNL_ARG_DST, dst.data}, {DNNL_ARG_ATTR_SCALES | DNNL_ARG_DST, dst.scale}}});
    }

    void add_product(const Tensor &src, Layer layer, Type weight_type, const Tensor &dst,
                     const dnnl::post_ops &post_ops, Arguments arguments) {
        dnnl::primitive_attr attr;
        attr.set_post_ops(post_ops);
        for (const auto &[index, tensor] : {std::pair{DNNL_ARG_SRC, src}, std::pair{DNNL_ARG_DST, dst}}) {
            arguments[index] = tensor.data;
            if (!tensor.scale) continue;
            attr.set_scales_mask(index, 0);
            arguments[DNNL_ARG_ATTR_SCALES | index] = tensor.scale;
        }

        constexpr int per_row = 1 << 0, per_column = 1 << 1;
        constexpr int weight_scales = DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS;
        if (weight_type == Type::s8) {
            attr.set_scales_mask(DNNL_ARG_WEIGHTS, per_column);
            arguments[weight_scales] = upload(quantize(layer.weights, layer.weights.rows, 127));
        } else if (weight_type == Type::s4) {
            attr.set_scales(DNNL_ARG_WEIGHTS, per_row | per_column, {int4_group, 1}, Type::f32);
            attr.set_fpmath_mode(dnnl::fpmath_mode::strict, true); // decompress the weights to f32
            arguments[weight_scales] = upload(quantize(layer.weights, int4_group, 7));
        }

        // With format `any` the library chooses the weights' layout. They are reordered into it once, here.
        const memory::dims dims{layer.weights.rows, layer.weights.cols};
        const memory bias = upload(layer.bias);
        const dnnl::matmul::primitive_desc product(engine_, src.data.get_desc(), {dims, weight_type, Tag::any},
                                                   bias.get_desc(), dst.data.get_desc(), attr);
        arguments[DNNL_ARG_WEIGHTS] = convert(upload(layer.weights), product.weights_desc());
        arguments[DNNL_ARG_BIAS] = bias;
        steps_.push_back({dnnl::matmul(product), arguments});
    }

    dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
    dnnl::stream stream_{engine_};
    memory input_, output_;
    std::vector<Step> steps_;
};

// The median of the runs that fit in a third of a second.
double time_in_seconds(FeedForward &block) {
    using Clock = std::chrono::steady_clock;
    std::vector<double> times;
    double total = 0;
    while (total < 0.33) {
        const auto start = Clock::now();
        block.run();
        times.push_back(std::chrono::duration<double>(Clock::now() - start).count());
        total += times.back();
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
}

} // namespace

int main() try {
    std::mt19937 random(1);
    const Layer up = random_layer(model_width, hidden_width, random);
    const Layer down = random_layer(hidden_width, model_width, random);

    std::printf("y = x + gelu(x W1 + b1) W2 + b2, widths %d -> %d -> %d\n\n", int(model_width), int(hidden_width),
                int(model_width));
    std::printf("tokens  type  relative error   time (ms)     Gop/s\n");
    bool accurate = true;
    for (const Dim tokens : {Dim{1}, batch_tokens}) {
        const Matrix<float> x = random_matrix(tokens, model_width, 1, random);
        const Reference reference = reference_block(x, up, down);
        for (const Precision &precision : precisions) {
            FeedForward block(precision, x, up, down, int8_scale(reference.hidden));
            block.run();
            const double error = relative_error(block.output(), reference.output.values);
            const double seconds = time_in_seconds(block);
            const bool within = error <= precision.tolerance;
            std::printf("%6d  %-4s  %14.1e  %10.3f  %8.1f%s\n", int(tokens), precision.name, error, seconds * 1e3,
                        4e-9 * double(tokens * model_width * hidden_width) / seconds,
                        within ? "" : "  error too large");
            accurate = accurate && within;
        }
    }
    std::printf(
        "\nErrors are L2 norms against plain f64 loops on the unquantized weights, so they include\n"
        "quantization: int8 weights and activations, or int4 weights in groups of %d.\n",
        int(int4_group));
    return accurate ? 0 : 1;
} catch (const std::exception &error) {
    std::fprintf(stderr, "feed_forward: %s\n", error.what());
    return 1;
}
