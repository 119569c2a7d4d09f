#include "bench/network.hpp"

namespace spinel::tool {

dnnl_memory_t Network::adapted(dnnl_memory_t given, dnnl_memory_t own) {
    if (FUNCTION(dnnl_memory_desc_equal)(desc_of(given), desc_of(own))) return given;
    if (dims_of(desc_of(given)) != dims_of(desc_of(own)))
        return MAKE(dnnl_memory, dnnl_memory_create, desc_of(own), cpu_engine(), data_of(given));
    return steps_.push_back(copier(given, own)), own;
}

Bound Network::add(const std::string &line, const Bound &bound, float size) {
    const Problem problem(line);
    Job job = job_for(problem);
    Bound all;
    for (auto &[id, memory] : job.arguments) {
        if (bound.contains(id)) {
            memory = adapted(bound.at(id), memory);
        } else if (is_data(id) && !is_output(id, problem)) {
            if (used_ == parameters_.size())
                fill(parameters_.emplace_back(dnnl_exec_arg_t{id, memory}), true, size, operations_);
            memory = adapted(parameters_[used_++].memory, memory);
        }
        all[id] = memory;
    }
    flops += job.flops, creation_seconds += job.creation_seconds, ++operations_;
    steps_.emplace_back([job] { job.run(job.arguments); });
    return all;
}

void Network::run() const {
    for (const auto &step : steps_) step();
}

} // namespace spinel::tool
