// From a kernel's optimized IR to code that can be run. Its values and accesses are found already.
#pragma once

#include "analyzer/device/Values.h"

namespace warplint {

// What building the kernel's tree has found of each part of its IR.
struct TreeNotes {
  llvm::DenseMap<const llvm::Instruction *, llvm::SmallVector<size_t, 1>> accesses;
  llvm::DenseMap<const llvm::BasicBlock *, BlockCost> costs;
  llvm::DenseMap<const llvm::Loop *, size_t> loops;
};

// Sets Kernel::code and the sites of the accesses, or leaves neither if the kernel cannot be run.
void translateToCode(const llvm::Function &function, const TreeNotes &notes, Values &values,
                     Kernel &kernel);

} // namespace warplint
