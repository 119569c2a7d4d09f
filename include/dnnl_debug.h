#pragma once

#include "oneapi/dnnl/dnnl_debug.h"
