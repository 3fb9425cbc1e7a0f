// Operands, and the constant expressions of section 4.5 of the PTX ISA.
#include "analyzer/device/ptx/Tokens.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <bit>

namespace warplint {
namespace {

using llvm::StringRef;
using Kind = PtxOperand::Kind;

constexpr unsigned DeepestNesting = 64;

// As in C. It is 0 for what is no binary operator.
unsigned precedenceOf(StringRef sign) {
  return llvm::StringSwitch<unsigned>(sign)
      .Cases({"*", "/", "%"}, 10)
      .Cases({"+", "-"}, 9)
      .Cases({"<<", ">>"}, 8)
      .Cases({"<", ">", "<=", ">="}, 7)
      .Cases({"==", "!="}, 6)
      .Case("&", 5)
      .Case("^", 4)
      .Case("|", 3)
      .Case("&&", 2)
      .Case("||", 1)
      .Default(0);
}

uint64_t calculate(StringRef sign, uint64_t left, uint64_t right) {
  const auto signedLeft = static_cast<int64_t>(left);
  const auto signedRight = static_cast<int64_t>(right);
  const auto truth = [](bool holds) { return holds ? uint64_t{1} : 0; };
  const uint64_t divided = signedRight == -1 || right == 0 ? 0 - left : signedLeft / signedRight;
  return llvm::StringSwitch<uint64_t>(sign)
      .Case("*", left * right)
      .Case("/", divided)
      .Case("%", right == 0 ? 0 : left % right)
      .Case("+", left + right)
      .Case("-", left - right)
      .Case("<<", left << right % 64)
      .Case(">>", signedLeft >> right % 64)
      .Case("<", truth(signedLeft < signedRight))
      .Case(">", truth(signedLeft > signedRight))
      .Case("<=", truth(signedLeft <= signedRight))
      .Case(">=", truth(signedLeft >= signedRight))
      .Case("==", truth(left == right))
      .Case("!=", truth(left != right))
      .Case("&", left & right)
      .Case("^", left ^ right)
      .Case("|", left | right)
      .Case("&&", truth(left != 0 && right != 0))
      .Default(truth(left != 0 || right != 0));
}

class OperandParser {
public:
  explicit OperandParser(PtxTokens &tokens) : tokens(tokens) {}

  PtxOperand operand(unsigned depth) {
    if (tokens.takes("["))
      return {.kind = Kind::Address, .parts = listUpTo("]", depth)};
    if (tokens.takes("{"))
      return withSecondResult({.kind = Kind::Group, .parts = listUpTo("}", depth)});
    return withSecondResult(expression(1, depth));
  }

  PtxOperand expression(unsigned leastPrecedence, unsigned depth) {
    PtxOperand left = unary(depth);
    while (precedenceOf(tokens.peek()) >= leastPrecedence &&
           (left.kind == Kind::Integer || tokens.peek() == "+" || tokens.peek() == "-")) {
      const StringRef sign = tokens.take();
      const PtxOperand right = expression(precedenceOf(sign) + 1, depth + 1);
      if (right.kind != Kind::Integer || (left.kind != Kind::Integer && left.kind != Kind::Name))
        tokens.fail("only whole numbers can be operands of '" + sign.str() + "'");
      left.bits = calculate(sign, left.bits, right.bits);
    }
    return left;
  }

private:
  // `value|predicate`, as shfl and setp have.
  PtxOperand withSecondResult(PtxOperand first) {
    if (!tokens.takes("|"))
      return first;
    if (first.kind != Kind::Group)
      first = {.kind = Kind::Group, .parts = {first}};
    first.parts.push_back({.kind = Kind::Name, .name = tokens.takeName()});
    return first;
  }

  std::vector<PtxOperand> listUpTo(StringRef closing, unsigned depth) {
    std::vector<PtxOperand> parts;
    if (depth > DeepestNesting)
      tokens.fail("an operand is nested too deeply");
    if (closing == ")" && tokens.takes(closing))
      return parts;
    do
      parts.push_back(tokens.isAtEnd() ? PtxOperand() : operand(depth + 1));
    while (tokens.takes(","));
    tokens.expect(closing);
    return parts;
  }

  PtxOperand unary(unsigned depth) {
    if (depth > DeepestNesting)
      tokens.fail("an operand is nested too deeply");
    if (tokens.isAtNumber())
      return number();
    if (tokens.takes("WARP_SZ"))
      return {.bits = 32};
    if (tokens.takes("(")) {
      std::vector<PtxOperand> parts = listUpTo(")", depth);
      return parts.size() == 1 && parts[0].kind != Kind::Name
                 ? parts[0]
                 : PtxOperand{.kind = Kind::Group, .parts = std::move(parts)};
    }
    if (llvm::is_contained({"+", "-", "!", "~"}, tokens.peek())) {
      const char sign = tokens.take()[0];
      return sign == '+' ? unary(depth + 1) : negated(sign, unary(depth + 1));
    }
    if (!tokens.isAtName())
      tokens.failExpecting("an operand");
    return {.kind = Kind::Name, .name = tokens.take()};
  }

  static PtxOperand negated(char sign, PtxOperand value) {
    if (value.kind == Kind::Integer)
      value.bits = sign == '-'       ? 0 - value.bits
                   : sign == '~'     ? ~value.bits
                   : value.bits == 0 ? 1
                                     : 0;
    else if (value.kind == Kind::Single || value.kind == Kind::Double)
      value.bits ^= uint64_t{1} << (value.kind == Kind::Single ? 31 : 63);
    else
      value.isNegated = !value.isNegated;
    return value;
  }

  PtxOperand number() {
    const StringRef text = tokens.peek();
    PtxOperand result{.kind = text.starts_with_insensitive("0f") ? Kind::Single : Kind::Double};
    if (result.kind == Kind::Single || text.starts_with_insensitive("0d")) {
      if (text.drop_front(2).getAsInteger(16, result.bits))
        tokens.failExpecting("a number");
    } else if (text.starts_with_insensitive("0x") || text.find_first_of(".eE") == StringRef::npos) {
      return {.bits = tokens.takeInteger()};
    } else if (double real = 0; llvm::to_float(text, real)) {
      result.bits = std::bit_cast<uint64_t>(real);
    } else {
      tokens.failExpecting("a number");
    }
    tokens.take();
    return result;
  }

  PtxTokens &tokens;
};

} // namespace

PtxOperand parseOperand(PtxTokens &tokens) { return OperandParser(tokens).operand(0); }
PtxOperand parseExpression(PtxTokens &tokens) { return OperandParser(tokens).expression(1, 0); }

uint64_t bitsAs(PtxType type, const PtxOperand &number) {
  if (number.kind == Kind::Integer ? !type.isFloat()
                                   : (number.kind == Kind::Double) == (type.bits == 64))
    return number.bits;
  const double real =
      number.kind == Kind::Integer  ? static_cast<double>(static_cast<int64_t>(number.bits))
      : number.kind == Kind::Double ? std::bit_cast<double>(number.bits)
                                    : std::bit_cast<float>(static_cast<uint32_t>(number.bits));
  return type.bits == 64 ? std::bit_cast<uint64_t>(real)
                         : std::bit_cast<uint32_t>(static_cast<float>(real));
}

} // namespace warplint
