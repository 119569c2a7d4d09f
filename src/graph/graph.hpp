// A graph of operations, and the partitions that it falls into.
#pragma once

#include <mutex>
#include <unordered_map>

#include "core/settings.hpp"
#include "graph/node.hpp"

namespace spinel::graph {

struct Settings {
    dnnl_engine_kind_t engine_kind;
    dnnl_fpmath_mode_t fpmath_mode = default_fpmath_mode();
    bool fpmath_applies_to_integers = false;
};

class Compiled;

// Operations that compile into one Plan.
struct Partition {
    // The nodes come in an order of execution. `exported` says whether an op outside them reads a tensor.
    Partition(const Settings &settings, std::vector<Node> nodes, FunctionRef<bool(size_t id)> exported);

    Settings settings;
    size_t id;
    std::vector<Node> nodes;
    std::vector<LogicalTensor> inputs, outputs;
    bool supported;

    std::mutex mutex;
    std::vector<std::shared_ptr<const Compiled>> cache; // the latest last
};

// The nodes of each partition. Nodes and groups come in an order of execution.
std::vector<std::vector<const Node *>> fusion_groups(std::span<const Node> nodes);

} // namespace spinel::graph

struct dnnl_graph_graph {
    void add(const spinel::graph::Node &node);
    // Checks the connections, and sorts the nodes into an order of execution.
    void finalize();
    void partition(bool fuses);

    spinel::graph::Settings settings;
    bool finalized = false;
    std::vector<spinel::graph::Node> nodes{};
    std::unordered_map<size_t, size_t> places{}; // of the nodes by id, until they are sorted
    std::vector<std::shared_ptr<spinel::graph::Partition>> partitions{};
};
