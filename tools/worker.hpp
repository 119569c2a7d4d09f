// A child process that answers requests, so that each library has threads of its own and a crash loses one answer.
#pragma once

#include <sys/types.h>

#include <functional>
#include <nlohmann/json.hpp>

namespace spinel::tool {

using Json = nlohmann::ordered_json;

struct Answer {
    Json fields; // a failure has "error", and also "unreadable" if the request itself was at fault
    std::vector<float> values{};
};

class Worker {
public:
    using Serve = std::function<Answer(const Json &request)>;

    // Both functions run in the child. A request that takes more than `timeout` seconds fails.
    Worker(std::function<void()> start, Serve serve, unsigned timeout)
        : start_(std::move(start)), serve_(std::move(serve)), timeout_(timeout) {}
    Worker(const Worker &) = delete;
    ~Worker() { end(); }

    // Between requests the child is stopped, since idle threads may spin. One that has died is replaced.
    Answer ask(const Json &request);

private:
    [[noreturn]] void work();
    int end(); // returns the child's status

    std::function<void()> start_;
    Serve serve_;
    unsigned timeout_;
    pid_t child_ = 0;
    int socket_ = -1;
};

} // namespace spinel::tool
