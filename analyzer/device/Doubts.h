// Marks the accesses that nvcc or ptxas may run more or less often than our optimizer leaves them.
// Their counts are `estimated`, not `exact`.
#pragma once

#include "models/kernel/Kernel.h"

#include <llvm/IR/Function.h>

namespace warplint {

// To be called right after the optimizer has made one access of unlike ones in two arms of a
// branch.
void markMergedAccesses(llvm::Function &kernel, const std::vector<llvm::Instruction *> &merged);

// To be called after inlining. Our optimizer may sink a shared load that it has speculated back
// under a later test, where nvcc leaves it ahead.
void markSpeculatedLoads(llvm::Function &kernel);
// To be called last. It puts those back where nvcc has them.
void hoistSpeculatedLoads(llvm::Function &kernel);

// To be called before any pass. nvcc takes some copies of structures apart in its own way.
void markStructureCopies(llvm::Function &function);

// What the optimizer has done to one instruction. None if nvcc surely does the same.
Why doubtAbout(const llvm::Instruction &instruction);

// What shows only in a whole loop or kernel.
void addDoubtsAboutNvcc(Kernel &kernel);
// What is left open even by PTX.
void addDoubtsAboutPtxas(Kernel &kernel);

} // namespace warplint
