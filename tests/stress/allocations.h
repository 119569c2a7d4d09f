// Counts the allocations of this program, and can make those in the driver's calls fail.
#pragma once

#include <cstdint>

namespace spinel::stress {

/// By operator new.
int64_t live_allocations();

/// While it lives, allocation number `first` fails, and so do all after it if that is `lasting`.
class FailedAllocations {
public:
    FailedAllocations(int64_t first, bool lasting);
    FailedAllocations(const FailedAllocations &) = delete;
    ~FailedAllocations();

    static int64_t attempts();
};

} // namespace spinel::stress
