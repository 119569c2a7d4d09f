#include "support/tensor.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace spinel::test {
namespace {

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

size_t bytes_spanned(const std::vector<int64_t> &offsets, int bits) {
    return offsets.empty() ? 0 : ((std::ranges::max(offsets) + 1) * bits + 7) / 8;
}

std::vector<int64_t> offsets_with_padding(const Desc &desc) {
    const Dims padded = desc.get_padded_dims();
    return padded == desc.get_dims() ? std::vector<int64_t>() : element_offsets(desc, padded);
}

} // namespace

GuardedBuffer::GuardedBuffer(size_t size, bool guard_end, size_t misalignment)
    : accessible_((size + page_size() - 1) / page_size() * page_size()), size_(size) {
    const size_t length = accessible_ + 2 * page_size();
    void *base = mmap(nullptr, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED) throw std::bad_alloc();
    mapping_.reset(static_cast<uint8_t *>(base), [length](uint8_t *p) { munmap(p, length); });
    uint8_t *first = mapping_.get() + page_size();
    if (accessible_ > 0 && mprotect(first, accessible_, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
    std::memset(first, poison, accessible_);
    data_ = guard_end ? first + accessible_ - size : first;
    if (tests_gpu() && size) mirror_ = std::make_shared<Mirror>(std::span(data_, size), guard_end, misalignment);
}

bool GuardedBuffer::margins_untouched() const {
    uint8_t *first = mapping_.get() + page_size();
    const auto untouched = [](uint8_t byte) { return byte == poison; };
    return (!mirror_ || mirror_->margins_untouched()) && std::all_of(first, data_, untouched)
           && std::all_of(data_ + size_, first + accessible_, untouched);
}

Tensor::Tensor(const Desc &desc, Random &random)
    : desc_(desc),
      dims_(desc.get_dims()),
      type_(desc.get_data_type()),
      bits_(bits_of(type_)),
      offsets_(element_offsets(desc, dims_)),
      padded_offsets_(offsets_with_padding(desc)),
      buffer_(bytes_spanned(padded_offsets_.empty() ? offsets_ : padded_offsets_, bits_), random.chance(0.75),
              tests_gpu() && random.chance(0.03) ? (bits_ + 7) / 8 : 0) {}

uint64_t Tensor::load(int64_t offset) const {
    switch (bits_) {
    case 4: return buffer_.data()[offset / 2] >> (offset % 2 * 4) & 0xf;
    case 8: return buffer_.data()[offset];
    case 16: return static_cast<const uint16_t *>(data())[offset];
    case 32: return static_cast<const uint32_t *>(data())[offset];
    default: return static_cast<const uint64_t *>(data())[offset];
    }
}

void Tensor::store(int64_t offset, uint64_t bits) {
    switch (bits_) {
    case 4: buffer_.data()[offset / 2] ^= (load(offset) ^ bits) << (offset % 2 * 4); break;
    case 8: buffer_.data()[offset] = bits; break;
    case 16: static_cast<uint16_t *>(data())[offset] = bits; break;
    case 32: static_cast<uint32_t *>(data())[offset] = bits; break;
    default: static_cast<uint64_t *>(data())[offset] = bits;
    }
}

std::vector<double> Tensor::values() const {
    std::vector<double> result(offsets_.size());
    // Decoding each code once is quicker where there are more elements than codes.
    std::vector<double> decoded(bits_ <= 16 && size() >> bits_ ? size_t{1} << bits_ : 0);
    for (size_t code = 0; code < decoded.size(); ++code) decoded[code] = decode(type_, code);
    for (int64_t i = 0; i < size(); ++i) result[i] = decoded.empty() ? (*this)[i] : decoded[bits(i)];
    return result;
}

std::vector<double> Tensor::values(const Dims &full) const {
    if (full == dims_) return values();
    const std::vector<double> own = values();
    std::vector<double> result;
    result.reserve(volume(full));
    for (const int64_t position : covering_positions(dims_, full)) result.push_back(own[position]);
    return result;
}

void Tensor::zero_padding() {
    for (const int64_t offset : padded_offsets_) store(offset, 0);
}

void Tensor::assign(const std::function<double(int64_t)> &value_at) {
    zero_padding();
    for (int64_t i = 0; i < size(); ++i) set(i, value_at(i));
}

void Tensor::fill(Random &random, const std::function<double()> &draw) {
    // Encoding is slow, so a large tensor picks from a pool of values.
    constexpr int64_t pool_size = 2048;
    std::vector<uint64_t> pool(std::min(size(), pool_size));
    for (uint64_t &bits : pool) bits = encode(type_, draw());
    zero_padding();
    for (int64_t i = 0; i < size(); ++i) set_bits(i, pool[i < pool_size ? i : random.bits() % pool_size]);
}

void Tensor::fill(Random &random, Data data) {
    const bool integer = is_integer(type_);
    double lo = bits_ == 4 ? -4 : -1, hi = -lo;
    if (data == Data::small_integers) {
        lo = std::max(-4.0, lowest(type_)), hi = 4;
    } else if (integer) {
        lo = std::max(-1e5, lowest(type_)), hi = std::min(1e5, highest(type_));
    }
    if (integer || data == Data::small_integers) {
        fill(random, [&] { return std::floor(random.real(lo, hi + 1)); });
    } else {
        fill(random, [&] { return random.real(lo, hi); });
    }
}

testing::AssertionResult Tensor::holds(int64_t position, Interval expected) const {
    if (admits(expected, type_, (*this)[position])) return testing::AssertionSuccess();
    Dims index(dims_.size());
    int64_t rest = position;
    for (size_t axis = dims_.size(); axis-- > 0; rest /= dims_[axis]) index[axis] = rest % dims_[axis];
    return testing::AssertionFailure() << "element " << describe(index) << " of " << describe(desc_) << " is "
                                       << (*this)[position] << ", not " << expected;
}

testing::AssertionResult Tensor::surroundings_intact() const {
    if (!buffer_.margins_untouched()) return testing::AssertionFailure() << "a write outside " << describe(desc_);
    enum Role : uint8_t { gap, padding, element };
    std::vector<Role> roles(buffer_.size() * 8 / bits_, gap);
    for (const int64_t offset : padded_offsets_) roles[offset] = padding;
    for (const int64_t offset : offsets_) roles[offset] = element;
    const uint64_t untouched = ~uint64_t{0} >> (64 - bits_);
    for (int64_t offset = 0; offset < std::ssize(roles); ++offset) {
        if (roles[offset] == element || load(offset) == (roles[offset] == gap ? untouched : 0)) continue;
        return testing::AssertionFailure() << (roles[offset] == gap ? "a write to the gap" : "nonzero padding")
                                           << " at offset " << offset << " of " << describe(desc_);
    }
    return testing::AssertionSuccess();
}

} // namespace spinel::test
