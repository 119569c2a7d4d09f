// The interface through which the library runs on threads of your own.
#pragma once

#include <cstdint>
#include <functional>

namespace dnnl {
namespace threadpool_interop {

// The order of the virtual functions is part of the ABI.
struct threadpool_iface {
    /// A flag: parallel_for may return before its work is done.
    static constexpr uint64_t ASYNCHRONOUS = 1;

    virtual int get_num_threads() const = 0;
    /// Whether the caller is one of this pool's threads.
    virtual bool get_in_parallel() const = 0;
    /// Calls fn(i, n) once for each i in [0, n). An asynchronous pool must copy `fn`.
    virtual void parallel_for(int n, const std::function<void(int, int)> &fn) = 0;
    /// ASYNCHRONOUS or 0.
    virtual uint64_t get_flags() const = 0;
    /// Blocks until everything submitted has run.
    virtual void wait() = 0;
    virtual ~threadpool_iface() = default;
};

} // namespace threadpool_interop
} // namespace dnnl
