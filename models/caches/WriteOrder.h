// Whether a launch writes what it reads of an array before it reads it, so that L2 may have it.
// Where one SM does both, its sample sees that. This is about reads of other blocks' writes.
#pragma once

#include "models/caches/Footprint.h"

namespace warplint {

// Either the reads trail the writes through the grid, or they follow them in the program and all
// blocks are resident at once, as after a barrier of the whole grid.
bool writesComeFirst(const Stream &writes, const Stream &reads, const BoundKernel &bound,
                     bool isOneWave);

} // namespace warplint
