// The operations of an Expr, and their exact machine arithmetic.
#pragma once

#include <array>
#include <cstdint>

namespace warplint {

enum class Op : uint8_t {
  Constant,

  // Leaves. Expr::index() holds the axis, the parameter, the object or the carried variable.
  ThreadIdx,
  BlockIdx,
  BlockDim,
  GridDim,
  ClusterDim,
  Warp,       // the warp's number within its block
  Lane,       // the thread's number within its warp
  Parameter,  // a kernel parameter; in host code, a value that the source does not give
  Object,     // the address of a shared, local, constant or __device__ variable
  Allocation, // in host code, the start of an entry in the table of allocations
  Iteration,  // 0, 1, 2, ... in the enclosing loop at Expr::loopDepth()
  Carried,    // a variable of a Recurrence, inside that Recurrence

  // Values that no analysis can know. Equal operands give equal values.
  Loaded,         // (address, then what tells one thread's or block's memory from another's)
  Vote,           // one answer for a whole warp or block, from data
  AtomicResult,   // what an atomic found in memory
  DataRecurrence, // a loop's variable or trip count that follows from data
  Peers,          // (value): the lanes of the warp that have the same one, as match.any gives them
  DataFunction,   // computed from data by something that we do not model
  Opaque,         // computed from no data, by something that we do not model

  // What is known of data. Both come from a launch's contents, in place of a Loaded.
  Stored, // (offset): what Expr::Parts::table holds there
  Random, // (keys...): 64 random bits, the same for the same keys and index()

  Add,
  Sub,
  Mul,
  UDiv,
  SDiv,
  URem,
  SRem,
  Shl,
  LShr,
  AShr,
  And,
  Or,
  Xor,
  UMin,
  UMax,
  SMin,
  SMax,
  Eq,
  ULt,
  SLt,
  Select,
  Trunc,
  ZExt,
  SExt,
  BitReverse,
  PopCount,
  LeadingZeros,
  TrailingZeros,

  FAdd,
  FSub,
  FMul,
  FDiv,
  FMin,
  FMax,
  Pow,
  FEq,
  FLt,
  Floor,
  Ceil,
  Sqrt,
  Log2,
  Log,
  Log10,
  Exp,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan2,
  SignedToFloat,
  UnsignedToFloat,
  FloatToInt,
  Reinterpret, // the same bits, as a float for an integer or the other way
  FloatToFloat,

  Shuffle,       // (value, source lane)
  Named,         // (value): prints as a loop variable's name
  Recurrence,    // (steps, start 0, next 0, start 1, next 1, ...): variable 0 after `steps` steps
  LastIteration, // (continues): the first iteration in which `continues` is false

  // More of a float's arithmetic.
  Round,       // halves away from zero
  RoundToEven, // halves to the even neighbour
  RoundToZero,
  Cbrt,
  FRem,
};

struct Type {
  uint8_t bits = 32;
  bool isFloat = false;

  friend bool operator==(Type, Type) = default;
};

inline constexpr Type Bool{1, false};
inline constexpr Type Int32{32, false};
inline constexpr Type Int64{64, false};
inline constexpr Type Float32{32, true};
inline constexpr Type Float64{64, true};

// An integer is held zero-extended. A float of either width is held as the bits of a double.
constexpr uint64_t lowBits(uint64_t value, unsigned bits) {
  return bits >= 64 ? value : value & ((uint64_t{1} << bits) - 1);
}

constexpr int64_t signExtend(uint64_t value, unsigned bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

uint64_t encodeFloat(double value, Type type);
double decodeFloat(uint64_t bits);

// True of the operations whose result only the data in memory can tell.
constexpr bool isData(Op op) { return op >= Op::Loaded && op <= Op::DataFunction; }

// True of the operations that `compute` handles: those of one or two plain operands.
constexpr bool isArithmetic(Op op) {
  return (op >= Op::Add && op <= Op::FloatToFloat && op != Op::Select) || op >= Op::Round;
}

// Division by zero gives 0, and shifts saturate as on the GPU, so that no input can trap.
uint64_t compute(Op op, Type result, Type operand, uint64_t left, uint64_t right);

// A well-mixed function of its input (the SplitMix64 finalizer), for fingerprints and seeded
// choices.
constexpr uint64_t scramble(uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

using LaneValues = std::array<uint64_t, 32>;
// The same for each lane of a warp. `values` is neither operand.
void computeLanes(Op op, Type result, Type operand, const LaneValues &left, const LaneValues &right,
                  LaneValues &values);

} // namespace warplint
