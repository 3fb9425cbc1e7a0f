// One register of a warp: a value in each lane, as an Expr constant holds it, or an unknown one.
#pragma once

#include "models/requests/Box.h"

namespace warplint {

struct Lanes {
  LaneMask unknown = 0;
  // All lanes that can read it have the first one's value, so one computation serves them. The rest
  // of `values` is then filled only on demand.
  bool isUniform = true;
  bool isFilled = false;
  LaneValues values = {};

  uint64_t at(unsigned lane) const { return values[isUniform ? 0 : lane]; }

  void set(uint64_t value) {
    values[0] = value;
    isUniform = true;
    isFilled = false;
  }

  const LaneValues &all() {
    if (isUniform && !std::exchange(isFilled, true))
      values.fill(values[0]);
    return values;
  }

  LaneValues &toWrite() {
    isUniform = false;
    return values;
  }

  void assign(const Lanes &other) {
    unknown = other.unknown;
    if (other.isUniform)
      set(other.values[0]);
    else
      toWrite() = other.values;
  }

  // Takes the other's values in some lanes.
  void blend(LaneMask lanes, const Lanes &other) {
    unknown = (unknown & ~lanes) | (other.unknown & lanes);
    if (isUniform && other.isUniform && values[0] == other.values[0])
      return;
    all();
    LaneValues &own = toWrite();
    forEachBit(lanes, [&](unsigned lane) { own[lane] = other.at(lane); });
  }

  LaneMask whereEqual(uint64_t value) const {
    if (isUniform)
      return values[0] == value ? AllLanes : 0;
    LaneMask lanes = 0;
    for (unsigned lane = 0; lane < WarpSize; ++lane)
      lanes |= (values[lane] == value ? 1U : 0U) << lane;
    return lanes;
  }
};

} // namespace warplint
