// Valid problems beside oneDNN, whose library SPINEL_TEST_PEER names.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "spinel/error.h"
#include "stress/cases.h"

namespace spinel::stress {
namespace {

// The arguments that both have, and that differ.
std::vector<int> differences(const Driver &own, const Driver &peer) {
    std::vector<int> ids;
    for (const auto &[id, values] : own.results)
        if (const auto other = peer.results.find(id);
            other != peer.results.end() && other->second.size() == values.size() && !own.agree(values, other->second))
            ids.push_back(id);
    return ids;
}

enum Verdict : uint8_t { agreed, refused, crashed, agreed_when_simple, settled, wrong };

// Some problems crash oneDNN or spoil its heap, so children run them, and share this with their parent.
struct Progress {
    size_t next;
    bool in_peer;
    std::array<int64_t, wrong + 1> counts;
};

Verdict compare(void *library, std::span<const uint8_t> bytes, bool complains, Progress &progress) noexcept {
    Driver own(RTLD_DEFAULT, {bytes, false});
    const bool accepted = outcome_of(own, drive_primitive).status == dnnl_success;
    const auto differences_from_peer = [&](bool simple) -> std::optional<std::vector<int>> {
        Driver peer(library, {bytes, false});
        peer.simple = simple, progress.in_peer = true;
        if (outcome_of(peer, drive_primitive).status != dnnl_success) return {};
        return differences(own, peer);
    };
    const auto blame = [&](const std::string &cause) {
        if (complains) std::fprintf(stderr, "%s in %s\n", cause.c_str(), own.description.str().c_str());
        return wrong;
    };
    std::optional<std::vector<int>> ids = differences_from_peer(false);
    if (!accepted) return ids ? blame(spinel_last_error()) : refused;
    if (ids && ids->empty()) return agreed;
    const auto simple_ids = differences_from_peer(true);
    if (simple_ids && simple_ids->empty()) return agreed_when_simple;
    if (!ids && !simple_ids) return refused;
    progress.in_peer = false, alarm(120);
    for (const int id : simple_ids ? *simple_ids : *ids) {
        if (!own.reference.formulas.contains(id)) return blame("argument " + std::to_string(id) + " differs");
        if (!own.agree(own.results[id], own.reference.values_of(id)))
            return blame("argument " + std::to_string(id) + " is wrong");
    }
    return settled;
}

// A crash or a wrong result counts only as the first problem of a child.
void run_in_children(void *library, std::span<const std::vector<uint8_t>> problems, Progress &progress) {
    for (progress.next = 0; progress.next < problems.size();) {
        const size_t first = progress.next;
        const pid_t child = fork();
        if (child == 0) {
            for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) std::signal(signal, SIG_DFL);
            for (; progress.next < problems.size(); ++progress.next) {
                progress.in_peer = false, alarm(5);
                const Verdict verdict = compare(library, problems[progress.next], progress.next == first, progress);
                if (verdict == wrong) _exit(progress.in_peer = false);
                ++progress.counts[verdict];
            }
            _exit(0);
        }
        waitpid(child, nullptr, 0);
        if (progress.next == first) ++progress.next, ++progress.counts[progress.in_peer ? crashed : wrong];
    }
}

TEST(StressBesideOnednn, WhatItAcceptsGivesTheSameResults) {
    const std::string path = test::setting("SPINEL_TEST_PEER", "");
    if (path.empty()) GTEST_SKIP() << "SPINEL_TEST_PEER is not set";
    void *library = dlmopen(LM_ID_NEWLM, path.c_str(), RTLD_NOW);
    ASSERT_TRUE(library) << dlerror();
    Driver first(library, {{}, false});
    ASSERT_EQ(outcome_of(first, drive_primitive).status, dnnl_success); // so that it starts only once
    auto &progress = *static_cast<Progress *>(
        mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    const auto &counts = progress.counts;
    for_each_case(20, [&](Random &random) {
        std::vector<std::vector<uint8_t>> problems(200);
        std::ranges::generate(problems, [&] { return bytes_from(random); });
        run_in_children(library, problems, progress);
        EXPECT_EQ(counts[wrong], 0);
    });
    EXPECT_GT(counts[agreed], counts[refused]);
    std::cout << counts[agreed] << " agree, " << counts[refused] << " are refused by oneDNN, " << counts[crashed]
              << " crash it, " << counts[agreed_when_simple]
              << " agree once its tensors are simple, and the reference settles " << counts[settled] << '\n';
}

} // namespace
} // namespace spinel::stress
