// What a table of known data holds, as far as footprints care. `load` is an Op::Stored, and
// `offsets` are those that it reads.
#pragma once

#include "models/expr/Interval.h"

namespace warplint {

// From a sample, with both ends in it: those are the extremes of a sorted table.
Interval rangeOfStored(const Expr &load, Interval offsets);
// Infinite if there are too many entries to count.
double distinctStored(const Expr &load, Interval offsets);
// Whether neighbouring entries fall about as often as they rise, as drawn ones do.
bool isShuffled(const Expr &load);

} // namespace warplint
