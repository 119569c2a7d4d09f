// Each op starts a group, after all the others, and takes in those of its producers that nothing else has read yet.
// Such a group can always move later, so the groups stay in an order of execution.
#include "graph/graph.hpp"

namespace spinel::graph {
namespace {

// Bounds the depth of an expression, and the parameters of a kernel.
constexpr size_t most_nodes = 128;

using Group = std::vector<const Node *>;

Dim count(const Group &group, Family family) { return std::ranges::count(group, family, &Node::family); }

// Groups end where fusing gains nothing: before a second convolution unless that is grouped, and before a norm that
// follows products. Dequantizing belongs with the convolution after it.
bool may_take(const Group &own, const Group &other) {
    const Node &node = *own[0];
    const Dim convolutions = count(other, Family::convolution), own_convolutions = count(own, Family::convolution);
    const bool grouped = node.family() == Family::convolution && node.integer(Attr::groups) > 1;
    return node.supported() && other[0]->supported() && own.size() + other.size() <= most_nodes
           && (!own_convolutions || !convolutions || (grouped && own_convolutions + convolutions == 2))
           && !(node.family() == Family::decode && convolutions)
           && !(node.family() == Family::norm && count(other, Family::matmul));
}

} // namespace

std::vector<Group> fusion_groups(std::span<const Node> nodes) {
    std::vector<Group> groups(nodes.size());
    std::vector<bool> read(nodes.size());
    std::unordered_map<size_t, size_t> group_of; // by tensor
    for (size_t own = 0; own < nodes.size(); ++own) {
        groups[own] = {&nodes[own]};
        for (const LogicalTensor &input : nodes[own].inputs) {
            const auto found = group_of.find(input.id);
            if (found == group_of.end() || found->second == own) continue;
            Group &other = groups[found->second];
            if (nodes[own].kind == Kind::End && other[0]->supported()) // needs no place in the order
                other.push_back(&nodes[own]), groups[own].clear();
            else if (read[found->second] || !may_take(groups[own], other))
                read[found->second] = true;
            else
                std::ranges::copy(std::exchange(other, {}), std::back_inserter(groups[own]));
            for (const Node *node : groups[own])
                for (const LogicalTensor &output : node->outputs) group_of[output.id] = own;
        }
        for (const LogicalTensor &output : nodes[own].outputs) group_of[output.id] = own;
    }
    std::erase(groups, Group());
    for (Group &group : groups) std::ranges::sort(group);
    return groups;
}

} // namespace spinel::graph
