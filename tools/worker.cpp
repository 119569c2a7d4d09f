#include "worker.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <span>

#include "library.hpp"

namespace spinel::tool {
namespace {

// False once the other end has gone.
template <class T> bool transfer(int socket, std::span<T> items) {
    for (auto *at = (char *)items.data(), *end = at + items.size_bytes(); at < end;) {
        const ssize_t count =
            std::is_const_v<T> ? send(socket, at, end - at, MSG_NOSIGNAL) : recv(socket, at, end - at, 0);
        if (count <= 0) return false;
        at += count;
    }
    return true;
}

template <class List> bool send_list(int socket, const List &list) {
    const size_t size = list.size();
    return transfer(socket, std::span(&size, 1)) && transfer(socket, std::span(list));
}

template <class List> bool receive_list(int socket, List &list) {
    size_t size = 0;
    return transfer(socket, std::span(&size, 1)) && (list.resize(size), transfer(socket, std::span(list)));
}

} // namespace

void Worker::work() {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    bool started = false;
    for (std::vector<uint8_t> request; receive_list(socket_, request);) {
        Answer answer;
        alarm(timeout_);
        try {
            if (!std::exchange(started, true)) start_();
            answer = serve_(Json::from_cbor(request));
        } catch (const Refusal &refusal) {
            answer.fields = {{"error", refusal.what()}};
        } catch (const std::exception &error) {
            answer.fields = {{"error", error.what()}, {"unreadable", true}};
        }
        alarm(0);
        send_list(socket_, Json::to_cbor(answer.fields)), send_list(socket_, answer.values);
    }
    _exit(0);
}

int Worker::end() {
    int status = 0;
    if (child_) kill(child_, SIGKILL), waitpid(std::exchange(child_, 0), &status, 0), close(socket_);
    return status;
}

Answer Worker::ask(const Json &request) {
    if (!child_) {
        int ends[2];
        std::fflush(nullptr);
        const pid_t child = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) ? -1 : fork();
        if (child < 0) fail("no process could be started: ", std::strerror(errno));
        child_ = child, socket_ = ends[child == 0], close(ends[child != 0]);
        if (child == 0) work();
    }
    kill(child_, SIGCONT);
    Answer answer;
    std::vector<uint8_t> fields;
    if (send_list(socket_, Json::to_cbor(request)) && receive_list(socket_, fields)
        && receive_list(socket_, answer.values)) {
        kill(child_, SIGSTOP);
        answer.fields = Json::from_cbor(fields);
        return answer;
    }
    const int status = end();
    answer.fields["error"] = !WIFSIGNALED(status)          ? text("it exited with status ", WEXITSTATUS(status))
                             : WTERMSIG(status) == SIGALRM ? text("it took more than ", timeout_, " seconds")
                                                           : text("it crashed (", strsignal(WTERMSIG(status)), ")");
    return answer;
}

} // namespace spinel::tool
