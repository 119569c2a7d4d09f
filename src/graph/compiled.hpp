// A partition compiled for an engine and for the shapes of its ports.
#pragma once

#include "core/engine.hpp"
#include "graph/constant_cache.hpp"
#include "graph/graph.hpp"

struct dnnl_graph_tensor {
    spinel::graph::LogicalTensor logical;
    spinel::EnginePtr engine; // null for a host scalar
    spinel::StoragePtr storage;
    spinel::StoragePtr allocation{}; // the library's own buffer, kept while the user points `storage` elsewhere
};

namespace spinel::graph {

using Tensors = std::span<const dnnl_graph_tensor *const>;

// From the engine's allocator. Null if it has none.
StoragePtr from_allocator(Engine &engine, size_t bytes);
// The same, or else from the engine itself.
StoragePtr allocate(Engine &engine, size_t bytes);

// The number of compiled forms that each partition keeps.
std::atomic<int> &partition_cache_capacity();

class Compiled {
public:
    // The ports are the inputs and then the outputs.
    static std::shared_ptr<const Compiled> obtain(Partition &partition, std::vector<LogicalTensor> ports, size_t inputs,
                                                  Engine &engine);

    Compiled(const Partition &partition, std::vector<LogicalTensor> given, size_t inputs, Engine &engine,
             bool prepares);
    Compiled(const Compiled &) = delete;
    ~Compiled();

    // The tensors are in the order of the ports. `scratchpad` may be null.
    EventPtr execute(Stream &stream, Tensors inputs, Tensors outputs, const dnnl_graph_tensor *scratchpad,
                     std::span<const EventPtr> dependencies = {}) const;

    std::vector<LogicalTensor> ports; // with the shapes and layouts that were settled
    std::vector<dnnl_graph_inplace_pair_t> in_place;
    Dim scratch_bytes;

private:
    struct Need {
        DataType type = dnnl_data_type_undef;
        Dim bytes = 0;
        bool on_host = false, constant = false;
    };
    EventPtr submit(Stream &stream, Tensors inputs, Tensors outputs, const dnnl_graph_tensor *scratchpad,
                    std::span<const EventPtr> dependencies) const;
    // The fields of a verbose line, from the engine on.
    std::string trace() const;
    const StoragePtr *storage_for(const Need &need, const dnnl_graph_tensor *tensor, const LogicalTensor *port) const;

    std::vector<LogicalTensor> given_;
    Settings settings_;
    std::string identity_; // the partition's id, kind and ops, for `trace`
    size_t inputs_;
    EnginePtr engine_;
    bool prepares_;
    std::vector<Need> needs_;
    Dim prepared_bytes_, own_bytes_;
    StoragePtr constants_;
    std::shared_ptr<const Program> program_, preparation_;
};

} // namespace spinel::graph
