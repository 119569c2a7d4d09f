// What the generator makes of a Plan: kernels, with all that launching them takes.
#pragma once

#include <functional>
#include <variant>

#include "core/plan.hpp"
#include "gpu/hardware.hpp"

namespace spinel::gpu {

struct BufferAddress {
    int buffer;
};

// The bytes of a buffer on the host, widened to 64 bits.
struct HostValue {
    int buffer;
    Dim bytes;
};

// A tensor as Hopper's copy engine sees it, innermost axis first. Boxes arrive swizzled over 128 bytes.
struct TensorMap {
    Operand first; // only its buffer, type and offset count
    Dims extents{}, strides{}, box{};
    // For the windows of an image. The box is then channels by positions.
    Dims steps{};
    std::vector<int> lower_corner{}, upper_corner{};
};

// Offsets and the outermost sizes are parameters, so that one binary serves many steps and shapes.
using KernelParameter = std::variant<BufferAddress, HostValue, Dim, TensorMap>;

struct Kernel {
    const char *form;
    std::string name = std::string("spinel_") + form;
    std::string attributes{}, definition{}; // the source before and after its name
    std::vector<KernelParameter> parameters{};
    Dim blocks = 1, threads = 1, shared_bytes = 0;

    std::string source() const { return attributes + name + definition; }
};

struct Strategy;

// The kernels for the steps of one Plan, and what they need besides its buffers.
struct Generation {
    Generation(Hardware hardware, const Plan &plan)
        : hardware(std::move(hardware)), host_scalars(plan.host_scalars), workspace{plan.scratch.buffer + 2} {}

    Hardware hardware;
    std::vector<int> host_scalars;
    std::vector<int> misaligned{};      // buffers that start at a multiple of their elements' size, but not of 16 bytes
    std::vector<int> interface{};       // if any, these buffers are the first parameters, and no integers follow
    double least_for_vendors = 1 << 27; // multiply-adds
    std::function<bool(const Contract &, const Strategy &)> approves{}; // if set, of each use of a matrix instruction

    Allotment workspace; // for one step at a time
    Dim workspace_bytes = 0;
    Bytes tables{}; // the buffer after the workspace
    std::vector<Kernel> kernels{};

    void add(Step step);
    template <class T> Operand table(const std::vector<T> &values) {
        tables.resize(round_up(std::ssize(tables), 16));
        Operand operand{workspace.buffer + 1, type_of<T>, {Dim(tables.size() / sizeof(T)), {1}}};
        const auto *bytes = reinterpret_cast<const uint8_t *>(values.data());
        tables.insert(tables.end(), bytes, bytes + values.size() * sizeof(T));
        return operand;
    }
};

void generate(Map step, Generation &generation);
void generate(Reduce step, Generation &generation);
void generate(Contract step, Generation &generation);
void generate(const Sparse &step, Generation &generation);
void generate(const Window &step, Generation &generation);
bool can_generate(const Attention &step, const Hardware &hardware);
void generate(const Attention &step, Generation &generation);

// What the source of every kernel starts with.
std::string prelude(const Hardware &hardware);

} // namespace spinel::gpu
