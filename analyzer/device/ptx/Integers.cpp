// Integer arithmetic, logic and shifts: sections 9.7.1, 9.7.2 and 9.7.8 of the PTX ISA.
#include "analyzer/device/ptx/InstructionLifter.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

namespace warplint {
namespace {

using llvm::IRBuilder;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

unsigned bitsOf(const Value *value) { return value->getType()->getIntegerBitWidth(); }
Value *like(const Value *value, int64_t number) {
  return llvm::ConstantInt::getSigned(value->getType(), number);
}

Value *lesser(IRBuilder<> &builder, Value *word, unsigned limit) {
  return builder.CreateBinaryIntrinsic(Intrinsic::umin, word, builder.getInt32(limit));
}

// In PTX a shift by the width or more shifts all bits out, where LLVM leaves it undefined.
Value *shifted(IRBuilder<> &builder, llvm::Instruction::BinaryOps direction, Value *value,
               Value *amount) {
  const unsigned bits = bitsOf(value);
  const auto shiftBy = [&](Value *word) {
    return builder.CreateBinOp(direction, value, builder.CreateZExtOrTrunc(word, value->getType()));
  };
  if (direction == llvm::Instruction::AShr)
    return shiftBy(lesser(builder, amount, bits - 1));
  if (const auto *number = llvm::dyn_cast<llvm::ConstantInt>(amount))
    return number->getZExtValue() < bits ? shiftBy(amount) : like(value, 0);
  return builder.CreateSelect(builder.CreateICmpULT(amount, builder.getInt32(bits)),
                              shiftBy(amount), like(value, 0));
}

Value *shiftedLeft(IRBuilder<> &builder, Value *value, Value *amount) {
  return shifted(builder, llvm::Instruction::Shl, value, amount);
}

Value *lowOnes(IRBuilder<> &builder, const Value *ofType, Value *count) {
  return builder.CreateNot(shiftedLeft(builder, like(ofType, -1), count));
}

// The field ends at the top of the value, if not before. To the top, and down again with its sign.
Value *extracted(IRBuilder<> &builder, Value *value, Value *start, Value *length, bool isSigned) {
  if (!isSigned)
    return builder.CreateAnd(shifted(builder, llvm::Instruction::LShr, value, start),
                             lowOnes(builder, value, length));
  Value *above =
      builder.CreateSub(builder.getInt32(bitsOf(value)),
                        lesser(builder, builder.CreateAdd(start, length), bitsOf(value)));
  Value *field = shifted(builder, llvm::Instruction::AShr, shiftedLeft(builder, value, above),
                         builder.CreateAdd(above, start));
  return builder.CreateSelect(builder.CreateIsNull(length), like(value, 0), field);
}

// Bit 4a + 2b + c of the table is the result for those inputs. Split on the first input, it is
// low ^ (first & (low ^ high)), of which the parts that are 0 or all ones fall away.
Value *lookedUp(IRBuilder<> &builder, unsigned table, llvm::ArrayRef<Value *> inputs) {
  const unsigned half = 1U << (inputs.size() - 1);
  const auto partFor = [&](unsigned bits) {
    return inputs.size() == 1 ? like(inputs[0], -static_cast<int64_t>(bits))
                              : lookedUp(builder, bits, inputs.drop_front());
  };
  const unsigned low = table % (1U << half);
  const unsigned high = (table >> half) % (1U << half);
  return builder.CreateXor(partFor(low), builder.CreateAnd(inputs[0], partFor(low ^ high)));
}

} // namespace

// With `.cc` it sets the carry, which `addc`, `subc` and `madc` take in. A borrow is a carry too.
Value *InstructionLifter::sum(Value *left, Value *right, bool subtracts) {
  if (opcode.has("sat"))
    return builder.CreateBinaryIntrinsic(subtracts ? Intrinsic::ssub_sat : Intrinsic::sadd_sat,
                                         left, right);
  Value *carries = builder.getFalse();
  const auto step = [&](Value *value, Value *term) {
    Value *result = subtracts ? builder.CreateSub(value, term) : builder.CreateAdd(value, term);
    if (opcode.has("cc"))
      carries = builder.CreateOr(builder.CreateICmpULT(subtracts ? value : result, term), carries);
    return result;
  };
  const bool takesCarry = name.ends_with("c");
  if (frame.carry == nullptr && (takesCarry || opcode.has("cc")))
    frame.carry = frame.symbols.allocate(builder.getInt1Ty(), "carry");
  const auto oldCarry = [&] { return builder.CreateLoad(builder.getInt1Ty(), frame.carry); };
  Value *result = step(left, right);
  if (takesCarry)
    result = step(result, builder.CreateZExt(oldCarry(), left->getType()));
  if (opcode.has("cc"))
    builder.CreateStore(condition != nullptr ? builder.CreateSelect(condition, carries, oldCarry())
                                             : carries,
                        frame.carry);
  return result;
}

Value *InstructionLifter::product() {
  const bool has24Bits = name.ends_with("24");
  const auto factor = [&](size_t position, unsigned bits) {
    Value *value =
        has24Bits ? builder.CreateTrunc(in(position), builder.getIntNTy(24)) : in(position);
    return builder.CreateIntCast(value, builder.getIntNTy(bits), type.isSigned());
  };
  if (!opcode.hasAny({"hi", "wide"}))
    return builder.CreateMul(factor(1, type.bits), factor(2, type.bits));
  Value *whole = builder.CreateMul(factor(1, 2 * type.bits), factor(2, 2 * type.bits));
  return opcode.has("wide")
             ? whole
             : builder.CreateTrunc(builder.CreateLShr(whole, has24Bits ? 16 : type.bits),
                                   typeOf(type));
}

Value *InstructionLifter::integerArithmetic() {
  if (type.bits > 64 || (type.bits < 16 && !llvm::is_contained({"and", "or", "xor", "not"}, name)))
    return nullptr;
  const bool isSigned = type.isSigned();
  if (llvm::is_contained({"add", "addc", "sub", "subc"}, name))
    return sum(in(1), in(2), name.starts_with("sub"));
  if (type.bits == 64 && opcode.has("wide"))
    return nullptr;
  if (name == "mul" || name == "mul24")
    return product();
  if (name == "mad" || name == "madc" || name == "mad24") {
    Value *term = product();
    return sum(in(3, {type.kind, bitsOf(term)}), term, false);
  }
  if (name == "div")
    return isSigned ? builder.CreateSDiv(in(1), in(2)) : builder.CreateUDiv(in(1), in(2));
  if (name == "rem")
    return isSigned ? builder.CreateSRem(in(1), in(2)) : builder.CreateURem(in(1), in(2));
  if (name == "neg")
    return builder.CreateNeg(in(1));
  if (name == "abs")
    return builder.CreateBinaryIntrinsic(Intrinsic::abs, in(1), builder.getFalse());
  const auto extreme = [&](bool isLeast) {
    return builder.CreateBinaryIntrinsic(isLeast ? (isSigned ? Intrinsic::smin : Intrinsic::umin)
                                                 : (isSigned ? Intrinsic::smax : Intrinsic::umax),
                                         in(1), in(2));
  };
  if (name == "min" || name == "max") {
    Value *value = extreme(name == "min");
    return opcode.has("relu")
               ? builder.CreateBinaryIntrinsic(Intrinsic::smax, value, like(value, 0))
               : value;
  }
  if (name == "sad")
    return builder.CreateAdd(in(3), builder.CreateSub(extreme(false), extreme(true)));
  Value *result = logic();
  return result != nullptr ? result : bitField();
}

Value *InstructionLifter::logic() {
  if (name == "and")
    return builder.CreateAnd(in(1), in(2));
  if (name == "or")
    return builder.CreateOr(in(1), in(2));
  if (name == "xor")
    return builder.CreateXor(in(1), in(2));
  if (name == "not")
    return builder.CreateNot(in(1));
  if (name == "cnot")
    return builder.CreateZExt(builder.CreateIsNull(in(1)), typeOf(type));
  if (name == "lop3" && !opcode.hasAny({"or", "and"}))
    return lookedUp(builder, operandAt(4).bits % 256, {in(1), in(2), in(3)});
  if (name == "shl")
    return shiftedLeft(builder, in(1), in(2, PtxWord));
  if (name == "shr")
    return shifted(builder, type.isSigned() ? llvm::Instruction::AShr : llvm::Instruction::LShr,
                   in(1), in(2, PtxWord));
  if (name != "shf" || type.bits != 32)
    return nullptr;
  // The second operand is the upper word. Clamped at 32, one word takes the other's place.
  const bool isLeft = opcode.has("l");
  Value *wrapped = builder.CreateIntrinsic(isLeft ? Intrinsic::fshl : Intrinsic::fshr,
                                           {typeOf(type)}, {in(2), in(1), in(3)});
  return opcode.has("clamp")
             ? builder.CreateSelect(builder.CreateICmpULT(in(3), builder.getInt32(32)), wrapped,
                                    in(isLeft ? 1 : 2))
             : wrapped;
}

Value *InstructionLifter::bitField() {
  const auto count = [&](Intrinsic::ID what, Value *value) {
    return builder.CreateZExtOrTrunc(
        what == Intrinsic::ctpop ? builder.CreateUnaryIntrinsic(what, value)
                                 : builder.CreateBinaryIntrinsic(what, value, builder.getFalse()),
        builder.getInt32Ty());
  };
  const auto byte = [&](size_t position) { return builder.CreateAnd(in(position, PtxWord), 0xff); };
  const auto width = [&](size_t position) {
    return opcode.has("wrap") ? builder.CreateAnd(in(position, PtxWord), 31)
                              : lesser(builder, in(position, PtxWord), 32);
  };
  if (name == "popc" || name == "clz")
    return count(name == "popc" ? Intrinsic::ctpop : Intrinsic::ctlz, in(1));
  if (name == "brev")
    return builder.CreateUnaryIntrinsic(Intrinsic::bitreverse, in(1));
  if (name == "bfind") {
    // Of a negative number, the highest bit that is 0.
    Value *bits = type.isSigned()
                      ? builder.CreateXor(in(1), builder.CreateAShr(in(1), type.bits - 1))
                      : in(1);
    Value *zeros = count(Intrinsic::ctlz, bits);
    return opcode.has("shiftamt")
               ? builder.CreateSelect(builder.CreateIsNull(bits), like(zeros, -1), zeros)
               : builder.CreateSub(builder.getInt32(type.bits - 1), zeros);
  }
  if (name == "bfe")
    return extracted(builder, in(1), byte(2), byte(3), type.isSigned());
  if (name == "szext")
    return extracted(builder, in(1), builder.getInt32(0), width(2), type.isSigned());
  if (name == "bmsk")
    return shiftedLeft(builder, lowOnes(builder, builder.getInt32(0), width(2)), width(1));
  if (name == "bfi") {
    Value *mask = shiftedLeft(builder, lowOnes(builder, in(1), byte(4)), byte(3));
    return builder.CreateOr(builder.CreateAnd(in(2), builder.CreateNot(mask)),
                            builder.CreateAnd(shiftedLeft(builder, in(1), byte(3)), mask));
  }
  if (opcode.text == "prmt.b32")
    return builder.CreateIntrinsic(Intrinsic::nvvm_prmt, {in(1), in(2), in(3)});
  return nullptr;
}

} // namespace warplint
