// A Plan compiled for the CPU: one routine for each step.
#pragma once

#include <atomic>

#include "core/engine.hpp"
#include "cpu/threads/threads.hpp"

namespace spinel::cpu {

class Routine {
public:
    virtual ~Routine() = default;
    virtual void run(void *const *buffers, const Threads &threads) const = 0;
    virtual const char *name() const = 0;
};
using Routines = std::vector<std::unique_ptr<const Routine>>;

// Each appends the routines for one step.
void compile(Map step, Routines &routines);
void compile(Reduce step, Routines &routines);
void compile(Contract step, Routines &routines);
void compile(Sparse step, Routines &routines);
void compile(Window step, Routines &routines);
void compile(Winograd step, Routines &routines);
void compile(Attention step, Routines &routines);

class HostProgram final : public Program {
public:
    explicit HostProgram(Plan plan);
    const char *name() const override { return name_.c_str(); }
    void run(void *const *buffers, const Threads &threads) const {
        for (const auto &routine : routines_) routine->run(buffers, threads);
    }

    // Of all threads, in the latest run on an asynchronous pool.
    mutable std::atomic<Dim> microseconds = std::numeric_limits<Dim>::max();

private:
    Routines routines_;
    std::string name_;
};

} // namespace spinel::cpu
