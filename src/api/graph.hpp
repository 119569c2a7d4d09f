// What the runtimes' parts of the Graph API share with the rest.
#pragma once

#include <oneapi/dnnl/dnnl_graph.h>

#include "api/arguments.hpp"
#include "graph/compiled.hpp"

struct dnnl_graph_allocator {
    decltype(spinel::Engine::allocator) allocate; // empty for the library's own
};

struct dnnl_graph_compiled_partition {
    std::shared_ptr<const spinel::graph::Compiled> compiled; // null until compilation
};

namespace spinel::api {

// An allocator over the user's functions. `suits` is whether they serve an engine.
dnnl_graph_allocator user_allocator(bool has_allocate, bool has_release, bool (*suits)(const Engine &),
                                    std::function<void *(Engine &, size_t bytes, size_t alignment)> allocate,
                                    std::function<void(Engine &, void *)> release);
// Has `create` make the engine, and gives that the allocator.
dnnl_status_t create_with_allocator(const char *function, dnnl_engine_t *engine, const_dnnl_graph_allocator_t allocator,
                                    FunctionRef<dnnl_status_t()> create);

EventPtr execute_partition(const_dnnl_graph_compiled_partition_t compiled, Stream &stream, size_t num_inputs,
                           const_dnnl_graph_tensor_t *inputs, size_t num_outputs, const_dnnl_graph_tensor_t *outputs,
                           const_dnnl_graph_tensor_t scratchpad, std::span<const EventPtr> dependencies = {});

} // namespace spinel::api
