// Memory objects and host scalars.
#include "api/common.h"

namespace spinel::test::api {
namespace {

TEST(MemoryObjects, AllocateOrBorrowTheirBuffer) {
    const dnnl::engine engine = cpu_engine();
    const Desc desc({3, 5}, f32, Tag::ab);
    const memory owner(desc, engine);
    EXPECT_EQ(owner.get_desc(), desc);
    EXPECT_EQ(owner.get_engine(), engine);
    ASSERT_NE(owner.get_data_handle(), nullptr);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(owner.get_data_handle()) % 64, 0U);

    float values[15];
    const memory borrower(desc, engine, DNNL_MEMORY_NONE);
    EXPECT_EQ(borrower.get_data_handle(), nullptr);
    borrower.set_data_handle(values);
    EXPECT_EQ(borrower.get_data_handle(), values);
    EXPECT_EQ(borrower.map_data<float>(), values);
    borrower.unmap_data(values);
}

TEST(MemoryObjects, KeepTheirOwnBufferWhileTheyPointElsewhere) {
    const memory object({{1}, f32, Tag::a}, cpu_engine());
    float *own = object.map_data<float>(), other = 0;
    *own = 7;
    object.unmap_data(own);
    object.set_data_handle(&other);
    object.set_data_handle(own);
    EXPECT_EQ(*static_cast<float *>(object.get_data_handle()), 7);
}

TEST(MemoryObjects, EmptyOnesHaveNoBuffer) {
    const dnnl::engine engine = cpu_engine();
    EXPECT_EQ(memory({{0, 3}, f32, Tag::ab}, engine).get_data_handle(), nullptr);
    dnnl_memory_t created = nullptr;
    ASSERT_EQ(dnnl_memory_create(&created, nullptr, engine.get(), DNNL_MEMORY_ALLOCATE), dnnl_success);
    const memory zero(created);
    EXPECT_TRUE(zero.get_desc().is_zero());
    EXPECT_EQ(zero.map_data(), nullptr);
}

TEST(MemoryObjects, NeedAFixedLayout) {
    const dnnl::engine engine = cpu_engine();
    EXPECT_INVALID("any", memory({{2}, f32, Tag::any}, engine));
    EXPECT_INVALID("run-time", memory({{runtime}, f32, Tag::a}, engine));
    EXPECT_INVALID("host scalar", memory(Desc::host_scalar(f32), engine));
    EXPECT_INVALID("index is 1", memory({{2}, f32, Tag::a}, engine).get_data_handle(1));
}

TEST(HostScalars, KeepACopyOfTheirValue) {
    const memory scalar(Desc::host_scalar(f32), 1.5f);
    EXPECT_EQ(scalar.get_desc().get_format_kind(), memory::format_kind::host_scalar);
    EXPECT_EQ(scalar.get_desc().get_size(), 4U);
    EXPECT_EQ(scalar.get_host_scalar_value<float>(), 1.5f);
    scalar.set_host_scalar_value(-2.f);
    EXPECT_EQ(scalar.get_host_scalar_value<float>(), -2.f);
    EXPECT_EQ(memory(Desc::host_scalar(s64), INT64_MAX).get_host_scalar_value<int64_t>(), INT64_MAX);
}

TEST(HostScalars, AreNotBuffers) {
    float value = 1;
    const memory scalar(Desc::host_scalar(f32), 1.f), buffer({{1}, f32, Tag::a}, cpu_engine());
    EXPECT_INVALID("host scalar", scalar.get_data_handle());
    EXPECT_INVALID("host scalar", scalar.set_data_handle(&value));
    EXPECT_INVALID("expected host_scalar", dnnl_memory_get_host_scalar_value(buffer.get(), &value));
    EXPECT_INVALID("expected host_scalar", dnnl_memory_set_host_scalar_value(buffer.get(), &value));
}

} // namespace
} // namespace spinel::test::api
