// Brings a kernel's IR to the shape in which nvcc -O3 leaves its memory accesses: everything
// inlined, constant loops unrolled, redundant loads removed or hoisted. Passes that would only
// obscure the addresses, or that copy code and so split a warp, are left out.
#pragma once

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

namespace warplint {

// A kernel with more is not worth optimizing, and is reported as unknown.
inline constexpr int MostAccesses = 20'000;

class Optimizer {
public:
  Optimizer(llvm::Module &module, const std::string &architecture, uint64_t widestGlobal);

  // Leaves every loop in LCSSA form, with a preheader and one latch.
  void optimize(llvm::Function &kernel);
  // The same form for a kernel that is lifted from PTX, whose accesses its compiler has settled.
  void tidyLifted(llvm::Function &kernel);

private:
  // Returns the accesses that now stand for those of several lines.
  std::vector<llvm::Instruction *> run(llvm::Function &function, llvm::StringRef passes);
  void flatten(llvm::Function &function);
  bool inlineCalls(llvm::Function &function);
  bool becomesLoop(llvm::Function &recursive);
  void followCalls(llvm::Function &kernel);
  void simplifyLifted(llvm::Function &kernel);

  uint64_t widestGlobal;
  bool isOfPtx = false;
  std::unique_ptr<llvm::TargetMachine> target;
  llvm::PassBuilder builder;
  llvm::LoopAnalysisManager loopAnalyses;
  llvm::FunctionAnalysisManager functionAnalyses;
  llvm::CGSCCAnalysisManager callGraphAnalyses;
  llvm::ModuleAnalysisManager moduleAnalyses;
  llvm::DenseSet<llvm::Function *> flattened;
  llvm::DenseSet<llvm::Function *> beingFlattened;
  llvm::DenseMap<llvm::Function *, uint64_t> sizes; // once flattened; the limit if that failed
};

} // namespace warplint
