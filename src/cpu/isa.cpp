#include "cpu/isa.hpp"

#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <optional>

#include "core/error.hpp"
#include "core/settings.hpp"
#include "cpu/self_check.hpp"

namespace spinel::cpu {

#define SPINEL_DECLARE_KERNELS(target) \
    namespace target {                 \
    extern const Kernels kernels;      \
    }
SPINEL_DECLARE_KERNELS(sse4)
SPINEL_DECLARE_KERNELS(avx2)
SPINEL_DECLARE_KERNELS(avx512)
SPINEL_DECLARE_KERNELS(neon)
SPINEL_DECLARE_KERNELS(sve256)
SPINEL_DECLARE_KERNELS(sve512)

namespace {

#define SPINEL_ISA_ENTRY(c_name, cpp_name, value) {#cpp_name, c_name},
constexpr std::pair<const char *, dnnl_cpu_isa_t> isa_names[] = {SPINEL_CPU_ISAS(SPINEL_ISA_ENTRY)
                                                                     SPINEL_CPU_ISA_ALIASES(SPINEL_ISA_ENTRY)};

std::mutex limit_mutex;
std::optional<dnnl_cpu_isa_t> chosen_limit;
bool limit_fixed = false;

// Like oneDNN, takes an unknown name as no limit.
dnnl_cpu_isa_t fix_limit() {
    const std::lock_guard lock(limit_mutex);
    limit_fixed = true;
    if (chosen_limit) return *chosen_limit;
    const std::string wanted = onednn_environment("MAX_CPU_ISA");
    for (const auto &[name, isa] : isa_names)
        if (wanted == name) return isa;
    return dnnl_cpu_isa_default;
}

Dim cache_bytes(int name, Dim usual) {
    const Dim reported = sysconf(name);
    return reported > 0 ? std::clamp(reported, usual / 2, usual * 4) : usual;
}

} // namespace

void set_max_isa(dnnl_cpu_isa_t isa) {
    require(std::ranges::any_of(isa_names, [&](const auto &entry) { return entry.second == isa; }),
            "the instruction set ", int(isa), " is unknown");
    const std::lock_guard lock(limit_mutex);
    require(!limit_fixed && !chosen_limit, "the instruction set can be limited only once, before its first use");
    chosen_limit = isa;
}

Processor detect_processor() {
    [[maybe_unused]] const dnnl_cpu_isa_t limit = fix_limit();
    const Dim l1 = cache_bytes(_SC_LEVEL1_DCACHE_SIZE, 32 << 10), l2 = cache_bytes(_SC_LEVEL2_CACHE_SIZE, 512 << 10);
#ifdef __x86_64__
#define HAS(feature) (__builtin_cpu_supports(feature) != 0)
    if (!HAS("sse4.2")) fail(dnnl_runtime_error, "the processor lacks SSE4.2");
    dnnl_cpu_isa_t isa = dnnl_cpu_isa_sse41;
    const auto allows = [&](dnnl_cpu_isa_t level) { return limit == dnnl_cpu_isa_default || (limit & level) == level; };
    const auto reaches = [&](dnnl_cpu_isa_t level, bool present) {
        const bool usable = present && allows(level);
        if (usable) isa = level;
        return usable;
    };
    reaches(dnnl_cpu_isa_avx, HAS("avx"));
    const bool wide = reaches(dnnl_cpu_isa_avx2, HAS("avx2") && HAS("fma") && HAS("bmi2") && HAS("f16c"));
    const bool wide_vnni = reaches(dnnl_cpu_isa_avx2_vnni, wide && HAS("avxvnni"));
    if (!reaches(dnnl_cpu_isa_avx512_core,
                 wide && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl") && HAS("avx512cd")))
        return {isa, wide ? avx2::kernels : sse4::kernels, wide_vnni, false, false, l1, l2};
    const bool vnni = reaches(dnnl_cpu_isa_avx512_core_vnni, HAS("avx512vnni"));
    const bool bf16 = reaches(dnnl_cpu_isa_avx512_core_bf16, vnni && HAS("avx512bf16"));
    const bool fp16 = reaches(dnnl_cpu_isa_avx10_1_512, bf16 && HAS("avx512fp16"));
    constexpr int request_permission = 0x1023, tile_data = 18; // Linux enables the tile registers on request
    const bool amx = reaches(
        dnnl_cpu_isa_avx10_1_512_amx,
        fp16 && allows(dnnl_cpu_isa_avx10_1_512_amx) && HAS("amx-bf16") && HAS("amx-int8")
            && syscall(SYS_arch_prctl, request_permission, tile_data) == 0
            && passes_self_check("AMX int8", avx512::kernels.product.bytes_in_tiles, dnnl_u8, avx512::kernels.lanes)
            && passes_self_check("AMX bf16", avx512::kernels.product.bf16_in_tiles, dnnl_bf16, avx512::kernels.lanes));
    return {isa, avx512::kernels, vnni, amx, bf16 && __builtin_cpu_is("amd"), l1, l2};
#else
    const int sve_bytes = getauxval(AT_HWCAP) & HWCAP_SVE ? prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK : 0;
    for (const Kernels *sve : {&sve256::kernels, &sve512::kernels})
        if (sve_bytes == 4 * sve->lanes && passes_self_check(*sve, neon::kernels))
            return {dnnl_cpu_isa_default, *sve, true, false, false, l1, l2};
    const bool dot = getauxval(AT_HWCAP) & HWCAP_ASIMDDP
                     && passes_self_check("Arm dot product", neon::kernels.product.bytes, dnnl_s8, neon::kernels.lanes);
    return {dnnl_cpu_isa_default, neon::kernels, dot, false, false, l1, l2};
#endif
}

} // namespace spinel::cpu
