// Prints a C function's body. Names hold constants, so a repeated computation is printed once.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "core/util.hpp"

namespace spinel::gpu {

using Text = std::string;
using Texts = std::vector<Text>;

// Joins text and integers. A stream would follow the program's locale.
template <class... Parts> Text cat(const Parts &...parts) {
    Text result;
    const auto append = [&](const auto &part) {
        if constexpr (std::is_integral_v<std::decay_t<decltype(part)>>)
            result += std::to_string(part);
        else
            result += part;
    };
    (append(parts), ...);
    return result;
}

Text joined(std::span<const Text> parts, const char *separator);
// An empty condition always holds.
inline Text both(const Text &a, const Text &b) { return a.empty() ? b : b.empty() ? a : cat(a, " && ", b); }
inline Text either(const Text &condition, const Text &yes, const Text &no) {
    return condition.empty() ? yes : cat("(", condition, " ? ", yes, " : ", no, ")");
}
inline Text plus(const Text &index, Dim delta) { return delta ? cat("(", index, " + ", delta, ")") : index; }

class Code {
public:
    template <class... Parts> void line(const Parts &...parts) {
        text_.append(4 * scopes_.size(), ' ') += cat(parts..., "\n");
    }
    // Prints `header { ... }` around what `body` prints.
    void block(const Text &header, FunctionRef<void()> body);
    void when(const Text &condition, FunctionRef<void()> body);
    // A loop that the compiler leaves rolled. Its counter is of type idx.
    void repeat(Dim count, FunctionRef<void(const Text &)> body);
    // Declares integer constants.
    void define(std::initializer_list<std::pair<const char *, Dim>> constants);

    // Names a value that depends only on names from here, and on memory that does not change meanwhile.
    Text let(const Text &type, const Text &value);
    template <class... Parts> Text index(const Parts &...parts) { return let("idx", cat(parts...)); }
    // Makes a new variable, which may also be a snapshot of something that changes.
    Text variable(const Text &type, const Text &value);

    const Text &text() const { return text_; }

private:
    Text text_;
    std::vector<std::unordered_map<Text, Text>> scopes_{1};
    int names_ = 0;
};

// Reads a number digit by digit, least significant first.
class Numeral {
public:
    Numeral(Code &code, Text number) : code_(code), rest_(std::move(number)) {}
    Text take(Dim radix);
    const Text &rest() const { return rest_; }

private:
    Code &code_;
    Text rest_;
};

} // namespace spinel::gpu
