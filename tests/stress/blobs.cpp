// Blobs that are changed and then sealed again, and the views of the descriptors that they give.
#include <cstring>

#include "stress/tensors.h"

namespace spinel::stress {
namespace {

using Blob = std::vector<uint8_t>;

// The checksum of docs/formats.md.
void change(Driver &driver, Blob &blob, size_t words) {
    while (driver.one_in(2)) {
        const int64_t value = driver.number(0, 6);
        std::memcpy(&blob[8 * driver.below(std::min(words, blob.size() / 8))], &value, 8);
    }
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i + 8 < blob.size(); ++i) hash = (hash ^ blob[i]) * 0x100000001b3;
    std::memcpy(&blob[blob.size() - 8], &hash, 8);
}

void drive_cache_blob(Driver &driver) {
    const Desc desc = Tensors(driver).plain({4}, dnnl_f32);
    driver.kind = dnnl_gpu;
    dnnl_engine_t gpu = driver.engine();
    const_dnnl_primitive_desc_t pd =
        MAKE(driver, primitive_desc, reorder_primitive_desc_create, desc, gpu, desc, gpu, nullptr);
    // One kernel, whose key never matches: a binary is trusted code.
    const std::array<uint64_t, 10> words{0x4e52454b4c4e5053, 1, 1, 8, 0, 24};
    Blob blob(8 * words.size());
    std::memcpy(blob.data(), words.data(), blob.size());
    blob.resize(driver.one_in(2) ? 8 + driver.below(100) : blob.size()), change(driver, blob, words.size());
    MAKE(driver, primitive, primitive_create_from_cache_blob, pd, blob.size(), blob.data());
}

} // namespace

void drive_blobs(Driver &driver) {
    if (driver.one_in(8) && FUNCTION(driver, engine_get_count)(dnnl_gpu)) return drive_cache_blob(driver);
    Tensors tensors(driver);
    Dims dims = driver.numbers(1 + driver.below(5), 1, 9);
    const dnnl_data_type_t type = tensors.any_type();
    const int rank = int(dims.size()), form = driver.below(8);
    const int64_t count = driver.number(1, 5);
    Desc desc = form == 7   ? MAKE(driver, memory_desc, memory_desc_create_with_csr_encoding, rank, dims.data(), type,
                                   count, dnnl_s32, dnnl_s32)
                : form == 6 ? MAKE(driver, memory_desc, memory_desc_create_with_grouped_encoding, rank, dims.data(),
                                   type, 0, count, dnnl_s32)
                            : tensors.desc("desc", dims, type, true);
    size_t size = 0;
    CALL(driver, memory_desc_get_blob, nullptr, &size, desc);
    Blob blob(size);
    CALL(driver, memory_desc_get_blob, blob.data(), &size, desc);
    change(driver, blob, 72), blob.resize(584); // the longest version
    desc = MAKE(driver, memory_desc, memory_desc_create_with_blob, blob.data());

    for (int views = 0; views < 3 && driver.one_in(2); ++views) {
        const Dims sizes = driver.numbers(DNNL_MAX_NDIMS, 1, 4), offsets = driver.numbers(DNNL_MAX_NDIMS, 0, 1);
        std::array<int, DNNL_MAX_NDIMS> order{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
        std::swap(order[driver.below(rank)], order[driver.below(rank)]);
        const int kind = driver.below(3);
        desc = kind == 0   ? MAKE(driver, memory_desc, memory_desc_create_submemory, desc, sizes.data(), offsets.data())
               : kind == 1 ? MAKE(driver, memory_desc, memory_desc_reshape, desc, driver.below(6), sizes.data())
                           : MAKE(driver, memory_desc, memory_desc_permute_axes, desc, order.data());
    }
    for (int index = 0; index < 3; ++index) FUNCTION(driver, memory_desc_get_size_v2)(desc, index);
    int64_t offset = 0;
    CALL(driver, memory_desc_query, desc, dnnl_query_submemory_offset_s64, &offset);
    const auto *pd = MAKE(driver, primitive_desc, eltwise_forward_primitive_desc_create, driver.engine(),
                          dnnl_forward_inference, dnnl_eltwise_abs, desc, desc, 0.f, 0.f, nullptr);
    if (offset < driver.most_elements()) tensors.run(pd);
}

} // namespace spinel::stress
