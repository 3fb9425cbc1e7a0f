// Settles how wide each access is, as nvcc and ptxas would, and which local arrays stay in memory.
//
// Accesses to one object at constant offsets become one wider access where the compiler can prove
// the alignment and nothing that may alias lies between: the fields of a float4, or the elements of
// a row of shared memory, whose address ptxas knows.
#pragma once

#include "models/kernel/Kernel.h"

namespace warplint {

// In bytes for a lane. From sm_100 on, a global access can have twice as many.
inline constexpr uint64_t UsualWidestAccess = 16;

// What the compiler knows of an access, beyond what the models need.
struct CompilerFacts {
  uint64_t alignment = 1;
  bool mayFuse = false;
  bool isRestrict = false;
  bool isOfPtx = false; // so only ptxas is left to change it
  uint64_t stretch = 0; // of a global access; see numberStretches
};

// `facts` has an entry for each access.
void settleWidths(Kernel &kernel, const std::vector<CompilerFacts> &facts, uint64_t widestGlobal);

} // namespace warplint
