#pragma once

#include "oneapi/dnnl/dnnl_sycl.h"
