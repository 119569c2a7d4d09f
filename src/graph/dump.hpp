// Writes graphs as JSON files in the working folder, in the form that oneDNN's tools read.
#pragma once

#include "graph/graph.hpp"

namespace spinel::graph {

// Bits of dnnl_graph_dump_mode_t. They start from ONEDNN_GRAPH_DUMP.
std::atomic<unsigned> &dump_modes();

// Does nothing unless `mode` is on. Each call takes a new file.
void dump(dnnl_graph_dump_mode_t mode, const Settings &settings, std::span<const Node> nodes,
          std::span<const LogicalTensor> ports = {});

} // namespace spinel::graph
