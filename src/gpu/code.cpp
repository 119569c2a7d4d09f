#include "gpu/code.hpp"

namespace spinel::gpu {

Text joined(std::span<const Text> parts, const char *separator) {
    Text result;
    for (const Text &part : parts) result += (result.empty() ? "" : separator) + part;
    return result;
}

void Code::block(const Text &header, FunctionRef<void()> body) {
    line(header, " {");
    scopes_.emplace_back();
    body();
    scopes_.pop_back();
    line("}");
}

void Code::when(const Text &condition, FunctionRef<void()> body) {
    condition.empty() ? body() : block(cat("if (", condition, ")"), body);
}

void Code::repeat(Dim count, FunctionRef<void(const Text &)> body) {
    if (count == 1) return body("0");
    const Text i = cat("turn", names_++); // i64 is a type
    block(cat("ROLLED for (idx ", i, " = 0; ", i, " < ", count, "; ++", i, ")"), [&] { body(i); });
}

void Code::define(std::initializer_list<std::pair<const char *, Dim>> constants) {
    Texts enumerators;
    for (const auto &[name, value] : constants) enumerators.push_back(cat(name, " = ", value));
    line("enum { ", joined(enumerators, ", "), " };");
}

Text Code::let(const Text &type, const Text &value) {
    const Text key = type + value;
    for (const auto &scope : scopes_)
        if (const auto found = scope.find(key); found != scope.end()) return found->second;
    return scopes_.back()[key] = variable(type + " const", value);
}

Text Code::variable(const Text &type, const Text &value) {
    Text name = cat("v", names_++);
    line(type, " ", name, " = ", value, ";");
    return name;
}

Text Numeral::take(Dim radix) {
    if (radix == 1) return "0";
    const Text number = std::exchange(rest_, code_.index("(uidx)", rest_, " / ", radix));
    return code_.index("(uidx)", number, " % ", radix);
}

} // namespace spinel::gpu
