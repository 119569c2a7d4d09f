// The spinel command.
#include <oneapi/dnnl/dnnl_version.h>

#include <cstring>
#include <fstream>
#include <iostream>

#include "commands.hpp"

namespace spinel::tool {
namespace {

struct Command {
    const char *name, *purpose;
    int (*function)(Invocation &);
};
constexpr Command commands[] = {
    {"info", "Shows the processor, the threading and the GPUs, and why a runtime was not found.", info},
    {"run", "Runs a program that uses oneDNN's shared library on Spinel instead.", run},
    {"bench", "Times built-in suites or a program's ONEDNN_VERBOSE log, alone or beside another library.", bench},
    {"kernel", "Prints a generated matrix-product kernel for a named GPU, which need not be present.", kernel}};

void print_usage(std::ostream &out) {
    out << "Usage: spinel COMMAND [OPTION...]\n\n";
    for (const Command &command : commands)
        out << "  " << std::left << std::setw(8) << command.name << command.purpose << '\n';
    out << "\nEach takes --help and --json. spinel --version prints the version.\n";
}

int dispatch(std::span<char *> arguments) {
    if (arguments.empty()) return print_usage(std::cerr), 2;
    const std::string name = arguments[0];
    if (name == "--help" || name == "-h" || name == "help") return print_usage(std::cout), 0;
    if (name == "--version")
        return std::printf("spinel %d.%d.%d\n", DNNL_VERSION_MAJOR, DNNL_VERSION_MINOR, DNNL_VERSION_PATCH), 0;
    for (const Command &command : commands) {
        if (name != command.name) continue;
        Invocation invocation{cxxopts::Options("spinel " + name, command.purpose), arguments};
        return command.function(invocation);
    }
    fail("'", name, "' is not a command; see spinel --help");
}

} // namespace

cxxopts::ParseResult Invocation::parse() {
    options.set_width(110).add_options()("json", "Print JSON")("h,help", "Show this text");
    cxxopts::ParseResult given = options.parse(int(arguments.size()), arguments.data());
    if (given.count("help")) std::cout << options.help(), std::exit(0);
    return given;
}

void print_json(const Json &value) { std::cout << value.dump(2, ' ', false, Json::error_handler_t::replace) << '\n'; }

void write_file(const std::string &path, std::string_view bytes) {
    if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush))
        fail(path, " cannot be written: ", std::strerror(errno));
}

} // namespace spinel::tool

int main(int argc, char **argv) try {
    const int status = spinel::tool::dispatch({argv + 1, argv + argc});
    if (!std::cout.flush()) spinel::tool::fail("the output cannot be written: ", std::strerror(errno));
    return status;
} catch (const std::exception &error) {
    std::cerr << "spinel: " << error.what() << '\n';
    return 2;
}
