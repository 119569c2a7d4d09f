#include "support/execution.h"

#include <algorithm>
#include <cstring>
#include <sstream>

#include "oneapi/dnnl/dnnl_debug.h"
#include "support/epilogue.h"
#include "support/gradients.h"

namespace spinel::test {
namespace {

using enum Type;

Desc chosen_desc(const dnnl::primitive_desc_base &pd, int argument, const Desc &given) {
    Desc chosen = pd.query_md(dnnl::query::exec_arg_md, argument);
    const bool any = given.get_format_kind() == dnnl::memory::format_kind::any;
    if ((any ? any_layout(chosen.get_dims(), chosen.get_data_type()) : chosen) == given) return chosen;
    throw std::logic_error("argument " + std::to_string(argument) + " is " + describe(chosen) + ", not "
                           + describe(given));
}

std::string describe_parameters(const dnnl::primitive_desc_base &pd) {
    std::ostringstream out;
    out << dnnl_prim_kind2str(static_cast<dnnl_primitive_kind_t>(pd.get_kind())) << " "
        << dnnl_prop_kind2str(static_cast<dnnl_prop_kind_t>(pd.get_prop_kind()));
    for (const Algorithm algorithm : {pd.get_algorithm(), pd.get_cell_kind(), pd.get_activation_kind()}) {
        if (algorithm != Algorithm::undef) out << " " << name_of(algorithm);
    }
    const auto print = [&](const char *name, double value) {
        if (value != 0) out << ", " << name << " " << value;
    };
    print("alpha", pd.get_alpha()), print("beta", pd.get_beta()), print("p", pd.get_p());
    print("epsilon", pd.get_epsilon()), print("flags", pd.get_flags()), print("groups", pd.get_group_size());
    print("axis", std::max(pd.get_axis(), 0)), print("direction", static_cast<int>(pd.get_direction()));
    return out.str();
}

} // namespace

const Desc &Operands::operator[](int argument) const {
    static const Desc absent;
    return inputs.contains(argument) ? inputs.at(argument) : outputs.contains(argument) ? outputs.at(argument) : absent;
}

void Operands::maybe_in_place(Random &random, int input) {
    const Desc &desc = inputs.at(input);
    Desc &output = outputs.begin()->second;
    if (desc.get_format_kind() == dnnl::memory::format_kind::any || desc.get_dims() != output.get_dims()) return;
    if (random.chance(0.25)) overwritten = input, output = desc;
}

void Operands::add_random_attributes(Random &random, const std::vector<int> &scaled) {
    for (const int argument : scaled) {
        if (random.chance(0.3)) attributes.scales[argument] = {};
    }
    const Desc &dst = (*this)[DNNL_ARG_DST];
    if (dst.get_ndims() > 1 && random.chance(0.3)) attributes.post_ops = random_post_ops(random, dst);
    attributes.user_scratchpad = random.chance(0.2);
}

Execution::Execution(const dnnl::primitive_desc_base &pd, const Operands &operands, Random &random, Execution *forward)
    : Arguments(random, operands.data),
      primitive_(pd.get()),
      operands_(operands),
      forward_(forward),
      directions_(random.bits()),
      description_(describe_parameters(pd) + (operands.overwritten ? ", in place" : "")) {
    const auto desc_of = [&](int argument) {
        Desc desc = chosen_desc(pd, argument, operands[argument]);
        description_ += "\n  argument " + std::to_string(argument) + " " + describe(desc);
        return desc;
    };
    for (const auto &[argument, given] : operands.inputs) {
        const Desc desc = desc_of(argument);
        const Tensor *known = forward && forward->has(argument) ? &(*forward)[argument] : nullptr;
        if (known && known->desc() == desc) {
            add_shared(argument, *known);
        } else if (Tensor &tensor = add_input(argument, desc); known) {
            tensor.assign([&](int64_t i) { return (*known)[i]; });
        }
    }
    for (const auto &[argument, given] : operands.outputs) {
        add_output(argument, desc_of(argument));
        if (operands.overwritten && argument == operands.outputs.begin()->first)
            add_shared(argument, (*this)[operands.overwritten]);
    }
    add_attributes(operands.attributes);
    description_ += describe(operands.attributes);
    if (operands.attributes.user_scratchpad) add_opaque(DNNL_ARG_SCRATCHPAD, pd.scratchpad_desc());
    if (pd.workspace_desc().is_zero()) return;
    workspace_ = forward ? forward->workspace_ : add_opaque(DNNL_ARG_WORKSPACE, pd.workspace_desc());
}

void Execution::expect(int output, const std::function<Interval(int64_t)> &value_at) {
    std::vector<Interval> &values = expected_[output];
    values.resize((*this)[output].size());
    for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = value_at(i);
    if (output != DNNL_ARG_DST) return;
    const Epilogue epilogue(operands_.attributes, *this);
    for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = epilogue(values[i], i);
}

void Execution::execute(int omitted) const {
    std::unordered_map<int, dnnl::memory> arguments = memories();
    if (workspace_) arguments[DNNL_ARG_WORKSPACE] = workspace_;
    arguments.erase(omitted);
    dnnl::stream stream = test_stream();
    submit(primitive_, stream, arguments);
    stream.wait();
}

testing::AssertionResult Execution::check_outputs() const {
    for (const auto &[argument, desc] : operands_.outputs) {
        const Tensor &tensor = (*this)[argument];
        const std::vector<Interval> &expected = expected_.at(argument);
        const std::vector<double> actual = tensor.values();
        for (int64_t i = 0; i < tensor.size(); ++i) {
            if (!admits(expected[i], tensor.type(), actual[i]))
                return tensor.holds(i, expected[i]) << " in argument " << argument;
        }
    }
    return surroundings_intact();
}

testing::AssertionResult Execution::check_slopes() {
    const auto differentiated = [&](const std::map<int, Desc> &descs) {
        std::vector<Differentiated> list;
        for (const auto &[argument, desc] : descs) {
            if (has(gradient_of(argument))) list.push_back({&(*forward_)[argument], &(*this)[gradient_of(argument)]});
        }
        return list;
    };
    return matches_finite_differences(
        directions_, [&] { forward_->execute(); }, differentiated(forward_->operands_.inputs),
        differentiated(forward_->operands_.outputs));
}

testing::AssertionResult Execution::passes() {
    return with_problem(description_, [&] {
        execute();
        const testing::AssertionResult result = check_outputs();
        const bool has_slopes = forward_ && (*forward_)[DNNL_ARG_DST].type() == f64 && !operands_.overwritten;
        return result && has_slopes ? check_slopes() : result;
    });
}

testing::AssertionResult Execution::needs(int argument, const std::string &name) const {
    const auto snapshot = [&] {
        std::vector<std::vector<uint8_t>> bytes;
        bytes.reserve(operands_.outputs.size());
        for (const auto &[output, desc] : operands_.outputs) bytes.push_back((*this)[output].bytes());
        return bytes;
    };
    const auto before = snapshot();
    try {
        execute(argument);
    } catch (const dnnl::error &error) {
        if (error.status != dnnl_invalid_arguments || !std::strstr(error.what(), (name + " is missing").c_str()))
            return testing::AssertionFailure() << "without " << name << ": " << error.what();
        return testing::AssertionResult(snapshot() == before) << "an output changed without " << name;
    }
    return testing::AssertionFailure() << "ran without " << name;
}

void for_each_size(int small_cases, int large_cases, const std::function<void(Random &, Size)> &property) {
    for_each_case(small_cases, [&](Random &random) { property(random, Size::small); });
    for_each_case(large_cases, [&](Random &random) { property(random, Size::large); });
}

Dims random_dims(Random &random, Size size, int least_rank) {
    const bool large = size == Size::large;
    Dims dims(random.integer(least_rank, large ? 4 : 5));
    int64_t room = large ? 100000 : 600;
    const std::vector<int> order = random.permutation(dims.size());
    for (const int axis : order) {
        if (large && axis == order.front()) {
            dims[axis] = random.chance(0.5) ? random.integer(20000, 40000) : random.extent(100, 20000);
        } else {
            dims[axis] = large && axis == order.back() ? room : random.extent(1, std::min<int64_t>(room, 70));
        }
        room /= dims[axis];
    }
    if (!large && random.chance(0.05)) dims[order[0]] = 0;
    return dims;
}

int random_axis(Random &random, const Dims &dims) {
    return static_cast<int>(random.chance(0.5) ? std::ranges::max_element(dims) - dims.begin()
                                               : random.integer(0, std::ssize(dims) - 1));
}

int64_t random_divisor(Random &random, int64_t extent) {
    Dims divisors = {1};
    for (int64_t i = 2; i <= extent; ++i) {
        if (extent % i == 0) divisors.push_back(i);
    }
    return random.pick(divisors);
}

Desc random_layout_or_any(Random &random, const Dims &dims, Type type, Layouts up_to) {
    return random.chance(0.25) ? any_layout(dims, type) : random_layout(random, dims, type, up_to);
}

Operands random_ends(Random &random, const Dims &dims, Type src, Type dst) {
    return {{{DNNL_ARG_SRC, random_layout(random, dims, src)}},
            {{DNNL_ARG_DST, random_layout_or_any(random, dims, dst)}}};
}

Operands random_gradients(Random &random, const Dims &dims, Type type) {
    return {{{DNNL_ARG_DIFF_DST, random_layout_or_any(random, dims, type)}},
            {{DNNL_ARG_DIFF_SRC, random_layout_or_any(random, dims, type)}}};
}

Type random_float_type(Random &random) { return random.pick({f32, f32, bf16, f16}); }
Type random_data_type(Random &random) { return random.pick({f32, f32, f32, f32, bf16, bf16, f16, s8, u8, s32, f64}); }

Type random_type_beside(Random &random, Type other) {
    return other == f64 || random.chance(0.6) ? other : random.pick({f32, f32, bf16, f16, s8, u8});
}

} // namespace spinel::test
