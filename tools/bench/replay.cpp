#include "bench/replay.hpp"

#include <cmath>

#include "bench/job.hpp"

namespace spinel::tool {
namespace {

Answer start(Job &job, const Problem &problem, bool trace) {
    destroy_objects();
    job = job_for(problem);
    const auto fill_all = [&](bool tame) {
        // Large weights would make an RNN chaotic.
        for (const dnnl_exec_arg_t &argument : job.arguments)
            if (is_data(argument.arg)) fill(argument, tame, problem.kind == "rnn" ? 1.f / 16 : 1);
    };
    fill_all(true), job.prepare();
    FUNCTION(dnnl_set_verbose)(trace), job.run(job.arguments), FUNCTION(dnnl_set_verbose)(0);

    Answer answer{{{"implementation", job.implementation},
                   {"creation_seconds", job.creation_seconds},
                   {"flops", job.flops},
                   {"outputs", Json::object()}}};
    const auto size_of = [](dnnl_memory_t memory) {
        return double(FUNCTION(dnnl_memory_desc_get_size)(desc_of(memory)));
    };
    double bytes = 0;
    for (const dnnl_exec_arg_t &parameter : job.parameters) bytes += size_of(parameter.memory);
    for (auto [id, memory] : job.arguments) {
        if (id != DNNL_ARG_SCRATCHPAD) bytes += size_of(memory);
        if (!is_output(id, problem)) continue;
        const size_t first = answer.values.size();
        append_values(memory, answer.values);
        answer.fields["outputs"][std::to_string(id)] = {first, answer.values.size() - first};
    }
    answer.fields["bytes"] = bytes;
    fill_all(false);
    for (size_t index = 0; index < job.parameters.size(); ++index) fill(job.parameters[index], false, 1, index);
    return answer;
}

// The best mean of the batches of calls that last at least a millisecond.
double seconds_of(const Job &job, double budget) {
    const double least = std::min(budget, 1e-3), end = seconds_now() + budget;
    double best = INFINITY;
    for (Dim calls = 1; std::isinf(best) || seconds_now() < end;) {
        const double begin = seconds_now();
        for (Dim call = 0; call < calls; ++call) job.run(job.arguments);
        const double elapsed = seconds_now() - begin;
        elapsed < least ? void(calls *= 2) : void(best = std::min(best, elapsed / double(calls)));
    }
    return best;
}

// The first primitive of a process also pays for setting the library up.
void load(const std::filesystem::path &library, int pool_threads) {
    load_library(library);
    if (pool_threads) use_threadpool(pool_threads);
    Job first;
    start(first, Problem("matmul,undef,src:f32::blocked:ab: wei:f32::blocked:ab: dst:f32::blocked:ab:,,,99x99:99x99"),
          false);
}

Json describe_library() {
    const dnnl_version_t &version = *FUNCTION(dnnl_version)();
    return {{"version", text(version.major, '.', version.minor, '.', version.patch)},
            {"threading", FUNCTION(dnnl_runtime2str)(threadpool() ? DNNL_RUNTIME_THREADPOOL : version.cpu_runtime)}};
}

} // namespace

Replayer::Replayer(const std::filesystem::path &library, unsigned timeout, bool trace, int pool_threads)
    : worker_([=] { load(library, pool_threads); },
              [trace, job = Job()](const Json &request) mutable {
                  if (request.contains("problem")) return tool::start(job, Problem(request["problem"]), trace);
                  if (request.contains("seconds")) return Answer{{{"seconds", seconds_of(job, request["seconds"])}}};
                  return Answer{describe_library()};
              },
              timeout) {
    description = worker_.ask({}).fields;
    if (description.contains("error"))
        fail(library.string(), " cannot be used: ", description["error"].get<std::string>());
    description["path"] = library;
}

double relative_error(const Answer &first, const Answer &second) {
    double worst = 0;
    for (const auto &[id, place] : first.fields["outputs"].items()) {
        if (!second.fields["outputs"].contains(id)) continue;
        const Json &other = second.fields["outputs"][id];
        const size_t count = place[1];
        if (other[1] != count) return INFINITY;
        const float *a = first.values.data() + place[0].get<size_t>(),
                    *b = second.values.data() + other[0].get<size_t>();
        double difference = 0, size = 0;
        for (size_t i = 0; i < count; ++i) {
            if (!std::isfinite(a[i]) && !std::isfinite(b[i])) continue;
            if (!std::isfinite(a[i]) || !std::isfinite(b[i])) return INFINITY;
            difference += (double(a[i]) - b[i]) * (double(a[i]) - b[i]), size += double(b[i]) * b[i];
        }
        // An output whose terms cancel has only noise.
        worst = std::max(worst, std::sqrt(difference / std::max({size, 1e-6 * double(count), 1e-6})));
    }
    return worst;
}

} // namespace spinel::tool
