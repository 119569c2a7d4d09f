// Runs any primitive on guarded random operands, and compares its outputs with what a test expects.
#pragma once

#include "support/arguments.h"

namespace spinel::test {

constexpr int gradient_of(int argument) {
    if (argument == DNNL_ARG_SCALE) return DNNL_ARG_DIFF_SCALE;
    return argument == DNNL_ARG_SHIFT ? DNNL_ARG_DIFF_SHIFT : argument + DNNL_ARG_DIFF_SRC - DNNL_ARG_SRC;
}

/// The tensors of a primitive, by argument.
struct Operands {
    std::map<int, Desc> inputs = {}, outputs = {};
    Attributes attributes = {};
    Data data = Data::full_range;
    int overwritten = DNNL_ARG_UNDEF; // the input that the first output replaces

    /// The zero descriptor where the argument is absent.
    const Desc &operator[](int argument) const;
    /// Sometimes makes the first output replace this input, of the same shape.
    void maybe_in_place(Random &random, int input);
    /// Sometimes adds one scale to each of the `scaled` arguments, and sometimes post-ops.
    void add_random_attributes(Random &random, const std::vector<int> &scaled = {});
};

class Execution : public Arguments {
public:
    /// Expects `pd` to keep the given descriptors, or to choose the layout of `any`. A backward pass takes its
    /// workspace, and the inputs that they have in common, from a `forward` pass that has run.
    Execution(const dnnl::primitive_desc_base &pd, const Operands &operands, Random &random,
              Execution *forward = nullptr);

    /// Evaluates this at once for each position. The attributes then apply to dst.
    void expect(int output, const std::function<Interval(int64_t)> &value_at);
    void execute(int omitted = DNNL_ARG_UNDEF) const;
    /// Executes and checks every output. After a forward pass in f64, also checks by finite differences.
    testing::AssertionResult passes();
    /// Whether executing without `argument` is invalid, with a message that has its `name`, and changes no output.
    testing::AssertionResult needs(int argument, const std::string &name) const;

private:
    testing::AssertionResult check_outputs() const;
    testing::AssertionResult check_slopes();

    dnnl::primitive primitive_;
    Operands operands_;
    Execution *forward_;
    Random directions_;
    std::string description_;
    dnnl::memory workspace_;
    std::map<int, std::vector<Interval>> expected_;
};

/// Small shapes are sometimes empty. Large ones are worth several threads, and have an axis of up to 40000.
enum class Size : uint8_t { small, large };
void for_each_size(int small_cases, int large_cases, const std::function<void(Random &, Size)> &property);
Dims random_dims(Random &random, Size size, int least_rank = 1);
/// Favours the longest axis.
int random_axis(Random &random, const Dims &dims);
int64_t random_divisor(Random &random, int64_t extent);

inline Desc any_layout(const Dims &dims, Type type) { return {dims, type, Tag::any}; }
Desc random_layout_or_any(Random &random, const Dims &dims, Type type, Layouts up_to = Layouts::blocked);
/// A src and a dst, or their gradients, of one shape.
Operands random_ends(Random &random, const Dims &dims, Type src, Type dst);
Operands random_gradients(Random &random, const Dims &dims, Type type);

Type random_float_type(Random &random);
Type random_data_type(Random &random);
/// The type of an operand beside one of type `other`: mostly the same, and always for f64.
Type random_type_beside(Random &random, Type other);

} // namespace spinel::test
