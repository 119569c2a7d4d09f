#include "graph/graph.hpp"

#include "graph/dump.hpp"

#include <queue>
#include <unordered_set>

using namespace spinel;
using namespace spinel::graph;

namespace {

bool same_node(const Node &a, const Node &b) {
    return a.kind == b.kind && a.attributes == b.attributes && std::ranges::equal(a.inputs, b.inputs, same)
           && std::ranges::equal(a.outputs, b.outputs, same);
}

// All that name a tensor must agree on what they know of it.
void check_agreement(std::span<const Node> nodes) {
    std::unordered_map<size_t, std::pair<const Node *, const LogicalTensor *>> first_uses;
    for (const Node &node : nodes)
        for (const auto *tensors : {&node.inputs, &node.outputs})
            for (const LogicalTensor &own : *tensors) {
                const auto &[user, other] = first_uses.try_emplace(own.id, &node, &own).first->second;
                if ((has_shape(own) && has_shape(*other) && !std::ranges::equal(dims_of(own), dims_of(*other)))
                    || (own.data_type && other->data_type && own.data_type != other->data_type))
                    fail(dnnl_invalid_graph, "tensor ", own.id, " is ", other->data_type, ' ', Extents{dims_of(*other)},
                         " in ", describe(*user), ", but ", own.data_type, ' ', Extents{dims_of(own)}, " in ",
                         describe(node));
            }
}

} // namespace

Partition::Partition(const Settings &settings, std::vector<Node> own, FunctionRef<bool(size_t)> exported)
    : settings(settings), nodes(std::move(own)) {
    static std::atomic<size_t> next_id = 100000;
    id = next_id++;
    std::unordered_set<size_t> seen, read, ended;
    for (const Node &node : nodes) {
        for (const LogicalTensor &input : node.inputs) {
            (node.kind == Kind::End ? ended : read).insert(input.id);
            if (seen.insert(input.id).second) inputs.push_back(input);
        }
        for (const LogicalTensor &output : node.outputs) seen.insert(output.id);
    }
    for (const Node &node : nodes)
        for (const LogicalTensor &output : node.outputs)
            if (!read.contains(output.id) || ended.contains(output.id) || exported(output.id))
                outputs.push_back(output);
    supported = !outputs.empty() && std::ranges::all_of(nodes, &Node::supported);
}

void dnnl_graph_graph::add(const Node &node) {
    if (finalized) fail(dnnl_invalid_graph, describe(node), " comes after the graph was finalized");
    node.check();
    if (const auto found = places.find(node.id); found != places.end()) {
        if (same_node(nodes[found->second], node)) return;
        fail(dnnl_invalid_graph_op, describe(node), " has the id of ", describe(nodes[found->second]));
    }
    nodes.push_back(node);
    places[node.id] = nodes.size() - 1;
}

void dnnl_graph_graph::finalize() {
    if (finalized) return;
    check_agreement(nodes);
    std::unordered_map<size_t, size_t> producers;
    for (size_t i = 0; i < nodes.size(); ++i)
        for (const LogicalTensor &output : nodes[i].outputs)
            if (const auto [other, fresh] = producers.emplace(output.id, i); !fresh)
                fail(dnnl_invalid_graph, "tensor ", output.id, " is an output of both ", describe(nodes[other->second]),
                     " and ", describe(nodes[i]));

    std::vector<std::vector<size_t>> consumers(nodes.size());
    std::vector<size_t> awaited(nodes.size()), order;
    std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
    for (size_t i = 0; i < nodes.size(); ++i) {
        for (const LogicalTensor &input : nodes[i].inputs)
            if (producers.contains(input.id)) consumers[producers[input.id]].push_back(i), ++awaited[i];
        if (!awaited[i]) ready.push(i);
    }
    while (!ready.empty()) {
        order.push_back(ready.top()), ready.pop();
        for (const size_t consumer : consumers[order.back()])
            if (--awaited[consumer] == 0) ready.push(consumer);
    }
    if (order.size() < nodes.size()) { // going back through waiting nodes ends in a cycle
        size_t culprit = std::ranges::max_element(awaited) - awaited.begin();
        const auto waits = [&](const LogicalTensor &input) {
            return producers.contains(input.id) && awaited[producers[input.id]];
        };
        for (std::vector<bool> visited(nodes.size()); !visited[culprit];)
            visited[culprit] = true, culprit = producers[std::ranges::find_if(nodes[culprit].inputs, waits)->id];
        fail(dnnl_invalid_graph, "the graph has a cycle through ", describe(nodes[culprit]));
    }

    std::vector<Node> sorted;
    sorted.reserve(nodes.size());
    for (const size_t i : order) sorted.push_back(std::move(nodes[i]));
    nodes = std::move(sorted), finalized = true;
}

void dnnl_graph_graph::partition(bool fuses) {
    if (!finalized) fail(dnnl_invalid_graph, "finalize a graph before partitioning it");
    dump(dnnl_graph_dump_mode_graph, settings, nodes);
    std::vector<std::vector<const Node *>> groups;
    if (fuses) groups = fusion_groups(nodes);
    std::unordered_map<size_t, Dim> readings;
    for (const Node &node : nodes) {
        if (!fuses) groups.push_back({&node});
        for (const LogicalTensor &input : node.inputs) ++readings[input.id];
    }
    std::vector<std::shared_ptr<Partition>> made;
    for (const std::vector<const Node *> &group : groups) {
        std::vector<Node> own;
        std::unordered_map<size_t, Dim> inside;
        for (const Node *node : group)
            for (const LogicalTensor &input : own.emplace_back(*node).inputs) ++inside[input.id];
        made.push_back(std::make_shared<Partition>(settings, std::move(own),
                                                   [&](size_t id) { return readings[id] > inside[id]; }));
    }
    partitions = std::move(made);
}
