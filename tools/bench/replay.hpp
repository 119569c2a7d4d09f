// One library, which runs and times problems in a process of its own.
#pragma once

#include "library.hpp"
#include "worker.hpp"

namespace spinel::tool {

class Replayer {
public:
    // With `trace`, the library prints its own verbose line for each problem. Unless `pool_threads` is 0, it runs
    // on a threadpool. Throws if it cannot be loaded.
    Replayer(const std::filesystem::path &library, unsigned timeout, bool trace, int pool_threads);

    // Creates the problem and runs it once. The values are its results, which the field "outputs" divides up.
    Answer start(const std::string &problem) { return worker_.ask({{"problem", problem}}); }
    // Runs the latest problem for about this long, and answers the "seconds" of one call.
    Json time(double seconds) { return worker_.ask({{"seconds", seconds}}).fields; }

    Json description;

private:
    Worker worker_;
};

// Of the outputs that both have: the greatest norm of a difference, over that of the second's output.
double relative_error(const Answer &first, const Answer &second);

} // namespace spinel::tool
