// The results of spinel bench, from their JSON form.
#pragma once

#include "worker.hpp"

namespace spinel::tool {

void print_heading(const Json &report);
// One log or suite.
void print_workload(const Json &workload);
// One line for each of them.
void print_overview(const Json &report);
// An SVG of the workloads, or of the heaviest operations if there is only one.
std::string chart_of(const Json &report);

} // namespace spinel::tool
