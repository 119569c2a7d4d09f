// An OpenCL device within one context, and the engine on it.
#pragma once

#include "gpu/program.hpp"
#include "runtimes/opencl/driver.hpp"

namespace spinel::opencl {

// Those of every platform. Throws where there is no loader.
std::vector<cl_device_id> list_devices(cl_device_type type);
// Without a context, engines on the device share one of the library's.
EnginePtr create_engine(cl_device_id id, cl_context context = nullptr);

// It lasts as long as its engines and memory.
class Device final : public gpu::Device, public std::enable_shared_from_this<Device> {
public:
    Device(cl_device_id id, cl_context context);

    std::string compiler() const override { return compiler_; }
    Bytes compile(const std::string &source) const override;
    std::unique_ptr<gpu::Module> load(const Bytes &binary) const override;
    StoragePtr allocate(size_t bytes) const override;

    std::pair<cl_device_id, cl_context> key() const { return {id, context.get()}; }
    Owned<cl_command_queue> create_queue(cl_command_queue_properties properties) const;

    cl_device_id id;
    const Owned<cl_context> context;
    const Owned<cl_command_queue> mapping_queue;
    const Unified unified;
    std::mutex launching; // a kernel holds its arguments until it is enqueued

private:
    void build(cl_program program) const;

    std::string options_, compiler_;
};

bool is_opencl(const Engine &engine);
// Refuses an engine of another runtime.
Device &device_of(const Engine &engine);

} // namespace spinel::opencl
