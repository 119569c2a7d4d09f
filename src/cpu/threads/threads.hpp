// One parallel loop over whichever threads the user chose.
#pragma once

#include <oneapi/dnnl/dnnl_threadpool_iface.hpp>
#include <spinel/threading.h>

#include "core/util.hpp"

namespace spinel::cpu {

using Pool = dnnl::threadpool_interop::threadpool_iface;

// Throws if the choice is unknown or cannot be loaded.
void set_threading(spinel_threading_t threading);
spinel_threading_t threading();

} // namespace spinel::cpu
