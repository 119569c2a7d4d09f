// The driver's problems from seeded bytes: wild ones, ones with failed allocations, and many in one process.
#include <unistd.h>

#include <fstream>

#include "spinel/error.h"
#include "stress/allocations.h"
#include "stress/cases.h"

namespace spinel::stress {
namespace {

using Stress = testing::TestWithParam<Drive>;
INSTANTIATE_TEST_SUITE_P(, Stress, testing::Values(drive_primitive, drive_graph, drive_blobs),
                         [](const auto &own) { return (std::array{"primitives", "graphs", "blobs"})[own.index]; });

TEST_P(Stress, AnyInputEndsInAStatusWithACause) {
    for_each_case(2000, [](Random &random) {
        const std::vector<uint8_t> bytes = bytes_from(random);
        Driver driver(RTLD_DEFAULT, {bytes, true});
        const auto [status, function] = outcome_of(driver, GetParam());
        EXPECT_TRUE(status == dnnl_success || (status != dnnl_runtime_error && *spinel_last_error()))
            << function << ": " << spinel_last_error() << " in " << driver.description.str();
    });
}

// The formulas settle few disagreements, so this shows that they can be trusted with those.
TEST(StressReference, AgreesWithTheLibrary) {
    for_each_case(1000, [](Random &random) {
        const std::vector<uint8_t> bytes = bytes_from(random);
        Driver own(RTLD_DEFAULT, {bytes, false});
        if (outcome_of(own, drive_primitive).status != dnnl_success) return;
        for (const auto &[id, values] : own.results)
            if (values.size() > 100) return;
        for (const auto &[id, values] : own.results)
            EXPECT_TRUE(!own.reference.formulas.contains(id) || own.agree(values, own.reference.values_of(id)))
                << "argument " << id << " in " << own.description.str();
    });
}

// Each allocation fails in turn, alone or with all those after it.
TEST_P(Stress, AFailedAllocationIsReportedAndLeaksNothing) {
    for_each_case(30, [](Random &random) {
        const std::vector<uint8_t> bytes = bytes_from(random);
        const auto attempt = [&](int64_t first, bool lasting) {
            Driver driver(RTLD_DEFAULT, {bytes, false});
            const FailedAllocations failing(first, lasting);
            return std::pair(outcome_of(driver, GetParam()), FailedAllocations::attempts());
        };
        const dnnl_status_t usual = attempt(INT64_MAX, false).first.status;
        const int64_t count = attempt(INT64_MAX, false).second, step = 1 + count / 150;
        for (int64_t first = random.integer(0, step - 1); first < count; first += step) {
            const int64_t before = live_allocations();
            const auto [status, function] = attempt(first, random.chance(0.5)).first;
            ASSERT_TRUE(status == dnnl_out_of_memory || status == usual) << function << ": " << spinel_last_error();
            ASSERT_EQ(live_allocations(), before) << function << ", at allocation " << first;
        }
    });
}

// A fraction of the problems are alike or refused. They do not count.
TEST(StressOverTime, MemoryStaysFlatAsShapesChange) {
    const auto resident_bytes = [] {
        int64_t all = 0, resident = 0;
        std::ifstream("/proc/self/statm") >> all >> resident;
        return resident * sysconf(_SC_PAGESIZE);
    };
    std::vector<bool> seen(1 << 26);
    const int64_t start = resident_bytes();
    int64_t shapes = 0, growth = 0;
    for_each_case(1500, [&](Random &random) {
        for (const int64_t before = shapes; shapes == before;) {
            const std::vector<uint8_t> bytes = bytes_from(random);
            Driver driver(RTLD_DEFAULT, {bytes, false});
            if (outcome_of(driver, driver.one_in(4) ? drive_graph : drive_primitive).status != dnnl_success) continue;
            auto known = seen[std::hash<std::string>()(driver.description.str()) % seen.size()];
            shapes += !known, known = true;
        }
        growth = std::max(growth, resident_bytes() - start);
    });
    std::cout << shapes << " shapes took " << (growth >> 20) << " MB more\n";
    if (!dlsym(RTLD_DEFAULT, "__asan_init")) { // which holds on to freed memory
        EXPECT_LT(growth, 64 << 20);
    }
}

} // namespace
} // namespace spinel::stress
