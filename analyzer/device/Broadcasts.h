// A value that one thread hands to its block, as CUB does with the length of a partial tile:
//
//   if (threadIdx.x == 0) count = n - start;
//   __syncthreads();
//   use(count);
#pragma once

#include "analyzer/device/Values.h"

namespace warplint {

// What a load of shared memory is sure to read, if every thread could have computed that itself.
// Else null.
const llvm::Value *broadcastTo(const llvm::LoadInst &load, Values &values);

} // namespace warplint
