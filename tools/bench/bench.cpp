// spinel bench
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <fstream>
#include <iostream>

#include "bench/job.hpp"
#include "bench/replay.hpp"
#include "bench/report.hpp"
#include "bench/roofline.hpp"
#include "bench/suites.hpp"
#include "commands.hpp"

namespace spinel::tool {
namespace {

// On the standard error: one line that is rewritten on a terminal, and else a line every ten seconds.
class Progress {
public:
    explicit Progress(size_t total) : total_(total) {}
    void step(const std::string &name) {
        ++done_;
        if (!on_terminal_ && seconds_now() < last_ + 10) return;
        last_ = seconds_now(), clear();
        std::cerr << name << ": operation " << done_ << " of " << total_ << (on_terminal_ ? "" : "\n");
    }
    void clear() const { std::cerr << (on_terminal_ ? "\r\033[K" : ""); }

private:
    size_t total_, done_ = 0;
    bool on_terminal_ = isatty(STDERR_FILENO);
    double last_ = seconds_now();
};

struct Bench {
    // The libraries take turns, so that a busy moment does not fall on one alone. A loss gets further turns.
    void time(Json &own, Json &others) {
        constexpr int rounds = 3;
        const auto turn = [&](Replayer &library, Json &result) {
            if (result.contains("error")) return;
            const Json timed = library.time(seconds / rounds);
            if (timed.contains("error")) result.erase("seconds"), result["error"] = timed["error"];
            if (timed.contains("seconds"))
                result["seconds"] = std::min(timed["seconds"].get<double>(), result.value("seconds", HUGE_VAL));
        };
        const auto loses = [&] { return others.value("seconds", HUGE_VAL) < 0.9 * own.value("seconds", 0.); };
        for (int round = 0; round < rounds || (round < 2 * rounds && loses()); ++round) {
            if (other) turn(*other, others);
            turn(spinel, own);
        }
    }

    // Gives only a "reason" where the line cannot be replayed.
    Json measure(const Entry &entry) {
        if (!entry.obstacle.empty()) return {{"reason", entry.obstacle}};
        const Answer own = spinel.start(entry.problem);
        if (own.fields.contains("unreadable")) return {{"reason", own.fields["error"]}};
        const Answer others = other ? other->start(entry.problem) : Answer{Json::object()};
        const auto kept = [](Json fields) {
            for (const char *key : {"outputs", "flops", "bytes", "unreadable"}) fields.erase(key);
            return fields;
        };
        Json mine = kept(own.fields), theirs = kept(others.fields);
        time(mine, theirs);

        const Problem problem(entry.problem);
        Json row{{"label", problem.label()}, {"problem", entry.problem}, {"calls", entry.calls}, {"spinel", mine}};
        if (other) row["other"] = theirs;
        if (!mine.contains("seconds")) return row;
        row["roofline"] = roofline.seconds(own.fields["flops"], own.fields["bytes"]) / mine["seconds"].get<double>();
        if (!theirs.contains("seconds")) return row;
        row["ratio"] = theirs["seconds"].get<double>() / mine["seconds"].get<double>();
        row["error"] = std::min(relative_error(own, others), 1e38);
        row["agrees"] = row["error"] <= problem.tolerance();
        return row;
    }

    Replayer spinel;
    std::unique_ptr<Replayer> other;
    Roofline roofline;
    double seconds;
};

double weighted(const Json &row, const char *library = "spinel") {
    return row["calls"].get<double>() * row[library].value("seconds", 0.);
}

Json total_of(const std::vector<Json> &rows, Dim calls) {
    Json total{{"calls", calls}, {"replayed_calls", 0}, {"failures", 0}, {"disagreements", 0}};
    const auto add = [&](const char *key, auto amount) { total[key] = total.value(key, decltype(amount){}) + amount; };
    std::vector<double> ratios;
    double logarithms = 0;
    for (const Json &row : rows) {
        if (!row.contains("roofline")) {
            add("failures", 1);
            continue;
        }
        add("replayed_calls", row["calls"].get<Dim>()), add("seconds", weighted(row));
        add("roofline", weighted(row) * row["roofline"].get<double>());
        if (!row.contains("ratio")) continue;
        add("compared_calls", row["calls"].get<Dim>()), add("disagreements", int(!row["agrees"]));
        add("compared_seconds", weighted(row)), add("other_seconds", weighted(row, "other"));
        add("creation_seconds", row["spinel"]["creation_seconds"].get<double>());
        add("other_creation_seconds", row["other"]["creation_seconds"].get<double>());
        logarithms += std::log(ratios.emplace_back(row["ratio"]));
    }
    if (total.contains("seconds")) total["roofline"] = total["roofline"].get<double>() / total["seconds"].get<double>();
    if (ratios.empty()) return total;
    std::ranges::sort(ratios);
    total.update({{"ratio", total["other_seconds"].get<double>() / total["compared_seconds"].get<double>()},
                  {"geometric_mean", std::exp(logarithms / double(ratios.size()))},
                  {"median", (ratios[ratios.size() / 2] + ratios[(ratios.size() - 1) / 2]) / 2},
                  {"worst", ratios.front()},
                  {"best", ratios.back()}});
    return total;
}

Json measure_all(Bench &bench, const Workload &workload, Progress &progress) {
    std::vector<Json> rows, skipped;
    Dim calls = 0;
    for (const Entry &entry : workload.entries) {
        progress.step(workload.name), calls += entry.calls;
        Json row = bench.measure(entry);
        if (!row.contains("reason")) {
            rows.push_back(std::move(row));
            continue;
        }
        auto same = std::ranges::find(skipped, row["reason"], [](const Json &own) { return own["reason"]; });
        if (same == skipped.end())
            same =
                skipped.insert(same, Json{{"reason", row["reason"]}, {"calls", 0}, {"first_line", entry.first_line}});
        (*same)["calls"] = (*same)["calls"].get<Dim>() + entry.calls;
    }
    progress.clear();
    std::ranges::stable_sort(rows, std::greater(), [](const Json &row) { return weighted(row); });
    return {{"name", workload.name}, {"operations", rows}, {"not_replayed", skipped}, {"total", total_of(rows, calls)}};
}

std::vector<Workload> workloads_of(const cxxopts::ParseResult &given) {
    std::vector<Workload> workloads;
    for (const std::string &path : given.unmatched()) {
        std::ifstream file(path, std::ios::binary);
        if (path != "-" && !file) fail(path, " cannot be opened: ", std::strerror(errno));
        workloads.push_back({path, read_log(path == "-" ? std::cin : file, path)});
    }
    if (!given.count("suite")) return workloads.empty() ? fixed_suites() : workloads;
    for (const std::string &name : given["suite"].as<std::vector<std::string>>())
        workloads.push_back(suite_named(name, given["seed"].as<unsigned>(), given["count"].as<unsigned>()));
    return workloads;
}

} // namespace

int bench(Invocation &invocation) {
    using cxxopts::value;
    invocation.options.custom_help(
        "[OPTION...] [LOG...]\n\n"
        "A LOG is what a program printed under ONEDNN_VERBOSE=profile_exec, or - for the standard input.\n"
        "With no log and no suite, it runs every suite but the models and the sweep.\n"
        "The exit status is 1 if results differ, if Spinel fails, or if nothing in a log can be replayed.");
    auto add = invocation.options.add_options();
    add("a,against", "Also run this libdnnl.so.3, and compare the results", value<std::string>(), "LIBRARY");
    add("s,suite", "Any of " + suite_names(), value<std::vector<std::string>>(), "NAME,...");
    add("c,chart", "Write an SVG chart", value<std::string>(), "FILE");
    add("seconds", "How long each library repeats each operation", value<std::string>()->default_value("0.15"), "S");
    add("timeout", "Give up on an operation after this many seconds", value<unsigned>()->default_value("120"), "S");
    add("seed", "Chooses the problems of the sweep", value<unsigned>()->default_value("1"), "N");
    add("count", "The number of problems in the sweep", value<unsigned>()->default_value("2000"), "N");
    add("threadpool", "Run both libraries on a threadpool, which oneDNN must be built for");
    add("trace", "Show each library's verbose lines on the standard error");
    const cxxopts::ParseResult given = invocation.parse();
    const auto seconds = number<double>(given["seconds"].as<std::string>());
    if (!(seconds >= 0 && seconds <= 3600)) fail("--seconds is ", seconds, "; expected 0 to 3600");
    const std::vector<Workload> workloads = workloads_of(given);
    const std::filesystem::path chart = given.count("chart") ? given["chart"].as<std::string>() : "";
    for (const std::string &log : given.unmatched())
        if (exists(chart) && log != "-" && equivalent(chart, log)) fail("the chart would overwrite the log ", log);
    if (!chart.empty() && !std::ofstream(chart, std::ios::app))
        fail(chart.string(), " cannot be written: ", std::strerror(errno));

    const unsigned timeout = given["timeout"].as<unsigned>() + unsigned(seconds);
    const bool trace = given.count("trace"), as_json = given.count("json");
    Json report{{"cpu", describe_processor()}};
    const int threads = report["cpu"]["threads"], pool = given.count("threadpool") ? threads : 0;
    Bench bench{{own_library(), timeout, trace, pool},
                given.count("against")
                    ? std::make_unique<Replayer>(given["against"].as<std::string>(), timeout, trace, pool)
                    : nullptr,
                Roofline(threads),
                seconds};
    report["cpu"]["peak_flops"] = bench.roofline.peak_flops, report["spinel"] = bench.spinel.description;
    if (bench.other) report["other"] = bench.other->description;
    if (!as_json) print_heading(report);

    size_t operations = 0;
    for (const Workload &workload : workloads) operations += workload.entries.size();
    Progress progress(operations);
    bool passed = true;
    for (const Workload &workload : workloads) {
        const Json result = measure_all(bench, workload, progress), &total = result["total"];
        passed &= total["replayed_calls"] != 0 && total["failures"] == 0 && total["disagreements"] == 0;
        if (!as_json) print_workload(result);
        report["workloads"].push_back(result);
    }
    if (as_json) print_json(report);
    if (!as_json && workloads.size() > 1) print_overview(report);
    if (!chart.empty()) write_file(chart, chart_of(report));
    return !passed;
}

} // namespace spinel::tool
