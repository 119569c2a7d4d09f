// The kernel for any Contract: threads bring tiles of both sides into shared memory, converting them on the way. The
// classes that derive from its writer multiply those tiles.
#pragma once

#include "gpu/contract/loader.hpp"

namespace spinel::gpu {

class TiledWriter : public ProductWriter {
public:
    TiledWriter(const Contract &step, const Strategy &strategy, Generation &generation);
    TiledWriter(const TiledWriter &) = delete;
    virtual ~TiledWriter() = default;
    void write();

protected:
    virtual void declare_sums() = 0;
    // Adds the product of the stage at `start`.
    virtual void multiply(const Text &start) = 0;
    // A matrix instruction's sums may pass through the warp's shared memory at `staging`.
    virtual void finish_sums(const Tile &tile, const Text &staging) = 0;

    const SharedTile a_, b_;
    const Dim lanes_, rows_, columns_; // of a warp
    Text lane_, row_, column_;
};

void write_with_fma(const Contract &step, const Strategy &strategy, Generation &generation);
void write_with_mma(const Contract &step, const Strategy &strategy, Generation &generation);
// MFMA, WMMA and DPAS, in which each lane holds a column.
void write_with_columns(const Contract &step, const Strategy &strategy, Generation &generation);

} // namespace spinel::gpu
