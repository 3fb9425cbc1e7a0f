// Puts what ptxas has said of a kernel in place of our estimates.
#pragma once

#include "analyzer/support/cubin/MachineCode.h"
#include "models/gpu/Gpu.h"

#include <llvm/ADT/StringRef.h>

namespace warplint {

// What `-Xptxas -v` prints, for the architecture that the GPU would load. It has no places, but it
// serves where no cubin is left, and before CUDA 12.8, whose cubins do not mark their spills.
//
//   ptxas info    : Function properties for _Z4copyPf
//       40 bytes stack frame, 44 bytes spill stores, 44 bytes spill loads
//   ptxas info    : Used 32 registers
KernelResources readResources(llvm::StringRef compilerOutput, unsigned computeCapability);

// Spills.cpp. Spills become local accesses, in the loops and at the lines where ptxas has put them.
void adoptResources(Kernel &kernel, const Resources &resources);
// Without a compiler: a loop that carries more values than a thread has registers must spill.
void estimateSpills(Kernel &kernel, const Gpu &gpu);

} // namespace warplint
