// Calls that stay calls in nvcc's code: recursive ones, and those through a pointer. We put their
// callees in place all the same, so that the accesses there are seen.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/InstrTypes.h>

namespace warplint {

// The number that stands for a function's address. It is the same in every kernel.
uint64_t addressOfFunction(const llvm::Function &function);

bool callsItself(const llvm::Function &function);

// Turns each indirect call into a choice among the functions whose addresses the kernel can find in
// its own code and variables. The call stays as the last arm. Returns the direct calls.
std::vector<llvm::CallBase *> chooseAmongTargets(llvm::Function &kernel);

// The recursive calls that can be followed one level further.
std::vector<llvm::CallBase *> recursiveCallsIn(llvm::Function &kernel);

// Puts an edge before and after a call, across which no access is moved or merged.
void markEdgesOf(llvm::CallBase &call);

enum class CallEdge : uint8_t { Entry, Return };
std::optional<CallEdge> edgeAt(const llvm::CallBase &call);

// Where the instructions of an optimized kernel stand to such calls.
class CallRegions {
public:
  explicit CallRegions(const llvm::Function &kernel);

  // How many have been entered and not left.
  int depthAt(const llvm::Instruction &instruction) const { return depths.lookup(&instruction); }
  bool isBehindCall(const llvm::Instruction &instruction) const { return depthAt(instruction) > 0; }
  // There, or anywhere that a lane gets to afterwards.
  bool followsCall(const llvm::Instruction &instruction) const {
    return after.contains(&instruction);
  }

private:
  llvm::DenseMap<const llvm::Instruction *, int> depths;
  llvm::DenseSet<const llvm::Instruction *> after;
};

} // namespace warplint
