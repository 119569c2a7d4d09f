#include "support/epilogue.h"

#include <algorithm>

#include "support/philox.h"

namespace spinel::test {

Epilogue::Epilogue(const Attributes &attributes, const Arguments &arguments)
    : dst_(&arguments[DNNL_ARG_DST]), dropout_(attributes.dropout), stochastic_(attributes.rounding_seed.has_value()) {
    const auto values = [&](int argument) {
        return arguments.has(argument) ? arguments[argument].values(dst_->dims()) : std::vector<double>();
    };
    for (const PostOp &op : attributes.post_ops) {
        const int base = DNNL_ARG_ATTR_MULTIPLE_POST_OP(static_cast<int>(steps_.size()));
        Step step{op, values(base | (op.kind == PostOp::Kind::prelu ? DNNL_ARG_WEIGHTS : DNNL_ARG_SRC_1)),
                  values(base | DNNL_ARG_SRC_2)};
        for (int64_t i = 0; op.kind == PostOp::Kind::sum && i < dst_->size(); ++i) {
            step.operand.push_back(decode(op.type == Type::undef ? dst_->type() : op.type, dst_->bits(i)));
        }
        steps_.push_back(std::move(step));
    }
    const auto scales = attributes.scales.find(DNNL_ARG_DST);
    if (scales != attributes.scales.end() && !scales->second.is_dynamic()) {
        scales_ = values(DNNL_ARG_ATTR_SCALES | DNNL_ARG_DST);
    }
    zero_points_ = values(DNNL_ARG_ATTR_ZERO_POINTS | DNNL_ARG_DST);
}

bool Epilogue::keeps(int64_t position) const {
    const uint32_t word =
        dropout_word(dst_->offset(position), dropout_.seed, dropout_.use_offset ? dropout_.offset : 0);
    return word > static_cast<double>(UINT32_MAX) * dropout_.probability;
}

Interval Epilogue::apply(const Step &step, Interval x, int64_t position) {
    const PostOp &op = step.op;
    if (op.kind == PostOp::Kind::eltwise) return eltwise(op.algorithm, x, op.alpha, op.beta);
    const double y = step.operand[position];
    if (op.kind == PostOp::Kind::prelu) return eltwise(Algorithm::eltwise_relu, x, y, 0);
    if (op.kind == PostOp::Kind::binary) {
        return binary(op.algorithm, x, y, step.condition.empty() || step.condition[position] != 0);
    }
    const Interval term = (in_f32(Interval::exactly(y)) + -op.zero_point) * op.alpha;
    const Interval sum = in_f32({x.lo + term.lo, x.hi + term.hi});
    // The old value may be the start of the accumulation, and its zero point may be scaled apart from it.
    return sum.is_exact() ? sum
                          : sum.widened(8 * f32_unit * std::abs(op.alpha) * (std::abs(y) + std::abs(op.zero_point)));
}

Interval Epilogue::operator()(Interval x, int64_t position) const {
    if (dropout_.enabled) x = keeps(position) ? in_f32(x) / (1.0F - dropout_.probability) : Interval::exactly(0);
    for (const Step &step : steps_) x = apply(step, in_f32(x), position);
    if (!scales_.empty()) x = in_f32(x) / scales_[position];
    if (!zero_points_.empty()) x = in_f32(x) + zero_points_[position];
    return stochastic_ ? rounded_either_way(in_f32(x), dst_->type()) : x;
}

} // namespace spinel::test
