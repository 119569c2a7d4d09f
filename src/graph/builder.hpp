// Lowers a partition to steps. Views, dequantizing and ops that work point by point take no steps of their own: those
// after a step join its epilogue, and the others are evaluated wherever their results are read.
#pragma once

#include <set>

#include "core/reindex.hpp"
#include "graph/graph.hpp"
#include "graph/stored.hpp"
#include "ops/ops.hpp"

namespace spinel::graph {

struct Tensor {
    Dims dims;
    DataType type;
    const Node *producer = nullptr;
    std::vector<const Node *> readers{}; // of its values
    int port = -1;                       // its buffer, if the caller passes it
    bool on_host = false, constant = false;
    bool ready = false; // its values can be read: as `coded`, or else through its producer's formula
    std::optional<Coded> coded{};
    std::optional<Stored> home{}; // where it must end up

    const MemoryDesc &layout() const { return coded ? coded->values.desc : absent_desc; }
};

// What a mask does to the rows of some scores. See Attention for the operands, which `search` computes.
struct Masking {
    std::optional<Reduce> search{};
    Operand reach{}, unmasked{}, counting{};
    bool guarded = false;
};

// The steps of a partition, before its temporaries have places.
struct Draft {
    // Each temporary is a buffer of its own, from this number on.
    static constexpr int first_temporary = 1 << 20;

    explicit Draft(int ports) : plan(ports + 1), prepared{ports} {}
    // Returns its buffer.
    int add_temporary(Dim bytes) { return temporaries.push_back(bytes), first_temporary + int(temporaries.size()) - 1; }
    // The steps from the first use of each temporary to the last.
    std::map<int, Range> lifetimes();

    Plan plan;
    std::vector<Dim> temporaries;     // their bytes; -1 for those local to a step
    std::map<int, Masking> softmaxes; // by the temporary that holds their undivided weights
    // The steps that depend on constant inputs alone, and the buffer that keeps their results.
    std::vector<Step> preparation;
    Allotment prepared;
    std::vector<std::pair<int, int>> in_place; // the ports of an input and an output
};

class Builder;

// Tensors as values of one expression.
class Scope {
public:
    // Tensors broadcast to `rank` axes, which `reindex` then turns into the expression's.
    Scope(Builder &builder, Expression &expression, size_t rank, const Reindex *reindex = nullptr)
        : builder_(builder), expression_(expression), rank_(std::max<size_t>(rank, 1)), reindex_(reindex) {}

    // `after` axes of the scope follow those of the tensor.
    Value value(const Tensor &tensor, int after = 0);
    Value formula(const Node &node, int after);
    void define(const Tensor &tensor, Value value) { known_.emplace(std::pair{&tensor, 0}, value); }
    Operand placed(Operand operand, int after = 0) const;

private:
    Value decoded(const Coded &coded, int after);

    Builder &builder_;
    Expression &expression_;
    size_t rank_;
    const Reindex *reindex_;
    std::map<std::pair<const Tensor *, int>, Value> known_;
};

class Builder {
public:
    // The ports are the inputs and then the outputs. Constant inputs are prepared once if `prepares`.
    Builder(const Partition &partition, std::span<const LogicalTensor> ports, size_t inputs, const Engine &engine,
            bool prepares);

    Draft draft;
    Plan &plan = draft.plan;
    const Engine &engine;
    const int inputs; // the buffers below this are theirs
    Attributes attributes;

    Tensor &tensor(size_t id) { return tensors_.at(id); }
    Tensor &input(const Node &node, size_t index) { return tensor(node.inputs[index].id); }
    Tensor &output(const Node &node, size_t index = 0) { return tensor(node.outputs[index].id); }
    // Null for a port that the partition does not use.
    const Tensor *at_port(int port) const;
    std::vector<Dims> input_dims(const Node &node);

    // The tensor's values in memory, with other dims if those are given. Each adds a step if it must.
    Stored stored(Tensor &tensor);
    Stored stored(Tensor &tensor, const Dims &dims);
    // The same, but quantized values stay so where they can.
    Coded coded(Tensor &tensor, const Dims &dims);

    // Where to write a tensor. A layout that is still open follows `model`.
    Stored place(Tensor &tensor, const MemoryDesc &model = absent_desc);
    // The same with other dims, for the next primitive to be added.
    Stored place_as(Tensor &tensor, const Dims &dims);
    Stored temporary(const MemoryDesc &desc);
    // The scales and zero points in a node's attributes, for these values.
    Coded with_attributes(const Node &node, const Stored &values);
    // The integers from 0 on.
    Operand counting(Dim count);
    // Has `work` add its steps to the preparation.
    void prepare(FunctionRef<void()> work);
    Stored prepared(const MemoryDesc &desc);

    // Takes in the ops that follow a result. Returns what a step's expression does with that result, given a `reindex`
    // from the result's axes to its own. `adjust` comes first.
    using Sink = std::function<void(Value)>;
    Sink epilogue(Tensor &result, Reindex reindex, const MemoryDesc &model = absent_desc,
                  std::function<Value(Scope &, Value)> adjust = {});

    // Appends the steps of a primitive whose arguments are these tensors.
    using Binding = std::pair<int, Stored>;
    void add(Operation operation, const std::vector<Binding> &bindings, Sink sink = {});

private:
    void connect(std::span<const LogicalTensor> ports, size_t inputs, bool prepares);
    void infer_shapes(std::span<const LogicalTensor> outputs);
    void choose_homes(std::span<const LogicalTensor> outputs);
    bool must_store(const Tensor &tensor);
    bool is_free(const Node &node);
    void lower(const Node &node);
    void view(const Node &node);
    void decode(const Node &node);
    void concatenate(const Node &node);
    void evaluate(Tensor &tensor);
    void define(Tensor &tensor, const Coded &coded);
    void copy(const Tensor &tensor, const Stored &to);
    void offer_in_place(std::span<Tensor *const> members, const Tensor &result);

    std::span<const Node> nodes_;
    std::unordered_map<size_t, Tensor> tensors_;
    std::set<const Node *> done_;
    std::map<Dim, Operand> countings_;
    std::vector<std::pair<Tensor *, Stored>> staged_; // on their way to homes that cannot be reshaped
};

// The axes of a tensor at the places of `order`, where -1 is a new axis.
Reindex reordering(const Dims &dims, const Order &order);

// Each appends the steps for one family.
void lower_matmul(Builder &builder, const Node &node);
void lower_convolution(Builder &builder, const Node &node);
void lower_window(Builder &builder, const Node &node);
void lower_reduction(Builder &builder, const Node &node);
void lower_softmax(Builder &builder, const Node &node);
void lower_prelu_gradient(Builder &builder, const Node &node);
void lower_norm(Builder &builder, const Node &node);

// Empty unless there is a mask, and searching it is cheap.
Masking masking_of(Builder &builder, const Tensor &scores);

// These follow the Builder, in this order.
void join_attention(Draft &draft, const Engine &engine);
// Has the steps around large matrices of scores take turns at bands of their rows.
void take_in_bands(Draft &draft, const Engine &engine, Dim port_bytes);
void place_temporaries(Draft &draft);

} // namespace spinel::graph
