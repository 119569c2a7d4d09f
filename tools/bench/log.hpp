// The executions in a program's ONEDNN_VERBOSE output.
#pragma once

#include <istream>

#include "text.hpp"

namespace spinel::tool {

// Lines that describe the same operation.
struct Entry {
    std::string problem; // kind, pass, tensors, attributes, auxiliary and shape, as in the log
    Dim calls = 1;
    Dim first_line = 0;
    std::string obstacle{}; // why it cannot be replayed, if that is plain from the line
};

// In order of first appearance. Throws if there is no execution; `name` is for that message.
std::vector<Entry> read_log(std::istream &in, const std::string &name);

} // namespace spinel::tool
