#include "gpu/program.hpp"

#include <bit>
#include <set>

#include "core/settings.hpp"
#include "gpu/self_check.hpp"

namespace spinel::gpu {
namespace {

// An RNN repeats a few kernels many times.
auto identity_of(const Kernel &kernel) {
    return std::tuple<std::string_view, std::string_view, std::string_view>(kernel.name, kernel.attributes,
                                                                            kernel.definition);
}
using Identity = decltype(identity_of({}));

} // namespace

void Launches::add(std::shared_ptr<const VendorCall> vendor) {
    workspace_bytes = std::max(workspace_bytes, vendor->workspace_bytes);
    list.push_back({{vendor->name}, nullptr, std::move(vendor)});
}

void Launches::take(Generation &generation) {
    for (Kernel &kernel : std::exchange(generation.kernels, {})) list.push_back({std::move(kernel)});
    workspace = generation.workspace.buffer, workspace_bytes = std::max(workspace_bytes, generation.workspace_bytes);
    table_bytes.insert(table_bytes.end(), generation.tables.begin() + std::ssize(table_bytes), generation.tables.end());
}

void Launches::load(Device &device, std::span<const StoredKernel> offered) {
    std::map<Identity, std::shared_ptr<const LoadedKernel>> distinct;
    for (Launch &launch : list) {
        if (launch.vendor) continue;
        auto &loaded = distinct[identity_of(launch.kernel)];
        launch.loaded = loaded = loaded ? loaded : device.obtain(launch.kernel, offered);
    }
    if (!table_bytes.empty())
        tables = filled(device.allocate(table_bytes.size()), std::as_bytes(std::span(table_bytes)));
    ready = true;
}

DeviceProgram::DeviceProgram(Plan plan, DeviceEngine &engine)
    : plan_(std::move(plan)), engine_(engine), delegates_(environment_number("SPINEL_VENDOR_LIBRARIES", 1)) {
    const std::vector<Launch> &list = generated({})->list;
    const auto main =
        std::ranges::find_if(list, [](const Launch &launch) { return launch.kernel.form != std::string_view("map"); });
    name_ = std::string("spinel:")
            + (list.empty()         ? "empty"
               : main == list.end() ? "map"
                                    : main->kernel.form)
            + ':' + engine.gpu().hardware.architecture;
}

std::shared_ptr<Launches> DeviceProgram::generated(const std::vector<int> &misaligned) const {
    if (const auto found = variants_.find(misaligned); found != variants_.end()) return found->second;
    const auto launches = std::make_shared<Launches>();
    const Device &device = engine_.gpu();
    Generation generation(device.hardware, plan_);
    if (delegates_ > 1) generation.least_for_vendors = 1;
    generation.misaligned = misaligned, require_approval(engine_, generation), launches->take(generation);
    for (const Step &step : plan_.steps) {
        const auto *product = std::get_if<Contract>(&step);
        if (const std::shared_ptr vendor = product && delegates_ ? device.delegate(*product, generation) : nullptr;
            vendor && approves_vendor(engine_, *product, *vendor))
            launches->add(vendor);
        else
            generation.add(step), launches->take(generation);
    }
    return variants_[misaligned] = launches;
}

std::shared_ptr<const Launches> DeviceProgram::launches(const std::vector<int> &misaligned,
                                                        std::span<const StoredKernel> offered) const {
    const std::lock_guard lock(mutex_);
    const std::shared_ptr<Launches> launches = generated(misaligned);
    if (!launches->ready) launches->load(engine_.gpu(), offered);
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
    Bytes id{1};
    std::set<Identity> seen;
    for (const Launch &launch : variants_.at({})->list) {
        if (!seen.insert(identity_of(launch.kernel)).second) continue;
        const std::string key = engine_.gpu().key_of(launch.kernel);
        std::ranges::copy(std::bit_cast<std::array<uint8_t, 8>>(checksum_of(key.data(), key.size())),
                          std::back_inserter(id));
    }
    id_ = std::move(id);
    return id_;
}

// Every kernel reads a side fastest along K.
MemoryDesc DeviceEngine::arrange_weights(const MemoryDesc &weights, const WeightsUse &use) const {
    return blocked_desc(shape_of(weights), weights.type, use.order(weights.rank));
}

} // namespace spinel::gpu
