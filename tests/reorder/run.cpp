#include "reorder/run.h"

#include <cfloat>

namespace spinel::test {

ReorderRun::ReorderRun(const ReorderProblem &problem, Random &random)
    : problem_(problem), arguments_(random, problem.data) {
    arguments_.add_input(DNNL_ARG_SRC, problem.src);
    arguments_.add_output(DNNL_ARG_DST, problem.dst);
    arguments_.add_attributes(problem.attributes);
}

void ReorderRun::submit(const dnnl::stream &stream) {
    const auto declared = [&](const Desc &desc) { return problem_.at_run_time ? with_placeholders(desc, -1) : desc; };
    const dnnl::reorder::primitive_desc pd(test_engine(), declared(problem_.src), test_engine(), declared(problem_.dst),
                                           problem_.attributes.to_dnnl());
    if (problem_.attributes.user_scratchpad) arguments_.add_opaque(DNNL_ARG_SCRATCHPAD, pd.scratchpad_desc());
    test::submit(dnnl::reorder(pd), stream, arguments_.memories());
}

testing::AssertionResult ReorderRun::check_dst(const Epilogue &epilogue) const {
    const Attributes &a = problem_.attributes;
    const bool rounds =
        (a.scales.contains(DNNL_ARG_SRC) || a.zero_points.contains(DNNL_ARG_SRC)) && problem_.data == Data::full_range;
    const bool converts = problem_.src.get_data_type() != dst().type();
    const std::vector<double> values = arguments_.dequantized(DNNL_ARG_SRC);
    const std::vector<double> sizes = rounds ? arguments_.dequantized_magnitudes(DNNL_ARG_SRC) : std::vector<double>();
    for (int64_t i = 0; i < dst().size(); ++i) {
        Interval x = Interval::around(values[i], rounds ? 4 * f32_unit * sizes[i] : 0);
        // A conversion may pass through f32.
        if (converts && std::abs(values[i]) <= FLT_MAX) x = in_f32(x);
        if (auto result = dst().holds(i, epilogue(x, i)); !result)
            return result << "; src holds " << arguments_[DNNL_ARG_SRC][i];
    }
    return arguments_.surroundings_intact();
}

testing::AssertionResult ReorderRun::passes(dnnl::stream stream) {
    const std::string text = "reorder\n  src " + describe(problem_.src) + "\n  dst " + describe(problem_.dst)
                             + (problem_.at_run_time ? "\n  at run time" : "") + describe(problem_.attributes);
    return with_problem(text, [&] {
        const Epilogue epilogue(problem_.attributes, arguments_);
        submit(stream);
        stream.wait();
        return check_dst(epilogue);
    });
}

ReorderProblem random_reorder(Random &random, Type from, Type to, int64_t elements, Layouts layouts) {
    Dims dims(random.pick({1, 2, 2, 2, 3, 3, 4, 4, 5, 6}));
    const std::vector<int> axes = random.permutation(dims.size());
    for (const int axis : axes) {
        // The last axis to be drawn takes at least half of what remains.
        dims[axis] = axis == axes.back() ? random.extent((elements + 1) / 2, elements)
                                         : random.extent(1, static_cast<int64_t>(std::pow(elements, 0.6)));
        elements /= dims[axis];
    }
    return {random_layout(random, dims, from, layouts), random_layout(random, dims, to, layouts)};
}

} // namespace spinel::test
