// Operands that expose stray reads and writes.
#pragma once

#include <memory>

#include "support/engine.h"
#include "support/interval.h"
#include "support/layout.h"
#include "support/property.h"

namespace spinel::test {

/// Bytes that begin or end at an inaccessible page. They start as 0xff, a NaN in every type that has one.
class GuardedBuffer {
public:
    /// On a GPU they start `misalignment` bytes after a multiple of 16.
    GuardedBuffer(size_t size, bool guard_end, size_t misalignment = 0);

    uint8_t *data() const { return data_; }
    size_t size() const { return size_; }
    /// Where the engine under test finds the bytes.
    void *handle() const { return mirror_ ? mirror_->handle() : tests_gpu() ? nullptr : data_; }
    /// Whether the accessible bytes on the unguarded side are as they started.
    bool margins_untouched() const;

private:
    std::shared_ptr<uint8_t> mapping_;
    size_t accessible_, size_;
    uint8_t *data_;
    std::shared_ptr<Mirror> mirror_;
};

/// The kinds of random data. Sums of products of small integers are exact in every type and order.
enum class Data : uint8_t { small_integers, full_range };

/// A tensor in a GuardedBuffer that ends with its last element. Positions count in row-major order.
class Tensor {
public:
    Tensor(const Desc &desc, Random &random);

    const Desc &desc() const { return desc_; }
    const Dims &dims() const { return dims_; }
    Type type() const { return type_; }
    int64_t size() const { return std::ssize(offsets_); }
    int64_t offset(int64_t position) const { return offsets_[position]; }
    void *data() const { return buffer_.data(); }
    dnnl::memory memory() const { return test_memory(desc_, buffer_.handle()); }

    uint64_t bits(int64_t position) const { return load(offsets_[position]); }
    void set_bits(int64_t position, uint64_t bits) { store(offsets_[position], bits); }
    double operator[](int64_t position) const { return decode(type_, bits(position)); }
    void set(int64_t position, double value) { set_bits(position, encode(type_, value)); }
    std::vector<uint8_t> bytes() const { return {buffer_.data(), buffer_.data() + buffer_.size()}; }
    std::vector<double> values() const;
    /// The values, repeated to fill the larger shape `full`.
    std::vector<double> values(const Dims &full) const;

    /// These also zero the padding, as an input needs.
    void assign(const std::function<double(int64_t)> &value_at);
    void fill(Random &random, const std::function<double()> &draw);
    void fill(Random &random, Data data);

    testing::AssertionResult holds(int64_t position, Interval expected) const;
    /// Whether the padding is zero and nothing between or around the elements has been written.
    testing::AssertionResult surroundings_intact() const;

private:
    uint64_t load(int64_t offset) const;
    void store(int64_t offset, uint64_t bits);
    void zero_padding();

    Desc desc_;
    Dims dims_;
    Type type_;
    int bits_;
    std::vector<int64_t> offsets_, padded_offsets_; // the second is empty without padding
    GuardedBuffer buffer_;
};

} // namespace spinel::test
