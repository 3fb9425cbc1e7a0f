#include "analyzer/device/DeriveKernel.h"

#include "analyzer/device/Accesses.h"
#include "analyzer/device/Calls.h"
#include "analyzer/device/Dependences.h"
#include "analyzer/device/Doubts.h"
#include "analyzer/device/NvccHabits.h"
#include "analyzer/device/OperationCosts.h"
#include "analyzer/device/Optimizer.h"
#include "analyzer/device/PtxasHabits.h"
#include "analyzer/device/SourcePlaces.h"
#include "analyzer/device/ptx/PtxCall.h"
#include "analyzer/support/Dump.h"
#include "models/base/Assert.h"
#include "models/base/Fields.h"
#include "models/expr/LinearForm.h"

#include "analyzer/device/TranslateToCode.h"
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>

namespace warplint {
namespace {

// Each access's guard is evaluated on its own, so a chain of early returns costs its square.
constexpr unsigned MostConditions = 200;

// nvcc does not unroll a loop whose trip count would take a division to find.
bool hasConstantStep(const Loop &loop) {
  const Expr &test = isNegation(loop.continues) ? loop.continues[0] : loop.continues;
  return test.operands().size() == 2 && std::ranges::all_of(test.operands(), [&](const Expr &side) {
           return stridePerIteration(side, loop.depth).has_value();
         });
}

// PTX ISA 8.8 added ld.v8.b32 and ld.v4.b64, for sm_100 and later.
uint64_t widestGlobalAccessOn(llvm::StringRef architecture) {
  unsigned number = 0;
  architecture.consume_front("sm_");
  return !architecture.consumeInteger(10, number) && number >= 100 ? 2 * UsualWidestAccess
                                                                   : UsualWidestAccess;
}

enum class IrOrigin : uint8_t { Clang, Ptx, UntypedPtx };

// Walks the blocks in an order in which a warp could run them, and builds the tree of loops.
class TreeBuilder {
public:
  TreeBuilder(llvm::Function &function, Kernel &kernel, SourcePlaces &places, uint64_t widestGlobal,
              const LatencyCalibration &latencies)
      : function(function), kernel(kernel), places(places), widestGlobal(widestGlobal),
        latencies(latencies), values(function, kernel), calls(function) {}

  void build(IrOrigin origin) {
    isOfPtx = origin != IrOrigin::Clang;
    values.objects.areParametersUntyped = origin == IrOrigin::UntypedPtx;
    for (const llvm::Loop *loop : values.control.loops().getLoopsInPreorder())
      if (loop->getLoopDepth() > MaxLoopDepth || !loop->isLoopSimplifyForm())
        return giveUp(
            {loop->isLoopSimplifyForm() ? Why::DeepLoops : Why::ComputedGoto, "", MaxLoopDepth});
    if (llvm::count_if(llvm::instructions(function),
                       std::mem_fn(&llvm::Instruction::mayReadOrWriteMemory)) > MostAccesses)
      return giveUp({.why = Why::ManyAccesses, .number = MostAccesses});
    for (const llvm::BasicBlock *block : llvm::ReversePostOrderTraversal(&function)) {
      if (ControlFlow::isDeadEnd(block))
        continue;
      if (values.control.loops().isLoopHeader(block))
        addLoop(*values.control.loops().getLoopFor(block));
      TensorWork tensor;
      for (const llvm::Instruction &instruction : *block)
        addCounts(tensor, addInstruction(instruction));
      addArithmetic(*block, tensor);
    }
    WARPLINT_ASSERT(facts.size() == kernel.accesses.size());
    markReadOnlyLoads();
    distrustTensorMaps();
    translateToCode(function, notes, values, kernel);
    settleWidths(kernel, facts, widestGlobal);
    kernel.mostLiveWords = mostLiveWords(function, values.control.loops(), calls);
    if (!isOfPtx)
      addDoubtsAboutNvcc(kernel);
    addDoubtsAboutPtxas(kernel);
  }

private:
  void giveUp(Reason reason) {
    kernel.accesses.push_back({.location = kernel.location, .unknownReason = std::move(reason)});
    kernel.body.push_back({Step::Kind::Access, 0});
  }

  std::vector<Step> &bodyOf(const llvm::Loop *loop) {
    return loop == nullptr ? kernel.body : kernel.loops[notes.loops.lookup(loop)].body;
  }

  unsigned conditionsIn(const Expr &guard) {
    if (guard.op() != Op::And || guard.type() != Bool)
      return 1;
    if (const auto known = conditionCounts.find(guard); known != conditionCounts.end())
      return known->second;
    const unsigned count = 1 + std::max(conditionsIn(guard[0]), conditionsIn(guard[1]));
    return conditionCounts[guard] = count;
  }

  void addLoop(const llvm::Loop &loop) {
    bodyOf(loop.getParentLoop()).push_back({Step::Kind::Loop, kernel.loops.size()});
    notes.loops[&loop] = kernel.loops.size();
    kernel.loops.push_back(values.control.outlineOf(loop));
    kernel.loops.back().location =
        places
            .locationOf(isOfPtx ? loop.getLoopLatch()->getTerminator()->getDebugLoc()
                                : loop.getStartLoc())
            .value_or(kernel.location);
    kernel.loops.back().carriedWords = carriedWords(loop);
    kernel.loops.back().carries = carriedBy(loop);
    kernel.loops.back().isBehindCall = calls.isBehindCall(loop.getHeader()->front());
    kernel.loops.back().isUnrolledByFour =
        isUnrolledByFour(loop) && hasConstantStep(kernel.loops.back());
  }

  void addArithmetic(const llvm::BasicBlock &block, const TensorWork &tensor) {
    // Telling many small branches apart would cost more than the estimate is worth.
    constexpr size_t MostGuards = 8;
    const Stretch stretch = costed.contains(&block) ? Stretch() : stretchFrom(block);
    costed.insert_range(stretch);
    if (stretch.empty() && tensor == TensorWork())
      return;
    const llvm::Loop *loop = values.control.loops().getLoopFor(&block);
    std::vector<Arithmetic> &parts =
        loop == nullptr ? kernel.arithmetic : kernel.loops[notes.loops.lookup(loop)].arithmetic;
    const Expr guard = values.control.resolve(values.control.reaches(&block), loop);
    const bool isBehindCall = calls.isBehindCall(block.front()) || calls.isBehindCall(block.back());
    auto part = std::ranges::find(parts, guard, &Arithmetic::guard);
    if (part == parts.end())
      part = parts.size() < MostGuards || tensor != TensorWork() || isBehindCall ||
                     parts.back().isBehindCall
                 ? parts.insert(part, {.guard = guard, .isBehindCall = isBehindCall})
                 : parts.end() - 1;
    const bool overlaps = loop != nullptr && loop->getNumBlocks() == stretch.size() &&
                          kernel.loops[notes.loops.lookup(loop)].isUnrolledByFour;
    Arithmetic own;
    if (!stretch.empty())
      addCostOf(stretch, overlaps ? 4 : 1, latencies, own);
    part->instructions += own.instructions;
    addCounts(part->tensor, tensor);
    addCounts(part->pipes, own.pipes);
    part->chainCycles += own.chainCycles;
    notes.costs[&block] = {loop != nullptr ? std::optional(notes.loops.lookup(loop)) : std::nullopt,
                           static_cast<size_t>(part - parts.begin()),
                           own.instructions,
                           tensor,
                           own.pipes,
                           own.chainCycles};
  }

  TensorWork addInstruction(const llvm::Instruction &instruction) {
    if (!instruction.mayReadOrWriteMemory() && !llvm::isa<llvm::CallBase>(instruction))
      return {};
    ControlFlow &control = values.control;
    const llvm::Loop *loop = control.loops().getLoopFor(instruction.getParent());
    MemoryEffects effects = memoryEffectsOf(instruction, values, widestGlobal);
    for (FoundAccess &found : effects.accesses) {
      Access &access = found.access;
      places.locate(instruction, kernel, access);
      access.isBehindCall = calls.isBehindCall(instruction);
      if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
        access.addsToOld = addsToOldValue(*store);
      if (control.leavesLoop(instruction.getParent()))
        access.doubt = {Why::LeavesLoop};
      else if (mayBeSunk(instruction))
        access.doubt = {Why::Sunk};
      else if (calls.followsCall(instruction))
        access.doubt = {Why::AfterCall};
      else if (!access.doubt && !isOfPtx && !found.facts.isOfPtx)
        access.doubt = {doubtAbout(instruction)};
      access.guard = both(control.reaches(instruction.getParent()), access.guard);
      if (conditionsIn(access.guard) > MostConditions) {
        access.unknownReason = {.why = Why::ManyConditions, .number = MostConditions};
        access.guard = boolean(true);
      }
      access.forEachValue([&](Expr &value) { value = control.resolve(value, loop); });
      notes.accesses[&instruction].push_back(kernel.accesses.size());
      bodyOf(loop).push_back({Step::Kind::Access, kernel.accesses.size()});
      kernel.accesses.push_back(std::move(access));
      facts.push_back(found.facts);
    }
    if (effects.isBarrier)
      bodyOf(loop).push_back({Step::Kind::Barrier});
    return effects.tensor;
  }

  // What we cannot describe, such as tensormap.replace, may change a map that is no parameter.
  void distrustTensorMaps() {
    if (llvm::all_of(kernel.accesses, std::mem_fn(&Access::isDescribed)))
      return;
    for (Access &access : kernel.accesses)
      if (const std::optional<Expr> map =
              access.tile() != nullptr ? access.tile()->map : std::nullopt;
          map && values.objects.baseOf(*map))
        access.unknownReason = {Why::TensorMapChanges};
  }

  // nvcc takes the read-only path for a __restrict__ pointer that the kernel never stores through.
  void markReadOnlyLoads() {
    std::unordered_set<Expr, Expr::Hash> written;
    for (const Access &access : kernel.accesses)
      if (access.base && access.operation != Operation::Load)
        written.insert(*access.base);
    for (auto [access, accessFacts] : llvm::zip(kernel.accesses, facts))
      if (accessFacts.isRestrict && access.space == Space::Global &&
          access.hint == CacheHint::None && access.base && !written.contains(*access.base))
        access.hint = CacheHint::ReadOnly;
  }

  llvm::Function &function;
  Kernel &kernel;
  SourcePlaces &places;
  uint64_t widestGlobal;
  const LatencyCalibration &latencies;
  Values values;
  CallRegions calls;
  TreeNotes notes;
  std::vector<CompilerFacts> facts;
  ExprMap<unsigned> conditionCounts;
  llvm::DenseSet<const llvm::BasicBlock *> costed;
  bool isOfPtx = false;
};

} // namespace

void deriveFromIr(llvm::Module &module,
                  llvm::ArrayRef<std::pair<llvm::Function *, Kernel *>> kernels,
                  const std::string &architecture, const SourceFacts &source,
                  const DeriveOptions &options) {
  const uint64_t widestGlobal = widestGlobalAccessOn(architecture);
  SourcePlaces places(module, source.userFiles);
  Optimizer optimizer(module, architecture, widestGlobal);
  for (const auto &[function, kernel] : kernels) {
    for (llvm::Argument &argument : function->args())
      if (options.arePointersRestrict && argument.getType()->isPointerTy())
        argument.addAttr(llvm::Attribute::NoAlias);
    optimizer.optimize(*function);
    dump(DumpStep::Ir, [&](llvm::raw_ostream &out) { out << *function; });
    TreeBuilder(*function, *kernel, places, widestGlobal, options.latencies).build(IrOrigin::Clang);
    for (Object &object : kernel->objects)
      object.isLibrarys =
          object.space == Space::Global &&
          !source.variableNames.contains(object.name.substr(0, object.name.find('<')));
  }
}

std::optional<PtxError> deriveFromPtx(const PtxSource &ptx, const PtxFunction &function,
                                      Kernel &kernel, bool areTypesKnown, const Gpu &gpu,
                                      const SourceFacts &source) {
  llvm::LLVMContext context;
  llvm::Module module(function.name, context);
  if (std::optional<PtxError> error = liftKernel(ptx, function, module))
    return error;
  const uint64_t widestGlobal = widestGlobalAccessOn("sm_" + std::to_string(gpu.computeCapability));
  llvm::Function &lifted = module.getFunctionList().front();
  for (const Parameter &parameter : kernel.parameters)
    if (parameter.argument < lifted.arg_size())
      lifted.getArg(parameter.argument)
          ->setName(llvm::StringRef(parameter.name).split('.').first + ".");
  SourcePlaces places(module, source.userFiles);
  // None of its passes asks for the architecture.
  Optimizer(module, "", widestGlobal).tidyLifted(lifted);
  dump(DumpStep::Ir, [&](llvm::raw_ostream &out) { out << lifted; });
  TreeBuilder(lifted, kernel, places, widestGlobal, gpu.calibration.latency)
      .build(areTypesKnown ? IrOrigin::Ptx : IrOrigin::UntypedPtx);
  for (Object &object : kernel.objects)
    object.isLibrarys = object.name.starts_with("__cudart");
  return std::nullopt;
}

} // namespace warplint
