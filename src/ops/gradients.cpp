#include "ops/gradients.hpp"

#include "core/error.hpp"

namespace spinel::ops {

std::vector<std::optional<Value>> input_gradients(Expression &expression, std::span<const Value> output_gradients) {
    std::vector<std::optional<Value>> of_nodes(expression.nodes.size()), of_inputs(expression.inputs.size());
    const auto add = [&](int node, Value term) { of_nodes[node] = of_nodes[node] ? *of_nodes[node] + term : term; };
    for (size_t i = 0; i < output_gradients.size(); ++i) add(expression.outputs[i].node, output_gradients[i]);
    for (int i = int(of_nodes.size()); i-- > 0;) {
        if (!of_nodes[i]) continue;
        const Expression::Node node = expression.nodes[i];
        const Value gradient = *of_nodes[i], result{&expression, i}, x{&expression, node.arguments[0]},
                    y{&expression, node.arguments[1]};
        switch (node.op) {
        case Op::input: of_inputs[node.input] = gradient; break;
        case Op::constant: break;
        case Op::add: add(x.node, gradient), add(y.node, gradient); break;
        case Op::subtract: add(x.node, gradient), add(y.node, gradient * -1); break;
        case Op::multiply: add(x.node, gradient * y), add(y.node, gradient * x); break;
        case Op::tanh: add(x.node, gradient * ((1 - result) * (result + 1))); break;
        case Op::logistic: add(x.node, gradient * (result * (1 - result))); break;
        // The second argument of these is a constant.
        case Op::max: add(x.node, apply(Op::gate, gradient, apply(Op::greater, x, y))); break;
        case Op::leaky_relu: add(x.node, select(x > 0, gradient, gradient * y)); break;
        default: fail(dnnl_runtime_error, "operation ", int(node.op), " has no derivative");
        }
    }
    return of_inputs;
}

} // namespace spinel::ops
