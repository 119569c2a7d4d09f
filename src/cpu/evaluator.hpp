// Interprets an Expression over a tile: one kernel call for each operation.
#pragma once

#include "cpu/tile.hpp"

namespace spinel::cpu {

// The running results of an expression's folds, for one block of kept indices.
struct Folds {
    void *states;        // one after another, in the order of their nodes
    Dim state_size;      // in values
    bool across_columns; // or else across rows only
    bool across_rows;
    bool by_lane; // each lane of the vectors along a row has its own result
    bool fresh;   // nothing has been folded in yet
};

class Evaluator {
public:
    // The outputs to store and the fold nodes to add to. Other folds are read from their states.
    struct Goal {
        std::vector<int> outputs, folds;
    };
    // The values that suit one tile: each slot of the workspace holds as many.
    static constexpr Dim tile_values = 2048;

    Evaluator(const Expression &expression, const Goal &goal);
    explicit Evaluator(const Expression &expression);

    Dim value_bytes() const { return f64_ ? 8 : 4; }
    // For tiles of up to this many values, with their rows padded to whole vectors.
    Dim workspace_bytes(Dim values) const { return slots_ * (3 * values + widest_vector) * value_bytes(); }
    // An estimate for one point, leaving out memory traffic.
    double nanoseconds() const { return nanoseconds_; }

    // Whether one kernel goes from memory to memory, so that no values wait in the cache. Work on what all rows or all
    // columns share does not count.
    bool streams(std::span<const Operand> operands) const;

    // `views` has the expression's inputs and then its outputs.
    void run(const View *views, Range rows, Range columns, void *workspace, const Folds *folds = nullptr) const {
        f64_ ? run_in<double>(views, rows, columns, workspace, folds)
             : run_in<float>(views, rows, columns, workspace, folds);
    }

private:
    static constexpr int most_arguments = 8;
    struct Instruction {
        Op op;
        std::array<int, most_arguments> arguments; // earlier instructions, or none
        int kernel;                                // among the operations, or the Terms of a fold
        int source;                                // the input, constant or fold, by number
        int slot;
    };
    struct Store {
        int view, instruction;
    };

    class Compiler;
    void assign_slots();
    template <class T>
    void run_in(const View *views, Range rows, Range columns, void *workspace, const Folds *folds) const;

    bool f64_;
    bool copies_;
    int slots_ = 0;
    double nanoseconds_ = 0;
    std::vector<Instruction> instructions_;
    std::vector<Store> stores_;
    std::vector<float> f32_constants_; // a vector of copies of each
    std::vector<double> f64_constants_;
};

// Makes an output that only copies an input of the same type keep every bit, and need no f64.
void relabel_copies(Expression &expression);

} // namespace spinel::cpu
