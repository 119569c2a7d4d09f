#include "support/gradients.h"

namespace spinel::test {
namespace {

constexpr double step = 0x1p-22, relative_error = 1e-5, noise = 1e-13;
constexpr int single_elements = 3;

Dot loss_after(const std::function<void()> &forward, const std::vector<Differentiated> &outputs) {
    forward();
    Dot loss;
    for (const auto &[value, gradient] : outputs) {
        for (int64_t i = 0; i < value->size(); ++i) loss.add((*value)[i] * (*gradient)[i]);
    }
    return loss;
}

} // namespace

testing::AssertionResult matches_finite_differences(Random &random, const std::function<void()> &forward,
                                                    const std::vector<Differentiated> &inputs,
                                                    const std::vector<Differentiated> &outputs) {
    const Dot loss = loss_after(forward, outputs);
    for (size_t input = 0; input < inputs.size(); ++input) {
        Tensor &value = *inputs[input].value;
        const std::vector<double> origin = value.values(), gradient = inputs[input].gradient->values();
        for (int trial = 0; trial <= single_elements && value.size() > 0; ++trial) {
            const int64_t first = trial ? random.integer(0, value.size() - 1) : 0;
            const int64_t end = trial ? first + 1 : value.size();
            const Random directions(random.bits());
            double size = 0;
            // The change of the loss less the predicted one. The prediction uses the steps as they were stored.
            const auto residual = [&](double length) {
                Random direction = directions;
                double predicted = 0;
                for (int64_t i = first; i < end; ++i) {
                    value.set(i, origin[i] + length * direction.pick({-2, -1, 1, 2}));
                    const double term = (value[i] - origin[i]) * gradient[i];
                    predicted += term, size += std::abs(term);
                }
                return loss_after(forward, outputs).sum - loss.sum - predicted;
            };
            const double ahead = residual(step), behind = residual(-step);
            for (int64_t i = first; i < end; ++i) value.set(i, origin[i]);
            // Curvature cancels in the central difference. A kink within the step does not, but spoils only one side.
            const double allowed = relative_error * size + noise * (1 + loss.magnitude);
            if (std::abs(ahead - behind) <= allowed || std::fmin(std::abs(ahead), std::abs(behind)) <= allowed / 2)
                continue;
            return testing::AssertionFailure() << "the gradient of input " << input << ", " << describe(value.desc())
                                               << ", at positions " << first << " to " << end - 1 << " is off by "
                                               << (ahead - behind) / (2 * step) << " in " << size / (2 * step);
        }
    }
    forward();
    return testing::AssertionSuccess();
}

} // namespace spinel::test
