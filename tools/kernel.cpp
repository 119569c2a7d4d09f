// spinel kernel
#include <spinel/gemm.h>
#include <unistd.h>

#include <iostream>

#include "commands.hpp"

namespace spinel::tool {
namespace {

dnnl_memory_desc_t matrix(const Dims &dims, const std::string &type, char order) {
    return MAKE(dnnl_memory_desc, dnnl_memory_desc_create_with_tag, 2, dims.data(), types[type],
                order == 'T' ? dnnl_ba : dnnl_ab);
}

Json describe(const spinel_gemm_strategy_t &own, const spinel_gemm_info_t &info) {
    Json launches = Json::array();
    for (const spinel_gemm_launch_t &launch : std::span(info.launches, info.nlaunches))
        launches.push_back({{"name", launch.name},
                            {"blocks", launch.blocks},
                            {"threads", launch.threads},
                            {"shared_bytes", launch.shared_bytes},
                            {"tensor_maps", launch.tensor_maps}});
    return {{"instruction", std::array{"none", "fma", "mma", "streamed_mma", "wgmma"}.at(own.instruction)},
            {"tile", {own.tile_m, own.tile_n, own.tile_k}},
            {"warps", {own.warps_m, own.warps_n, own.warps_k}},
            {"stages", own.stages},
            {"split_k", own.split_k},
            {"cluster", own.cluster},
            {"workspace_bytes", info.workspace_bytes},
            {"launches", launches}};
}

} // namespace

int kernel(Invocation &invocation) {
    const auto word = [](const char *usual) { return cxxopts::value<std::string>()->default_value(usual); };
    invocation.options.custom_help(
        "[OPTION...] GPU MxNxK\n\n"
        "GPU is an architecture, such as sm_80, sm_90a, gfx942, gfx1100, dg2, pvc or opencl.\n"
        "The kernel computes C = A B, where A is M by K and B is K by N. --json describes its launches.");
    auto add = invocation.options.add_options();
    add("e,emit", "source, asm or binary; the last two need the vendor's compiler", word("source"), "FORM");
    add("t,types", "The data type of all three matrices, or A:B:C", word("f32"), "TYPES");
    add("l,layout", "For A and B, N if it lies by rows and T if by columns", word("NN"), "NN|NT|TN|TT");
    add("n,name", "The name of the kernel", word("spinel_gemm"), "NAME");
    add("o,output", "Write the code to this file", cxxopts::value<std::string>(), "FILE");
    const cxxopts::ParseResult given = invocation.parse();
    const auto option = [&](const char *name) { return given[name].as<std::string>(); };

    if (given.unmatched().size() != 2) fail("expected a GPU and a shape, as in: spinel kernel sm_90a 512x1024x4096");
    const Dims sizes = dims_from(given.unmatched()[1]);
    if (sizes.size() != 3) fail("the shape is '", given.unmatched()[1], "'; expected MxNxK");
    std::vector<std::string> each = split(option("types"), ':');
    if (each.size() == 1) each.resize(3, option("types"));
    if (each.size() != 3) fail("--types is '", option("types"), "'; expected one type, or A:B:C");
    const std::string layout = option("layout"), form = option("emit"), name = option("name");
    if (layout.size() != 2 || layout.find_first_not_of("NT") != std::string::npos)
        fail("--layout is '", layout, "'; expected NN, NT, TN or TT");
    if (form != "source" && form != "asm" && form != "binary")
        fail("--emit is '", form, "'; expected source, asm or binary");
    if (form == "binary" && !given.count("output") && (given.count("json") || isatty(STDOUT_FILENO)))
        fail("a binary needs --output");

    load_library(own_library());
    spinel_hardware_t hardware{};
    CALL(spinel_get_named_hardware, given.unmatched()[0].c_str(), &hardware);
    const int interface[] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST};
    const Dim m = sizes[0], n = sizes[1], k = sizes[2];
    const spinel_gemm_desc_t desc{{matrix({m, k}, each[0], layout[0]), matrix({k, n}, each[1], layout[1]),
                                   matrix({m, n}, each[2], 'N'), nullptr, nullptr, 1, 0},
                                  {},
                                  std::size(interface),
                                  interface,
                                  {name.c_str(), false}};
    const auto result = form == "source" ? MAKE(spinel_gemm_kernel, spinel_gemm_make_source, &desc, &hardware)
                        : form == "asm"  ? MAKE(spinel_gemm_kernel, spinel_gemm_make_asm, &desc, &hardware)
                                         : MAKE(spinel_gemm_kernel, spinel_gemm_make_binary, &desc, &hardware);
    spinel_gemm_info_t info{};
    spinel_gemm_strategy_t strategy{};
    CALL(spinel_gemm_kernel_get_info, result, &info), CALL(spinel_gemm_default_strategy, &desc, &hardware, &strategy);

    const std::string code(info.code, info.code + info.code_bytes);
    Json report = describe(strategy, info);
    if (given.count("output"))
        write_file(option("output"), code);
    else if (given.count("json"))
        report["code"] = code;
    else
        std::cout << code;
    if (given.count("json")) print_json(report);
    return 0;
}

} // namespace spinel::tool
