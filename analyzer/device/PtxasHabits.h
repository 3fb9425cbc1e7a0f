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

} // namespace warplint
