// The GEMM generator.

#include <spinel/gemm.h>

#include <cstring>

#include "api/creation.hpp"
#include "cpu/engine.hpp"
#include "gpu/contract/strategy.hpp"
#include "gpu/self_check.hpp"
#include "runtimes/cuda/compiler.hpp"
#include "runtimes/cuda/device.hpp"
#include "runtimes/hip/compiler.hpp"
#include "runtimes/intel/compiler.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

gpu::Hardware hardware_of(const spinel_hardware_t *given) {
    const char(&name)[16] = deref(given, "hardware").architecture;
    gpu::Hardware hardware = gpu::named_hardware({name, strnlen(name, sizeof name)});
    require(given->multiprocessors >= 2 && given->shared_bytes >= 32 << 10, "the hardware has ", given->multiprocessors,
            " multiprocessors and ", given->shared_bytes, " bytes of shared memory; expected at least 2 and 32768");
    hardware.multiprocessors = given->multiprocessors, hardware.shared_bytes = given->shared_bytes;
    return hardware;
}

void describe(const gpu::Hardware &hardware, spinel_hardware_t *result) {
    deref(result, "hardware") = {{}, int(hardware.multiprocessors), int(hardware.shared_bytes)};
    hardware.architecture.copy(result->architecture, sizeof result->architecture - 1);
}

Bytes compile(const std::string &source, const gpu::Hardware &hardware, gpu::Output output) {
    if (hardware.dialect == gpu::Dialect::cuda) return cuda::compile(source, hardware.architecture, output);
    if (hardware.dialect == gpu::Dialect::hip) return hip::compile(source, hardware.architecture, output);
    require_support(hardware.is_intel(), "only source can be made for ", hardware.architecture, " without an engine");
    return intel::compile(source, hardware, output);
}

gpu::DeviceEngine &gpu_engine(dnnl_engine_t engine) {
    auto *own = dynamic_cast<gpu::DeviceEngine *>(not_null(engine, "engine"));
    require(own, "the engine is not a GPU engine");
    return *own;
}

Operation operation_of(const spinel_gemm_problem_t &problem) {
    const Attributes defaults;
    require(!is_any(deref(problem.b, "b")), "b has format any; a kernel needs its layout");
    Operation operation =
        ops::matmul({*cpu::create_engine(), problem.attr ? *problem.attr : defaults}, deref(problem.a, "a"), *problem.b,
                    or_absent(problem.bias), deref(problem.c, "c"), problem.alpha, problem.beta);
    for (const Argument &argument : operation.arguments)
        require(!has_runtime_values(argument.desc) && argument.desc.format != dnnl_format_kind_host_scalar,
                ArgumentName{argument.id},
                " has run-time dimensions or lies on the host; a kernel takes pointers to tensors of known shapes");
    return operation;
}

std::vector<int> buffers_of(const Operation &operation, std::span<const int> interface) {
    std::vector<int> buffers;
    for (const int id : interface) {
        require(operation.find(id), "the interface names ", ArgumentName{id}, ", which the problem lacks");
        buffers.push_back(operation.find(id)->buffer);
    }
    for (const Argument &argument : operation.arguments)
        require(std::ranges::count(interface, argument.id) == 1, "the interface must name ", ArgumentName{argument.id},
                " once");
    return buffers;
}

std::string kernel_name(const char *given) {
    std::string name = given ? given : "spinel_gemm";
    const auto is_letter = [](char letter) { return letter == '_' || ((letter | 32) >= 'a' && (letter | 32) <= 'z'); };
    require(is_letter(name[0])
                && std::ranges::all_of(
                    name, [&](char letter) { return is_letter(letter) || (letter >= '0' && letter <= '9'); }),
            "the name is '", name, "'; expected a C identifier");
    return name;
}

} // namespace

struct spinel_gemm_kernel {
    spinel_gemm_kernel(const spinel_gemm_desc_t &desc, const gpu::Hardware &hardware,
                       gpu::DeviceEngine *checker = nullptr)
        : strategy(desc.strategy) {
        const std::string name = kernel_name(desc.options.name);
        const Operation operation = operation_of(desc.problem);
        Plan plan = plan_of(operation, true);
        gpu::Generation generation(hardware, plan);
        if (checker) gpu::require_approval(*checker, generation);
        generation.interface = interface = buffers_of(operation, listed(desc.nargs, desc.args, "args"));
        if (desc.options.unaligned) generation.misaligned = interface;
        generation.interface.push_back((generation.workspace = plan.scratch).buffer);
        for (Step &step : plan.steps) {
            auto *product = std::get_if<Contract>(&step);
            product && product->m && product->n && product->k &&volume(product->batch)
                ? add_product(*product, generation)
                : generation.add(std::move(step));
        }
        launches->workspace_bytes = generation.workspace.bytes, launches->take(generation);
        for (size_t i = 0; i < launches->list.size(); ++i)
            launches->list[i].kernel.name = i ? name + '_' + std::to_string(i) : name;
        for (const Argument &argument : operation.arguments)
            alignments.push_back(desc.options.unaligned ? bytes_of(argument.desc.type, 1) : 16),
                empty.push_back(is_empty(argument.desc));
        for (const auto &[kernel, loaded, vendor] : launches->list)
            geometry.push_back({kernel.name.c_str(), nullptr, unsigned(kernel.blocks), unsigned(kernel.threads),
                                unsigned(kernel.shared_bytes),
                                int(kernel.parameters.size() - generation.interface.size())});
    }

    void add_product(Contract &step, gpu::Generation &generation) {
        gpu::prepare(step, generation);
        if (enumerator(strategy.instruction, "the instruction", spinel_gemm_wgmma) == spinel_gemm_automatic) {
            const gpu::Strategy own = gpu::choose_strategy(step, generation);
            strategy = {spinel_gemm_instruction_t(int(own.instruction) + 1),
                        int(own.tile_m),
                        int(own.tile_n),
                        int(own.tile_k),
                        int(own.warps_m),
                        int(own.warps_n),
                        int(own.warps_k),
                        int(own.stages),
                        int(own.split_k),
                        int(own.cluster),
                        int(own.crews),
                        own.transposed};
        }
        const auto &[instruction, tile_m, tile_n, tile_k, warps_m, warps_n, warps_k, stages, split_k, cluster, crews,
                     transposed] = strategy;
        const gpu::Strategy own{gpu::Instruction(instruction - 1),
                                tile_m,
                                tile_n,
                                tile_k,
                                warps_m,
                                warps_n,
                                warps_k,
                                stages,
                                split_k,
                                cluster,
                                crews};
        if (transposed) step.swap_sides();
        const std::string reason = gpu::objection(step, own, generation);
        require(reason.empty(), "the strategy is impossible: ", reason);
        gpu::generate(step, gpu::approved(step, own, generation), generation);
    }

    std::string source(const gpu::Hardware &hardware) const {
        std::string all = gpu::prelude(hardware);
        for (const gpu::Launch &launch : launches->list) all += launch.kernel.source();
        return all;
    }

    // The Plan's buffers.
    std::vector<StoragePtr> buffers(std::span<void *const> pointers, Engine &owner) const {
        require(pointers.size() == interface.size(), "there are ", pointers.size(), " pointers; the interface has ",
                interface.size());
        std::vector<StoragePtr> all(interface.size());
        for (size_t i = 0; i < pointers.size(); ++i) {
            const int buffer = interface[i];
            require(pointers[i] || empty[buffer], "pointer ", i, " is null");
            require((all[buffer] = owner.wrap(pointers[i]))->address % alignments[buffer] == 0, "pointer ", i,
                    " is not a multiple of ", alignments[buffer]);
        }
        return all;
    }

    const gpu::Launch &launch_at(int number) const {
        require(number >= 0 && number < std::ssize(geometry), "launch is ", number, "; the kernel has ",
                geometry.size());
        return launches->list[number];
    }

    spinel_gemm_strategy_t strategy;
    std::vector<int> interface;
    Dims alignments;         // of each buffer
    std::vector<bool> empty; // likewise
    EnginePtr engine;        // on which it is loaded
    std::shared_ptr<gpu::Launches> launches = std::make_shared<gpu::Launches>();
    std::vector<spinel_gemm_launch_t> geometry;
    Bytes code;
};

namespace {

dnnl_status_t make_code(const char *function, spinel_gemm_kernel_t *kernel, const spinel_gemm_desc_t *desc,
                        const spinel_hardware_t *given, std::optional<gpu::Output> output) {
    return guard(function, [&] {
        not_null(kernel, "kernel");
        const gpu::Hardware hardware = hardware_of(given);
        auto made = std::make_unique<spinel_gemm_kernel>(deref(desc, "desc"), hardware);
        const std::string source = made->source(hardware);
        made->code = output ? compile(source, hardware, *output) : Bytes(source.begin(), source.end());
        *kernel = made.release();
    });
}

} // namespace

dnnl_status_t spinel_get_hardware(dnnl_engine_t engine, spinel_hardware_t *hardware) {
    return guard(__func__, [&] { describe(gpu_engine(engine).gpu().hardware, hardware); });
}

dnnl_status_t spinel_get_named_hardware(const char *architecture, spinel_hardware_t *hardware) {
    return guard(__func__, [&] { describe(gpu::named_hardware(not_null(architecture, "architecture")), hardware); });
}

dnnl_status_t spinel_gemm_default_strategy(const spinel_gemm_desc_t *desc, const spinel_hardware_t *hardware,
                                           spinel_gemm_strategy_t *strategy) {
    return guard(__func__, [&] {
        spinel_gemm_desc_t automatic = deref(desc, "desc");
        automatic.strategy = {};
        deref(strategy, "strategy") = spinel_gemm_kernel(automatic, hardware_of(hardware)).strategy;
    });
}

dnnl_status_t spinel_gemm_make_source(spinel_gemm_kernel_t *kernel, const spinel_gemm_desc_t *desc,
                                      const spinel_hardware_t *hardware) {
    return make_code(__func__, kernel, desc, hardware, {});
}

dnnl_status_t spinel_gemm_make_asm(spinel_gemm_kernel_t *kernel, const spinel_gemm_desc_t *desc,
                                   const spinel_hardware_t *hardware) {
    return make_code(__func__, kernel, desc, hardware, gpu::Output::assembly);
}

dnnl_status_t spinel_gemm_make_binary(spinel_gemm_kernel_t *kernel, const spinel_gemm_desc_t *desc,
                                      const spinel_hardware_t *hardware) {
    return make_code(__func__, kernel, desc, hardware, gpu::Output::binary);
}

dnnl_status_t spinel_gemm_make_engine_binary(spinel_gemm_kernel_t *kernel, const spinel_gemm_desc_t *desc,
                                             dnnl_engine_t engine) {
    return guard(__func__, [&] {
        not_null(kernel, "kernel");
        const gpu::Device &device = gpu_engine(engine).gpu();
        auto made = std::make_unique<spinel_gemm_kernel>(deref(desc, "desc"), device.hardware, &gpu_engine(engine));
        made->code = device.compile(made->source(device.hardware));
        *kernel = made.release();
    });
}

dnnl_status_t spinel_gemm_make_kernel(spinel_gemm_kernel_t *kernel, const spinel_gemm_desc_t *desc,
                                      dnnl_engine_t engine) {
    return guard(__func__, [&] {
        not_null(kernel, "kernel");
        gpu::Device &device = gpu_engine(engine).gpu();
        auto made = std::make_unique<spinel_gemm_kernel>(deref(desc, "desc"), device.hardware, &gpu_engine(engine));
        made->engine = engine->shared_from_this(), made->launches->load(device);
        for (size_t i = 0; i < made->geometry.size(); ++i)
            made->geometry[i].function = made->launches->list[i].loaded->function;
        *kernel = made.release();
    });
}

dnnl_status_t spinel_gemm_kernel_destroy(spinel_gemm_kernel_t kernel) { return destroy(kernel); }

dnnl_status_t spinel_gemm_kernel_get_info(spinel_gemm_kernel_t kernel, spinel_gemm_info_t *info) {
    return guard(__func__, [&] {
        const spinel_gemm_kernel &own = deref(kernel, "kernel");
        deref(info, "info") = {own.code.data(), own.code.size(), int(own.geometry.size()), own.geometry.data(),
                               size_t(own.launches->workspace_bytes)};
    });
}

dnnl_status_t spinel_gemm_kernel_get_module(spinel_gemm_kernel_t kernel, int launch, void **module) {
    return guard(__func__, [&] {
        const auto &loaded = deref(kernel, "kernel").launch_at(launch).loaded;
        require(loaded != nullptr, "the kernel is not loaded on a device");
        deref(module, "module") = loaded->module->handle();
    });
}

dnnl_status_t spinel_gemm_kernel_get_tensor_maps(spinel_gemm_kernel_t kernel, int launch, int npointers,
                                                 void *const *pointers, void *maps) {
    return guard(__func__, [&] {
        const spinel_gemm_kernel &own = deref(kernel, "kernel");
        const gpu::Work work{nullptr, own.buffers(listed(npointers, pointers, "pointers"), *cpu::create_engine())};
        for (size_t i = 0; const gpu::KernelParameter &parameter : own.launch_at(launch).kernel.parameters)
            if (const auto *map = std::get_if<gpu::TensorMap>(&parameter)) {
                const cuda::EncodedTensorMap encoded = cuda::encode(*map, work.address_of(map->first));
                std::memcpy(static_cast<char *>(not_null(maps, "maps")) + i++ * sizeof encoded, &encoded,
                            sizeof encoded);
            }
    });
}

dnnl_status_t spinel_gemm_kernel_execute(spinel_gemm_kernel_t kernel, dnnl_stream_t stream, int npointers,
                                         void *const *pointers) {
    return guard(__func__, [&] {
        const spinel_gemm_kernel &own = deref(kernel, "kernel");
        require(own.engine && own.engine->device == deref(stream, "stream").engine->device,
                "the kernel is not loaded on the stream's device");
        static_cast<gpu::DeviceStream *>(stream)->perform(
            {own.launches, own.buffers(listed(npointers, pointers, "pointers"), *own.engine)});
    });
}
