// spinel info
#include <spinel/gemm.h>
#include <spinel/info.h>
#include <spinel/threading.h>

#include <fstream>
#include <iostream>

#include "commands.hpp"

namespace spinel::tool {
namespace {

// The library reads its settings once, so each question takes a new process.
Json ask_with(const char *variable, const char *value, Json (*question)()) {
    const auto start = [&] { setenv(variable, value, true), load_library(own_library()); };
    return Worker(start, [&](const Json &) { return Answer{question()}; }, 60).ask({}).fields;
}

const char *name_of(dnnl_engine_t engine) {
    const char *name = nullptr;
    return CALL(spinel_engine_get_name, engine, &name), name;
}

std::string processor_model() {
    std::ifstream in("/proc/cpuinfo");
    for (std::string line; std::getline(in, line);)
        if (line.starts_with("model name")) return line.substr(std::min(line.find(':') + 2, line.size()));
    return "unnamed";
}

Json processor() {
    const char *kernels = name_of(MAKE(dnnl_engine, dnnl_engine_create, dnnl_cpu, 0));
    const std::string isa = FUNCTION(dnnl_cpu_isa2str)(FUNCTION(dnnl_get_effective_cpu_isa)());
    int threads = 0;
    CALL(spinel_get_thread_count, &threads);
    return {{"model", processor_model()},
            {"isa", isa.substr(std::string("cpu_isa_").size())},
            {"kernels", kernels},
            {"threading", std::array{"OpenMP", "sequential", "oneTBB"}.at(FUNCTION(spinel_get_threading)())},
            {"threads", threads}};
}

// A driver is of no use without its compiler, so this builds a kernel.
std::string compiler_fault(dnnl_engine_t engine) try {
    const Dim count = 1;
    const auto desc = MAKE(dnnl_memory_desc, dnnl_memory_desc_create_with_strides, 1, &count, dnnl_f32, nullptr);
    const auto copy =
        MAKE(dnnl_primitive_desc, dnnl_reorder_primitive_desc_create, desc, engine, desc, engine, nullptr);
    return MAKE(dnnl_primitive, dnnl_primitive_create, copy), "";
} catch (const Refusal &refusal) {
    return refusal.what();
}

// Where there are none, creating the first fails with the cause.
Json gpus() {
    Json devices;
    for (size_t index = 0; index == 0 || index < FUNCTION(dnnl_engine_get_count)(dnnl_gpu); ++index) {
        const auto engine = MAKE(dnnl_engine, dnnl_engine_create, dnnl_gpu, index);
        spinel_hardware_t hardware{};
        CALL(spinel_get_hardware, engine, &hardware);
        devices.push_back({{"name", name_of(engine)},
                           {"architecture", hardware.architecture},
                           {"multiprocessors", hardware.multiprocessors}});
        if (const std::string fault = compiler_fault(engine); !fault.empty()) devices.back()["error"] = fault;
    }
    return {{"devices", devices}};
}

Json runtime(const char *name) {
    Json found = ask_with("SPINEL_GPU_RUNTIME", name, gpus);
    if (!found.contains("error")) return found;
    const std::string message = found["error"];
    const size_t cause = message.starts_with("the engine index") ? message.find("; ") + 2 : 0;
    return {{"devices", Json::array()}, {"error", message.substr(cause)}};
}

void print(const Json &report) {
    const auto row = [](const std::string &label, const auto &...parts) {
        std::cout << std::left << std::setw(12) << label << text(parts...) << '\n';
    };
    const auto word = [](const Json &value) { return value.get<std::string>(); };
    const Json &cpu = report["cpu"];
    row("Spinel", word(report["version"]), ", in ", word(report["library"]));
    row("Processor", word(cpu["model"]), "; ", word(cpu["kernels"]), " kernels, at ISA level ", word(cpu["isa"]));
    row("Threading", word(cpu["threading"]), "; threads: ", cpu["threads"]);
    for (const auto &[name, found] : report["gpu_runtimes"].items()) {
        if (found.contains("error")) row(name, "none: ", word(found["error"]));
        for (int index = 0; const Json &device : found["devices"])
            row(name, index++, ": ", word(device["name"]), " (", word(device["architecture"]), ", ",
                device["multiprocessors"], " multiprocessors)",
                device.contains("error") ? ", but " + word(device["error"]) : "");
    }
}

} // namespace

Json describe_processor() {
    Json found = ask_with("SPINEL_CPU_RUNTIME", "native", processor);
    if (found.contains("error")) fail(found["error"].get<std::string>());
    return found;
}

int info(Invocation &invocation) {
    const cxxopts::ParseResult given = invocation.parse();
    if (!given.unmatched().empty()) fail("info takes no argument such as '", given.unmatched()[0], "'");
    Json report{{"version", text(DNNL_VERSION_MAJOR, '.', DNNL_VERSION_MINOR, '.', DNNL_VERSION_PATCH)},
                {"library", own_library()},
                {"cpu", describe_processor()}};
    for (const char *name : {"cuda", "hip", "opencl", "level_zero", "sycl"})
        report["gpu_runtimes"][name] = runtime(name);
    given.count("json") ? print_json(report) : print(report);
    return 0;
}

} // namespace spinel::tool
