// Enumerators that come from outside the library.
#pragma once

#include <cstring>

namespace spinel {

// A C caller may pass any integer for an enumeration, so it travels by reference until its bits have been checked.
template <class Enum> int raw(const Enum &value) {
    static_assert(sizeof value == sizeof(int));
    int bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

} // namespace spinel
