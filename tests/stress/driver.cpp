#include "stress/driver.h"

#include <dlfcn.h>
#include <oneapi/dnnl/dnnl_threadpool.h>

#include <cmath>
#include <ranges>

namespace spinel::stress {

int64_t Choices::number(int64_t low, int64_t high) {
    if (!goes_wild()) return low + below(uint64_t(high) - uint64_t(low) + 1);
    return pick<int64_t>({0, 1, -1, -2, 2, 3, 13, 64, 255, 1031, INT32_MAX, INT32_MIN, int64_t{1} << 31,
                          int64_t{1} << 32, (int64_t{1} << 40) + 1, int64_t{1} << 62, INT64_MAX, INT64_MIN,
                          INT64_MIN + 1});
}

float Choices::real(std::initializer_list<float> usual) {
    return goes_wild() ? pick<float>({0, -1, 1e-45, 3e38, -3e38, INFINITY, -INFINITY, NAN}) : pick(usual);
}

Dims Choices::numbers(size_t count, int64_t low, int64_t high) {
    Dims values(count);
    for (int64_t &value : values) value = number(low, high);
    return values;
}

// Objects may go in any order.
Driver::~Driver() {
    if (one_in(2)) std::ranges::reverse(owned_);
    for (const auto &destroy : owned_) destroy();
}

void *Driver::find(const char *name) const { return dlsym(library_, name); }

dnnl_engine_t Driver::engine() {
    if (!engine_) engine_ = MAKE(*this, engine, engine_create, kind, 0);
    return engine_;
}

dnnl_stream_t Driver::stream() {
    if (!stream_ && pool) stream_ = MAKE(*this, stream, threadpool_interop_stream_create, engine(), pool);
    if (!stream_) stream_ = MAKE(*this, stream, stream_create, engine(), dnnl_stream_in_order);
    return stream_;
}

bool Driver::agree(const std::vector<float> &values, const std::vector<float> &others) const {
    double largest = 1;
    for (const float value : values)
        largest = std::isfinite(value) ? std::max<double>(largest, std::abs(value)) : largest;
    return std::ranges::equal(values, others, [&](float a, float b) {
        const bool rounded = has_integers && a == std::round(a) && b == std::round(b) && std::abs(a - b) == 1;
        const bool overflowed = !std::isfinite(a) && std::abs(b) >= (precision == 4 ? 448 : 65504);
        return a == b || overflowed || (std::isnan(a) && std::isnan(b)) || rounded
               || std::abs(a - b) <= largest * std::max(2e-4, std::exp2(3 - precision));
    });
}

} // namespace spinel::stress
