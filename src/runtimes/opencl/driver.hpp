// The OpenCL loader, whose functions here throw instead of returning a status.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>

#include <memory>

#include "gpu/shared_library.hpp"

namespace spinel::opencl {

[[noreturn]] void complain(const char *function, int status);

// A function that creates something takes no last argument for its status.
template <class Pointer> struct Function {
    template <class... Arguments> auto operator()(Arguments... arguments) const {
        if constexpr (std::is_invocable_v<Pointer, Arguments...>) {
            if (const cl_int status = attempt(arguments...)) complain(name, status);
        } else {
            cl_int status = CL_SUCCESS;
            const auto result = attempt(arguments..., &status);
            if (status) complain(name, status);
            return result;
        }
    }

    Pointer attempt;
    const char *name;
};

struct Driver {
    gpu::SharedLibrary library{"the OpenCL loader", {"libOpenCL.so.1"}, complain};
#define IMPORT(own, name) \
    Function<decltype(&(name))> own { reinterpret_cast<decltype(&(name))>(library.symbol(#name)), #name }
    IMPORT(platforms, clGetPlatformIDs);
    IMPORT(devices, clGetDeviceIDs);
    IMPORT(device_info, clGetDeviceInfo);
    IMPORT(release_device, clReleaseDevice);
    decltype(&clGetExtensionFunctionAddressForPlatform) extension =
        reinterpret_cast<decltype(extension)>(library.symbol("clGetExtensionFunctionAddressForPlatform"));

    IMPORT(create_context, clCreateContext);
    IMPORT(retain_context, clRetainContext);
    IMPORT(release_context, clReleaseContext);

    IMPORT(create_queue, clCreateCommandQueue);
    IMPORT(queue_info, clGetCommandQueueInfo);
    IMPORT(retain_queue, clRetainCommandQueue);
    IMPORT(release_queue, clReleaseCommandQueue);
    IMPORT(flush, clFlush);
    IMPORT(finish, clFinish);

    IMPORT(create_buffer, clCreateBuffer);
    IMPORT(buffer_info, clGetMemObjectInfo);
    IMPORT(retain_buffer, clRetainMemObject);
    IMPORT(release_buffer, clReleaseMemObject);
    IMPORT(read_buffer, clEnqueueReadBuffer);
    IMPORT(write_buffer, clEnqueueWriteBuffer);

    IMPORT(mark, clEnqueueMarkerWithWaitList);
    IMPORT(await_events, clWaitForEvents);
    IMPORT(event_info, clGetEventInfo);
    IMPORT(event_time, clGetEventProfilingInfo);
    IMPORT(retain_event, clRetainEvent);
    IMPORT(release_event, clReleaseEvent);

    IMPORT(program_from_source, clCreateProgramWithSource);
    IMPORT(program_from_binary, clCreateProgramWithBinary);
    IMPORT(build, clBuildProgram);
    IMPORT(build_info, clGetProgramBuildInfo);
    IMPORT(program_info, clGetProgramInfo);
    IMPORT(release_program, clReleaseProgram);
    IMPORT(create_kernel, clCreateKernel);
    IMPORT(release_kernel, clReleaseKernel);
    IMPORT(set_argument, clSetKernelArg);
    IMPORT(launch, clEnqueueNDRangeKernel);
#undef IMPORT
};

// Throws where there is no loader.
const Driver &driver();

// Unified shared memory, an extension of Intel's. The functions are null on a device that lacks it.
struct Unified {
    explicit Unified(cl_device_id device);

    Function<clDeviceMemAllocINTEL_fn> allocate{};
    Function<clMemBlockingFreeINTEL_fn> free{};
    Function<clEnqueueMemcpyINTEL_fn> copy{};
    Function<clSetKernelArgMemPointerINTEL_fn> set_argument{};
};

// One reference to an object of the runtime's.
template <class Handle> struct Release : gpu::Release<Handle> {
    Release(const Function<cl_int (*)(Handle)> &function) : gpu::Release<Handle>{function.attempt} {}
};
template <class Handle> using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release<Handle>>;
template <class Handle>
Owned<Handle> retained(Handle handle, const Function<cl_int (*)(Handle)> &retain,
                       const Function<cl_int (*)(Handle)> &release) {
    retain(handle);
    return {handle, release};
}

// Answers one of the clGet...Info queries, with a value or with a list of them.
template <class T, class Query, class... Keys> T value_of(const Query &query, Keys... keys) {
    T value{};
    query(keys..., sizeof value, &value, nullptr); // NOLINT(bugprone-sizeof-expression): T may be a handle
    return value;
}
template <class T, class Query, class... Keys> std::vector<T> list_of(const Query &query, Keys... keys) {
    size_t bytes = 0;
    query(keys..., 0, nullptr, &bytes);
    std::vector<T> values(bytes / sizeof(T)); // NOLINT(bugprone-sizeof-expression)
    if (bytes) query(keys..., bytes, values.data(), nullptr);
    return values;
}
template <class Query, class... Keys> std::string text_of(const Query &query, Keys... keys) {
    const std::vector<char> letters = list_of<char>(query, keys...);
    return {letters.begin(), std::ranges::find(letters, '\0')};
}

} // namespace spinel::opencl
