// Matrix instructions and vendor calls that have never run on their hardware must first agree with the portable kernel.
#pragma once

#include "gpu/program.hpp"

namespace spinel::gpu {

// Each kind of product is checked once on a device, at the size of its first use. A failure prints a warning.
// `step` has a plain epilogue, and the device has taken it as `call`.
bool approves_vendor(DeviceEngine &engine, const Contract &step, const VendorCall &call);
// Makes the generation ask before it uses the device's matrix instruction.
void require_approval(DeviceEngine &engine, Generation &generation);

} // namespace spinel::gpu
