#include "model.h"

#include <ucontext.h>

#include <bit>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace spinel::test {
namespace {

using Tile = uint32_t[16][16];
thread_local Tile tiles[8];
thread_local bool configured = false;

void expect(bool condition) {
    if (!condition) std::abort();
}

// An instruction with a three-byte VEX prefix in map 0F38.
struct Instruction {
    int prefix, opcode, reg, rm, second_source;
    bool has_memory;
    intptr_t base = 0, scaled_index = 0;
    const uint8_t *end;

    explicit Instruction(const greg_t *registers) : end(reinterpret_cast<const uint8_t *>(registers[REG_RIP])) {
        constexpr int order[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                 REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
        expect(end[0] == 0xc4 && (end[1] & 31) == 2);
        const int index_high = ~end[1] >> 3 & 8, base_high = ~end[1] >> 2 & 8, mode = end[4] >> 6;
        prefix = end[2] & 3, second_source = ~end[2] >> 3 & 15, opcode = end[3], reg = end[4] >> 3 & 7, rm = end[4] & 7;
        end += 5;
        has_memory = mode != 3;
        if (!has_memory) return;
        int base_register = rm;
        if (rm == 4) {
            const int sib = *end++, index = (sib >> 3 & 7) | index_high;
            if (index != 4) scaled_index = registers[order[index]] * (1 << (sib >> 6));
            base_register = sib & 7;
        }
        const bool relative = mode == 0 && rm == 5;
        int32_t displacement = 0;
        if (mode == 1) displacement = *end >= 128 ? *end - 256 : *end, ++end;
        if (mode == 2 || relative) std::memcpy(&displacement, end, 4), end += 4;
        base =
            (relative ? reinterpret_cast<intptr_t>(end) : registers[order[base_register | base_high]]) + displacement;
    }
};

void configure(const uint8_t *bytes) {
    uint8_t expected[64] = {1};
    for (int tile = 0; tile < 8; ++tile) expected[16 + 2 * tile] = 64, expected[48 + tile] = 16;
    expect(std::memcmp(bytes, expected, sizeof expected) == 0);
    std::memset(tiles, 0, sizeof tiles);
    configured = true;
}

uint32_t add_bytes(uint32_t sum, uint32_t a, uint32_t b) {
    for (int shift = 0; shift < 32; shift += 8)
        sum += static_cast<uint8_t>(a >> shift) * static_cast<int8_t>(b >> shift);
    return sum;
}

uint32_t add_bf16(uint32_t sum, uint32_t a, uint32_t b) {
    const auto half = [](uint32_t word, int index) { return std::bit_cast<float>(word >> 16 * index << 16); };
    return std::bit_cast<uint32_t>(std::bit_cast<float>(sum) + half(a, 0) * half(b, 0) + half(a, 1) * half(b, 1));
}

void execute(const Instruction &x) {
    enum { none, x66, xf3, xf2 };
    if (x.opcode == 0x49 && x.prefix == none) {
        configured = false;
        if (x.has_memory) configure(reinterpret_cast<const uint8_t *>(x.base + x.scaled_index));
        return;
    }
    expect(configured);
    Tile &tile = tiles[x.reg];
    if (x.opcode == 0x49 && x.prefix == xf2) {
        std::memset(tile, 0, sizeof tile);
    } else if (x.opcode == 0x4b) {
        for (int row = 0; row < 16; ++row) {
            void *memory = reinterpret_cast<void *>(x.base + row * x.scaled_index);
            x.prefix == xf3 ? std::memcpy(memory, tile[row], 64) : std::memcpy(tile[row], memory, 64);
        }
    } else {
        expect((x.opcode == 0x5c && x.prefix == xf3) || (x.opcode == 0x5e && x.prefix == x66));
        expect(x.reg != x.rm && x.reg != x.second_source && x.rm != x.second_source);
        for (int row = 0; row < 16; ++row)
            for (int k = 0; k < 16; ++k)
                for (int column = 0; column < 16; ++column)
                    tile[row][column] = (x.opcode == 0x5c ? add_bf16 : add_bytes)(
                        tile[row][column], tiles[x.rm][row][k], tiles[x.second_source][k][column]);
    }
}

} // namespace

void emulate_tile_instructions() {
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int, siginfo_t *, void *context) {
        greg_t *registers = static_cast<ucontext_t *>(context)->uc_mcontext.gregs;
        const Instruction instruction(registers);
        execute(instruction);
        registers[REG_RIP] = reinterpret_cast<greg_t>(instruction.end);
    };
    sigaction(SIGILL, &action, nullptr);
}

} // namespace spinel::test
