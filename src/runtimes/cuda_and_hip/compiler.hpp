// NVRTC or hiprtc. Neither needs a driver or a device.
#pragma once

#include "runtimes/cuda_and_hip/driver.hpp"

namespace spinel::cuda_and_hip {

class Compiler {
public:
    // `prefix` starts the names of the library's functions.
    Compiler(const gpu::SharedLibrary &library, const char *title, std::string prefix);

    // `product` ends the name of the function that gives the result, such as CUBIN.
    Bytes compile(const std::string &source, const std::string &architecture, std::vector<const char *> options,
                  const std::string &product) const;

    std::pair<int, int> version;
    std::string name; // with the version

private:
    template <class... Parameters> int attempt(const std::string &function, Parameters... arguments) const {
        return Import<Parameters...>(library_, (prefix_ + function).c_str()).attempt(arguments...);
    }
    template <class... Parameters> void call(const std::string &function, Parameters... arguments) const {
        if (const int result = attempt(function, arguments...))
            fail(dnnl_runtime_error, prefix_, function, " failed with error ", result);
    }

    gpu::SharedLibrary library_;
    std::string prefix_;
};

} // namespace spinel::cuda_and_hip
