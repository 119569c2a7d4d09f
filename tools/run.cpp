// spinel run
#include <unistd.h>

#include <cstring>
#include <iostream>

#include "commands.hpp"

namespace spinel::tool {
namespace {

std::string with_entry(const char *variable, const std::string &entry) {
    const char *others = std::getenv(variable);
    return others && *others ? entry + ':' + others : entry;
}

// Preloading also wins over a program's RPATH. The loader splits LD_PRELOAD at spaces, so a library whose path has one
// goes by a second name, which no RPATH leads to.
Json variables() {
    const std::filesystem::path library = own_library();
    if (library.string().find_first_of(":;") != std::string::npos)
        fail("the loader cannot take ", library.string(), ", since its path has a colon or a semicolon");
    if (library.string().find(' ') == std::string::npos) return {{"LD_PRELOAD", with_entry("LD_PRELOAD", library)}};
    return {{"LD_PRELOAD", with_entry("LD_PRELOAD", "libspinel.so")},
            {"LD_LIBRARY_PATH", with_entry("LD_LIBRARY_PATH", library.parent_path())}};
}

} // namespace

int run(Invocation &invocation) {
    const std::span<char *> all = invocation.arguments;
    auto command = std::find_if(all.begin() + 1, all.end(),
                                [](std::string_view word) { return word == "--" || !word.starts_with('-'); });
    invocation.arguments = {all.begin(), command};
    invocation.options.custom_help(
        "[OPTION...] -- COMMAND [ARGUMENT...]\n\n"
        "With --json and no command, it prints the variables that it would set.\n"
        "A program that has oneDNN linked in, as PyTorch and TensorFlow do, keeps its own.");
    const bool as_json = invocation.parse().count("json");
    if (command != all.end() && std::string_view(*command) == "--") ++command;
    const Json settings = variables();
    if (command == all.end() && as_json) return print_json(settings), 0;
    if (command == all.end()) fail("there is no command to run; see spinel run --help");

    for (const auto &[name, value] : settings.items()) setenv(name.c_str(), value.get<std::string>().c_str(), true);
    execvp(*command, &*command);
    const int cause = errno;
    std::cerr << "spinel: " << *command << " cannot be run: " << std::strerror(cause) << '\n';
    return cause == ENOENT ? 127 : 126;
}

} // namespace spinel::tool
