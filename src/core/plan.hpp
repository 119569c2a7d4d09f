// What a primitive asks of a device: a list of steps, each in one of the kernel forms.
#pragma once

#include <variant>

#include "core/expression.hpp"
#include "core/memory_desc.hpp"
#include "core/taps.hpp"

namespace spinel {

// Evaluates an expression at every point of a box.
struct Map {
    std::vector<Range> ranges;
    Expression expression;
};

// A Map whose expression may fold values over some axes, and use the results at every point of those axes.
struct Reduce {
    std::vector<Range> ranges;
    unsigned reduced_axes; // a bit for each
    Expression expression;

    // Gives each empty reduced axis one point, with the same results.
    void settle_empty_folds();
};

// A batch of matrix products, each sum passed through an epilogue.
struct Contract {
    // A spatial axis of an image, whose windows make up a side. Values at coordinates outside the image are 0.
    struct Unfolded {
        Layout coordinate;
        Dim extent, stride;  // of the image
        Dim positions, step; // of the windows
        Dim taps, tap_step;
    };
    // A side's value is (values - zero_point) * scale. Its layouts have the batch axes, then M or N, then K.
    struct Side {
        Operand values;
        Operand scale{}, zero_point{};    // optional
        Operand group_sums{};             // optional: the sums of `values` over groups along K, known in advance
        std::vector<Unfolded> unfolded{}; // outermost first; see Plan::unfolds
    };

    Dims batch;
    Dim m = 0, n = 0, k = 0;
    Side a, b;
    int precision = 24;  // significant bits of f32 values that the products must keep
    Expression epilogue; // over the batch axes, M and N; it reads Operand::accumulator
    // Optional, s32: the batch is one axis of groups, each with the rows from the end of the one before to its own.
    // Nothing of A or of the outputs varies along that axis.
    Operand ends{};

    // s32 sums are exact.
    DataType accumulator_type() const {
        if (a.values.type == dnnl_f64 || b.values.type == dnnl_f64) return dnnl_f64;
        const auto integral = [](const Side &side) { return is_integer(side.values.type) && !side.scale; };
        return integral(a) && integral(b) ? dnnl_s32 : dnnl_f32;
    }
    // Drops batch axes of one index, and merges others with each other or with M. A second product over the same batch
    // and rows may follow suit.
    void simplify_batch(Contract *second = nullptr);
    // Transposes the product.
    void swap_sides();
};

// A product of a sparse matrix, M by K, and a dense one.
struct Sparse {
    Dim m, n, k, count;
    Operand values;        // f32, for each of `count` entries
    Operand rows, columns; // s32, for each entry; the rows ascend
    bool compressed;       // `rows` instead has the first entry of each row, and then the end of the last
    bool transposed;       // the rows lie along K, and the columns along M
    Operand dense;         // over N and K, unblocked and adjacent along N; f32, bf16 or f16
    Expression epilogue;   // over M and N

    Dim sparse_rows() const { return transposed ? k : m; }
};

// Combines, for each channel, the inputs that three axes of taps name. Its operands have the axes batch, position and
// channel, where a position counts along the three axes in row-major order.
struct Window {
    enum class Kind {
        sum,      // of the inputs times their taps' coefficients, over the divisors
        filtered, // the sum of the inputs times `other`, whose positions are the taps' ids
        grouped,  // the same over all channels of the output's group; `other` has each member's taps in turn. Not for
                  // f64.
        max,      // the epilogue may also read the first greatest tap's id, as Operand::winners
        routed,   // the sum of the inputs where `other`, at the same position, equals the tap's id
    };

    static constexpr int group = 4;

    Kind kind;

    Dim batch = 0, channels = 0;
    std::array<Taps, 3> axes;
    Contract::Side source, other{};
    Dim filter_size = 0;   // the number of ids
    double lowest = 0;     // the max of no taps
    Expression epilogue{}; // it reads Operand::accumulator
};

// A 3x3 correlation at stride 1, which may trade a little accuracy for fewer multiplications.
struct Winograd {
    Dim batch, in_channels, out_channels;
    std::array<Dim, 2> input, output, padding; // height and width; the padding comes before the input
    Operand image;                             // f32, unblocked, over the batch, height, width and adjacent channels
    Operand filter;                            // over the height, width, input channel and output channel
    Expression epilogue;                       // over the batch, position and channel
};

// Two products with a Reduce between them, which all have the same batch axes and rows. A few rows at a time pass
// through all three, so that the results between them take little memory.
struct Attention {
    Contract scores;
    Reduce weights; // over the columns of the scores
    Contract result;
    std::vector<int> locals; // buffers that are not the Plan's: each is dense, and used by these three alone
    // Whether the weights are exp(score - greatest), with the inverse of their total as the last output. The scores
    // are then the only output of their epilogue and the only input of the Reduce, and both are local.
    bool softmax = false;
    bool guarded = false; // whether such a softmax gives 0 for a row of -infinity, and not NaN
    // All optional. The first two give a number of leading columns for each row.
    Operand reach{};    // whose weights may be other than 0
    Operand unmasked{}; // which the last operation on the scores leaves as they are
    Operand counting{}; // an input of that epilogue that holds the number of each column
};

// Winograd is for the CPU, and Attention for an engine that accepts it.
using Step = std::variant<Map, Reduce, Contract, Sparse, Window, Winograd, Attention>;

using OperandVisitor = FunctionRef<void(Operand &)>;
void for_each_operand(Contract::Side &side, OperandVisitor visit);
void for_each_operand(Step &step, OperandVisitor visit);

// Places tensors one after another in a buffer.
struct Allotment {
    int buffer;
    Dim bytes = 0;

    Operand place(const MemoryDesc &desc);
    Operand place(Shape extents, DataType type) { return place(plain_desc(extents, type)); }
};

// Buffers are numbered: first the caller's arguments, then the steps' scratch memory, then the constants.
struct Plan {
    explicit Plan(int argument_count) : scratch{argument_count} {}

    Allotment scratch;
    std::vector<float> constants;
    std::vector<Step> steps;
    std::vector<int> host_scalars; // the arguments that lie on the host, whatever the engine
    // Whether the engine takes any Contract::Unfolded, and so needs no padded copies. Every engine takes it for an f32
    // product whose K starts with the channels, if they are adjacent and the right side is not quantized.
    bool unfolds = false;

    // A vector of constants.
    Operand constant(std::span<const float> values);
};

// Axes of extent 1 broadcast.
Operand operand_of(int buffer, const MemoryDesc &desc);
std::vector<Range> whole(std::span<const Dim> extents);

} // namespace spinel
