// The engine under test, which SPINEL_TEST_ENGINE chooses. docs/architecture.md lists the choices.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <unordered_map>

#include "oneapi/dnnl/dnnl.hpp"

namespace spinel::test {

constexpr uint8_t poison = 0xff;

bool tests_gpu();
/// cuda, hip, opencl, level_zero or sycl; or else cpu.
std::string test_runtime();
const dnnl::engine &test_engine();
/// A stream, and memory of the kind under test.
dnnl::stream test_stream();
dnnl::memory test_memory(const dnnl::memory::desc &desc, void *handle);

using Memories = std::unordered_map<int, dnnl::memory>;

/// Runs `work` on the memories. On a GPU, their Mirrors are brought up to date before it, and their host bytes after.
void with_mirrors(const Memories &memories, dnnl::stream stream, const std::function<void()> &work);
inline void submit(const dnnl::primitive &primitive, const dnnl::stream &stream, const Memories &memories) {
    with_mirrors(memories, stream, [&] { primitive.execute(stream, memories); });
}

/// A copy of host bytes on the GPU. It touches one end of its allocation, where compute-sanitizer sees any stray
/// access, and has a poisoned margin at the other.
class Mirror {
public:
    Mirror(std::span<uint8_t> host, bool guard_end, size_t misalignment);
    Mirror(const Mirror &) = delete;
    ~Mirror();

    void *handle() const { return static_cast<uint8_t *>(device_.get_data_handle()) + before_; }
    void upload();
    void download();
    bool margins_untouched() const { return untouched_; }

private:
    std::span<uint8_t> host_;
    size_t before_, size_;
    dnnl::memory device_;
    bool untouched_ = true;
};

} // namespace spinel::test
