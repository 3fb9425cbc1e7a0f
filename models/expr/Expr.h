// A symbolic value: an immutable, shared DAG with exact machine arithmetic.
//
//   Expr i = blockIdx(0) * blockDim(0) + threadIdx(0);
//   Expr address = base + convert(Op::SExt, i, Int64) * 4;
//
// The builders fold constants and identities, so a substituted expression simplifies by itself.
#pragma once

#include "models/expr/Bytes.h"

#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace warplint {

inline constexpr unsigned WarpSize = 32;
inline constexpr unsigned MaxLoopDepth = 20;

// The kinds of leaf below an expression, as a bit set.
namespace source {
inline constexpr unsigned ThreadX = 1U << 0; // y and z follow
inline constexpr unsigned BlockX = 1U << 3;  // y and z follow
inline constexpr unsigned Shape = 1U << 6;
inline constexpr unsigned Warp = 1U << 7;
inline constexpr unsigned Lane = 1U << 8;
inline constexpr unsigned Parameter = 1U << 9;
inline constexpr unsigned Object = 1U << 10;
inline constexpr unsigned Data = 1U << 11;
inline constexpr unsigned Opaque = 1U << 12;
inline constexpr unsigned Allocation = 1U << 13;
inline constexpr unsigned Stored = 1U << 14;
inline constexpr unsigned Random = 1U << 15;

inline constexpr unsigned Block = 7 * BlockX;
inline constexpr unsigned Thread = 7 * ThreadX | Warp | Lane;
inline constexpr unsigned Unknowable = Data | Opaque;
inline constexpr unsigned Contents = Stored | Random;
} // namespace source

// What the language promises of an addition or multiplication. It lets a compiler, and us, move a
// constant out of a widening cast; it never changes the value.
struct NoWrap {
  bool asSigned = false;
  bool asUnsigned = false;
};

class Expr {
public:
  struct Parts {
    Op op = Op::Constant;
    Type type = Int32;
    std::vector<Expr> operands = {};
    uint64_t payload = 0; // a constant's bits, or index()
    unsigned loopDepth = 0;
    NoWrap noWrap = {};
    std::string name = {};
    Bytes table = {}; // of Op::Stored
  };
  using Fingerprint = std::array<uint64_t, 2>;

  // Zero, of 64 bits.
  Expr();
  // Builds the node as given. The free builders below simplify first.
  explicit Expr(Parts parts);

  const Parts &parts() const { return node->parts; }
  Op op() const { return parts().op; }
  Type type() const { return parts().type; }
  const std::vector<Expr> &operands() const { return parts().operands; }
  const Expr &operator[](size_t position) const { return operands()[position]; }
  unsigned index() const { return parts().payload; }
  unsigned loopDepth() const { return parts().loopDepth; }
  const std::string &name() const { return parts().name; }

  bool isConstant() const { return op() == Op::Constant; }
  bool is(uint64_t value) const { return isConstant() && bits() == lowBits(value, type().bits); }
  uint64_t bits() const { return parts().payload; }
  int64_t signedValue() const { return signExtend(bits(), type().bits); }

  unsigned sources() const { return node->sources; }
  bool dependsOn(unsigned kinds) const { return (sources() & kinds) != 0; }
  // Bit d is set if the value changes from one iteration to the next of the loop at depth d.
  uint32_t loops() const { return node->loops; }
  bool variesWithLoop(unsigned depth) const { return (loops() >> depth & 1) != 0; }
  unsigned height() const { return node->height; }

  // 128 bits of the structure stand for it, so that comparing deep DAGs takes constant time.
  const Fingerprint &fingerprint() const { return node->fingerprint; }
  friend bool operator==(const Expr &left, const Expr &right) {
    return left.fingerprint() == right.fingerprint();
  }
  struct Hash {
    size_t operator()(const Expr &expr) const { return expr.fingerprint()[0]; }
  };

private:
  struct Node {
    Parts parts;
    Fingerprint fingerprint = {};
    unsigned sources = 0;
    uint32_t loops = 0;
    unsigned height = 0;
  };
  std::shared_ptr<const Node> node;
};

template <class Value> using ExprMap = std::unordered_map<Expr, Value, Expr::Hash>;

Expr constant(uint64_t value, Type type);
Expr floatConstant(double value, Type type);
Expr boolean(bool value);
Expr leaf(Op op, Type type, unsigned index, std::string name = {});
Expr threadIdx(unsigned axis);
Expr blockIdx(unsigned axis);
Expr blockDim(unsigned axis);
Expr gridDim(unsigned axis);
Expr laneNumber();
Expr iteration(unsigned loopDepth, std::string name = {});
Expr carried(unsigned loopDepth, unsigned index, Type type);
// For an operation from Op::Loaded to Op::Opaque. `identity` tells two loads of one address apart.
Expr unknowable(Op op, Type type, std::vector<Expr> operands, unsigned identity, std::string name);
Expr stored(const Bytes &table, const Expr &offset, Type type);
Expr randomBits(std::vector<Expr> keys, uint64_t seed);
// Uniform in [0, 1), from such bits.
Expr fractionOf(const Expr &bits);

// Builds any node, simplified.
Expr simplified(Expr::Parts parts);
Expr unary(Op op, const Expr &operand);
Expr binary(Op op, const Expr &left, const Expr &right, NoWrap noWrap = {});
Expr convert(Op op, const Expr &operand, Type type);
// Truncates, or widens with `extension` (ZExt or SExt), as the types demand.
Expr resize(const Expr &operand, Type type, Op extension);
Expr select(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse);

Expr operator+(const Expr &left, const Expr &right);
Expr operator-(const Expr &left, const Expr &right);
Expr operator*(const Expr &left, const Expr &right);
Expr operator+(const Expr &left, int64_t right);
Expr operator*(const Expr &left, int64_t right);
Expr quotient(const Expr &dividend, uint64_t divisor);
Expr remainder(const Expr &dividend, uint64_t divisor);
Expr negation(const Expr &condition);
Expr both(const Expr &left, const Expr &right);
Expr either(const Expr &left, const Expr &right);
bool isNegation(const Expr &condition);

// Rebuilds expressions from the top down. Where `replace` gives a value, that is taken as it is.
class Rewriter {
public:
  using Replace = std::function<std::optional<Expr>(const Expr &, Rewriter &)>;

  explicit Rewriter(Replace replace) : replace(std::move(replace)) {}
  Expr operator()(const Expr &expr);
  Expr withRewrittenOperands(const Expr &expr);

private:
  Replace replace;
  ExprMap<Expr> done;
};

// The Rewriter keeps a reference to the replacements.
Rewriter substitution(const ExprMap<Expr> &replacements);
Expr substitute(const Expr &expr, const ExprMap<Expr> &replacements);
// The value that `expr` has in one iteration of the loop at `depth`.
Expr atIteration(const Expr &expr, unsigned depth, const Expr &number);
// The distinct nodes of one operation below `expr`, leftmost first.
std::vector<Expr> nodesOf(const Expr &expr, Op op);
std::vector<Expr> nodesOf(std::span<const Expr> roots, Op op);
std::vector<Expr> dataNodesOf(const Expr &expr);

} // namespace warplint
