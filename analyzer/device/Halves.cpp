#include "analyzer/device/Halves.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringSwitch.h>

namespace warplint {
namespace {

constexpr Type HalfBits{16};

const llvm::fltSemantics *formatNamed(llvm::StringRef type) {
  return type == "f16"    ? &llvm::APFloat::IEEEhalf()
         : type == "bf16" ? &llvm::APFloat::BFloat()
                          : nullptr;
}

// A normal number is (2^f + fraction) * 2^(exponent - bias - f), for f bits of fraction. One with
// an exponent of 0 lacks the 2^f, and is scaled as if its exponent were 1.
Expr widened(const Expr &half, const llvm::fltSemantics &format) {
  const unsigned fractionBits = llvm::APFloat::semanticsPrecision(format) - 1;
  const int64_t bias = llvm::APFloat::semanticsMaxExponent(format);
  const Expr bits = resize(half, Int32, Op::ZExt);
  const Expr exponent = quotient(remainder(bits, 1 << 15), 1 << fractionBits);
  const Expr one = constant(1, Int32);
  const Expr digits =
      remainder(bits, 1 << fractionBits) + binary(Op::UMin, exponent, one) * (1 << fractionBits);
  const Expr sign = one - quotient(bits, 1 << 15) * 2;
  const Expr scale = binary(Op::UMax, exponent, one) + -(bias + fractionBits);
  return binary(
      Op::FMul, convert(Op::SignedToFloat, sign * digits, Float32),
      binary(Op::Pow, floatConstant(2, Float32), convert(Op::SignedToFloat, scale, Float32)));
}

std::optional<Expr> narrowed(const Expr &value, const llvm::fltSemantics &format) {
  if (!value.isConstant())
    return std::nullopt;
  llvm::APFloat number(value.type().isFloat ? decodeFloat(value.bits())
                                            : static_cast<double>(value.signedValue()));
  bool isRounded = false;
  number.convert(format, llvm::APFloat::rmNearestTiesToEven, &isRounded);
  return constant(number.bitcastToAPInt().getZExtValue(), HalfBits);
}

std::optional<Expr> comparison(llvm::StringRef name, const Expr &left, const Expr &right) {
  return llvm::StringSwitch<std::optional<Expr>>(name)
      .Case("eq", binary(Op::FEq, left, right))
      .Case("ne", negation(binary(Op::FEq, left, right)))
      .Case("lt", binary(Op::FLt, left, right))
      .Case("gt", binary(Op::FLt, right, left))
      .Case("le", negation(binary(Op::FLt, right, left)))
      .Case("ge", negation(binary(Op::FLt, left, right)))
      .Default(std::nullopt);
}

} // namespace

std::optional<Expr> calculateWithHalves(const PtxOpcode &opcode,
                                        const std::vector<Expr> &operands) {
  const llvm::ArrayRef<llvm::StringRef> words = opcode.words;
  if (words.size() < 3 || operands.empty() || (words[0] != "cvt" && words[0] != "setp"))
    return std::nullopt;
  const llvm::StringRef target = words[words.size() - 2];
  if (const llvm::fltSemantics *format = formatNamed(target);
      format != nullptr && words.size() == 4 && words[1] == "rn" &&
      (words.back() == "f32" || words.back() == "s32"))
    return operands[0].type().bits == 32
               ? narrowed(
                     convert(Op::Reinterpret, operands[0], words.back() == "f32" ? Float32 : Int32),
                     *format)
               : std::nullopt;

  const llvm::fltSemantics *format = formatNamed(words.back());
  if (format == nullptr || words.size() != 3)
    return std::nullopt;
  std::vector<Expr> values;
  Expr isUnordered = boolean(false);
  const uint64_t infinity = llvm::APFloat::getInf(*format).bitcastToAPInt().getZExtValue();
  for (const Expr &bits : operands) {
    if (bits.type() != HalfBits || bits.dependsOn(source::Unknowable))
      return std::nullopt;
    values.push_back(widened(bits, *format));
    isUnordered = either(isUnordered,
                         binary(Op::ULt, constant(infinity, HalfBits), remainder(bits, 1 << 15)));
  }
  if (words[0] == "cvt" || values.size() != 2)
    return target == "f32" ? std::optional(values[0]) : std::nullopt;
  const std::optional<Expr> holds = comparison(words[1].rtrim('u'), values[0], values[1]);
  if (!holds)
    return std::nullopt;
  return words[1].ends_with("u") ? either(*holds, isUnordered)
                                 : both(*holds, negation(isUnordered));
}

} // namespace warplint
