// The bounds that an access's guard sets on a part of its address.
//
//   if (x < 27) in[y * 288 + x]      with x = 8*blockIdx.x + threadIdx.x
//
// The two terms of x reach 32 elements of each row, and the guard lets 27 through.
#pragma once

#include "models/expr/Interval.h"
#include "models/expr/LinearForm.h"

namespace warplint {

struct GuardedRange {
  std::vector<LinearForm::Term> terms; // ascending; the first one's factor is 1
  int64_t factor = 0;                  // of their sum, in the address
  Interval allowed = {};

  // The values of the sum, if it takes each one and the guard cuts some of them off.
  std::optional<Interval> valuesIn(IntervalAnalysis &intervals) const;
};

// No two have a term in common.
std::vector<GuardedRange> guardedRangesOf(const LinearForm &address, const Expr &guard);

// How many blocks along each axis, from the first, can pass a guard such as `i < n`. That bounds an
// address made of `i / width` and `i % width` too. `intervals` are those of the whole grid.
std::array<uint64_t, 3> blocksThatPass(const Expr &guard, std::array<uint64_t, 3> grid,
                                       IntervalAnalysis &intervals);

} // namespace warplint
