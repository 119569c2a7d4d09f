// log2 of the normal distribution's tail beyond a distance of up to 12, as a polynomial from the highest power down.
// Through it the tail keeps its leading digits, where 1 + erf would cancel.
#pragma once

#define SPINEL_NORMAL_TAIL                                                                              \
    -6.97291795e-9f, 3.13830348e-7f, -5.58642786e-6f, 4.93564467e-5f, -2.03028498e-4f, -1.25973332e-4f, \
        0.00706630224f, -0.0525030518f, -0.459205556f, -1.15110547f, -1.f
