#include "analyzer/device/Doubts.h"

#include "analyzer/device/AccessLines.h"
#include "models/expr/LinearForm.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <set>

namespace warplint {
namespace {

constexpr const char *MergedMark = "warplint.merged";
// In a name, as LLVM drops the metadata of a load that it moves.
constexpr const char *SpeculatedMark = ".speculated";
constexpr unsigned MostRegisters = 255;
constexpr int64_t UnrollFactor = 4;

void doubt(Access &access, Why why) {
  if (!access.doubt)
    access.doubt = {why};
}

// As does the value of a short arm that the optimizer has made unconditional.
bool feedsChoice(const llvm::Instruction &value) {
  constexpr unsigned MostSteps = 4;
  const llvm::Instruction *user = &value;
  for (unsigned step = 0; step < MostSteps && user->hasOneUser(); ++step) {
    user = user->user_back();
    if (llvm::isa<llvm::SelectInst>(user))
      return true;
  }
  return false;
}

// A load loses its line when it is hoisted. nvcc weighs the registers that many such loads take.
bool isAmongManyHoisted(const llvm::Instruction &instruction) {
  constexpr long Many = 12;
  const auto isHoisted = [](const llvm::Instruction &neighbour) {
    const auto *load = llvm::dyn_cast<llvm::LoadInst>(&neighbour);
    return load != nullptr && (!load->getDebugLoc() || hasMark(*load, PlaceMark::Remade)) &&
           load->getPointerAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_SHARED;
  };
  return isHoisted(instruction) && llvm::count_if(*instruction.getParent(), isHoisted) >= Many;
}

void addScalarWidths(llvm::Type *type, const llvm::DataLayout &layout,
                     std::multiset<uint64_t> &widths) {
  if (auto *array = llvm::dyn_cast<llvm::ArrayType>(type))
    for (uint64_t index = 0; index < array->getNumElements(); ++index)
      addScalarWidths(array->getElementType(), layout, widths);
  else if (type->isStructTy())
    for (llvm::Type *field : type->subtypes())
      addScalarWidths(field, layout, widths);
  else
    widths.insert(layout.getTypeStoreSize(type));
}

// A variable whose alignment allows a vector, but whose fields are no vector's. Clang writes the
// padding as bytes.
bool isUnevenStructure(const llvm::Value *pointer) {
  constexpr uint64_t MostBytes = 64;
  const auto *variable = llvm::dyn_cast<llvm::AllocaInst>(pointer);
  if (variable == nullptr || !variable->getAllocatedType()->isStructTy() ||
      variable->getDataLayout().getTypeAllocSize(variable->getAllocatedType()) > MostBytes)
    return false;
  std::multiset<uint64_t> widths;
  addScalarWidths(variable->getAllocatedType(), variable->getDataLayout(), widths);
  return !widths.empty() && *widths.begin() != *widths.rbegin() &&
         variable->getAlign().value() > *widths.rbegin();
}

// As in `value = isOwn ? shared[i] : neutral`, which nvcc may copy byte by byte.
bool copiesOneOfTwo(const llvm::MemCpyInst &copy) {
  const auto *length = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
  return length != nullptr && length->getZExtValue() > sizeof(uint64_t) &&
         llvm::isa<llvm::PHINode, llvm::SelectInst>(copy.getRawSource());
}

// Its value is used only behind a later branch, and nothing on the way there writes.
bool couldBeSunk(const llvm::Instruction &instruction) {
  const llvm::BasicBlock *block = instruction.getParent();
  const auto *branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
  if (!llvm::isa<llvm::LoadInst>(instruction) || branch == nullptr || !branch->isConditional() ||
      std::any_of(instruction.getIterator(), block->end(),
                  std::mem_fn(&llvm::Instruction::mayWriteToMemory)))
    return false;
  return llvm::any_of(llvm::successors(block), [&](const llvm::BasicBlock *arm) {
    const llvm::BasicBlock *next = arm->getSingleSuccessor();
    return arm->getSinglePredecessor() == block &&
           llvm::all_of(instruction.users(), [&](const llvm::User *user) {
             const llvm::BasicBlock *place = llvm::cast<llvm::Instruction>(user)->getParent();
             return !llvm::isa<llvm::PHINode>(user) &&
                    (place == arm ||
                     (place == next && llvm::is_contained(llvm::successors(next), next)));
           });
  });
}

// What is left of a structure that was read whole and written back, once its changed fields are
// out.
bool copiesRestOfStructure(const llvm::Instruction &instruction) {
  const auto *copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction);
  const auto isSlice = [](const llvm::Value *pointer) {
    return llvm::getUnderlyingObject(pointer)->getName().contains(".sroa.");
  };
  return copy != nullptr && (isSlice(copy->getRawSource()) || isSlice(copy->getRawDest()));
}

// LLVM looks only so far back for the store that a load follows. nvcc looks further.
void doubtUnforwardedLoads(Kernel &kernel, const std::vector<Step> &steps) {
  std::optional<Expr::Fingerprint> row; // the variable part of all stores since the first below
  std::set<int64_t> stored;
  for (const Step &step : steps) {
    if (step.kind != Step::Kind::Access) {
      stored.clear();
      continue;
    }
    Access &access = kernel.accesses[step.index];
    if (access.space != Space::Global)
      continue;
    const LinearForm form = linearize(access.address, Overflow::Ignored);
    const bool isPlain = access.isDescribed() && access.instruction.empty() &&
                         access.hint == CacheHint::None && !access.isAtomic();
    const bool isInRow = isPlain && row == form.variablePart();
    if (!access.writes() && isInRow && stored.contains(form.offset))
      doubt(access, Why::StoredValueKept);
    if (!access.writes() && access.isDescribed())
      continue;
    if (!isInRow)
      stored.clear();
    row = form.variablePart();
    if (isPlain && access.guard.is(1))
      stored.insert(form.offset);
  }
}

// LLVM looks no further for an earlier load of the same read-only value.
void doubtRepeatedLoads(Kernel &kernel, const std::vector<Step> &steps) {
  std::set<std::pair<Expr::Fingerprint, Expr::Fingerprint>> loaded;
  for (const Step &step : steps)
    if (Access *load = step.kind == Step::Kind::Access ? &kernel.accesses[step.index] : nullptr;
        load != nullptr && load->hint == CacheHint::ReadOnly && load->isOrdinary() &&
        !loaded.emplace(load->address.fingerprint(), load->guard.fingerprint()).second)
      doubt(*load, Why::StoredValueKept);
}

// Where we keep an element in a register during a loop, nvcc may store it in each iteration.
void doubtPromotedStores(Kernel &kernel) {
  std::set<Expr::Fingerprint> promoted;
  for (Access &access : kernel.accesses)
    if (access.doubt.why == Why::LoadedForRemainder)
      promoted.insert(access.address.fingerprint());
    else if (access.writes() && promoted.contains(access.address.fingerprint()))
      doubt(access, Why::LeftInLoop);
}

// Those of inner loops too. Returns false at a barrier, across which no access moves.
bool collectAccesses(Kernel &kernel, const std::vector<Step> &steps,
                     std::vector<Access *> &accesses) {
  for (const Step &step : steps)
    if (step.kind == Step::Kind::Access)
      accesses.push_back(&kernel.accesses[step.index]);
    else if (step.kind == Step::Kind::Barrier ||
             !collectAccesses(kernel, kernel.loops[step.index].body, accesses))
      return false;
  return true;
}

// We hoist only what every iteration runs. nvcc also copies a loop to take a test out of it.
void doubtInvariantLoads(const Loop &loop, const std::vector<Access *> &inside) {
  for (Access *access : inside)
    if (access->operation == Operation::Load && access->hint != CacheHint::L2Only &&
        access->tile() == nullptr && !access->isImage() &&
        (access->address.loops() | access->guard.loops()) >> loop.depth == 0 &&
        llvm::none_of(inside, [&](const Access *other) {
          return other->writes() && other->space == access->space;
        }))
      doubt(*access, Why::Hoisted);
}

// Unrolling puts a[i - 1] of one iteration beside a[i] of the one before, and one of them goes.
void doubtCarriedLoads(const Loop &loop, const std::vector<Access *> &inside) {
  using Key = std::pair<Expr::Fingerprint, int64_t>;
  std::set<Key> places;
  std::vector<std::tuple<Access *, Key, int64_t>> loads;
  for (Access *access : inside) {
    const LinearForm form = linearize(access->address, Overflow::Ignored);
    places.emplace(form.variablePart(), form.offset);
    if (const int64_t stride = stridePerIteration(access->address, loop.depth).value_or(0);
        stride != 0 && access->operation == Operation::Load && access->instruction.empty())
      loads.emplace_back(access, Key{form.variablePart(), form.offset}, stride);
  }
  for (const auto &[load, place, stride] : loads)
    for (int64_t back = 1; back < UnrollFactor; ++back)
      if (places.contains({place.first, place.second + back * stride}))
        doubt(*load, Why::CarriedOver);
}

// With no other store between, nvcc keeps the value within each round of four iterations. Along
// one row it keeps it from round to round too.
void forwardFromLastIteration(const Access &store, const Loop &loop,
                              const std::vector<Access *> &inside, Access &load) {
  if (!load.guard.is(1) || !store.guard.is(1) || load.bytes != store.bytes ||
      load.hint == CacheHint::L2Only || &store < &load ||
      llvm::any_of(
          inside,
          [&](const Access *other) {
            return other->writes() && other->space == store.space &&
                   (other > &store || other < &load);
          }))
    return;
  const bool isAlongRow = stridePerIteration(load.address, loop.depth) == load.bytes;
  const Expr number = iteration(loop.depth, loop.variable ? loop.variable->name : "");
  load.guard =
      binary(Op::Eq, isAlongRow ? number : remainder(number, UnrollFactor), constant(0, Int64));
  load.site.reset();
}

// The same with a stride that is no constant, as in a[i + n*k] = f(a[i + n*(k - 1)]).
void doubtLoadsOfLastStore(const Loop &loop, const std::vector<Access *> &inside) {
  Rewriter withoutNames([](const Expr &node, Rewriter &rewrite) {
    return node.op() == Op::Named ? std::optional(rewrite(node[0])) : std::nullopt;
  });
  const auto placeOf = [&](const Expr &address) {
    const LinearForm form = multiplyOut(withoutNames(address));
    return std::pair(form.variablePart(), form.offset);
  };
  std::map<std::pair<Expr::Fingerprint, int64_t>, const Access *> stored;
  for (const Access *store : inside)
    if (store->operation == Operation::Store && store->address.variesWithLoop(loop.depth))
      stored[placeOf(store->address)] = store;
  for (Access *load : inside)
    if (const auto store =
            !stored.empty() && load->operation == Operation::Load && load->isOrdinary()
                ? stored.find(
                      placeOf(atIteration(load->address, loop.depth, iteration(loop.depth) + 1)))
                : stored.end();
        store != stored.end()) {
      doubt(*load, Why::CarriedOver);
      forwardFromLastIteration(*store->second, loop, inside, *load);
    }
}

bool wasSunkBehindTest(const llvm::Instruction &instruction) {
  const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  return load != nullptr && load->getName().contains(SpeculatedMark) &&
         load->getPointerAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_SHARED &&
         llvm::isa<llvm::Constant>(load->getPointerOperand()) && !feedsChoice(*load);
}

} // namespace

// LLVM gives the name `.sink` to the choice between what the two arms had.
void markMergedAccesses(llvm::Function &kernel, const std::vector<llvm::Instruction *> &merged) {
  llvm::MDNode *mark = llvm::MDNode::get(kernel.getContext(), {});
  // In a chain of else-ifs, which arms come together depends on the order of the passes.
  for (llvm::Instruction *access : merged)
    if (const llvm::BasicBlock *outer = access->getParent()->getSinglePredecessor();
        outer != nullptr && access->getParent()->getTerminator()->getNumSuccessors() +
                                    outer->getTerminator()->getNumSuccessors() >
                                2)
      access->setMetadata(MergedMark, mark);
  llvm::DenseSet<const llvm::Value *> chosen;
  for (llvm::Instruction &instruction : llvm::instructions(kernel)) {
    const bool usesChoice =
        llvm::any_of(instruction.operand_values(),
                     [&](const llvm::Value *operand) { return chosen.contains(operand); });
    if (usesChoice && llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction))
      instruction.setMetadata(MergedMark, mark);
    else if (instruction.getName().contains(".sink") ||
             (usesChoice && !llvm::isa<llvm::PHINode>(instruction)))
      chosen.insert(&instruction);
  }
}

void markSpeculatedLoads(llvm::Function &kernel) {
  for (llvm::Instruction &instruction : llvm::instructions(kernel))
    if (llvm::isa<llvm::LoadInst>(instruction) && feedsChoice(instruction))
      instruction.setName(instruction.getName() + SpeculatedMark);
}

void hoistSpeculatedLoads(llvm::Function &kernel) {
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(kernel)))
    if (llvm::BasicBlock *test = instruction.getParent()->getSinglePredecessor();
        test != nullptr && wasSunkBehindTest(instruction) &&
        std::none_of(instruction.getParent()->begin(), instruction.getIterator(),
                     std::mem_fn(&llvm::Instruction::mayWriteToMemory)))
      instruction.moveBefore(test->getTerminator()->getIterator());
}

void markStructureCopies(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (const auto *copy = llvm::dyn_cast<llvm::MemCpyInst>(&instruction);
        copy != nullptr && (isUnevenStructure(copy->getRawSource()) ||
                            isUnevenStructure(copy->getRawDest()) || copiesOneOfTwo(*copy)))
      instruction.setDebugLoc(withMark(copy->getDebugLoc(), PlaceMark::UnevenStructure));
}

Why doubtAbout(const llvm::Instruction &instruction) {
  if (wasSunkBehindTest(instruction))
    return Why::Speculated;
  if (hasMark(instruction, PlaceMark::UnevenStructure))
    return Why::UnevenStructure;
  if (copiesRestOfStructure(instruction))
    return Why::UnchangedFields;
  if (isAmongManyHoisted(instruction))
    return Why::LeftInLoop;
  if (instruction.hasMetadata(MergedMark))
    return Why::KeptInArms;
  if (couldBeSunk(instruction))
    return Why::Sunk;
  // LLVM's names for a load that goes before a loop, whose iterations then pass the value on.
  const auto isLoopVariable = [](const llvm::User *user) {
    const auto *phi = llvm::dyn_cast<llvm::PHINode>(user);
    return phi != nullptr && llvm::is_contained(phi->blocks(), phi->getParent());
  };
  if (instruction.getName().contains(".promoted") ||
      (instruction.getName().contains(".pre") && llvm::any_of(instruction.users(), isLoopVariable)))
    return Why::LoadedForRemainder;
  // Clang reads a thread's array straight from its initializer, if nothing changes it.
  if (const llvm::Value *pointer = llvm::getLoadStorePointerOperand(&instruction);
      pointer != nullptr &&
      llvm::getUnderlyingObject(pointer, 0)->getName().starts_with("__const."))
    return Why::CopiedToStack;
  return Why::None;
}

void addDoubtsAboutNvcc(Kernel &kernel) {
  doubtPromotedStores(kernel);
  doubtRepeatedLoads(kernel, kernel.body);
  doubtUnforwardedLoads(kernel, kernel.body);
  for (const Loop &loop : kernel.loops) {
    if (std::vector<Access *> inside;
        loop.isUnrolledByFour && collectAccesses(kernel, loop.body, inside)) {
      doubtCarriedLoads(loop, inside);
      doubtLoadsOfLastStore(loop, inside);
    }
    doubtRepeatedLoads(kernel, loop.body);
    doubtUnforwardedLoads(kernel, loop.body);
  }
}

void addDoubtsAboutPtxas(Kernel &kernel) {
  for (const Loop &loop : kernel.loops)
    if (std::vector<Access *> inside; collectAccesses(kernel, loop.body, inside))
      doubtInvariantLoads(loop, inside);
  for (Access &access : kernel.accesses) {
    if (access.isAtomic() && access.bytes == 2)
      doubt(access, Why::NarrowAtomic);
    if (access.hint == CacheHint::ReadOnly && kernel.mostLiveWords > MostRegisters)
      doubt(access, Why::Rematerialized);
  }
}

} // namespace warplint
