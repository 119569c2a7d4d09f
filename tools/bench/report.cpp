#include "bench/report.hpp"

#include <iostream>

#include "text.hpp"

namespace spinel::tool {
namespace {

// A log may hold anything, which must not reach a terminal as commands.
std::string word(const Json &value) {
    std::string own = value;
    std::ranges::replace_if(own, [](unsigned char letter) { return letter < ' ' || letter == 127; }, '?');
    return own;
}

std::string duration(double seconds) {
    if (seconds >= 1) return fixed(seconds, 2) + " s";
    return seconds >= 1e-3 ? fixed(seconds * 1e3, 2) + " ms" : fixed(seconds * 1e6, seconds < 1e-5 ? 2 : 1) + " us";
}
std::string times(double ratio) { return fixed(ratio, ratio < 10 ? 2 : 1) + 'x'; }
std::string percent(double share) { return fixed(100 * share, 0) + '%'; }

std::string cell(const Json &owner, const char *key, std::string (*format)(double)) {
    return owner.contains(key) ? format(owner[key]) : "-";
}

void print_row(const std::vector<std::string> &cells, const std::string &rest) {
    for (const std::string &own : cells) std::cout << std::setw(11) << own;
    std::cout << "  " << rest << '\n';
}

void print_operation(const Json &own, bool compares) {
    std::vector<std::string> cells{text(own["calls"]), cell(own["spinel"], "seconds", duration)};
    std::string notes;
    if (compares) cells.insert(cells.end(), {cell(own["other"], "seconds", duration), cell(own, "ratio", times)});
    cells.push_back(cell(own, "roofline", percent));
    if (own["spinel"].contains("error")) notes += " [FAILED on Spinel: " + word(own["spinel"]["error"]) + ']';
    if (compares && own["other"].contains("error")) notes += " [other library: " + word(own["other"]["error"]) + ']';
    if (!own.value("agrees", true))
        notes += text(" [RESULTS DIFFER: relative error ", std::setprecision(2), own["error"].get<double>(), ']');
    print_row(cells, word(own["label"]) + notes);
}

} // namespace

void print_heading(const Json &report) {
    const Json &cpu = report["cpu"];
    std::cout << "Spinel " << word(report["spinel"]["version"]) << " on " << word(cpu["model"]) << ": "
              << word(cpu["kernels"]) << " kernels, threads: " << cpu["threads"]
              << ", f32 peak: " << fixed(cpu["peak_flops"].get<double>() / 1e9, 0) << " GFLOP/s\n";
    if (!report.contains("other")) return;
    const Json &other = report["other"];
    std::cout << "Other library: " << word(other["path"]) << ", version " << word(other["version"]) << ", with "
              << word(other["threading"])
              << (other["threading"] == "threadpool" ? ", which runs on one thread here" : "") << '\n';
}

void print_workload(const Json &workload) {
    const Json &total = workload["total"], &operations = workload["operations"];
    const bool compares = !operations.empty() && operations[0].contains("other");
    std::cout << '\n' << word(workload["name"]) << '\n';
    print_row(compares ? std::vector<std::string>{"calls", "Spinel", "other", "speed-up", "roofline"}
                       : std::vector<std::string>{"calls", "Spinel", "roofline"},
              "operation");
    for (const Json &own : operations) print_operation(own, compares);

    std::cout << "Replayed " << total["replayed_calls"] << " of " << total["calls"] << " calls.\n";
    for (const Json &own : workload["not_replayed"])
        std::cout << "Not replayed: " << own["calls"] << ", first on line " << own["first_line"] << ": "
                  << word(own["reason"]) << '\n';
    if (total.contains("seconds"))
        std::cout << "Total, weighted by calls: " << duration(total["seconds"]) << ", at " << percent(total["roofline"])
                  << " of the roofline.\n";
    if (total.contains("ratio"))
        std::cout << "The " << total["compared_calls"]
                  << " calls that both libraries ran: " << duration(total["compared_seconds"]) << " against "
                  << duration(total["other_seconds"]) << ", " << times(total["ratio"])
                  << ". Geometric mean of the operations: " << times(total["geometric_mean"])
                  << ".\nCreating each once: " << duration(total["creation_seconds"]) << " against "
                  << duration(total["other_creation_seconds"]) << ". "
                  << (total["disagreements"] == 0 ? "All results agree."
                                                  : text("RESULTS DIFFER in ", total["disagreements"], " operations."))
                  << '\n';
    std::cout << std::flush;
}

void print_overview(const Json &report) {
    std::cout << '\n';
    print_row({"operations", "geo. mean", "median", "worst", "best", "roofline"}, "");
    for (const Json &workload : report["workloads"]) {
        const Json &total = workload["total"];
        print_row(
            {text(workload["operations"].size()), cell(total, "geometric_mean", times), cell(total, "median", times),
             cell(total, "worst", times), cell(total, "best", times), cell(total, "roofline", percent)},
            word(workload["name"]));
    }
}

} // namespace spinel::tool
