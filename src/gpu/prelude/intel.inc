// Intel's matrix instructions, which some of its compilers leave undeclared.
R"(
#define DPAS(sums, name, a, b) sums __attribute__((overloadable)) intel_sub_group_##name(a, b, sums);
#define ALL_DPAS(a) \
    DPAS(float8, bf16_bf16_matrix_mad_k16, a, int8) DPAS(float8, f16_f16_matrix_mad_k16, a, int8) \
    DPAS(int8, i8_i8_matrix_mad_k32, a, int8) DPAS(int8, i8_u8_matrix_mad_k32, a, uint8) \
    DPAS(int8, u8_i8_matrix_mad_k32, u##a, int8) DPAS(int8, u8_u8_matrix_mad_k32, u##a, uint8)
ALL_DPAS(int8)
ALL_DPAS(short8)
)"
