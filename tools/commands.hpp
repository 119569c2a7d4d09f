// The commands of the program. Each declares its options, and returns its exit status or throws.
#pragma once

#include <cxxopts.hpp>
#include <span>

#include "library.hpp"
#include "worker.hpp"

namespace spinel::tool {

struct Invocation {
    // Adds --json and --help, and exits after printing the help.
    cxxopts::ParseResult parse();

    cxxopts::Options options;
    std::span<char *> arguments; // from the command's name on
};

int info(Invocation &invocation);
int run(Invocation &invocation);
int bench(Invocation &invocation);
int kernel(Invocation &invocation);

void print_json(const Json &value);
void write_file(const std::string &path, std::string_view bytes);
// Spinel's view of the processor and of its threads.
Json describe_processor();

} // namespace spinel::tool
