// The figures are from test-inputs/measured/pipes.cu on an H100: each operation's, less `none`'s.
#include "analyzer/device/OperationCosts.h"
#include "analyzer/device/ptx/PtxCall.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace warplint {
namespace {

using llvm::Instruction;
using llvm::StringRef;

using Latency = LatencyCalibration;

constexpr OperationCost Plain = {.instructions = 1, .latency = &Latency::arithmetic};
constexpr OperationCost Logic = {.instructions = 1, .logic = 1, .latency = &Latency::arithmetic};
constexpr OperationCost PlainDouble = {
    .instructions = 1, .doubles = 1, .latency = &Latency::doubles};
constexpr OperationCost Conversion = {
    .instructions = 1, .special = 1, .latency = &Latency::conversion};
constexpr OperationCost Shuffle = {.instructions = 1, .latency = &Latency::shuffle};
constexpr OperationCost Barrier = {.instructions = 1, .latency = &Latency::barrier};
constexpr OperationCost Branch = {.instructions = 1, .latency = &Latency::branch};
constexpr OperationCost HeapCall = {.instructions = 1, .latency = &Latency::heapCall};
constexpr OperationCost FastMath = {.instructions = 2, .special = 1, .cycles = 22};
constexpr OperationCost Approximation = {.instructions = 5, .special = 1, .logic = 1, .cycles = 42};
constexpr OperationCost Division = {.instructions = 26, .special = 3, .logic = 12, .cycles = 135};
// Where both operands fit 32 bits.
constexpr OperationCost WideDivision = {
    .instructions = 26, .special = 3, .logic = 8, .cycles = 174};
constexpr OperationCost DivisionByConstant = {.instructions = 4, .logic = 2, .cycles = 19};
constexpr OperationCost WideDivisionByConstant = {.instructions = 16, .logic = 10, .cycles = 57};

struct MathFunction {
  const char *names; // the one that was measured, and others that are computed much like it
  OperationCost ofFloat;
  OperationCost ofDouble;
};

// Each cost is {instructions, doubles, special, logic, cycles}.
constexpr auto Functions = std::to_array<MathFunction>({
    {"divide div rcp", {10, 0, 2, 0, 57}, {16, 8, 1, 2, 124}},
    {"sqrt", {10, 0, 1, 2, 55}, {18, 8, 1, 2, 91}},
    {"rsqrt", {4, 0, 1, 1, 39}, {14, 5, 1, 2, 67}},
    {"cbrt rcbrt", {16, 0, 2, 5, 76}, {41, 13, 6, 12, 258}},
    {"exp exp10 expm1", {8, 0, 1, 2, 43}, {28, 15, 0, 1, 156}},
    {"exp2", {4, 0, 1, 1, 39}, {28, 16, 0, 1, 162}},
    {"log log10", {26, 0, 0, 10, 88}, {83, 30, 1, 15, 295}},
    {"log2", {28, 0, 0, 10, 96}, {86, 32, 1, 15, 306}},
    {"log1p asinh acosh atanh", {25, 0, 0, 6, 92}, {86, 31, 1, 14, 326}},
    {"pow powi", {79, 0, 4, 26, 262}, {199, 87, 1, 27, 832}},
    {"sin cos sinpi cospi sincos sincospi", {25, 0, 1, 7, 97}, {41, 16, 2, 4, 231}},
    {"tan", {23, 0, 2, 5, 111}, {72, 23, 2, 2, 267}},
    {"asin acos", {23, 0, 1, 8, 92}, {49, 27, 1, 7, 204}},
    {"atan", {18, 0, 1, 6, 75}, {42, 24, 0, 3, 227}},
    {"atan2", {39, 0, 2, 12, 180}, {109, 42, 1, 16, 426}},
    {"tanh", {16, 0, 2, 4, 62}, {64, 21, 6, 7, 293}},
    {"sinh cosh", {24, 0, 3, 6, 101}, {30, 9, 0, 3, 129}},
    {"erf erfinv", {23, 0, 1, 12, 68}, {90, 42, 5, 15, 389}},
    {"erfc erfcx normcdf", {46, 0, 4, 8, 122}, {159, 62, 2, 11, 409}},
    {"lgamma tgamma", {27, 0, 0, 6, 183}, {92, 25, 0, 6, 394}},
    {"fmod remainder", {27, 0, 2, 9, 173}, {94, 5, 0, 45, 400}},
    {"hypot norm3d", {25, 0, 1, 10, 108}, {42, 15, 1, 17, 156}},
    {"floor ceil trunc rint nearbyint", {1, 0, 1, 0, 18}, {1, 0, 1, 0, 20}},
    {"round lround llround", {3, 0, 1, 1, 26}, {4, 1, 1, 1, 38}},
});

// --use_fast_math makes one special instruction, and one to scale, of each of these on floats.
bool isApproximated(const Instruction &instruction, const MathFunction &function) {
  const auto isMarked = [](const llvm::Value *value) {
    const auto *operation = llvm::dyn_cast<llvm::FPMathOperator>(value);
    return operation != nullptr && operation->hasApproxFunc();
  };
  // The bodies that we give to libdevice's functions have no mark, but their users do.
  return (isMarked(&instruction) || llvm::any_of(instruction.users(), isMarked)) &&
         llvm::is_contained(
             {"divide", "sqrt", "rsqrt", "exp", "exp2", "log", "log2", "pow", "sin", "tan", "tanh"},
             StringRef(function.names).split(' ').first);
}

std::optional<OperationCost> costOfFunction(const Instruction &instruction, StringRef name,
                                            bool isDouble) {
  static const llvm::StringMap<const MathFunction *> byName = [] {
    llvm::StringMap<const MathFunction *> all;
    for (const MathFunction &function : Functions)
      for (const StringRef each : llvm::split(function.names, ' '))
        all[each] = &function;
    return all;
  }();
  const MathFunction *function = byName.lookup(name);
  if (function == nullptr && !isDouble && name.consume_back("f"))
    function = byName.lookup(name);
  if (function == nullptr)
    return std::nullopt;
  if (isDouble)
    return function->ofDouble;
  return isApproximated(instruction, *function) ? FastMath : function->ofFloat;
}

OperationCost times(OperationCost cost, double count) {
  cost.instructions *= count;
  cost.logic *= count;
  cost.cycles += 2 * (count - 1);
  return cost;
}

bool isFusedIntoAddition(const Instruction &product) {
  const auto *user = product.hasOneUser() ? llvm::cast<Instruction>(product.user_back()) : nullptr;
  return user != nullptr &&
         llvm::is_contained({Instruction::FAdd, Instruction::FSub, Instruction::Add},
                            user->getOpcode()) &&
         // An addition takes one product along.
         (user->getOperand(0) == &product || !llvm::isa<Instruction>(user->getOperand(0)) ||
          llvm::cast<Instruction>(user->getOperand(0))->getOpcode() != product.getOpcode() ||
          !user->getOperand(0)->hasOneUser());
}

// What PTX has in place of LLVM's own address arithmetic. A product of words, and a sum with it, is
// one instruction. A constant offset is part of the access.
bool isWideProduct(const llvm::Value &value) {
  const auto *product = llvm::dyn_cast<Instruction>(&value);
  const auto isWord = [](const llvm::Value *factor) {
    return llvm::isa<llvm::ZExtInst, llvm::SExtInst, llvm::Constant>(factor);
  };
  return product != nullptr &&
         llvm::is_contained({Instruction::Mul, Instruction::Shl}, product->getOpcode()) &&
         llvm::all_of(product->operand_values(), isWord);
}

bool isOnlyAddress(const llvm::Value &value) {
  return !value.use_empty() && llvm::all_of(value.users(), [](const llvm::User *user) {
    return llvm::isa<llvm::IntToPtrInst>(user) ||
           (llvm::isa<llvm::ZExtInst>(user) && isOnlyAddress(*user));
  });
}

OperationCost costOfCall(const llvm::CallBase &call, bool isDouble) {
  if (llvm::isa<llvm::LifetimeIntrinsic, llvm::AssumeInst, llvm::NoAliasScopeDeclInst>(call))
    return {};
  const std::optional<PtxCall> ofPtx = PtxCall::of(call);
  StringRef name = ofPtx ? ofPtx->opcode.text : call.getCalledOperand()->getName();
  if (name.contains("shfl"))
    return Shuffle;
  if (name.contains("nvvm.barrier") || name.contains("bar.sync"))
    return Barrier;
  if (name == "malloc" || name == "free")
    return HeapCall;
  if (name.contains("approx") || name.starts_with("__nv_fast"))
    return Approximation;
  // ptxas makes a constant of a policy. Where a double rounds otherwise, it is one instruction
  // still.
  if (ofPtx)
    return name.starts_with("createpolicy") ? OperationCost() : isDouble ? PlainDouble : Plain;
  // llvm.sqrt.f32, llvm.nvvm.sqrt.rn.f, __nv_sqrtf and __nv_fsqrt_rn are one.
  const bool isLibrary = name.consume_front("__nv_");
  if (name.consume_front("llvm."))
    name.consume_front("nvvm.");
  if (name.contains("_r") && !name.contains('2'))
    name = name.drop_front();
  name = name.take_until([](char c) { return c == '.' || c == '_'; });
  if (const std::optional<OperationCost> cost = costOfFunction(call, name, isDouble))
    return *cost;
  if (name == "fabs" || name == "fabsf")
    return {}; // it is a modifier of an operand
  if (isLibrary && name.contains('2'))
    return Conversion;
  return isDouble ? PlainDouble : name.contains("min") || name.contains("max") ? Logic : Plain;
}

// A product that widens is one instruction, which can take an addition along. One of 64-bit factors
// is that, two plain ones and a sum, which ptxas gives to the same pipe half of the time
// (`multiplyWords`). A shift may go to either pipe.
OperationCost costOfProduct(const Instruction &product, double words) {
  const auto *factor = llvm::dyn_cast<llvm::ConstantInt>(product.getOperand(1));
  const bool isShift = product.getOpcode() == Instruction::Shl;
  OperationCost cost = Plain;
  if (isWideProduct(product) && words == 2) {
    if (llvm::all_of(product.users(), llvm::IsaPred<llvm::AddOperator>))
      cost = {};
    cost.products = isShift ? 0 : 2;
  } else if (isShift || words == 1) {
    cost = times(Plain, (words == 2 ? 3 : 1) - (isFusedIntoAddition(product) ? words : 0));
    cost.products = isShift ? 0 : 1;
  } else {
    // A small constant has no upper half to multiply by.
    const double saved = factor != nullptr && factor->getValue().isIntN(32) ? 1 : 0;
    cost = times(Plain, 4 - saved - (isFusedIntoAddition(product) ? words : 0));
    cost.products = 4.5 - saved;
  }
  return cost;
}

OperationCost costOfDivision(const Instruction &division, bool isWide) {
  if (llvm::isa<llvm::Constant>(division.getOperand(1)))
    return isWide ? WideDivisionByConstant : DivisionByConstant;
  return isWide ? WideDivision : Division;
}

} // namespace

OperationCost costOf(const Instruction &instruction) {
  const llvm::Type *operand = instruction.getNumOperands() > 0
                                  ? instruction.getOperand(0)->getType()
                                  : instruction.getType();
  const bool isDouble = instruction.getType()->isDoubleTy() || operand->isDoubleTy();
  // An integer of 64 bits takes two registers.
  const double words =
      instruction.getType()->isIntegerTy(64) || operand->isIntegerTy(64) || isDouble ? 2 : 1;
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
    return costOfCall(*call, isDouble);
  if (const auto *element = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return element->hasAllConstantIndices() ? OperationCost() : Plain;
  if (llvm::is_contained({Instruction::Add, Instruction::Or}, instruction.getOpcode()) &&
      llvm::isa<llvm::Constant>(instruction.getOperand(1)) && isOnlyAddress(instruction))
    return {};
  switch (instruction.getOpcode()) {
  case Instruction::FMul:
    if (isFusedIntoAddition(instruction))
      return {};
    [[fallthrough]];
  case Instruction::FAdd:
  case Instruction::FSub: return isDouble ? PlainDouble : Plain;
  case Instruction::FCmp: return isDouble ? PlainDouble : Logic;
  case Instruction::FDiv: return costOfFunction(instruction, "div", isDouble).value_or(Plain);
  case Instruction::FRem: return costOfFunction(instruction, "fmod", isDouble).value_or(Plain);
  case Instruction::Mul:
  case Instruction::Shl: return costOfProduct(instruction, words);
  case Instruction::Add:
    return times(Plain, llvm::any_of(instruction.operand_values(),
                                     [](const llvm::Value *term) { return isWideProduct(*term); })
                            ? 1
                            : words);
  case Instruction::Sub: return times(Plain, words);
  case Instruction::SDiv:
  case Instruction::UDiv:
  case Instruction::SRem:
  case Instruction::URem: return costOfDivision(instruction, words == 2);
  case Instruction::And:
  case Instruction::Or:
  case Instruction::Xor:
    // A comparison takes a predicate along.
    return operand->isIntegerTy(1) ? OperationCost() : times(Logic, words);
  case Instruction::LShr:
  case Instruction::AShr:
  case Instruction::ICmp:
  case Instruction::Select: return times(Logic, words);
  case Instruction::SIToFP:
  case Instruction::UIToFP: return words == 2 ? Conversion : Logic;
  case Instruction::FPToSI:
  case Instruction::FPToUI:
  case Instruction::FPExt:
  case Instruction::FPTrunc:
    return isDouble || !instruction.getType()->isFloatingPointTy() ? Conversion : Plain;
  case Instruction::Br:
    return instruction.getNumSuccessors() > 1 && !isPredicate(instruction) ? Branch
                                                                           : OperationCost();
  case Instruction::Switch: return times(Logic, 4);
  default: return {};
  }
}

} // namespace warplint
