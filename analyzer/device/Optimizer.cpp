#include "analyzer/device/Optimizer.h"

#include "analyzer/device/AccessLines.h"
#include "analyzer/device/Calls.h"
#include "analyzer/device/Doubts.h"
#include "analyzer/device/Libdevice.h"
#include "analyzer/device/NvccHabits.h"
#include "analyzer/device/PtxasHabits.h"
#include "analyzer/device/ptx/Lift.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace warplint {
namespace {

using namespace llvm;

constexpr unsigned MaxInlinedInstructions = 200'000;
constexpr int MaxRounds = 8;

constexpr StringRef MakeValues = "sroa<preserve-cfg>,define-undefined";
constexpr StringRef TidyCallee = "sroa,define-undefined,early-cse,simplifycfg";
constexpr StringRef EndRecursion = "tailcallelim,simplifycfg";
constexpr StringRef PrepareLoops =
    "sroa,define-undefined,infer-address-spaces,early-cse<memssa>,"
    "spread-uses,instcombine<no-verify-fixpoint>,simplifycfg,"
    "fix-irreducible,loop-mssa(loop-rotate,licm),simplifycfg,loop-simplify,lcssa";
constexpr StringRef RemoveRedundancy =
    "sroa,define-undefined,infer-address-spaces,gvn,"
    "spread-uses,instcombine<no-verify-fixpoint>,dse,simplifycfg,loop-mssa(licm),adce";
constexpr StringRef MergeArms = "simplifycfg<hoist-common-insts;sink-common-insts>";
constexpr StringRef TidyKernel =
    "early-cse<memssa>,spread-uses,instcombine<no-verify-fixpoint>,adce,loop(loop-deletion),adce,"
    "fix-irreducible,loop-simplify,lcssa";

std::unique_ptr<TargetMachine> createTarget(const Module &module, const std::string &architecture) {
  [[maybe_unused]] static const bool isInitialized = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    return true;
  }();
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(module.getTargetTriple(), error);
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(module.getTargetTriple(), architecture, "", {}, std::nullopt));
}

// What is read before it is set is undefined, and LLVM would drop all that is computed with it,
// loads included. nvcc only warns, and a sum that starts so still reads its terms.
struct DefineUndefined : PassInfoMixin<DefineUndefined> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager & /*analyses*/) {
    for (Instruction &instruction : instructions(function))
      for (Use &operand : instruction.operands())
        if (isa<UndefValue>(operand) &&
            (operand->getType()->isIntegerTy() || operand->getType()->isFloatingPointTy()) &&
            (isa<BinaryOperator, CmpInst, BranchInst, SwitchInst, CastInst, GetElementPtrInst,
                 IntrinsicInst, StoreInst>(instruction) ||
             (isa<PHINode>(instruction) &&
              any_of(instruction.users(), IsaPred<BinaryOperator, IntrinsicInst>))))
          operand.set(Constant::getNullValue(operand->getType()));
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

// For each use of a value in a conversion, instcombine looks at all its other uses. That is
// quadratic, so each few hundred get a copy of their own, until CSE joins those again.
struct SpreadUses : PassInfoMixin<SpreadUses> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager & /*analyses*/) {
    constexpr unsigned UsesOfCopy = 256;
    for (Instruction &value : instructions(function)) {
      if (!isa<BinaryOperator, CastInst>(value) || !value.getType()->isIntegerTy())
        continue;
      while (value.hasNUsesOrMore(4 * UsesOfCopy)) {
        Instruction *copy = value.clone();
        copy->insertBefore(value.getIterator());
        copy->setName(value.getName());
        for (unsigned moved = 0; moved < UsesOfCopy; ++moved)
          value.use_begin()->set(copy);
      }
    }
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

// Variables of the thread's own may yet vanish.
bool hasTooManyAccesses(const Function &kernel) {
  return count_if(instructions(kernel), [](const Instruction &instruction) {
           const Value *address = getLoadStorePointerOperand(&instruction);
           return address != nullptr &&
                  isa<Argument, GlobalVariable>(getUnderlyingObject(address)) &&
                  !isa<Constant>(address);
         }) > MostAccesses;
}

} // namespace

Optimizer::Optimizer(Module &module, const std::string &architecture, uint64_t widestGlobal)
    : widestGlobal(widestGlobal), target(createTarget(module, architecture)),
      builder(target.get()) {
  builder.registerModuleAnalyses(moduleAnalyses);
  builder.registerCGSCCAnalyses(callGraphAnalyses);
  builder.registerFunctionAnalyses(functionAnalyses);
  builder.registerLoopAnalyses(loopAnalyses);
  builder.crossRegisterProxies(loopAnalyses, functionAnalyses, callGraphAnalyses, moduleAnalyses);
  builder.registerPipelineParsingCallback(
      [](StringRef name, FunctionPassManager &manager, ArrayRef<PassBuilder::PipelineElement>) {
        if (name == "define-undefined")
          manager.addPass(DefineUndefined());
        if (name == "spread-uses")
          manager.addPass(SpreadUses());
        return name == "define-undefined" || name == "spread-uses";
      });
  defineLibdevice(module);
}

std::vector<Instruction *> Optimizer::run(Function &function, StringRef passes) {
  const AccessLines lines(function);
  FunctionPassManager manager;
  cantFail(builder.parsePassPipeline(manager, passes));
  manager.run(function, functionAnalyses);
  functionAnalyses.clear(function, function.getName());
  return lines.restore(function);
}

bool Optimizer::inlineCalls(Function &function) {
  uint64_t size = function.getInstructionCount();
  std::vector<CallBase *> callees;
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallBase>(&instruction);
    Function *callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee == nullptr || callee->isDeclaration())
      continue;
    // A recursion on constants, such as a constexpr log2, unwinds by a level in each round.
    if (beingFlattened.contains(callee) ||
        (call->hasFnAttr("recursive") && !all_of(call->args(), IsaPred<Constant>))) {
      call->addFnAttr(Attribute::get(function.getContext(), "recursive"));
      continue;
    }
    flatten(*callee);
    callees.push_back(call);
    size += sizes.lookup(callee);
  }
  // A kernel takes what fits. Any other function is then too large for every caller.
  if (size >= MaxInlinedInstructions && function.getCallingConv() != CallingConv::PTX_Kernel) {
    sizes[&function] = MaxInlinedInstructions;
    return false;
  }
  size = function.getInstructionCount();
  bool changed = false;
  for (CallBase *call : callees) {
    const uint64_t more = sizes.lookup(call->getCalledFunction());
    noteArgumentsOf(*call);
    if (InlineFunctionInfo info;
        size + more < MaxInlinedInstructions && InlineFunction(*call, info).isSuccess()) {
      size += more;
      changed = true;
    }
  }
  return changed;
}

// nvcc turns a call at a function's very end into a loop. Where another call is left, we keep both:
// the same lanes meet either way, and the first levels keep their known bounds.
bool Optimizer::becomesLoop(Function &recursive) {
  ValueToValueMapTy copies;
  Function &trial = *CloneFunction(&recursive, copies);
  for (Instruction &instruction : instructions(trial))
    instruction.replaceUsesOfWith(&recursive, &trial);
  run(trial, EndRecursion);
  const bool isLoop = !callsItself(trial);
  trial.dropAllReferences();
  trial.eraseFromParent();
  return isLoop;
}

// Callees are tidied before they are copied. Tidying can turn an indirect call into a direct one.
void Optimizer::flatten(Function &function) {
  if (!flattened.insert(&function).second)
    return;
  beingFlattened.insert(&function);
  if (!isOfPtx)
    adoptNvccHabits(function, widestGlobal);
  inlineCalls(function);
  int round = 0;
  do
    run(function, isOfPtx ? MakeValues : TidyCallee);
  while (++round < MaxRounds && inlineCalls(function));
  if (!isOfPtx && callsItself(function) && becomesLoop(function))
    run(function, EndRecursion);
  beingFlattened.erase(&function);
  sizes.try_emplace(&function, function.getInstructionCount());
}

// A level at a time, as each may bring new calls, and end others.
void Optimizer::followCalls(Function &kernel) {
  constexpr int MostLevels = 32;
  constexpr uint64_t MostAddedInstructions = 4000;
  uint64_t added = 0;
  for (int level = 0; level < MostLevels; ++level) {
    std::vector<CallBase *> calls = recursiveCallsIn(kernel);
    const std::vector<CallBase *> chosen = chooseAmongTargets(kernel);
    append_range(calls, chosen);
    for (const CallBase *call : calls) {
      flatten(*call->getCalledFunction());
      added += sizes.lookup(call->getCalledFunction());
    }
    if (calls.empty() || added > MostAddedInstructions)
      return;
    for (CallBase *call : calls) {
      markEdgesOf(*call);
      InlineFunctionInfo info;
      InlineFunction(*call, info);
    }
    run(kernel, TidyCallee);
  }
}

void Optimizer::optimize(Function &kernel) {
  flatten(kernel);
  followCalls(kernel);

  placeStructureArguments(kernel);
  run(kernel, "sroa,define-undefined,alignment-from-assumptions");
  if (hasTooManyAccesses(kernel)) {
    run(kernel, "fix-irreducible,loop-simplify,lcssa");
    return;
  }
  markHostPointersAsGlobal(kernel);
  markSpeculatedLoads(kernel);
  int round = 0;
  do
    run(kernel, PrepareLoops);
  while (++round < MaxRounds && unrollConstantLoops(kernel, functionAnalyses));
  run(kernel, RemoveRedundancy);
  withArraysApart(kernel, [&] { markMergedAccesses(kernel, run(kernel, MergeArms)); });
  run(kernel, TidyKernel);
  numberStretches(kernel);
  // To nvcc an asm statement is a closed box, so only now is it opened.
  if (liftInlineAssembly(kernel))
    simplifyLifted(kernel);
  hoistSpeculatedLoads(kernel);
}

void Optimizer::tidyLifted(Function &kernel) {
  isOfPtx = true;
  flatten(kernel);
  simplifyLifted(kernel);
}

// None of these passes joins branches or copies code, which is ptxas's to decide.
void Optimizer::simplifyLifted(Function &kernel) {
  turnExitsIntoReturns(kernel);
  run(kernel, MakeValues);
  withHiddenDivisors(kernel, [&] { run(kernel, "instsimplify"); });
  restoreDivisions(kernel);
  skipHugeAngles(kernel);
  foldBranches(kernel);
  withHiddenDivisors(kernel,
                     [&] { run(kernel, "early-cse,instcombine<no-verify-fixpoint>,adce"); });
  restoreTruncations(kernel);
  foldBranches(kernel);
  for (int round = 0; round < MaxRounds && mergeRepeatedLoads(kernel); ++round)
    run(kernel, "early-cse");
  for (int round = 0; round < MaxRounds && dropUnusedLoads(kernel); ++round)
    run(kernel, "adce");
  sinkLoadBehindExit(kernel);
  run(kernel, "loop(loop-deletion),fix-irreducible,loop-simplify,lcssa");
}

} // namespace warplint
