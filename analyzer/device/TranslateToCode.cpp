#include "analyzer/device/TranslateToCode.h"

#include "analyzer/device/Calls.h"
#include "analyzer/device/CodeOfCalls.h"
#include "analyzer/device/CodeOfValues.h"
#include "analyzer/semantics/Semantics.h"

#include "analyzer/device/Libdevice.h"
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>

namespace warplint {
namespace {

using Kind = CodeStep::Kind;
using llvm::dyn_cast;
using llvm::isa;

constexpr unsigned MostInstructions = 40'000;
constexpr uint64_t LongestCopy = 1024;

// Each after those that lead to it, with the blocks of a loop together.
std::vector<const llvm::BasicBlock *> inOrderOfRejoining(const llvm::Function &function,
                                                         const llvm::LoopInfo &loops) {
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> positions;
  std::map<std::vector<unsigned>, const llvm::BasicBlock *> byPath;
  for (const llvm::BasicBlock *block : llvm::ReversePostOrderTraversal(&function)) {
    std::vector<unsigned> path = {positions.try_emplace(block, positions.size()).first->second};
    for (const llvm::Loop *loop = loops.getLoopFor(block); loop != nullptr;
         loop = loop->getParentLoop())
      path.insert(path.begin(), positions.lookup(loop->getHeader()));
    if (!ControlFlow::isDeadEnd(block))
      byPath.emplace(std::move(path), block);
  }
  const auto blocks = llvm::make_second_range(byPath);
  return {blocks.begin(), blocks.end()};
}

std::pair<CodeStep::AtomicForm, Op> formOf(const llvm::AtomicRMWInst &update) {
  using enum CodeStep::AtomicForm;
  using Update = llvm::AtomicRMWInst;
  static const std::map<Update::BinOp, Op> ops = {
      {Update::Add, Op::Add},   {Update::Sub, Op::Sub},   {Update::And, Op::And},
      {Update::Or, Op::Or},     {Update::Xor, Op::Xor},   {Update::Max, Op::SMax},
      {Update::Min, Op::SMin},  {Update::UMax, Op::UMax}, {Update::UMin, Op::UMin},
      {Update::FAdd, Op::FAdd}, {Update::FSub, Op::FSub}, {Update::FMax, Op::FMax},
      {Update::FMin, Op::FMin}};
  const Update::BinOp kind = update.getOperation();
  if (ops.contains(kind) && scalarTypeOf(*update.getType()))
    return {Operation, ops.at(kind)};
  return {kind == Update::Xchg       ? Exchange
          : kind == Update::UIncWrap ? Increment
          : kind == Update::UDecWrap ? Decrement
                                     : Unmodelled,
          Op::Constant};
}

class Translator : ValueTranslator {
public:
  Translator(const llvm::Function &function, const TreeNotes &notes, Values &values, Kernel &kernel)
      : ValueTranslator(function.getDataLayout(), values, kernel), function(function), notes(notes),
        kernel(kernel), code(kernel.code) {}

  void translate() {
    const std::vector<const llvm::BasicBlock *> order =
        inOrderOfRejoining(function, values.control.loops());
    for (const llvm::BasicBlock *block : order)
      numbers.try_emplace(block, numbers.size());
    for (const llvm::BasicBlock *block : order) {
      code.blocks.push_back({.first = static_cast<Register>(code.steps.size())});
      ofBlock.clear();
      if (block->isEntryBlock())
        fillStructures();
      for (const llvm::Instruction &instruction : *block)
        if (!instruction.isTerminator())
          translated[&instruction] = registersOf(instruction);
      addEdges(*block, code.blocks.back());
      code.blocks.back().end = code.steps.size();
      if (const auto cost = notes.costs.find(block); cost != notes.costs.end())
        code.blocks.back().cost = cost->second;
    }
    // A block's merges exist only now.
    for (const auto &[phi, from, edge, incoming] : arrivals)
      for (const auto [merge, value] : llvm::zip(translated.lookup(phi), incoming))
        code.blocks[from].edges[edge].merges.emplace_back(merge, value);
    code.loops.resize(kernel.loops.size());
    for (const auto &[loop, index] : notes.loops)
      code.loops[index] = {numbers.lookup(loop->getLoopPreheader()),
                           numbers.lookup(loop->getHeader())};
  }

private:
  // A structure that is passed by value is memory too, to whatever indexes it.
  void fillStructures() {
    for (const auto [index, parameter] : llvm::enumerate(kernel.parameters))
      if (parameter.argument < function.arg_size() &&
          function.getArg(parameter.argument)->hasByValAttr())
        if (const Expr start = values.of(function.getArg(parameter.argument)); llvm::any_of(
                kernel.accesses, [&](const Access &access) { return access.base == start; }))
          writer.add(Kind::Store, parameter.type,
                     {offsetBy(writer.write(start), parameter.offset),
                      writer.write(kernel.parameter(index))});
  }

  void addEdges(const llvm::BasicBlock &block, CodeBlock &made) {
    const auto add = [&](const llvm::BasicBlock *to, uint64_t selected) {
      if (!numbers.contains(to))
        return;
      for (const llvm::PHINode &phi : to->phis())
        arrivals.push_back({&phi, numbers.lookup(&block), made.edges.size(),
                            of(phi.getIncomingValueForBlock(&block))});
      made.edges.push_back({numbers.lookup(to), selected});
    };
    const llvm::Instruction *last = block.getTerminator();
    if (const auto *choice = dyn_cast<llvm::SwitchInst>(last)) {
      for (const auto &arm : choice->cases())
        add(arm.getCaseSuccessor(), arm.getCaseValue()->getValue().getLimitedValue());
      add(choice->getDefaultDest(), 0);
    } else {
      for (unsigned index = 0; index < last->getNumSuccessors(); ++index)
        add(last->getSuccessor(index), 1);
    }
    if (made.edges.size() > 1)
      made.selector = scalar(last->getOperand(0));
  }

  // For those of the instruction's accesses that write, or that do not.
  void request(const llvm::Instruction &instruction, std::optional<bool> writes,
               llvm::ArrayRef<Register> operands) {
    bool isIssued = false;
    for (const size_t index : notes.accesses.lookup(&instruction))
      if (Access &access = kernel.accesses[index];
          access.writes() == writes.value_or(access.writes())) {
        access.site = {static_cast<uint32_t>(code.siteBlocks.size()),
                       access.site.value_or(AccessSite()).offset};
        isIssued = true;
      }
    if (!isIssued)
      return;
    writer.add(Kind::Request, Int64, operands, code.siteBlocks.size());
    code.siteBlocks.push_back(code.blocks.size() - 1);
  }

  // Returns whether the call is a sine or a cosine that reads its table.
  bool requestCoefficients(const llvm::CallBase &call) {
    const llvm::StringRef name = call.getCalledOperand()->getName();
    if (!readsCoefficients(name) || !notes.accesses.contains(&call) ||
        kernel.accesses[notes.accesses.lookup(&call).front()].unknownReason)
      return false;
    const Expr argument = writer.leafOf(scalar(call.getArgOperand(call.arg_size() - 1)));
    request(call, false,
            writer.write(values.objects.coefficientTable() + coefficientOffset(name, argument)));
    return true;
  }

  Registers registersOf(const llvm::Instruction &instruction) {
    Registers registers;
    if (isa<llvm::PHINode>(instruction)) {
      for (const Part &part : partsOf(instruction))
        registers.push_back(writer.add(Kind::Merge, part.type));
      return registers;
    }
    if (isa<llvm::AllocaInst>(instruction))
      return {writer.write(values.of(&instruction))};
    if (const auto *call = dyn_cast<llvm::CallBase>(&instruction))
      return ofCall(*call);
    if (instruction.mayReadOrWriteMemory())
      return ofAccess(instruction);
    if (const auto *element = dyn_cast<llvm::GEPOperator>(&instruction);
        element != nullptr && element->getType()->isPointerTy())
      return {ofElementPointer(*element)};
    std::optional<Registers> result = rearranged(instruction);
    result = result ? result : computed(instruction);
    return result ? *result : opaque(instruction, instruction.getOpcodeName());
  }

  Registers ofAccess(const llvm::Instruction &instruction) {
    if (isa<llvm::FenceInst, llvm::VAArgInst>(instruction))
      return opaque(instruction, "");
    const auto *store = dyn_cast<llvm::StoreInst>(&instruction);
    const llvm::Value *pointer = instruction.getOperand(store != nullptr ? 1 : 0);
    const Register address = scalar(pointer);
    request(instruction, std::nullopt, address);
    if (const auto *swap = dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
      const Registers expected = of(swap->getCompareOperand());
      if (expected.size() > 1)
        return writer.add(Kind::Forget, Int64, address), opaque(instruction, "");
      const Register old = writer.add(Kind::Swap, writer.typeOf(expected[0]),
                                      {address, scalar(swap->getNewValOperand()), expected[0]});
      return {old, writer.binary(Op::Eq, old, expected[0])};
    }
    const auto *update = dyn_cast<llvm::AtomicRMWInst>(&instruction);
    const Registers given = isa<llvm::LoadInst>(instruction)
                                ? Registers()
                                : of(instruction.getOperand(store != nullptr ? 0 : 1));
    Registers results;
    for (const auto &[type, offset] :
         partsOf(store != nullptr ? *store->getValueOperand() : instruction)) {
      const std::optional<Expr> field =
          given.empty() && !notes.accesses.contains(&instruction)
              ? values.objects.parameterAt(values.of(pointer) + offset, type)
              : std::nullopt;
      if (field)
        results.push_back(writer.write(*field));
      else if (given.empty())
        results.push_back(writer.add(Kind::Load, type, offsetBy(address, offset)));
      else if (update == nullptr)
        results.push_back(
            writer.add(Kind::Store, type, {offsetBy(address, offset), given[results.size()]}));
      else
        results.push_back(
            writer.add(Kind::Update, type, {offsetBy(address, offset), given[results.size()]},
                       static_cast<uint64_t>(formOf(*update).first), formOf(*update).second));
    }
    return results;
  }

  void addBlockOperation(const llvm::MemIntrinsic &operation) {
    const auto *length = dyn_cast<llvm::ConstantInt>(operation.getLength());
    const auto *copy = dyn_cast<llvm::MemTransferInst>(&operation);
    const Register to = scalar(operation.getRawDest());
    const Register from = scalar(operation.getArgOperand(1));
    if (copy != nullptr)
      request(operation, false, from);
    request(operation, true, to);
    if (length == nullptr || length->getZExtValue() > LongestCopy) {
      writer.add(Kind::Forget, Int64, to);
      return;
    }
    const uint64_t bytes = llvm::MinAlign(
        llvm::MinAlign(4, length->getZExtValue()),
        llvm::MinAlign(operation.getDestAlign().valueOrOne().value(),
                       copy != nullptr ? copy->getSourceAlign().valueOrOne().value() : 4));
    const Type type = {static_cast<uint8_t>(8 * bytes)};
    Registers words;
    for (int64_t offset = 0; offset < length->getSExtValue();
         offset += static_cast<int64_t>(bytes)) {
      const std::optional<Expr> field =
          copy != nullptr
              ? values.objects.parameterAt(values.of(copy->getRawSource()) + offset, type)
              : std::nullopt;
      words.push_back(field             ? writer.write(*field)
                      : copy != nullptr ? writer.add(Kind::Load, type, offsetBy(from, offset))
                                        : writer.binary(Op::Mul, writer.reinterpret(from, type),
                                                        writer.constant(0x01010101, type)));
    }
    for (const auto [index, word] : llvm::enumerate(words))
      writer.add(Kind::Store, type, {offsetBy(to, static_cast<int64_t>(index * bytes)), word});
  }

  // What it does to memory is in its accesses.
  void addEffectsOf(const llvm::CallBase &call) {
    const std::optional<PtxCall> instruction = PtxCall::of(call);
    for (const size_t index : notes.accesses.lookup(&call)) {
      Access &access = kernel.accesses[index];
      access.site.reset();
      if (access.isRestOfCall())
        request(call, std::nullopt, {});
      const bool isNamed =
          access.base && (access.base->op() == Op::Parameter || access.base->op() == Op::Object) &&
          nodesOf(access.address, Op::Select).empty();
      if (!access.isDescribed() || (access.writes() && !access.isImage()))
        writer.add(Kind::Forget, Int64, isNamed ? writer.write(*access.base) : NoRegister);
      if (!instruction || !access.is<payload::Texel>() ||
          instruction->opcode.hasAny({"a1d", "a2d"}))
        continue;
      Registers coordinates;
      for (const llvm::Value *coordinate :
           instruction->operand(access.writes() ? 0 : 1).drop_front().take_front(3))
        coordinates.push_back(writer.reinterpret(scalar(coordinate), Int32));
      request(call, std::nullopt, coordinates);
    }
  }

  // The channels that tex1Dfetch, tex1D or tex2D gives: tex.2d.v4.u32.f32 {...}, [texture, {x, y}]
  std::optional<Registers> fetchedTexel(const llvm::CallBase &call, const Parts &channels) {
    const std::optional<PtxCall> fetch = PtxCall::of(call);
    if (!fetch || fetch->opcode.text.contains("f16") || fetch->operand(1).size() < 2 ||
        call.arg_size() != fetch->operand(1).size() ||
        !(fetch->opcode.text.starts_with("tex.1d.v4.") ||
          fetch->opcode.text.starts_with("tex.2d.v4.")))
      return std::nullopt;
    const bool areFloats = fetch->opcode.lastType().isFloat();
    Registers operands = {scalar(fetch->operand(1)[0])};
    for (const llvm::Value *coordinate : fetch->operand(1).drop_front().take_front(2))
      operands.push_back(writer.reinterpret(scalar(coordinate), areFloats ? Float32 : Int32));
    Registers values;
    for (const Part &channel : channels)
      values.push_back(writer.reinterpret(writer.add(Kind::Fetch, Int32, operands, values.size(),
                                                     areFloats ? Op::Floor : Op::Constant),
                                          channel.type));
    return values;
  }

  Registers ofCall(const llvm::CallBase &call) {
    if (const auto *operation = dyn_cast<llvm::MemIntrinsic>(&call)) {
      addBlockOperation(*operation);
      return {};
    }
    if (!requestCoefficients(call) && !edgeAt(call))
      addEffectsOf(call);
    const Parts parts = partsOf(call);
    if (std::optional<Registers> texel = fetchedTexel(call, parts))
      return *texel;
    if (llvm::all_of(call.args(), [](const llvm::Value *one) {
          return scalarTypeOf(*one->getType()).has_value();
        })) {
      Registers arguments;
      for (const llvm::Value *argument : call.args())
        arguments.push_back(scalar(argument));
      if (std::optional<Registers> results =
              codeOfCall(call, arguments, parts.empty() ? Int32 : parts[0].type, writer);
          results && results->size() >= parts.size())
        return Registers(llvm::ArrayRef(*results).take_front(parts.size()));
    }
    return opaque(call, call.doesNotAccessMemory() && !call.isConvergent()
                            ? call.getCalledOperand()->getName()
                            : "");
  }

  // The values that an edge hands to a phi.
  struct Arrival {
    const llvm::PHINode *phi;
    uint32_t from;
    size_t edge;
    Registers values;
  };

  const llvm::Function &function;
  const TreeNotes &notes;
  Kernel &kernel;
  KernelCode &code;
  llvm::DenseMap<const llvm::BasicBlock *, uint32_t> numbers;
  std::vector<Arrival> arrivals;
};

} // namespace

void translateToCode(const llvm::Function &function, const TreeNotes &notes, Values &values,
                     Kernel &kernel) {
  const auto isBeyondUs = [](const llvm::Instruction &instruction) {
    const auto *call = dyn_cast<llvm::CallBase>(&instruction);
    return isa<llvm::IndirectBrInst>(instruction) ||
           (call != nullptr && (call->isTerminator() || synchronizesOtherwise(*call)));
  };
  kernel.code = {}; // it may have been derived from another compiler's code before
  if (function.getInstructionCount() <= MostInstructions &&
      llvm::none_of(llvm::instructions(function), isBeyondUs))
    return Translator(function, notes, values, kernel).translate();
  for (Access &access : kernel.accesses)
    access.site.reset();
}

} // namespace warplint
