// The runs of blocks over which footprints are taken, and the values that an address sees in them.
#pragma once

#include "models/caches/Schedule.h"
#include "models/expr/Interval.h"

namespace warplint {

// Blocks that a launch runs one after another.
struct Window {
  Dim3 size;
  double blocks;
};

// From a single block to the whole grid, less the blocks at its end that guards leave idle. Those
// add nothing to a footprint, which would look like reuse.
std::vector<Window> growingWindows(const BoundKernel &bound, const Schedule &schedule);

// `size` of `count` blocks, that share of the way along. They start at a multiple of their number,
// as a tile or a row would, unless that leaves them no choice but the edge.
Interval placed(uint64_t size, uint64_t count, double position);

// For IntervalAnalysis, within these blocks and loops.
ExprMap<Interval> rangesOfVariables(const BoundKernel &bound, const Schedule &schedule,
                                    const std::array<Interval, 3> &blocks,
                                    const std::vector<size_t> &loops);

// Its own, and those of its loops.
Expr allGuardsOf(const BoundAccess &member, const BoundKernel &bound);

} // namespace warplint
