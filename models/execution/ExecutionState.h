// What all the executors share that run for the sake of one launch.
#pragma once

#include "models/execution/Lanes.h"
#include <set>

namespace warplint {

// One operation is a step of a warp, and a million take some 30 ms.
inline constexpr uint64_t UsualExecutionBudget = 8'000'000;

// A launch whose results a later one reads. It has the contents of all its arrays.
struct EarlierLaunch {
  const Kernel *kernel = nullptr;
  Launch launch = {};
};
using EarlierLaunches = std::map<size_t, EarlierLaunch>; // by Layer::writer

struct ExecutionState {
  uint64_t budget = 0;
  uint64_t work = 0;
  Reason doubt = {};                  // about any data that was read
  std::set<std::string> lacking = {}; // the arrays that were read, and whose contents are unknown
  // To compare two kernels, any function will do for one that we do not model.
  bool inventsFunctions = false;
  // The bits that a Layer::writer has left at these offsets of the allocation with this identity.
  std::function<void(size_t writer, uint64_t identity, const LaneValues &offsets, LaneMask lanes,
                     Type type, Lanes &bits)>
      readEarlier = nullptr;

  bool isSpent() const { return work > budget; }
  void addDoubt(const Reason &reason) {
    if (!doubt)
      doubt = reason;
  }
};

} // namespace warplint
