#include "core/verbose.hpp"

#include <oneapi/dnnl/dnnl_version.h>
#include <regex.h>

#include <chrono>
#include <cstdio>

#include "core/error.hpp"
#include "core/settings.hpp"

namespace spinel {
namespace {

template <class... Topics> constexpr uint8_t bits(Topics... topics) { return (uint8_t(topics) | ...); }
using enum Verbose;
constexpr uint8_t levels[] = {0, bits(error, warn, exec), bits(error, warn, exec, create)},
                  everything = levels[2] | bits(check, dispatch);
constexpr std::pair<std::string_view, uint8_t> flags[] = {{"1", levels[1]},
                                                          {"2", levels[2]},
                                                          {"all", everything},
                                                          {"-1", everything},
                                                          {"error", bits(error)},
                                                          {"warn", bits(warn)},
                                                          {"check", bits(check)},
                                                          {"dispatch", bits(dispatch)},
                                                          {"profile", bits(create, exec)},
                                                          {"profile_create", bits(create)},
                                                          {"profile_exec", bits(exec)}};

struct Options {
    Options() : timestamps(onednn_number("VERBOSE_TIMESTAMP", 0)) {
        uint8_t topics = bits(error), unread = UINT8_MAX;
        std::string pattern;
        std::istringstream words(onednn_environment("VERBOSE"));
        for (std::string word; std::getline(words, word, ',');) {
            if (one_of(word, "0", "none")) topics = 0;
            if (word.starts_with("filter=")) pattern = word.substr(word.find('=') + 1);
            for (const auto &[name, own] : flags) topics |= word == name ? own : 0;
        }
        filters = !pattern.empty() && regcomp(&filter, pattern.c_str(), REG_EXTENDED | REG_NOSUB) == 0;
        bad_filter = !pattern.empty() && !filters;
        verbose_topics.compare_exchange_strong(unread, topics);
    }

    bool timestamps, filters, bad_filter;
    regex_t filter{};
};

const Options &options() {
    static const Options own;
    return own;
}

void print_line(const std::string &line) { std::printf("onednn_verbose,v1,%s\n", line.c_str()), std::fflush(stdout); }

void print_heading() {
    const char *first = options().timestamps ? "template:timestamp," : "template:";
    print_line(text("info,oneDNN v", DNNL_VERSION_MAJOR, '.', DNNL_VERSION_MINOR, '.', DNNL_VERSION_PATCH,
                    " (commit Spinel)"));
    for (const std::string &line : engine_headings()) print_line("info," + line);
    print_line(text("primitive,info,", first,
                    "operation,engine,primitive,implementation,prop_kind,memory_descriptors,attributes,auxiliary,"
                    "problem_desc,exec_time"));
    print_line(text("graph,info,", first,
                    "operation,engine,partition_id,partition_kind,op_names,data_formats,logical_tensors,fpmath_mode,"
                    "implementation,backend,exec_time"));
    if (options().bad_filter) print_line("common,error,the filter is not a regular expression and is ignored");
}

} // namespace

bool is_verbose(Verbose topic, const char *component, const char *family) noexcept try {
    const Options &own = options();
    const auto matches = [&](const char *name) { return name && regexec(&own.filter, name, 0, nullptr, 0) == 0; };
    return may_be_verbose(topic) && (!own.filters || matches(component) || matches(family));
} catch (const std::bad_alloc &) {
    return false;
}

void set_verbose_level(int level) { verbose_topics = levels[level]; }

double milliseconds_now() {
    return std::chrono::duration<double, std::milli>(std::chrono::system_clock::now().time_since_epoch()).count();
}

void print_verbose(double start, FunctionRef<std::string()> fields) noexcept try {
    static std::atomic_flag has_heading;
    if (!has_heading.test_and_set()) print_heading();
    std::string line = (options().timestamps ? text(std::fixed, start, ',') : "") + fields();
    std::ranges::replace_if(line, [](char letter) { return one_of(letter, '\n', '\r'); }, ' ');
    print_line(line);
} catch (const std::exception &) { // NOLINT(bugprone-empty-catch): the call goes on without its line
}

void print_timed(double start, FunctionRef<std::string()> fields) noexcept {
    const double duration = milliseconds_now() - start;
    print_verbose(start, [&] { return text(fields(), ',', duration); });
}

// Waiting for a CPU's stream from one of its own threads could never end.
EventPtr print_execution(Stream &stream, FunctionRef<EventPtr()> submit, FunctionRef<std::string()> fields) {
    const bool waits = stream.engine->kind() == dnnl_gpu;
    if (waits) stream.wait();
    const double start = milliseconds_now();
    EventPtr end = submit();
    if (waits) stream.wait();
    return print_timed(start, fields), end;
}

} // namespace spinel
