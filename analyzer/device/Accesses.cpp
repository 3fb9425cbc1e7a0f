#include "analyzer/device/Accesses.h"

#include "analyzer/device/Calls.h"
#include "analyzer/device/Libdevice.h"
#include "analyzer/device/PtxAccesses.h"
#include "analyzer/device/ptx/InstructionTable.h"
#include "models/expr/LinearForm.h"

#include "analyzer/device/NvccHabits.h"
#include "analyzer/device/UsedParts.h"
#include <bit>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/NVPTXAddrSpace.h>

namespace warplint {
namespace {

constexpr uint64_t MaxCopyPieces = 1024;
constexpr unsigned MostChoices = 3; // between pointers, one within another

bool touchesMemory(const llvm::Function &function) {
  return llvm::any_of(llvm::instructions(function), [&](const llvm::Instruction &instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return instruction.mayReadOrWriteMemory() &&
           (call == nullptr || call->getCalledFunction() != &function);
  });
}

// How Clang passes the arguments of a launch from device code.
bool isInParameterBuffer(const llvm::Value *pointer) {
  const auto *call = pointer != nullptr
                         ? llvm::dyn_cast<llvm::CallBase>(llvm::getUnderlyingObject(pointer))
                         : nullptr;
  return call != nullptr && call->getCalledOperand()->getName().ends_with("GetParameterBuffer");
}

// PTX has integers between the two.
bool isInOtherBlock(const llvm::Value *pointer) {
  const llvm::Value *start = llvm::getUnderlyingObject(pointer, 0);
  while (llvm::isa<llvm::IntToPtrInst, llvm::PtrToIntInst, llvm::AddOperator>(start))
    start = llvm::cast<llvm::User>(start)->getOperand(0);
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(start);
  return call != nullptr && call->getCalledFunction()->getName().starts_with("llvm.nvvm.mapa");
}

class Finder {
public:
  Finder(const llvm::Instruction &instruction, Values &values, uint64_t widestGlobal)
      : instruction(instruction), values(values), widestGlobal(widestGlobal),
        opcode(opcodeOfAccess(instruction)) {}

  MemoryEffects find() {
    if (isInParameterBuffer(llvm::getLoadStorePointerOperand(&instruction)))
      return {};
    if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
      addLoad(*load);
    else if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
      addPieces(prototype(store->getPointerOperand(), Operation::Store, !store->isSimple()),
                sizeOf(store->getValueOperand()), store->getAlign().value());
    else if (const auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
      addAtomic(update->getPointerOperand(), update->getValOperand(), update);
    else if (const auto *exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
      addSwap(*exchange);
    else if (const auto *fill = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction))
      addBlockOperation(*fill);
    else if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      addCall(*call);
    for (const FoundAccess &found : std::exchange(effects.accesses, {}))
      addForEachSpace(found, MostChoices);
    return std::move(effects);
  }

private:
  uint64_t sizeOf(const llvm::Value *value) const {
    return instruction.getDataLayout().getTypeStoreSize(value->getType());
  }

  Expr resolved(const Expr &value) const {
    return values.control.resolve(value,
                                  values.control.loops().getLoopFor(instruction.getParent()));
  }

  // An address in shared memory has 32 bits in PTX. As a sum in 64, it is an offset from its array.
  static void widenAddress(const Expr &address, Access &access) {
    if (const LinearForm form = linearize(address, Overflow::Ignored);
        access.base && access.base->op() == Op::Object && form.factorOf(*access.base) == 1 &&
        linearize(address, Overflow::Respected).factorOf(*access.base) != 1)
      access.address = form.toExpr();
  }

  void locateInPtx(Access &access, bool isGeneric) {
    const Expr address = resolved(access.address);
    if (access.space == Space::Global && !values.objects.baseOf(address))
      values.objects.presumePointerIn(address);
    locate(access, isGeneric);
    widenAddress(address, access);
  }

  void locate(Access &access, bool isGeneric) {
    access.base = values.objects.baseOf(resolved(access.address));
    access.mayFollowPointer =
        access.writes() && values.objects.mayFollowPointer(resolved(access.address));
    if (access.base && isGeneric)
      access.space = values.objects.spaceOf(*access.base);
    if (!access.base && access.address.dependsOn(source::Object) && isGeneric)
      access.unknownReason = {Why::EitherSpace};
    if (access.base && isGeneric && values.objects.mayLeadToVariable(*access.base)) {
      access.base.reset();
      access.unknownReason = {Why::PointerToVariable};
    }
  }

  // Each lane of a generic access goes to the space that its own pointer is in.
  void addForEachSpace(const FoundAccess &found, unsigned choices) {
    const Expr address = resolved(found.access.address);
    const std::vector<Expr> selects =
        found.access.unknownReason.why == Why::EitherSpace && choices > 0
            ? nodesOf(address, Op::Select)
            : std::vector<Expr>();
    const auto choice = llvm::find_if(selects, [&](const Expr &select) {
      return select.dependsOn(source::Object) &&
             (values.objects.baseOf(select[1]) || values.objects.baseOf(select[2]));
    });
    if (choice == selects.end())
      return effects.accesses.push_back(found);
    for (const bool holds : {true, false}) {
      FoundAccess arm = found;
      Access &access = arm.access;
      access.address = substitute(address, {{*choice, (*choice)[holds ? 1 : 2]}});
      access.guard = both(access.guard, holds ? (*choice)[0] : negation((*choice)[0]));
      access.unknownReason = {};
      locate(access, true);
      if (access.isAtomic() || (*choice)[0].dependsOn(source::Thread | source::Lane))
        access.doubt = {Why::TwoSpaces};
      addForEachSpace(arm, choices - 1);
    }
  }

  FoundAccess prototype(const llvm::Value *pointer, Operation operation, bool isVolatile = false) {
    FoundAccess found{{.operation = operation,
                       .hint = isVolatile ? CacheHint::L2Only : CacheHint::None,
                       .address = values.of(pointer)}};
    const bool isShared =
        pointer->getType()->getPointerAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_SHARED;
    found.access.space = isShared ? Space::Shared : Space::Global;
    if (opcode) {
      isVolatile = opcode->hasAny({"volatile", "relaxed", "acquire", "release"});
      locateInPtx(found.access, applyOpcode(*opcode, found.access));
    } else {
      locate(found.access, !isShared);
    }
    if (isInOtherBlock(pointer))
      found.access.payload = payload::RemoteShared();
    const auto *argument = llvm::dyn_cast<llvm::Argument>(llvm::getUnderlyingObject(pointer, 0));
    found.facts = {.mayFuse = !isVolatile && found.access.space != Space::Local &&
                              found.access.space != Space::Constant,
                   .isRestrict = argument != nullptr && argument->hasNoAliasAttr(),
                   .isOfPtx = opcode.has_value(),
                   .stretch = found.access.space == Space::Global ? stretchOf(instruction) : 0};
    return found;
  }

  // No instruction is wider than its alignment.
  void addPieces(const FoundAccess &whole, uint64_t bytes, uint64_t alignment,
                 uint64_t used = ~uint64_t{0}, uint64_t widest = ~uint64_t{0}) {
    widest =
        std::min(widest, whole.access.space == Space::Global ? widestGlobal : UsualWidestAccess);
    for (uint64_t offset = 0; offset < bytes;) {
      const uint64_t aligned = llvm::MinAlign(alignment, offset);
      const uint64_t width = std::min({aligned, widest, std::bit_floor(bytes - offset)});
      if (offset >= 64 || lowBits(used >> offset, width) != 0) {
        FoundAccess &piece = effects.accesses.emplace_back(whole);
        piece.access.address = whole.access.address + static_cast<int64_t>(offset);
        piece.access.bytes = width;
        piece.access.site = {.offset = static_cast<int64_t>(offset)};
        piece.facts.alignment = aligned;
      }
      offset += width;
    }
  }

  void addLoad(const llvm::LoadInst &load) {
    FoundAccess whole = prototype(load.getPointerOperand(), Operation::Load, !load.isSimple());
    if (values.objects.isParameterField(whole.access.address))
      return;
    if (whole.access.base && values.objects.isReadOnlyTable(*whole.access.base))
      whole.access.hint = CacheHint::ReadOnly;
    if (load.hasMetadata(llvm::LLVMContext::MD_invariant_load)) {
      whole.access.hint = CacheHint::ReadOnly;
      whole.facts.mayFuse =
          load.getType()->isVectorTy(); // to nvcc each __ldg is an instruction apart
    }
    const uint64_t bytes = sizeOf(&load);
    const uint64_t used = usedBytes(load, bytes);
    const auto usedCount = static_cast<uint64_t>(std::popcount(used));
    const bool isNarrowed =
        whole.facts.mayFuse && bytes <= 64 && 4 * usedCount < 3 * bytes && bytes >= 8;
    addPieces(whole, bytes, load.getAlign().value(), isNarrowed ? used : ~uint64_t{0},
              isNarrowed ? std::max(4U, load.getType()->getScalarSizeInBits() / 8) : widestGlobal);
  }

  // Where match.any has picked one lane for each value of an index, no two lanes have one address.
  bool isByElectedLanes(const Expr &address) {
    const std::vector<Expr> indices = dataNodesOf(address);
    return llvm::any_of(nodesOf(values.control.reaches(instruction.getParent()), Op::Peers),
                        [&](const Expr &peers) {
                          const std::vector<Expr> matched = dataNodesOf(peers[0]);
                          return llvm::all_of(indices, [&](const Expr &index) {
                            return llvm::is_contained(matched, index);
                          });
                        });
  }

  void addAtomic(const llvm::Value *pointer, const llvm::Value *operand,
                 const llvm::AtomicRMWInst *update, SwapLoop swapLoop = SwapLoop::None) {
    Access access = prototype(pointer, Operation::Atomic).access;
    access.bytes = sizeOf(operand);
    const bool isSwap = update == nullptr || update->getOperation() == llvm::AtomicRMWInst::Xchg;
    // ptxas makes a reduction only where the instruction itself says `.global`.
    if (!isSwap && access.space == Space::Global && instruction.use_empty() &&
        (!opcode || opcode->has("global")))
      access.operation = Operation::Reduction;
    const bool isWord = !isSwap && operand->getType()->isIntegerTy(32);
    const bool isAddition = !isSwap && update->getOperation() == llvm::AtomicRMWInst::Add;
    const auto *amount = llvm::dyn_cast<llvm::ConstantInt>(operand);
    // Shared memory counts the lanes of an increment itself. Where the compiler sees that all lanes
    // have one address, it lets one lane act for the warp.
    const bool isIncrement = access.space == Space::Shared && isWord && isAddition &&
                             amount != nullptr && amount->isOne() && instruction.use_empty();
    const bool isUniform =
        !access.address.dependsOn(source::Thread | source::Data) && access.address.loops() == 0;
    const bool wraps = !isSwap && llvm::is_contained({llvm::AtomicRMWInst::UIncWrap,
                                                      llvm::AtomicRMWInst::UDecWrap},
                                                     update->getOperation());
    payload::Atomic atomic{.addsFloats = !isSwap && update->isFloatingPointOperation(),
                           .swapLoop = swapLoop};
    if (isIncrement || isByElectedLanes(access.address) ||
        (isUniform && !wraps && (isWord || (isAddition && amount != nullptr))))
      atomic.collisions = Collisions::Combine;
    else if (access.space == Space::Shared && !isSwap && !isWord)
      atomic.collisions = Collisions::Retry;
    if (access.is<payload::RemoteShared>())
      access.doubt = {Why::RemoteAtomic};
    else
      access.payload = atomic;
    effects.accesses.push_back({std::move(access)});
  }

  void addSwap(const llvm::AtomicCmpXchgInst &swap) {
    const Expr address = values.of(swap.getPointerOperand());
    const SwapLoop loop = swapLoopOf(swap);
    // Values that follow from a thread's number come in order, and not as if drawn.
    const auto isOtherData = [&](const Expr &load) { return load[0] != address; };
    const bool isInOrder =
        loop == SwapLoop::Settles &&
        llvm::none_of(nodesOf(values.of(swap.getNewValOperand()), Op::Loaded), isOtherData);
    addAtomic(swap.getPointerOperand(), swap.getNewValOperand(), nullptr,
              isInOrder ? SwapLoop::None : loop);
    if (auto *atomic = effects.accesses.back().access.as<payload::Atomic>())
      atomic->isRepeated = loop != SwapLoop::None;
  }

  void addBlockOperation(const llvm::MemIntrinsic &operation) {
    const auto *length = llvm::dyn_cast<llvm::ConstantInt>(operation.getLength());
    const auto add = [&](const llvm::Value *pointer, Operation direction,
                         llvm::MaybeAlign alignment) {
      FoundAccess whole = prototype(pointer, direction, operation.isVolatile());
      if (values.objects.isParameterField(whole.access.address))
        return;
      const uint64_t bytes = length != nullptr ? length->getZExtValue() : 1;
      if (length == nullptr || bytes / alignment.valueOrOne().value() > MaxCopyPieces) {
        whole.access.unknownReason = {Why::BlockOperation};
        effects.accesses.push_back(whole);
      } else {
        addPieces(whole, bytes, alignment.valueOrOne().value());
      }
    };
    if (const auto *copy = llvm::dyn_cast<llvm::MemTransferInst>(&operation))
      add(copy->getRawSource(), Operation::Load, copy->getSourceAlign());
    add(operation.getRawDest(), Operation::Store, operation.getDestAlign());
  }

  void addPtx(const PtxCall &call) {
    llvm::StringRef name = call.opcode.text;
    const Effect kind = effectOfInstruction(name);
    effects.isBarrier = kind == Effect::Barrier;
    effects.tensor = tensorWorkOf(call.opcode);
    if (name.consume_front(UnreadablePrefix))
      return addUnknown(
          {name.starts_with("bra") ? Why::BranchOutOfPtx : Why::UnreadablePtx, name.str()});
    if (kind == Effect::None || kind == Effect::Barrier || kind == Effect::Product)
      return;
    const std::optional<std::vector<PtxAccess>> accesses = accessesOf(call, values);
    if (!accesses)
      return addUnknown({Why::UnknownPtxInstruction, name.str()});
    for (PtxAccess decoded : *accesses) {
      Access &access = decoded.access;
      if (access.space == Space::Texture)
        access.bytes = 4 * usedComponents(call.call);
      else if (access.space != Space::Surface)
        locateInPtx(access, decoded.isGeneric);
      if (access.operation == Operation::Reduction && access.space != Space::Global)
        access.operation = Operation::Atomic;
      if (Tile *tile = access.tile())
        settleTile(*tile, access);
      if (decoded.fragment)
        addAll(accessesOf(*decoded.fragment, access));
      else
        effects.accesses.push_back({access});
    }
  }

  void settleTile(Tile &tile, Access &access) const {
    // A map that is passed by value has its handle in its first word.
    if (tile.map)
      tile.map = values.objects.parameterAt(*tile.map, Int64).value_or(*tile.map);
    // A descriptor is put together from the address of its array.
    if (const std::vector<Expr> arrays = access.is<payload::GroupOperand>()
                                             ? nodesOf(resolved(access.address), Op::Object)
                                             : std::vector<Expr>();
        !arrays.empty())
      access.base = arrays[0];
  }

  void addAll(std::vector<Access> accesses) {
    for (Access &access : accesses)
      effects.accesses.push_back({std::move(access)});
  }

  // llvm.nvvm.wmma.m16n16k16.load.a.row.stride.f16(pointer, pitch)
  void addTensorIntrinsic(const llvm::CallBase &call, llvm::StringRef name, Effect kind) {
    const PtxOpcode words(name);
    if (kind == Effect::Product) {
      effects.tensor = tensorWorkOf(words);
      return;
    }
    const llvm::Value *last = call.getArgOperand(call.arg_size() - 1);
    const Fragment fragment =
        fragmentOf(words, words.has("stride") ? std::optional(values.of(last)) : std::nullopt);
    const Operation operation = kind == Effect::FragmentLoad ? Operation::Load : Operation::Store;
    addAll(accessesOf(fragment, prototype(call.getArgOperand(0), operation).access));
  }

  // llvm.nvvm.cp.async.cg.shared.global.16
  void addAsyncCopy(const llvm::CallBase &call, llvm::StringRef name) {
    Access from = prototype(call.getArgOperand(1), Operation::Load).access;
    Access to = prototype(call.getArgOperand(0), Operation::Store).access;
    from.hint = to.hint = name.contains(".cg.") ? CacheHint::L2Only : CacheHint::None;
    makeAsyncCopy(name.contains(".16")  ? 16
                  : name.contains(".8") ? 8
                                        : 4,
                  call.arg_size() > 2 ? std::optional(values.of(call.getArgOperand(2)))
                                      : std::nullopt,
                  from, to);
    addAll({from, to});
  }

  void addIntrinsic(const llvm::CallBase &call, llvm::StringRef name) {
    const bool isPtx = name.consume_front("llvm.nvvm.");
    const Effect kind = isPtx ? effectOfInstruction(name) : Effect::Unknown;
    const auto *intrinsic = llvm::cast<llvm::IntrinsicInst>(&call);
    // LLVM knows which of its own touch no memory, or only pretend to.
    const bool isHarmless =
        kind == Effect::None || call.doesNotAccessMemory() ||
        (!isPtx && (intrinsic->isAssumeLikeIntrinsic() || call.onlyAccessesInaccessibleMemory() ||
                    name.starts_with("llvm.stack") || name.ends_with("trap")));
    if (kind == Effect::Barrier)
      effects.isBarrier = true;
    else if (llvm::is_contained({Effect::Product, Effect::FragmentLoad, Effect::FragmentStore},
                                kind))
      addTensorIntrinsic(call, name, kind);
    else if (kind == Effect::AsyncCopy && call.arg_size() >= 2)
      addAsyncCopy(call, name);
    else if (kind == Effect::Atomic && call.arg_size() >= 2)
      addAtomic(call.getArgOperand(0), call.getArgOperand(1), nullptr);
    else if (!isHarmless)
      addUnknown({Why::UnknownInstruction, name.str()});
  }

  void addLibdeviceCall(const llvm::CallBase &call, llvm::StringRef name) {
    if (!call.doesNotAccessMemory())
      return addUnknown({Why::LibraryPointer, name.str()});
    if (readsCoefficients(name))
      addAll(coefficientLoads(name, values.of(call.getArgOperand(call.arg_size() - 1)),
                              values.objects.coefficientTable(), values.identityOf(&call)));
  }

  void addStackAccess(CallEdge edge) {
    effects.accesses.push_back(
        {{.space = Space::Local,
          .operation = edge == CallEdge::Entry ? Operation::Store : Operation::Load,
          .base = values.objects.callStack(),
          .address = values.objects.callStack(),
          .unknownReason = {Why::CallStack}}});
  }

  void addCall(const llvm::CallBase &call) {
    if (const std::optional<PtxCall> ofPtx = PtxCall::of(call))
      return addPtx(*ofPtx);
    if (const std::optional<CallEdge> edge = edgeAt(call))
      return addStackAccess(*edge);
    const llvm::Function *callee = call.getCalledFunction();
    if (callee == nullptr)
      return addUnknown({Why::IndirectCall});
    const llvm::StringRef name = callee->getName();
    if (callee->isIntrinsic()) {
      addIntrinsic(call, name);
    } else if (!callee->isDeclaration()) {
      if (touchesMemory(*callee))
        addUnknown(
            {call.hasFnAttr("recursive") ? Why::RecursiveCall : Why::LargeCall, shortNameOf(name)});
    } else if (name == "malloc" || name == "free") {
      addUnknown({Why::Heap, name.str()});
    } else if (name.contains("cuda") && name.contains("LaunchDevice")) {
      addUnknown({Why::DeviceLaunch});
    } else if (name.starts_with("__nv_") && !name.ends_with("_impl")) {
      addLibdeviceCall(call, name);
    } else if (!name.contains("GetParameterBuffer") &&
               !llvm::is_contained({"vprintf", "__assertfail"}, name)) {
      addUnknown({Why::MissingBody, shortNameOf(name)});
    }
  }

  void addUnknown(Reason reason) {
    effects.accesses.push_back({{.unknownReason = std::move(reason)}});
  }

  const llvm::Instruction &instruction;
  Values &values;
  uint64_t widestGlobal;
  std::optional<PtxOpcode> opcode; // if it is a load, a store or an atomic of PTX
  MemoryEffects effects;
};

} // namespace

MemoryEffects memoryEffectsOf(const llvm::Instruction &instruction, Values &values,
                              uint64_t widestGlobal) {
  return Finder(instruction, values, widestGlobal).find();
}

} // namespace warplint
