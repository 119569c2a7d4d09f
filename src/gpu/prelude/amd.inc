// The operands of AMD's matrix instructions.
R"(
template <class T, int N> using Vector = T __attribute__((ext_vector_type(N)));
template <class T, class... Words> FUNCTION T joined(Words... words) {
    const u32 all[] = {words...};
    T whole;
    __builtin_memcpy(&whole, all, sizeof whole);
    return whole;
}
)"
