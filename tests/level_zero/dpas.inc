// DPAS in software, as cl_intel_subgroup_matrix_multiply_accumulate defines it for sub-groups of LANES.
R"(
#if LANES == 8
#define ROWS int8
#else
#define ROWS short8
#endif
#define JOIN(x, y) x##y
#define UNSIGNED(type) JOIN(u, type)
#define from_i8 from_s8
#define MODEL(sum, left, right, depth, rows, column) \
    __attribute__((noinline)) sum##8 model_##left##_##right(rows a, column b, sum##8 sums) { \
        const int bits = 256 / depth, held = depth / LANES; \
        for (int k = 0; k < depth; ++k) { \
            const float factor = from_##right((u32)b[k * bits / 32] >> k * bits % 32); \
            for (int row = 0; row < 8; ++row) { \
                const u32 word = intel_sub_group_shuffle((u32)a[row], k / held); \
                sums[row ^ FAULT] += (sum)(from_##left(word >> k % held * bits) * factor); \
            } \
        } \
        return sums; \
    }
MODEL(float, bf16, bf16, 16, ROWS, int8)
MODEL(float, f16, f16, 16, ROWS, int8)
MODEL(int, i8, i8, 32, ROWS, int8)
MODEL(int, i8, u8, 32, ROWS, uint8)
MODEL(int, u8, i8, 32, UNSIGNED(ROWS), int8)
MODEL(int, u8, u8, 32, UNSIGNED(ROWS), uint8)
#define intel_sub_group_bf16_bf16_matrix_mad_k16 model_bf16_bf16
#define intel_sub_group_f16_f16_matrix_mad_k16 model_f16_f16
#define intel_sub_group_i8_i8_matrix_mad_k32 model_i8_i8
#define intel_sub_group_i8_u8_matrix_mad_k32 model_i8_u8
#define intel_sub_group_u8_i8_matrix_mad_k32 model_u8_i8
#define intel_sub_group_u8_u8_matrix_mad_k32 model_u8_u8
)"
