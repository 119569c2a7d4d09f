// What the kernels for Attention share. A warp has 16 rows, and passes over the keys a block at a time. It keeps each
// row's peak so far, the total of its weights below that peak, and the sums of the values by those weights.
#pragma once

#include "gpu/contract/product_writer.hpp"

namespace spinel::gpu {

// A softmax Attention in that form.
struct OnlineAttention {
    static constexpr int peaks = -4, totals = -5; // inputs of the result's epilogue, like Operand::accumulator

    explicit OnlineAttention(const Attention &step);

    Contract scores, result;
    Operand reach, unmasked, counting;
    int masked_node, unmasked_node; // of the scores' epilogue
};

struct AttentionShape {
    Dim rows, keys; // of a tile, and of a block
    Dim stages;     // blocks in flight
    Dim slots = 1;  // tiles of queries in flight
    Dim parts = 1;  // tiles that share the keys of their rows; a second kernel joins their results

    Dim tiles(const OnlineAttention &step) const {
        return volume(step.scores.batch) * ceil_div(step.scores.m, rows) * parts;
    }
};

// The kernel's arrays hold fragments as matrix instructions leave them: scores[keys / 8][4] and sums[width / 8][4].
class AttentionWriter : public Writer {
protected:
    // With several parts, the outputs of the result's epilogue have a last axis for them.
    AttentionWriter(const OnlineAttention &step, const AttentionShape &shape, Generation &generation, const char *form,
                    Dim threads);

    struct Tile {
        Texts batch;
        Text part, row;
    };
    Tile locate(const Text &number);
    // A whole warp finds the tile's blocks. It sets the variables first, end and plain_end, where masks begin.
    void find_blocks(const Tile &tile);

    // Declares what these keep from block to block.
    void declare_rows();
    // `row` is the warp's first.
    void start_rows(const Tile &tile, const Text &row);
    // Turns the scores of the variable `block` into weights. It declares `factor`, by which earlier sums must shrink.
    void weigh(const Tile &tile, const Text &row);
    // Word `number` of the weights as left sides, four for each 16 keys.
    Text weights_word(Dim number) const;
    // `sum` names an element of that array.
    void store_rows(const Tile &tile, const Text &row, const char *peak, const char *total, FunctionRef<Text(Dim)> sum);

    const OnlineAttention &step;
    const AttentionShape &shape;
    const DataType scores_element, values_element;
    const Text queries, keys; // parameters

private:
    Text own_row(const Text &row, int half);
    void evaluate_scores(const Tile &tile, const Text &row, int node, bool at_edge);

    std::map<int, Texts> by_row_; // the variables for nodes that are the same in all columns
};

bool feeds_hopper(const Contract &product, const Contract::Side &side, const Generation &generation);
// Nothing where the kernel cannot take the step.
std::optional<AttentionShape> mma_shape(const OnlineAttention &step, const Hardware &hardware);
std::optional<AttentionShape> hopper_shape(const OnlineAttention &step, const Generation &generation);
void write_mma(const OnlineAttention &step, const AttentionShape &shape, Generation &generation);
void write_hopper(const OnlineAttention &step, const AttentionShape &shape, Generation &generation);

} // namespace spinel::gpu
