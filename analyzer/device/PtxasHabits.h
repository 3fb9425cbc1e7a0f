// The little that ptxas changes of a kernel's accesses, on IR that is lifted from PTX. Widths.h has
// the rest.
#pragma once

#include <llvm/IR/Function.h>

namespace warplint {

// After inlining. `exit` ends the thread, and a function that does not return is a dead end.
void turnExitsIntoReturns(llvm::Function &kernel);
// Takes the branches whose conditions are constants, and joins the blocks that then follow each
// other.
void foldBranches(llvm::Function &kernel);
// Returns whether there were any.
bool dropUnusedLoads(llvm::Function &kernel);
// A load is dropped if one without a predicate has read the same, with no store to that space and
// no barrier between. Returns whether there were any.
bool mergeRepeatedLoads(llvm::Function &kernel);
// If a kernel's last instruction has a predicate, the other lanes exit before it. A single load
// that only it needs then moves behind that exit.
void sinkLoadBehindExit(llvm::Function &kernel);
// Whether it was one that could move, as ptxas also weighs the registers that this takes.
bool mayBeSunk(const llvm::Instruction &load);

} // namespace warplint
