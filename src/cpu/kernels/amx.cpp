// Products on AMX. Tiles 0 to 3 hold a 2x2 block of sums, 4 and 5 the left side, 6 and 7 the right.
#include <algorithm>

#include "cpu/kernels/kernels.hpp"

namespace spinel::cpu::amx {
namespace {

// The instructions are written out because the compilers' intrinsics do not order themselves against memory.
template <int Tile> void load(const void *from, Dim stride) {
    asm volatile("tileloadd (%0,%1), %%tmm%c2" ::"r"(from), "r"(stride), "i"(Tile) : "memory");
}
// For data that is not read again soon, and should not evict the left side from L1.
template <int Tile> void stream(const void *from, Dim stride) {
    asm volatile("tileloaddt1 (%0,%1), %%tmm%c2" ::"r"(from), "r"(stride), "i"(Tile) : "memory");
}
template <int Tile> void store(void *to, Dim stride) {
    asm volatile("tilestored %%tmm%c2, (%0,%1)" ::"r"(to), "r"(stride), "i"(Tile) : "memory");
}
template <int Tile> void zero() { asm volatile("tilezero %%tmm%c0" ::"i"(Tile)); }

template <DataType A, DataType B, int Row, int Column> void multiply_add() {
#define SPINEL_TILE_DOT(name) asm volatile(name " %%tmm%c2, %%tmm%c1, %%tmm%c0" ::"i"(2 * Row + Column), "i"(4 + Row), "i"(6 + Column))
    if constexpr (A == dnnl_bf16) SPINEL_TILE_DOT("tdpbf16ps");
    else if constexpr (A == dnnl_u8 && B == dnnl_u8) SPINEL_TILE_DOT("tdpbuud");
    else if constexpr (A == dnnl_u8) SPINEL_TILE_DOT("tdpbusd");
    else if constexpr (B == dnnl_u8) SPINEL_TILE_DOT("tdpbsud");
    else SPINEL_TILE_DOT("tdpbssd");
#undef SPINEL_TILE_DOT
}

template <DataType A, DataType B, bool TwoRows, bool TwoColumns> struct Block {
    const TileProduct::Side a, b;

    // Each loads one side and multiplies it by the other, which is in place.
    [[gnu::always_inline]] void next_left(const uint8_t *from) const {
        load<4>(from, a.row), multiply_add<A, B, 0, 0>();
        if constexpr (TwoColumns) multiply_add<A, B, 0, 1>();
        if constexpr (TwoRows) load<5>(from + a.tile, a.row), multiply_add<A, B, 1, 0>();
        if constexpr (TwoRows && TwoColumns) multiply_add<A, B, 1, 1>();
    }
    [[gnu::always_inline]] void next_right(const uint8_t *from) const {
        stream<6>(from, b.row), multiply_add<A, B, 0, 0>();
        if constexpr (TwoRows) multiply_add<A, B, 1, 0>();
        if constexpr (TwoColumns) stream<7>(from + b.tile, b.row), multiply_add<A, B, 0, 1>();
        if constexpr (TwoRows && TwoColumns) multiply_add<A, B, 1, 1>();
    }
    [[gnu::always_inline]] void next_both(const uint8_t *left, const uint8_t *right) const {
        load<4>(left, a.row), stream<6>(right, b.row), multiply_add<A, B, 0, 0>();
        if constexpr (TwoColumns) stream<7>(right + b.tile, b.row), multiply_add<A, B, 0, 1>();
        if constexpr (TwoRows) load<5>(left + a.tile, a.row), multiply_add<A, B, 1, 0>();
        if constexpr (TwoRows && TwoColumns) multiply_add<A, B, 1, 1>();
    }

    template <class Visit> [[gnu::always_inline]] static void each_sum(uint8_t *c, Dim c_row, Visit visit) {
        constexpr Dim right = TileProduct::step_bytes;
        const Dim down = TileProduct::rows * c_row;
        visit.template operator()<0>(c);
        if constexpr (TwoColumns) visit.template operator()<1>(c + right);
        if constexpr (TwoRows) visit.template operator()<2>(c + down);
        if constexpr (TwoRows && TwoColumns) visit.template operator()<3>(c + down + right);
    }

    void run(const TileProduct &product, Dim tile) const {
        const Dim c_row = product.c_row;
        uint8_t *c = static_cast<uint8_t *>(product.c) + tile * TileProduct::step_bytes;
        if (product.accumulate) each_sum(c, c_row, [&]<int Tile>(uint8_t *at) { stream<Tile>(at, c_row); });
        else each_sum(c, c_row, []<int Tile>(uint8_t *) { zero<Tile>(); });
        const uint8_t *left = a.data, *right = b.data + tile * b.tile;
        const bool second_order = product.order > 1 && a.pieces > 1;
        for (Dim steps = product.steps; steps > 0; --steps, left += a.step, right += b.step) {
            if (A != dnnl_bf16 || a.pieces + b.pieces == 2) {
                next_both(left, right);
                continue;
            }
            // The pairs of pieces, in an order that changes one side at a time: 20 00 10 11 01 02.
            next_both(left + (a.pieces > 2 ? 2 * a.piece : 0), right);
            if (a.pieces > 2) next_left(left);
            if (a.pieces > 1) next_left(left + a.piece);
            if (b.pieces == 1) continue;
            if (second_order) next_right(right + b.piece), next_left(left);
            else next_both(left, right + b.piece);
            if (b.pieces > 2) next_right(right + 2 * b.piece);
        }
        each_sum(c, c_row, [&]<int Tile>(uint8_t *at) { store<Tile>(at, c_row); });
    }
};

template <DataType A, DataType B, bool TwoRows> void multiply_strip(const TileProduct &product) {
    const Dim tiles = ceil_div(product.n, TileProduct::rows);
    for (Dim tile = 0; tile + 1 < tiles; tile += 2) Block<A, B, TwoRows, true>{product.a, product.b}.run(product, tile);
    if (tiles % 2) Block<A, B, TwoRows, false>{product.a, product.b}.run(product, tiles - 1);
}

template <DataType A, DataType B> void multiply_typed(const TileProduct &product) {
    (product.m > TileProduct::rows ? multiply_strip<A, B, true> : multiply_strip<A, B, false>)(product);
}

} // namespace

Tiles::Tiles() {
    static constexpr struct alignas(64) {
        uint8_t palette = 1, reserved[15]{};
        uint16_t row_bytes[16]{64, 64, 64, 64, 64, 64, 64, 64};
        uint8_t rows[16]{16, 16, 16, 16, 16, 16, 16, 16};
    } configuration{};
    asm volatile("ldtilecfg %0" ::"m"(configuration));
}

Tiles::~Tiles() { asm volatile("tilerelease"); }

void multiply(const TileProduct &product) {
    const bool signed_right = product.b.type == dnnl_s8;
    if (product.a.type == dnnl_bf16) multiply_typed<dnnl_bf16, dnnl_bf16>(product);
    else if (product.a.type == dnnl_u8) (signed_right ? multiply_typed<dnnl_u8, dnnl_s8> : multiply_typed<dnnl_u8, dnnl_u8>)(product);
    else (signed_right ? multiply_typed<dnnl_s8, dnnl_s8> : multiply_typed<dnnl_s8, dnnl_u8>)(product);
}

} // namespace spinel::cpu::amx
