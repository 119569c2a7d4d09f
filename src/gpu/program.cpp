#include "gpu/program.hpp"

#include <bit>

#include "core/settings.hpp"

namespace spinel::gpu {

DeviceProgram::DeviceProgram(Plan plan, Device &device)
    : plan_(std::move(plan)), device_(device), delegates_(environment_number("SPINEL_VENDOR_LIBRARIES", 1)) {
    const std::vector<Launch> &list = generated({})->list;
    const auto main =
        std::ranges::find_if(list, [](const Launch &launch) { return launch.kernel.form != std::string_view("map"); });
    name_ = std::string("spinel:")
            + (list.empty()         ? "empty"
               : main == list.end() ? "map"
                                    : main->kernel.form)
            + ':' + device.hardware.architecture;
}

std::shared_ptr<Launches> DeviceProgram::generated(const std::vector<int> &misaligned) const {
    if (const auto found = variants_.find(misaligned); found != variants_.end()) return found->second;
    const auto launches = std::make_shared<Launches>();
    Generation generation(device_.hardware, plan_);
    generation.misaligned = misaligned;
    for (const Step &step : plan_.steps) {
        const auto *product = std::get_if<Contract>(&step);
        if (const std::shared_ptr vendor = product && delegates_ ? device_.delegate(*product, generation) : nullptr) {
            generation.workspace_bytes = std::max(generation.workspace_bytes, vendor->workspace_bytes);
            launches->list.push_back({{vendor->name}, nullptr, vendor});
            continue;
        }
        generation.add(step);
        for (Kernel &kernel : std::exchange(generation.kernels, {})) launches->list.push_back({std::move(kernel)});
    }
    launches->workspace_bytes = generation.workspace_bytes, launches->table_bytes = std::move(generation.tables);
    return variants_[misaligned] = launches;
}

std::shared_ptr<const Launches> DeviceProgram::launches(const std::vector<int> &misaligned,
                                                        std::span<const StoredKernel> offered) const {
    const std::lock_guard lock(mutex_);
    const std::shared_ptr<Launches> launches = generated(misaligned);
    if (launches->ready) return launches;
    std::map<std::pair<std::string_view, std::string_view>, std::shared_ptr<const LoadedKernel>>
        distinct; // an RNN repeats a few
    for (Launch &launch : launches->list) {
        if (launch.vendor) continue;
        auto &loaded = distinct[{launch.kernel.attributes, launch.kernel.definition}];
        launch.loaded = loaded = loaded ? loaded : device_.obtain(launch.kernel, offered);
    }
    if (!launches->table_bytes.empty())
        launches->tables =
            filled(device_.allocate(launches->table_bytes.size()), std::as_bytes(std::span(launches->table_bytes)));
    launches->ready = true;
    return launches;
}

void DeviceProgram::prepare(std::span<const uint8_t> cache_blob) const {
    launches({}, cache_blob.empty() ? std::vector<StoredKernel>() : from_blob(cache_blob));
}

Bytes DeviceProgram::cache_blob() const {
    std::vector<const StoredKernel *> kernels;
    const auto ready = launches({});
    for (const Launch &launch : ready->list)
        if (launch.loaded && !std::ranges::count(kernels, &launch.loaded->stored))
            kernels.push_back(&launch.loaded->stored);
    return to_blob(kernels);
}

// A checksum of each distinct key, after a first byte so that it is never empty.
std::span<const uint8_t> DeviceProgram::cache_blob_id() const {
    const std::lock_guard lock(mutex_);
    if (!id_.empty()) return id_;
    std::vector<uint64_t> checksums;
    for (const Launch &launch : variants_.at({})->list) {
        const std::string key = device_.key_of(launch.kernel);
        if (const uint64_t checksum = checksum_of(key.data(), key.size()); !std::ranges::count(checksums, checksum))
            checksums.push_back(checksum);
    }
    id_ = {1};
    for (const uint64_t checksum : checksums)
        std::ranges::copy(std::bit_cast<std::array<uint8_t, 8>>(checksum), std::back_inserter(id_));
    return id_;
}

// Every kernel reads a side fastest along K.
MemoryDesc DeviceEngine::arrange_weights(const MemoryDesc &weights, const WeightsUse &use) const {
    return blocked_desc(shape_of(weights), weights.type, use.order(weights.rank));
}

} // namespace spinel::gpu
