// Jobs that hand their tensors to each other.
#pragma once

#include "bench/job.hpp"

namespace spinel::tool {

using Bound = std::map<int, dnnl_memory_t>; // by argument

class Network {
public:
    // It takes its weights from `parameters` in order, and adds those that are not there yet.
    explicit Network(Arguments &parameters) : parameters_(parameters) {}

    // Adds the operation of a line, and returns all its arguments. One that is `bound` is reordered if its layout is
    // not the operation's, and only reinterpreted if its shape is not. New weights have about `size`.
    Bound add(const std::string &line, const Bound &bound, float size = 1);
    void run() const;

    double flops = 0, creation_seconds = 0;

private:
    dnnl_memory_t adapted(dnnl_memory_t given, dnnl_memory_t own);

    Arguments &parameters_;
    size_t used_ = 0;
    size_t operations_ = 0; // seeds the weights, since libraries differ in the arguments that they list
    std::vector<std::function<void()>> steps_;
};

} // namespace spinel::tool
