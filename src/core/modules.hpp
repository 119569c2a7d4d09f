// The adapters that lie beside the library, so that only their users need what they link with.
#pragma once

#include <string>

namespace spinel {

// The symbol `name` of lib<name>.so, which stays loaded. `what` names the module's purpose in the error.
void *open_module(const std::string &name, const char *what);

} // namespace spinel
