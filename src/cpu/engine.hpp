// The CPU runtime: its engine, storage and streams.
#pragma once

#include "core/engine.hpp"
#include "cpu/threads/threads.hpp"

namespace spinel::cpu {

EnginePtr create_engine();
StoragePtr allocate(size_t bytes);

// A stream that runs on the user's threads, or on the calling thread if `pool` is null.
std::unique_ptr<Stream> create_pool_stream(EnginePtr engine, Pool *pool);
// Null for any other stream.
Pool *pool_of(const Stream &stream);

} // namespace spinel::cpu
