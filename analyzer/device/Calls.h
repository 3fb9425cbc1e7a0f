// Calls that stay calls in nvcc's code: recursive ones, and those through a pointer. We put their
// callees in place all the same, so that the accesses there are seen.
#pragma once

#include <llvm/IR/InstrTypes.h>

namespace warplint {

// The number that stands for a function's address. It is the same in every kernel.
uint64_t addressOfFunction(const llvm::Function &function);

bool callsItself(const llvm::Function &function);
bool hasIndirectCall(const llvm::BasicBlock &block);

// Turns each indirect call into a choice among the functions whose addresses the kernel can find in
// its own code and variables. The call stays as the last arm. Returns the direct calls.
std::vector<llvm::CallBase *> chooseAmongTargets(llvm::Function &kernel);

// The recursive calls that can be followed one level further.
std::vector<llvm::CallBase *> recursiveCallsIn(llvm::Function &kernel);

// Puts an edge before and after a call, across which no access is moved or merged.
void markEdgesOf(llvm::CallBase &call);

enum class CallEdge : uint8_t { Entry, Return };
std::optional<CallEdge> edgeAt(const llvm::CallBase &call);

} // namespace warplint
