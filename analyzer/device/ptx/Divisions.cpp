// Compilers have many ways to write x / 7: a product with 2^35 / 7, its high word, a shift, and
// corrections for a sign or for a factor that did not fit. So no pattern is matched. What is
// computed from x alone behind such a product is run on numbers, and compared with the quotient.
#include "analyzer/device/ptx/Lift.h"
#include "analyzer/device/ptx/PtxCall.h"
#include "models/expr/Op.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace warplint {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

// The dividend, if a division may begin here: with its sign, or with a product in twice its width.
Value *dividendAt(Instruction &start) {
  constexpr unsigned LeastFactorBits = 6;
  Value *dividend = nullptr;
  const APInt *number = nullptr;
  if (match(&start, m_AShr(m_Value(dividend), m_APInt(number))) &&
      *number == number->getBitWidth() - 1)
    return dividend;
  if (!match(&start, m_Mul(m_Value(dividend), m_APInt(number))) ||
      number->abs().getActiveBits() < LeastFactorBits || number->isPowerOf2())
    return nullptr;
  match(dividend, m_ZExtOrSExt(m_Value(dividend)));
  return dividend;
}

// The few instructions from a start on that are functions of the dividend alone, each after its
// operands.
class Formula {
public:
  Formula(Instruction &start, Value &dividend) : dividend(dividend) {
    constexpr size_t MostSteps = 12;
    if (auto *widened = dyn_cast<Instruction>(start.getOperand(0));
        widened != nullptr && widened != &dividend)
      steps.insert(widened);
    const size_t first = steps.size();
    steps.insert(&start);
    for (size_t step = first; step < steps.size() && steps.size() < MostSteps; ++step)
      for (User *user : steps[step]->users())
        if (isStep(*cast<Instruction>(user)))
          steps.insert(cast<Instruction>(user));
  }

  APInt valueOf(const Value *value, const APInt &input) const {
    if (value == &dividend)
      return input;
    if (const auto *number = dyn_cast<ConstantInt>(value))
      return number->getValue();
    const auto &step = *cast<Instruction>(value);
    const APInt left = valueOf(step.getOperand(0), input);
    const unsigned bits = step.getType()->getIntegerBitWidth();
    if (step.isCast())
      return step.getOpcode() == Instruction::SExt ? left.sext(bits) : left.zextOrTrunc(bits);
    const APInt right = valueOf(step.getOperand(1), input);
    switch (step.getOpcode()) {
    case Instruction::Add: return left + right;
    case Instruction::Sub: return left - right;
    case Instruction::Mul: return left * right;
    case Instruction::And: return left & right;
    case Instruction::LShr: return left.lshr(right);
    default: return left.ashr(right);
    }
  }

  SmallSetVector<Instruction *, 16> steps;

private:
  bool isStep(Instruction &user) const {
    return (isa<TruncInst, ZExtInst, SExtInst>(user) ||
            is_contained({Instruction::Add, Instruction::Sub, Instruction::And, Instruction::LShr,
                          Instruction::AShr},
                         user.getOpcode())) &&
           all_of(user.operand_values(), [&](Value *operand) {
             return operand == &dividend || isa<ConstantInt>(operand) ||
                    (isa<Instruction>(operand) && steps.contains(cast<Instruction>(operand)));
           });
  }

  Value &dividend;
};

struct Division {
  APInt divisor;
  bool isSigned = false;
  bool isMultipliedBack = false; // x / 8 * 8, on the way to a remainder
};

// The error of a product grows with the dividend, so it shows first around the multiples of the
// divisor that lie furthest out. Seeded draws rule out what is no such product at all.
std::vector<APInt> probesFor(const Division &division, const APInt &greatest) {
  constexpr unsigned Draws = 32;
  const unsigned bits = greatest.getBitWidth();
  const APInt lastMultiple = greatest - greatest.urem(division.divisor);
  std::vector<APInt> probes = {greatest, lastMultiple, lastMultiple - 1, division.divisor,
                               division.divisor - 1};
  for (unsigned draw = 0; draw < Draws; ++draw)
    probes.push_back(APInt(64, scramble(draw)).zextOrTrunc(bits).urem(greatest));
  if (division.isSigned) {
    for (const APInt &positive : std::vector(probes))
      probes.push_back(-positive);
    probes.push_back(APInt::getSignedMinValue(bits));
  }
  return probes;
}

std::optional<Division> divisionAt(const Instruction &step, const Formula &formula,
                                   const KnownBits &known) {
  const unsigned bits = known.getBitWidth();
  const unsigned resultBits = step.getType()->getIntegerBitWidth();
  if (resultBits < bits || resultBits > 64)
    return std::nullopt;
  // The divisor is the least dividend whose quotient is not 0.
  APInt below(bits, 0);
  for (unsigned bit = bits - 1; bit-- > 0;)
    if (const APInt next = below | APInt::getOneBitSet(bits, bit);
        next.ule(known.getMaxValue()) && formula.valueOf(&step, next).isZero())
      below = next;
  Division division{below + 1};
  division.isMultipliedBack = !formula.valueOf(&step, division.divisor).isOne();
  if (below.isZero() || division.divisor.isNegative() || division.divisor.ugt(known.getMaxValue()))
    return std::nullopt;

  const auto isRightAt = [&](const APInt &input) {
    APInt right = division.isSigned ? input.sdiv(division.divisor) : input.udiv(division.divisor);
    right *= division.isMultipliedBack ? division.divisor : APInt(bits, 1);
    return formula.valueOf(&step, input) ==
           (division.isSigned ? right.sext(resultBits) : right.zext(resultBits));
  };
  if (all_of(probesFor(division, known.getMaxValue()), isRightAt))
    return division;
  division.isSigned = true;
  return all_of(probesFor(division, APInt::getSignedMaxValue(bits)), isRightAt)
             ? std::optional(division)
             : std::nullopt;
}

void restoreDivisionsFrom(Instruction &start) {
  Value *dividend = dividendAt(start);
  if (dividend == nullptr || isa<Constant>(dividend) ||
      dividend->getType()->getIntegerBitWidth() < 8 ||
      dividend->getType()->getIntegerBitWidth() > 64)
    return;
  const Formula formula(start, *dividend);
  if (formula.steps.back() == &start)
    return;
  const KnownBits known = computeKnownBits(dividend, start.getDataLayout());
  // From the last, so that each is still a formula when its turn comes.
  for (Instruction *step : reverse(formula.steps))
    if (const std::optional<Division> division =
            step->isCast() ? std::nullopt : divisionAt(*step, formula, known)) {
      IRBuilder<> builder(step);
      Value *divisor = builder.getInt(division->divisor);
      Value *result = division->isSigned ? builder.CreateSDiv(dividend, divisor)
                                         : builder.CreateUDiv(dividend, divisor);
      result = division->isMultipliedBack ? builder.CreateMul(result, divisor) : result;
      step->replaceAllUsesWith(builder.CreateIntCast(result, step->getType(), division->isSigned));
    }
}

// if (((a | b) >> 32) == 0) q = uint32(a) / uint32(b); else q = a / b;
void dropShortcut(BranchInst &branch) {
  if (!branch.isConditional())
    return;
  const auto divisionIn = [](BasicBlock *arm) -> Instruction * {
    const auto found = find_if(*arm, std::mem_fn<bool() const>(&Instruction::isIntDivRem));
    return found != arm->end() && none_of(*arm, std::mem_fn(&Instruction::mayHaveSideEffects))
               ? &*found
               : nullptr;
  };
  Value *tested = nullptr;
  CmpPredicate comparison;
  if (!match(branch.getCondition(),
             m_ICmp(comparison, m_And(m_Value(tested), m_SpecificInt(~uint64_t{0} << 32)),
                    m_Zero())) ||
      !ICmpInst::isEquality(comparison))
    return;
  // nvcc may put a block between that only branches on.
  const auto arm = [&](bool isWide) {
    BasicBlock *block = branch.getSuccessor((comparison == ICmpInst::ICMP_NE) == isWide ? 0 : 1);
    return block->size() == 1 && block->getSingleSuccessor() != nullptr
               ? block->getSingleSuccessor()
               : block;
  };
  const Instruction *wide = divisionIn(arm(true));
  const Instruction *narrow = divisionIn(arm(false));
  if (wide != nullptr && narrow != nullptr && narrow->getType()->isIntegerTy(32) &&
      wide->getType()->isIntegerTy(64) &&
      (tested == wide->getOperand(0) || tested == wide->getOperand(1) ||
       match(tested, m_c_Or(m_Specific(wide->getOperand(0)), m_Specific(wide->getOperand(1))))))
    branch.setCondition(ConstantInt::getBool(branch.getContext(), comparison == ICmpInst::ICMP_NE));
}

} // namespace

void restoreDivisions(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (auto *branch = dyn_cast<BranchInst>(&instruction))
      dropShortcut(*branch);
    else if (instruction.getType()->isIntegerTy())
      restoreDivisionsFrom(instruction);
}

void withHiddenDivisors(Function &function, function_ref<void()> simplify) {
  constexpr StringRef Hidden = "divisor";
  for (Instruction &division : instructions(function))
    if (division.isIntDivRem() && !isa<Constant>(division.getOperand(1)) &&
        (division.getType()->isIntegerTy(32) || division.getType()->isIntegerTy(64))) {
      IRBuilder<> builder(&division);
      division.setOperand(1, PtxCall::create(builder, Hidden, {division.getType()},
                                             {{division.getOperand(1)}}, /*isPure=*/true));
    }
  simplify();
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (const std::optional<PtxCall> call = PtxCall::of(instruction);
        call && call->opcode.text == Hidden && call->call.arg_size() == 1 &&
        call->call.getArgOperand(0)->getType() == instruction.getType()) {
      instruction.replaceAllUsesWith(call->call.getArgOperand(0));
      instruction.eraseFromParent();
    }
}

void restoreTruncations(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    Value *wide = nullptr;
    if (const APInt *mask = nullptr;
        instruction.getType()->isIntegerTy(64) &&
        match(&instruction, m_And(m_Value(wide), m_APInt(mask))) && mask->isIntN(32) &&
        (*mask | computeKnownBits(wide, function.getDataLayout()).Zero).countr_one() >= 32) {
      IRBuilder<> builder(&instruction);
      instruction.replaceAllUsesWith(builder.CreateZExt(
          builder.CreateTrunc(wide, builder.getInt32Ty()), instruction.getType()));
      instruction.eraseFromParent();
    }
  }
}

} // namespace warplint
