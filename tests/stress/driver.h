// Problems that a string of bytes describes, put to any library through the C ABI.
#pragma once

#include <oneapi/dnnl/dnnl.h>
#include <oneapi/dnnl/dnnl_graph.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <span>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "stress/reference.h"

namespace spinel::stress {

/// Each choice takes a byte, or 0 once they have run out. Wild choices also give extreme and invalid numbers.
class Choices {
public:
    Choices(std::span<const uint8_t> bytes, bool wild) : bytes_(bytes), wild_(wild) {}

    int below(size_t count) { return int((next_ < bytes_.size() ? bytes_[next_++] : 0) % count); }
    bool one_in(int count) { return below(count) == count - 1; }
    bool is_wild() const { return wild_; }
    bool goes_wild() { return wild_ && one_in(32); }
    int64_t number(int64_t low, int64_t high);
    int64_t number(int64_t usual) { return number(usual, usual); }
    float real(std::initializer_list<float> usual);
    Dims numbers(size_t count, int64_t low, int64_t high);
    template <class T> T pick(std::initializer_list<T> choices) { return choices.begin()[below(choices.size())]; }
    /// One of the values from `first` to `last`, which a wild choice may leave.
    template <class Enum> Enum among(Enum first, Enum last) {
        return Enum(goes_wild() ? below(int(last) + 1) : first + below(last - first + 1));
    }

private:
    std::span<const uint8_t> bytes_;
    size_t next_ = 0;
    bool wild_;
};

/// What a failed call throws.
struct Refusal {
    dnnl_status_t status;
    const char *function;
};

/// Whether this thread is in a call that the driver makes.
inline thread_local bool in_call;

/// One problem on one library. It destroys the objects that it made.
class Driver : public Choices {
public:
    /// `library` is a handle for dlsym.
    Driver(void *library, Choices choices) : Choices(choices), library_(library) {}
    Driver(const Driver &) = delete;
    ~Driver();

    void *find(const char *name) const;
    template <class Function, class... Arguments> void call(const char *name, Arguments... arguments) const {
        const auto function = reinterpret_cast<Function>(find(name));
        in_call = true;
        const dnnl_status_t status = function(arguments...);
        in_call = false;
        if (status != dnnl_success) throw Refusal{status, name};
    }
    /// Has `destroy` called on the object at the end.
    template <class T> T *keep(T *object, const char *destroy) {
        owned_.emplace_back(
            [object, function = reinterpret_cast<dnnl_status_t (*)(T *)>(find(destroy))] { function(object); });
        return object;
    }

    dnnl_engine_t engine();
    dnnl_stream_t stream();
    /// Larger tensors are described, but nothing runs on them.
    int64_t most_elements() const { return int64_t(scale) << 15; }
    /// Within what the narrowest type can hold, or one step of an integer.
    bool agree(const std::vector<float> &values, const std::vector<float> &others) const;
    /// Adds to the description, and returns the value.
    template <class T> T note(const char *name, T value) {
        description << ' ' << name << '=';
        if constexpr (std::is_same_v<T, Dims>)
            for (const char *separator = ""; const int64_t item : value)
                description << std::exchange(separator, "x") << item;
        else
            description << value;
        return value;
    }

    std::ostringstream description;
    std::map<int, std::vector<float>> results; // all tensors after the executions, by argument or id
    int precision = 24;                        // the significant bits of the narrowest floating-point type
    bool has_integers = false;
    dnnl_engine_kind_t kind = dnnl_cpu; // a GPU only makes descriptors, which writes its kernels
    void *pool = nullptr;               // for the stream
    int scale = 1;                      // multiplies the usual extents
    float unit = 1;                     // multiplies the data, whose sums are exact while it is 1
    bool simple = false;                // whether tensors are row-major instead, and in f32 instead of narrower floats
    Reference reference;

private:
    void *library_;
    std::vector<std::function<void()>> owned_;
    dnnl_engine_t engine_ = nullptr;
    dnnl_stream_t stream_ = nullptr;
};

#define CALL(driver, name, ...) (driver).template call<decltype(&dnnl_##name)>("dnnl_" #name __VA_OPT__(, ) __VA_ARGS__)
#define FUNCTION(driver, name) reinterpret_cast<decltype(&dnnl_##name)>((driver).find("dnnl_" #name))
/// Calls a function that makes an object of `type`, which the driver then owns.
#define MAKE(driver, type, name, ...)                         \
    [&] {                                                     \
        dnnl_##type##_t made = nullptr;                       \
        CALL(driver, name, &made __VA_OPT__(, ) __VA_ARGS__); \
        return (driver).keep(made, "dnnl_" #type "_destroy"); \
    }()

/// Each throws a Refusal unless every call succeeds.
void drive_primitive(Driver &driver);
void drive_graph(Driver &driver);
void drive_blobs(Driver &driver);

} // namespace spinel::stress
