// The built-in workloads.
#pragma once

#include "bench/log.hpp"

namespace spinel::tool {

struct Workload {
    std::string name;
    std::vector<Entry> entries;
};

std::vector<Workload> fixed_suites();
// Realistic problems of every kind, drawn at random.
Workload sweep(unsigned seed, unsigned count);

// The last two arguments are for the sweep.
Workload suite_named(const std::string &name, unsigned seed, unsigned count);
std::string suite_names();

} // namespace spinel::tool
