// Spinel is built from no oneDNN commit, so there is no hash to name.
#pragma once

#define DNNL_VERSION_HASH "N/A"
