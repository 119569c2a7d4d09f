#include "bench/log.hpp"

#include <algorithm>
#include <optional>
#include <span>

namespace spinel::tool {
namespace {

constexpr std::string_view marker = "dnn_verbose,", older_marker = "dnnl_verbose,";

size_t next_record(const std::string &line, size_t from) {
    return std::min(line.find(marker, from), line.find(older_marker, from));
}

bool is_time(const std::string &field) { return !field.empty() && field[0] >= '0' && field[0] <= '9'; }

// Releases differ in whether a version and the API come before the operation, and a timestamp is optional.
std::optional<Entry> entry_of(const std::string &record) {
    const std::vector<std::string> all = split(record, ',');
    std::span<const std::string> fields = std::span(all).subspan(1);
    const auto skip = [&](auto &&test) {
        const bool present = !fields.empty() && test(fields[0]);
        return present ? std::exchange(fields, fields.subspan(1))[0] : "";
    };
    skip([](const std::string &field) { return field.starts_with('v') && is_time(field.substr(1)); });
    skip(is_time);
    const std::string api =
        skip([](const std::string &field) { return field == "primitive" || field == "graph" || field == "ukernel"; });
    const auto unplayable = [](const char *obstacle) { return Entry{.problem = "", .obstacle = obstacle}; };
    if (skip([](const std::string &field) { return field == "exec" || field == "exec:external"; }).empty())
        return fields.size() < 2 ? std::optional(unplayable("the line is cut short")) : std::nullopt;
    if (api == "graph") return unplayable("a graph's line does not say how its ops are connected");
    if (api == "ukernel") return unplayable("a microkernel's line does not say how its operands lie");
    if (fields.size() > 1 && fields[1] == "zero_pad") return unplayable("zero_pad is internal to oneDNN");
    if (fields.size() < 9 || !is_time(fields[8])) return unplayable("the line is cut short, or other output broke it");
    if (fields[0].find("gpu") != std::string::npos) return unplayable("it ran on a GPU, and only the CPU is timed");
    return Entry{fields[1] + ',' + join(fields.subspan(3, 5), ",")};
}

} // namespace

std::vector<Entry> read_log(std::istream &in, const std::string &name) {
    std::vector<Entry> entries;
    std::map<std::string, size_t> places;
    Dim number = 0, records = 0;
    for (std::string block; std::getline(in, block);) {
        std::erase(block, '\0'); // the records are ASCII, so this reads UTF-16 too
        if (block.ends_with('\r')) block.pop_back();
        if (block.empty()) ++number;
        for (const std::string &line : split(block, '\r')) {
            ++number;
            for (size_t at = next_record(line, 0), end = 0; at != std::string::npos; at = end, ++records) {
                end = next_record(line, at + 1);
                std::optional<Entry> entry = entry_of(line.substr(at, end - at));
                if (!entry) continue;
                entry->first_line = number;
                const auto [place, is_new] = places.try_emplace(entry->problem + entry->obstacle, entries.size());
                is_new ? entries.push_back(*entry) : void(++entries[place->second].calls);
            }
        }
    }
    if (in.bad()) fail(name, " cannot be read");
    if (entries.empty())
        fail(name,
             records ? " has no execution among its onednn_verbose lines"
                     : " has no onednn_verbose line, or is compressed",
             "; run the program with ONEDNN_VERBOSE=profile_exec and save its standard output");
    return entries;
}

} // namespace spinel::tool
