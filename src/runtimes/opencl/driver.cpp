#include "runtimes/opencl/driver.hpp"

namespace spinel::opencl {

void complain(const char *function, int status) {
    const auto refuse_if = [&](int which, const char *cause) {
        require(status != which, "OpenCL's ", function, " was given ", cause);
    };
    refuse_if(CL_INVALID_DEVICE, "a device that is invalid, or is not in the context");
    refuse_if(CL_INVALID_CONTEXT, "an invalid context, or objects of different contexts");
    refuse_if(CL_INVALID_COMMAND_QUEUE, "an invalid queue");
    refuse_if(CL_INVALID_MEM_OBJECT, "an invalid buffer");
    refuse_if(CL_INVALID_EVENT, "an invalid event");
    const bool exhausted =
        one_of(status, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_INVALID_BUFFER_SIZE);
    fail(exhausted ? dnnl_out_of_memory : dnnl_runtime_error, "OpenCL's ", function, " failed with error ", status);
}

const Driver &driver() {
    gpu::watch_for_exit();
    static const Driver loaded;
    return loaded;
}

Unified::Unified(cl_device_id device) {
    const Driver &api = driver();
    const std::string extensions = text_of(api.device_info, device, CL_DEVICE_EXTENSIONS);
    if (extensions.find("cl_intel_unified_shared_memory") == std::string::npos) return;
    const auto platform = value_of<cl_platform_id>(api.device_info, device, CL_DEVICE_PLATFORM);
    const auto find = [&]<class Pointer>(Function<Pointer> &function, const char *name) {
        function = {reinterpret_cast<Pointer>(api.extension(platform, name)), name};
        return function.attempt != nullptr;
    };
    if (find(free, "clMemBlockingFreeINTEL") && find(copy, "clEnqueueMemcpyINTEL")
        && find(set_argument, "clSetKernelArgMemPointerINTEL"))
        find(allocate, "clDeviceMemAllocINTEL");
}

} // namespace spinel::opencl
