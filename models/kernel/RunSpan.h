// When a launch or a call is made, among the others of its run.
//
//   copy();                      steps 1 to 1
//   for (int i = 0; i < 2; ++i) {
//     advance<<<grid, block>>>();      2 to 4
//     wait();                          3 to 5
//   }
//
// Spans that overlap take turns. Only the order of steps means anything, as the iterations of a
// loop that is summarized are one step together.
#pragma once

#include <cstdint>
#include <string>

namespace warplint {

struct RunSpan {
  // The function that it was followed from, if that is not `main` or a stated call. Nothing is
  // known of the order between two entries.
  std::string entry = {};
  uint64_t first = 0;
  uint64_t last = 0;
};

} // namespace warplint
