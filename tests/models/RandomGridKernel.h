// Seeded kernels over a two-dimensional domain, whose data is some times the size of a small L2.
// Each part is drawn alone: the mapping of threads, the guard, the loop and every index.
#pragma once

#include "tests/models/HandMade.h"

namespace warplint::test {

struct RandomGridKernel {
  explicit RandomGridKernel(unsigned seed);

  HandMade made;
  Launch launch;
  std::string description;
};

} // namespace warplint::test
