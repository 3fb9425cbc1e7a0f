#include "models/expr/Op.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace warplint {

uint64_t encodeFloat(double value, Type type) {
  return std::bit_cast<uint64_t>(type.bits == 32 ? double{static_cast<float>(value)} : value);
}

double decodeFloat(uint64_t bits) { return std::bit_cast<double>(bits); }

namespace {

uint64_t reverseBits(uint64_t value, unsigned bits) {
  uint64_t reversed = 0;
  for (unsigned bit = 0; bit < bits; ++bit)
    reversed = reversed << 1 | (value >> bit & 1);
  return reversed;
}

[[gnu::always_inline]] inline uint64_t computeInteger(Op op, unsigned bits, uint64_t left,
                                                      uint64_t right) {
  const int64_t signedLeft = signExtend(left, bits);
  const int64_t signedRight = signExtend(right, bits);
  switch (op) {
  case Op::Add: return left + right;
  case Op::Sub: return left - right;
  case Op::Mul: return left * right;
  case Op::UDiv: return right == 0 ? 0 : left / right;
  case Op::URem: return right == 0 ? 0 : left % right;
  case Op::SDiv: return right == 0 ? 0 : signedRight == -1 ? -left : signedLeft / signedRight;
  case Op::SRem: return right == 0 || signedRight == -1 ? 0 : signedLeft % signedRight;
  case Op::Shl: return right >= bits ? 0 : left << right;
  case Op::LShr: return right >= bits ? 0 : left >> right;
  case Op::AShr: return signedLeft >> std::min<uint64_t>(right, 63);
  case Op::And: return left & right;
  case Op::Or: return left | right;
  case Op::Xor: return left ^ right;
  case Op::UMin: return std::min(left, right);
  case Op::UMax: return std::max(left, right);
  case Op::SMin: return std::min(signedLeft, signedRight);
  case Op::SMax: return std::max(signedLeft, signedRight);
  case Op::Eq: return left == right ? 1 : 0;
  case Op::ULt: return left < right ? 1 : 0;
  case Op::SLt: return signedLeft < signedRight ? 1 : 0;
  case Op::SExt: return signedLeft;
  case Op::BitReverse: return reverseBits(left, bits);
  case Op::PopCount: return std::popcount(left);
  case Op::LeadingZeros: return bits - std::bit_width(left);
  case Op::TrailingZeros: return std::min<unsigned>(std::countr_zero(left), bits);
  default: return left;
  }
}

[[gnu::always_inline]] inline double computeFloat(Op op, double left, double right) {
  switch (op) {
  case Op::FAdd: return left + right;
  case Op::FSub: return left - right;
  case Op::FMul: return left * right;
  case Op::FDiv: return left / right;
  case Op::FMin: return std::fmin(left, right);
  case Op::FMax: return std::fmax(left, right);
  case Op::Pow: return std::pow(left, right);
  case Op::Floor: return std::floor(left);
  case Op::Ceil: return std::ceil(left);
  case Op::Sqrt: return std::sqrt(left);
  case Op::Log2: return std::log2(left);
  case Op::Log: return std::log(left);
  case Op::Log10: return std::log10(left);
  case Op::Exp: return std::exp(left);
  case Op::Sin: return std::sin(left);
  case Op::Cos: return std::cos(left);
  case Op::Tan: return std::tan(left);
  case Op::Asin: return std::asin(left);
  case Op::Acos: return std::acos(left);
  case Op::Atan2: return std::atan2(left, right);
  case Op::Round: return std::round(left);
  case Op::RoundToEven: return std::rint(left);
  case Op::RoundToZero: return std::trunc(left);
  case Op::Cbrt: return std::cbrt(left);
  case Op::FRem: return std::fmod(left, right);
  default: return left;
  }
}

uint64_t reinterpret(uint64_t value, Type from, Type to) {
  if (from.isFloat && from.bits == 32)
    value = std::bit_cast<uint32_t>(static_cast<float>(decodeFloat(value)));
  if (to.isFloat && to.bits == 32)
    return encodeFloat(std::bit_cast<float>(static_cast<uint32_t>(value)), to);
  return lowBits(value, to.bits);
}

[[gnu::always_inline]] inline uint64_t computeInline(Op op, Type result, Type operand,
                                                     uint64_t left, uint64_t right) {
  if (op < Op::FAdd)
    return lowBits(computeInteger(op, operand.bits, left, right), result.bits);
  const double value = decodeFloat(left);
  switch (op) {
  case Op::FEq: return value == decodeFloat(right) ? 1 : 0;
  case Op::FLt: return value < decodeFloat(right) ? 1 : 0;
  case Op::SignedToFloat:
    return encodeFloat(static_cast<double>(signExtend(left, operand.bits)), result);
  case Op::UnsignedToFloat: return encodeFloat(static_cast<double>(left), result);
  case Op::Reinterpret: return reinterpret(left, operand, result);
  case Op::FloatToInt:
    return std::abs(value) < 0x1p63 ? lowBits(static_cast<int64_t>(value), result.bits) : 0;
  default: return encodeFloat(computeFloat(op, value, decodeFloat(right)), result);
  }
}

// With the operation fixed at compile time, the loop has no branch and is vectorized.
template <Op Fixed>
void computeAll(Type result, Type operand, const LaneValues &left, const LaneValues &right,
                LaneValues &__restrict values) {
  for (size_t lane = 0; lane < values.size(); ++lane)
    values[lane] = computeInline(Fixed, result, operand, left[lane], right[lane]);
}

template <Op... Common> constexpr auto tableOf() {
  std::array<decltype(&computeAll<Op::Add>), static_cast<size_t>(Op::FRem) + 1> table = {};
  ((table[static_cast<size_t>(Common)] = computeAll<Common>), ...);
  return table;
}

using enum Op;
constexpr std::array Vectorized =
    tableOf<Add, Sub, Mul, Shl, LShr, AShr, And, Or, Xor, UMin, UMax, SMin, SMax, Eq, ULt, SLt,
            Trunc, ZExt, SExt, FAdd, FSub, FMul, FDiv, FEq, FLt, SignedToFloat, FloatToInt,
            FloatToFloat, Reinterpret>();

} // namespace

uint64_t compute(Op op, Type result, Type operand, uint64_t left, uint64_t right) {
  return computeInline(op, result, operand, left, right);
}

void computeLanes(Op op, Type result, Type operand, const LaneValues &left, const LaneValues &right,
                  LaneValues &values) {
  if (const auto forAll = Vectorized[static_cast<size_t>(op)])
    return forAll(result, operand, left, right, values);
  for (size_t lane = 0; lane < values.size(); ++lane) {
    const bool repeats = lane > 0 && left[lane] == left[lane - 1] && right[lane] == right[lane - 1];
    values[lane] =
        repeats ? values[lane - 1] : compute(op, result, operand, left[lane], right[lane]);
  }
}

} // namespace warplint
