// How unevenly a search spreads over its array. All threads take its first steps at the same few
// places, and only the last ones anywhere:
//
//   for (step = n / 2; step > 0; step /= 2) if (sorted[low + step] <= key) low += step;
//
// The places of each step follow from how often sampled lanes meet there, as with birthdays.
#pragma once

#include "models/execution/Observation.h"

namespace warplint {

struct Popularity {
  struct Step {
    double places = 0;
    double drawsPerBlock = 0; // without those of a place that the thread has had before
  };
  std::vector<Step> ofFetches; // where a place is what one miss brings from DRAM
  std::vector<Step> ofLines;

  // Null unless the access follows data from one iteration of a short loop to the next.
  static std::optional<Popularity> of(size_t access, const BoundKernel &bound,
                                      const std::vector<BlockTrace> &traces);

  // The distinct units of `unitBytes` that so many blocks touch, in an array of `bytes`.
  double distinctAfter(double blocks, double unitBytes, double bytes) const;
};

// Each place escapes all draws with a chance of (1 - 1/places)^draws, or about e^(-draws/places).
double distinctAmongRandom(double draws, double places);

} // namespace warplint
