// The Graph API's objects, caches and errors.
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "api/common.h"
#include "graph/model.h"

namespace spinel::test::api {
namespace {

using namespace dnnl::graph;
using enum Kind;

constexpr auto on_cpu = engine::kind::cpu;

Logical port(size_t id, const Dims &dims = {2, 2}, Logical::property_type property = {}) {
    return {id, Logical::data_type::f32, dims, Logical::layout_type::strided, property};
}

graph finalized(const std::vector<op> &ops) {
    graph own(on_cpu);
    for (const op &each : ops) own.add_op(each);
    return own.finalize(), own;
}

TEST(GraphOnHost, MistakesNameTheOp) {
    const op first(1, ReLU, {port(1)}, {port(2)}, "first");
    EXPECT_FAILS(dnnl_invalid_graph, "a cycle through op 2 (Exp)",
                 finalized({first, op(2, Exp, {port(1)}, {port(1)})}));
    EXPECT_FAILS(dnnl_invalid_graph, "output of both op 1 (ReLU \"first\") and op 2",
                 finalized({first, op(2, Exp, {port(3)}, {port(2)})}));
    EXPECT_FAILS(dnnl_invalid_graph, "but f32 3 in op 2 (Exp)",
                 finalized({first, op(2, Exp, {port(2, {3})}, {port(3)})}));
    EXPECT_FAILS(dnnl_invalid_graph_op, "op 1 (Exp) has the id of op 1 (ReLU",
                 finalized({first, op(1, Exp, {port(2)}, {port(3)})}));
    EXPECT_FAILS(dnnl_invalid_graph_op, "op 1 (Add): the number of inputs is 1",
                 finalized({op(1, Add, {port(1)}, {port(2)})}));
    EXPECT_FAILS(dnnl_invalid_graph_op, "the attribute alpha is missing",
                 finalized({op(1, Elu, {port(1)}, {port(2)})}));
    EXPECT_FAILS(dnnl_invalid_graph_op, "expected one of gelu_erf",
                 finalized({op(1, GELU, {port(1)}, {port(2)}).set_attr<std::string>(Attr::mode, "fast")}));
    EXPECT_INVALID("values of this type", op(1, Elu).set_attr<int64_t>(Attr::alpha, 1));

    const partition product(op(7, MatMul, {port(1), port(2)}, {port(3)}), on_cpu);
    const engine own = cpu_engine();
    EXPECT_FAILS(dnnl_invalid_shape, "op 7 (MatMul): the shapes 2x2 and 3x2",
                 product.compile({port(1), port(2, {3, 2})}, {port(3)}, own));
    EXPECT_FAILS(dnnl_invalid_shape, "tensor 3 is given as 4, but comes out as 2x2",
                 product.compile({port(1), port(2)}, {port(3, {4})}, own));
    EXPECT_INVALID("tensor 2 is missing", product.compile({port(1)}, {port(3)}, own));
    EXPECT_INVALID("opaque", product.compile({port(1), Logical(2, Logical::data_type::f32, Dims{2, 2}, size_t{9})},
                                             {port(3)}, own));
    const compiled_partition compiled = product.compile({port(1), port(2)}, {port(3)}, own);
    stream queue(own);
    const tensor full(port(1), own);
    EXPECT_INVALID("there are 1 inputs", compiled.execute(queue, {full}, {full}));
    EXPECT_INVALID("id 2 holds 4 bytes", compiled.execute(queue, {full, tensor(port(2, {1}), own)}, {full}));
    EXPECT_INVALID("id 3 has no data", compiled.execute(queue, {full, full}, {tensor(port(3), own, nullptr)}));
}

TEST(GraphOnHost, PartitionsKeepAnOrderAroundForeignOps) {
    const op last(3, Add, {port(2), port(3)}, {port(4)});
    graph own = finalized({last, op(2, Wildcard, {port(2)}, {port(3)}), op(1, ReLU, {port(1)}, {port(2)})});
    EXPECT_TRUE(own.is_finalized());
    const std::vector<partition> partitions = own.get_partitions();
    ASSERT_EQ(partitions.size(), 3U);
    for (size_t i = 0; i < 3; ++i) {
        EXPECT_EQ(partitions[i].get_ops(), std::vector{i + 1});
        EXPECT_EQ(partitions[i].is_supported(), i != 1);
    }
    EXPECT_NE(partitions[0].get_id(), partitions[1].get_id());
    EXPECT_EQ(partitions[0].get_engine_kind(), on_cpu);
    EXPECT_TRUE(partitions[0].get_output_ports().at(0).is_equal(port(2)));
    size_t id = 0;
    dnnl_graph_op_kind_t kind{};
    dnnl_graph_op_get_id(last.get(), &id), dnnl_graph_op_get_kind(last.get(), &kind);
    EXPECT_EQ(std::pair(id, kind), std::pair(size_t{3}, dnnl_graph_op_add));
}

int live_buffers = 0;

TEST(GraphOnHost, ConstantsArePreparedOnceWithTheUsersAllocator) {
    const allocator counting(
        [](size_t size, size_t alignment) { return ++live_buffers, std::aligned_alloc(alignment, size); },
        [](void *buffer) { --live_buffers, std::free(buffer); });
    const engine own = make_engine_with_allocator(on_cpu, 0, counting);
    set_constant_tensor_cache_capacity(on_cpu, 1);
    EXPECT_EQ(std::pair(get_constant_tensor_cache(), get_constant_tensor_cache_capacity(on_cpu)),
              std::pair(1, size_t{1}));
    {
        const Logical x = port(1, {1, 1}), w = port(2, {1, 1}, Logical::property_type::constant), y = port(5, {1, 1}),
                      squared = port(3, {1, 1}), middle = port(4, {1, 1});
        const compiled_partition compiled =
            finalized(
                {op(1, Square, {w}, {squared}), op(2, MatMul, {x, squared}, {middle}), op(3, MatMul, {middle, x}, {y})})
                .get_partitions()
                .at(0)
                .compile({x, w}, {y}, own);
        float one = 1, weight = 3, other = 5, result = 0;
        tensor weights(w, own, &weight);
        const tensor scratchpad(compiled.get_scratchpad_logical_tensor(), own);
        stream queue(own);
        const auto run = [&](const tensor &scratch) {
            return compiled.execute(queue, {tensor(x, own, &one), weights}, {tensor(y, own, &result)}, scratch), result;
        };
        EXPECT_EQ(run({}), 9);
        weight = 4;
        EXPECT_EQ(run(scratchpad), 9);
        weights.set_data_handle(&other);
        EXPECT_EQ(run({}), 25);
        EXPECT_EQ(live_buffers, 3);
        EXPECT_EQ(weights.get_data_handle(), &other);
        EXPECT_TRUE(weights.get_engine() == own && weights.get_logical_tensor().is_equal(w));
    }
    EXPECT_EQ(live_buffers, 0);
    set_constant_tensor_cache(0);
}

TEST(GraphOnHost, SettingsAreKept) {
    graph own(on_cpu, fpmath_mode::bf16);
    own.set_fpmath_mode(fpmath_mode::tf32, true);
    fpmath_mode mode{};
    bool for_integers = false;
    own.get_fpmath_mode(mode, for_integers);
    EXPECT_TRUE(mode == fpmath_mode::tf32 && for_integers);
    const int capacity = get_compiled_partition_cache_capacity();
    set_compiled_partition_cache_capacity(3);
    EXPECT_EQ(get_compiled_partition_cache_capacity(), 3);
    set_compiled_partition_cache_capacity(capacity);
}

TEST(GraphOnHost, DumpsAreJson) {
    namespace files = std::filesystem;
    std::string folder = files::temp_directory_path() / "spinel_XXXXXX";
    const files::path home = files::current_path();
    files::current_path(mkdtemp(folder.data()));
    op clamp(7, Clamp, {port(1)}, {Logical(2, Logical::data_type::f32)}, "a \"b\"\n");
    clamp.set_attr(Attr::min, -0.5f).set_attr(Attr::max, INFINITY);
    EXPECT_EQ(set_dump_mode(graph_dump_mode::graph | graph_dump_mode::subgraph), status::success);
    const compiled_partition compiled =
        finalized({clamp}).get_partitions()[0].compile({port(1)}, {port(2)}, cpu_engine());
    set_dump_mode(graph_dump_mode::none), finalized({clamp}).get_partitions(), files::current_path(home);

    std::map<bool, std::string> dumps; // by whether they are of a partition
    for (const files::directory_entry &entry : files::directory_iterator(folder))
        std::getline(std::ifstream(entry.path()), dumps[entry.path().string().ends_with("-partition.json")], '\0');
    EXPECT_EQ(files::remove_all(folder), 3U);
    EXPECT_NE(dumps[false].find(R"({"id": 7, "name": "a \u0022b\u0022\u000a", "kind": "Clamp", "attrs": {)"),
              std::string::npos);
    EXPECT_NE(dumps[false].find(R"("max": {"type": "f32", "value": 1e39}, "min": {"type": "f32", "value": -0.5})"),
              std::string::npos);
    EXPECT_NE(dumps[true].find(R"({"id": 2, "dtype": "f32", "shape": [2, 2], "stride": [2, 1])"), std::string::npos);

    std::array<float, 4> values{-3, 0, 1, 2};
    const tensor both(port(1), cpu_engine(), values.data());
    const_dnnl_graph_tensor_t handle = both.get();
    dnnl_graph_compiled_partition_execute(compiled.get(), stream(cpu_engine()).get(), 1, &handle, 1, &handle);
    EXPECT_EQ(values[0], -0.5);
}

// With one row, the addend looks like a bias, which is read after the first sums are stored.
TEST(GraphOnHost, ALongProductMayOverwriteItsAddend) {
    constexpr int64_t k = 3000, n = 600;
    const Logical x = port(1, {1, k}), w = port(2, {k, n}), sums = port(3, {1, n}), addend = port(4, {1, n}),
                  y = port(5, {1, n});
    const engine own = cpu_engine();
    const compiled_partition compiled = finalized({op(1, MatMul, {x, w}, {sums}), op(2, Add, {sums, addend}, {y})})
                                            .get_partitions()
                                            .at(0)
                                            .compile({x, w, addend}, {y}, own);
    EXPECT_EQ(compiled.get_inplace_ports(), (std::vector{std::pair<size_t, size_t>(4, 5)}));
    std::vector<float> ones(k * n, 1), both(n, 7);
    stream queue(own);
    compiled.execute(queue,
                     {tensor(x, own, ones.data()), tensor(w, own, ones.data()), tensor(addend, own, both.data())},
                     {tensor(y, own, both.data())});
    EXPECT_EQ(both, std::vector<float>(n, k + 7));
}

} // namespace
} // namespace spinel::test::api
