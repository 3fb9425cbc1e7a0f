#include "analyzer/device/Values.h"

#include "analyzer/device/Broadcasts.h"
#include "analyzer/device/Calls.h"
#include "analyzer/device/ExprAlgebra.h"
#include "analyzer/device/Halves.h"
#include "analyzer/device/Libdevice.h"
#include "analyzer/device/WarpPrimitives.h"
#include "analyzer/device/ptx/InstructionTable.h"

#include "analyzer/device/ElementOffset.h"
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace warplint {
namespace {

using llvm::Instruction;

// Bounds the recursion of everything that walks an Expr.
constexpr unsigned MaxHeight = 5000;

bool isScalar(const llvm::Type *type) { return scalarTypeOf(*type).has_value(); }

// LLVM writes `(x & ~3) + 3` as `x | 3`, which hides that it is the neighbour of `(x & ~3) + 2`.
const llvm::Value *startOfGroup(const llvm::Operator &last, const llvm::DataLayout &layout) {
  using namespace llvm::PatternMatch;
  const llvm::Value *whole = last.getOperand(0);
  const llvm::APInt *low = nullptr;
  if (!match(&last, m_Or(m_Value(), m_LowBitMask(low))) || llvm::isa<llvm::Constant>(whole))
    return nullptr;
  for (const llvm::User *user : whole->users())
    if (const llvm::APInt *mask = nullptr;
        match(user, m_And(m_Specific(whole), m_APInt(mask))) && !mask->intersects(*low) &&
        (*mask | *low | llvm::computeKnownBits(whole, layout).Zero).isAllOnes())
      return user;
  return nullptr;
}

} // namespace

Values::Values(llvm::Function &function, Kernel &kernel)
    : objects(function, kernel),
      control(function, [this](const llvm::Value *value) { return of(value); }),
      layout(function.getDataLayout()), kernel(kernel) {}

unsigned Values::identityOf(const llvm::Value *value) {
  return identities.try_emplace(value, 16 * (identities.size() + 1)).first->second;
}

Expr Values::of(const llvm::Value *value) {
  if (const auto found = translated.find(value); found != translated.end())
    return found->second;
  Expr expr = translate(value);
  if (expr.height() > MaxHeight)
    expr = unknowable(Op::Opaque, expr.type(), {laneNumber()}, identityOf(value),
                      "a chain of over 5000 operations");
  if (value->getType()->isPointerTy() && isData(expr.op()))
    objects.notePointer(expr);
  return translated.insert_or_assign(value, expr).first->second;
}

// PTX may pass a float as its bits, and a bool as a byte.
std::optional<Expr> Values::translateArgument(const llvm::Argument &argument) const {
  const Type type = typeOf(argument.getType());
  for (const auto [index, parameter] : llvm::enumerate(kernel.parameters))
    if (parameter.argument == argument.getArgNo() &&
        (parameter.type.bits == type.bits || parameter.type == Bool))
      return convert(parameter.type == Bool ? Op::ZExt : Op::Reinterpret, kernel.parameter(index),
                     type);
  return std::nullopt;
}

Expr Values::translate(const llvm::Value *value) {
  const Type type = typeOf(value->getType());
  if (const std::optional<Expr> address = objects.addressOf(value))
    return *address;
  if (const auto *function = llvm::dyn_cast<llvm::Function>(value))
    return Expr(
        {.op = Op::Named,
         .type = type,
         .operands = {constant(addressOfFunction(*function), type)},
         .name = llvm::StringRef(llvm::demangle(function->getName())).rsplit('(').first.str()});
  if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(value))
    return translateLoad(*load);
  if (const auto *phi = llvm::dyn_cast<llvm::PHINode>(value))
    return control.valueOfPhi(*phi);
  if (llvm::isa<llvm::UndefValue, llvm::ConstantPointerNull>(value))
    return constant(0, type);
  if (!isScalar(value->getType()))
    return unmodelled(value);
  if (const auto *integer = llvm::dyn_cast<llvm::ConstantInt>(value))
    return constant(integer->getZExtValue(), type);
  if (const auto *real = llvm::dyn_cast<llvm::ConstantFP>(value))
    return floatConstant(real->getValueAPF().convertToDouble(), type);
  if (const auto *argument = llvm::dyn_cast<llvm::Argument>(value))
    if (const std::optional<Expr> parameter = translateArgument(*argument))
      return *parameter;
  const auto *operation = llvm::dyn_cast<llvm::Operator>(value);
  const std::optional<Expr> result =
      operation != nullptr ? translateOperation(*operation) : std::nullopt;
  return result ? *result : unmodelled(value);
}

Expr Values::translateLoad(const llvm::LoadInst &load) {
  const Expr address = of(load.getPointerOperand());
  const Type type = typeOf(load.getType());
  if (const std::optional<Expr> parameter = objects.parameterAt(address, type);
      parameter && isScalar(load.getType()))
    return *parameter;
  const std::optional<Expr> base = objects.baseOf(address);
  if (const llvm::Value *sent =
          base && objects.spaceOf(*base) == Space::Shared ? broadcastTo(load, *this) : nullptr)
    return of(sent);
  std::vector<Expr> keys = {address};
  // The same address means another place in each thread's local memory, and each block's shared.
  if (base && objects.spaceOf(*base) == Space::Local)
    keys.insert(keys.end(), {threadIdx(0), threadIdx(1), threadIdx(2)});
  if (base && (objects.spaceOf(*base) == Space::Local || objects.spaceOf(*base) == Space::Shared))
    keys.insert(keys.end(), {blockIdx(0), blockIdx(1), blockIdx(2)});
  const std::string name = !base              ? "memory[...]"
                           : address == *base ? base->name() + "[0]"
                                              : base->name() + "[...]";
  return unknowable(Op::Loaded, type, std::move(keys), identityOf(&load), name);
}

Expr Values::translateElementPointer(const llvm::GEPOperator &element) {
  const ElementOffset offset(element, layout);
  Expr address = of(element.getPointerOperand());
  for (const auto &[index, scale] : offset.scales)
    address = address + resize(of(index), Int64, Op::SExt) * scale.getSExtValue();
  return address + offset.constant.getSExtValue();
}

std::optional<Expr> Values::translateElement(const llvm::Value *vector, uint64_t index,
                                             const llvm::Value *result) {
  const Type type = typeOf(result->getType());
  if (const auto *insert = llvm::dyn_cast<llvm::InsertElementInst>(vector))
    if (const auto *position = llvm::dyn_cast<llvm::ConstantInt>(insert->getOperand(2)))
      return position->equalsInt(index) ? of(insert->getOperand(1))
                                        : translateElement(insert->getOperand(0), index, result);
  const auto *load = llvm::dyn_cast<llvm::LoadInst>(vector);
  if (load == nullptr)
    return std::nullopt;
  const auto offset = static_cast<int64_t>(index * type.bits / 8);
  if (std::optional<Expr> parameter =
          objects.parameterAt(of(load->getPointerOperand()) + offset, type))
    return parameter;
  Expr::Parts parts = of(load).parts();
  parts.operands[0] = parts.operands[0] + offset;
  return unknowable(Op::Loaded, type, parts.operands, identityOf(result), parts.name);
}

std::optional<Expr> Values::translateOperation(const llvm::Operator &operation) {
  const Type type = typeOf(operation.getType());
  const auto operand = [&](unsigned index) { return of(operation.getOperand(index)); };
  if (const auto *element = llvm::dyn_cast<llvm::GEPOperator>(&operation))
    return translateElementPointer(*element);
  if (const auto *extract = llvm::dyn_cast<llvm::ExtractElementInst>(&operation))
    if (const auto *index = llvm::dyn_cast<llvm::ConstantInt>(extract->getIndexOperand()))
      return translateElement(extract->getVectorOperand(), index->getZExtValue(), extract);
  const auto *part = llvm::dyn_cast<llvm::ExtractValueInst>(&operation);
  const auto *call = llvm::dyn_cast<llvm::CallBase>(
      part != nullptr ? part->getAggregateOperand() : static_cast<const llvm::Value *>(&operation));
  if (const std::optional<PtxCall> instruction =
          call != nullptr ? PtxCall::of(*call) : std::nullopt)
    return translatePtx(*instruction, operation);
  if (const auto *intrinsic = llvm::dyn_cast_or_null<llvm::IntrinsicInst>(call))
    return part == nullptr || intrinsic->getCalledFunction()->getName().contains(".shfl.")
               ? translateIntrinsic(*intrinsic, part != nullptr ? part->getIndices()[0] : 0)
               : std::nullopt;
  if (!llvm::all_of(operation.operand_values(),
                    [](const llvm::Value *v) { return isScalar(v->getType()); }))
    return std::nullopt;
  const unsigned opcode = operation.getOpcode();
  if (opcode == Instruction::Select)
    return select(operand(0), operand(1), operand(2));
  if (opcode == Instruction::BitCast)
    return convert(Op::Reinterpret, operand(0), type);
  if (opcode == Instruction::IntToPtr && operand(0).type() == Int64)
    objects.notePointer(operand(0));
  // Of two equal readings, take the one that the operand's arithmetic distributes over.
  if (const auto *widening = llvm::dyn_cast<llvm::ZExtInst>(&operation);
      widening != nullptr && widening->hasNonNeg() && operand(0).parts().noWrap.asSigned)
    return convert(Op::SExt, operand(0), type);
  if (const auto *bits = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&operation);
      bits != nullptr && bits->isDisjoint() && type != Bool)
    return binary(Op::Add, operand(0), operand(1), {.asSigned = true, .asUnsigned = true});
  if (const llvm::Value *start = startOfGroup(operation, layout))
    return binary(Op::Add, of(start), operand(1), {.asSigned = true, .asUnsigned = true});
  ExprAlgebra algebra;
  if (const auto *wrapping = llvm::dyn_cast<llvm::OverflowingBinaryOperator>(&operation))
    algebra.noWrap = {wrapping->hasNoSignedWrap(), wrapping->hasNoUnsignedWrap()};
  return call != nullptr ? std::nullopt
                         : Semantics(algebra).valueOf(
                               operation, operandsOf(operation, operation.getNumOperands()), type);
}

std::vector<Expr> Values::operandsOf(const llvm::User &user, unsigned count) {
  std::vector<Expr> operands;
  operands.reserve(count);
  for (unsigned index = 0; index < count; ++index)
    operands.push_back(of(user.getOperand(index)));
  return operands;
}

Expr Values::translatePtx(const PtxCall &instruction, const llvm::Value &result) {
  const Type type = typeOf(result.getType());
  const Effect effect = effectOfInstruction(instruction.opcode.text);
  const unsigned identity = identityOf(&result);
  // A product has hundreds of inputs, and its sums steer no address.
  if (effect == Effect::Product || effect == Effect::GroupProduct)
    return unknowable(Op::DataFunction, type, {threadIdx(0), blockIdx(0)}, identity,
                      "a matrix product");
  std::vector<Expr> operands = operandsOf(instruction.call, instruction.call.arg_size());
  if (const std::optional<Expr> value = calculateWithHalves(instruction.opcode, operands))
    return convert(value->type().bits == type.bits ? Op::Reinterpret : Op::ZExt, *value, type);
  if (!instruction.call.doesNotAccessMemory())
    operands.push_back(laneNumber());
  if (effect == Effect::None || effect == Effect::Barrier)
    return unknownFunction(type, std::move(operands), identity,
                           "the PTX instruction " + instruction.opcode.text.str());
  return unknowable(effect == Effect::Unknown ? Op::DataFunction : Op::Loaded, type,
                    std::move(operands), identity, "memory[...]");
}

std::optional<Expr> Values::translateIntrinsic(const llvm::IntrinsicInst &call, unsigned result) {
  const auto argument = [&](unsigned index) { return of(call.getArgOperand(index)); };
  llvm::StringRef name = call.getCalledFunction()->getName();
  if (name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return specialRegister(name);
  if (name.consume_front("llvm.nvvm.shfl.")) {
    const unsigned first = name.consume_front("sync.") ? 1 : 0;
    const ShuffleSource source =
        shuffleSource(name.split('.').first, argument(first + 1), argument(first + 2));
    return result == 0 ? shuffle(argument(first), source) : negation(source.isOutside);
  }
  if (name.starts_with("llvm.nvvm.mapa"))
    return argument(0);
  if (name.consume_front("llvm.nvvm.isspacep."))
    if (const std::optional<Expr> base = objects.baseOf(argument(0)))
      return boolean(name.starts_with(nameOf(objects.spaceOf(*base)).substr(0, 5)));
  const Type type = typeOf(call.getType());
  if (call.getIntrinsicID() == llvm::Intrinsic::ptrmask)
    return binary(Op::And, argument(0), resize(argument(1), type, Op::SExt));
  const KnownFunction *function = findFunction(llvm::Intrinsic::getBaseName(call.getIntrinsicID()));
  if (function == nullptr || !isScalar(call.getArgOperand(0)->getType()))
    return std::nullopt;
  return Semantics(ExprAlgebra()).valueOf(*function, operandsOf(call, function->operands), type);
}

Expr Values::unmodelled(const llvm::Value *value) {
  const Type type = typeOf(value->getType());
  const auto *instruction = llvm::dyn_cast<Instruction>(value);
  if (instruction == nullptr)
    return unknowable(Op::Opaque, type, {}, identityOf(value), sourceNameOf(*value));
  const auto *call = llvm::dyn_cast<llvm::CallBase>(instruction);
  const llvm::Function *callee = call != nullptr ? call->getCalledFunction() : nullptr;
  std::string name =
      callee != nullptr ? shortNameOf(callee->getName()) : instruction->getOpcodeName();
  if (callee != nullptr && callee->isIntrinsic())
    name = callee->getName().str();
  // A vote or a reduction gives all lanes one answer.
  if (name.starts_with("llvm.nvvm.vote") || name.starts_with("llvm.nvvm.redux") ||
      name.starts_with("llvm.nvvm.barrier"))
    return unknowable(Op::Vote, type, {blockIdx(0)}, identityOf(value), "vote()");
  // The lanes that are there are those that agree on a value which all have.
  if (name == "llvm.nvvm.activemask")
    return unknowable(Op::Peers, type, {blockIdx(0)}, identityOf(value), "activemask()");
  if (name.starts_with("llvm.nvvm.match.any"))
    return unknowable(Op::Peers, type, {of(call->getArgOperand(1))}, identityOf(value),
                      "match_any()");
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
    return unknowable(Op::AtomicResult, type,
                      {threadIdx(0), threadIdx(1), blockIdx(0), blockIdx(1)}, identityOf(value),
                      "atomic()");
  if (name.starts_with("llvm.nvvm.wmma"))
    return unknowable(Op::DataFunction, type, {threadIdx(0), blockIdx(0)}, identityOf(value),
                      "a fragment");
  std::vector<Expr> operands =
      operandsOf(*instruction, call != nullptr ? call->arg_size() : instruction->getNumOperands());
  if (const std::optional<Expr> value =
          valueOfLibdeviceCall(callee != nullptr ? callee->getName() : "", operands, type))
    return *value;
  if (call != nullptr && !call->doesNotAccessMemory())
    operands.push_back(laneNumber());
  return unknownFunction(type, std::move(operands), identityOf(value), std::move(name));
}

} // namespace warplint
