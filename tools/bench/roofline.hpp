// The least time that this machine needs for an amount of work.
#pragma once

#include <map>

namespace spinel::tool {

class Roofline {
public:
    explicit Roofline(int threads);

    // The longer of the times for the f32 operations, and for reading the bytes once from wherever that many fit.
    double seconds(double flops, double bytes);

    const int threads;
    const double peak_flops; // a second

private:
    std::map<int, double> read_rates_; // by quarters of an octave of the size
};

} // namespace spinel::tool
