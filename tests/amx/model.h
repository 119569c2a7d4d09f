// A software model of AMX, from Intel's Software Developer's Manual.
#pragma once

namespace spinel::test {

/// From now on, tile instructions that the processor refuses are decoded and executed in software. Any other illegal
/// instruction, or a use of tiles that are not configured as 16 rows of 64 bytes, aborts.
void emulate_tile_instructions();

} // namespace spinel::test
