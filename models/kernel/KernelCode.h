// A kernel as scalar steps that can be run on data, for what its symbolic form cannot tell.
//
// Each step computes one value, and that value's register is the step's number. Blocks lie in an
// order in which lanes rejoin: each after all that lead to it, and a loop's before its exits.
#pragma once

#include "models/expr/Op.h"

#include <optional>
#include <vector>

namespace warplint {

using Register = uint32_t;
// It holds zero, and stands for an operand that a step lacks.
inline constexpr Register NoRegister = 0;

struct CodeStep {
  enum class Kind : uint8_t {
    Given,   // the leaf `op`, with `number` as its bits or its index. It is in no block's turn
    Merge,   // set by the edges into its block
    Compute, // `op` of one or two operands
    Select,  // (condition, if true, if false)
    Opaque,  // a function that we do not model, told apart by `number`; 0 if it is no function

    Request, // (address, or a texel's coordinates): the accesses of site `number` are issued
    Load,    // (address)
    Fetch,   // (texture, x, y): the bits of channel `number`; `op` is Floor if x and y are floats
    Store,   // (address, value)
    Update,  // (address, value): an atomic; `number` is an AtomicForm
    Swap,    // (address, value, expected)
    Forget,  // (address): anything may be written to what it points into, or without one anywhere

    Shuffle, // (value, source lane)
    Ballot,  // (condition): the active lanes in which it holds
    Match,   // (value): the active lanes that have the same
    Reduce,  // (value, lanes): `op` over those lanes
    Barrier, // (condition, name, threads or 0 for all): counts the threads in which it holds
    Arrive,  // the same, without waiting
  };
  enum class AtomicForm : uint8_t { Operation, Exchange, Increment, Decrement, Unmodelled };

  Kind kind = Kind::Given;
  Op op = Op::Constant;
  Type type = Int64;        // of its result, or of what it stores
  Type operandType = Int64; // of the first
  std::array<Register, 3> operands = {};
  uint64_t number = 0;

  bool readsMemory() const {
    return kind == Kind::Load || kind == Kind::Fetch || kind == Kind::Update || kind == Kind::Swap;
  }
  bool writesMemory() const { return kind >= Kind::Store && kind <= Kind::Forget; }
};

// Multiply-adds on the tensor cores, by what sets their rate. All but `doubles` are counted as if
// of 16-bit operands: two of 8 bits make one, and one of tf32 makes two.
struct TensorWork {
  double narrowSums = 0; // wmma and mma, into halves; and of 4-bit floats
  double wideSums = 0;   // the same into floats
  double doubles = 0;
  double warpgroups = 0; // wgmma
  double integers = 0;
  double largeDoubles = 0; // in the shapes that Hopper added

  friend bool operator==(const TensorWork &, const TensorWork &) = default;
};

// Instructions that also need a unit which is slower than the scheduler.
struct PipeWork {
  double doubles = 0;
  double special = 0;  // roots, exponentials and conversions
  double logic = 0;    // comparisons, shifts, selects and bitwise operations
  double products = 0; // of 32-bit integers; a result of 64 bits counts as two
  double shuffles = 0;
  double barriers = 0;
  double prints = 0;    // calls of printf, whose own accesses are not counted
  double heapCalls = 0; // of malloc and free
};

// What one block adds to an Arithmetic of its kernel.
struct BlockCost {
  std::optional<size_t> loop = {}; // into Kernel::loops
  size_t part = 0;                 // into the arithmetic of that, or of the kernel
  double instructions = 0;
  TensorWork tensor = {};
  PipeWork pipes = {};
  double chainCycles = 0;
};

struct CodeEdge {
  uint32_t to = 0;
  uint64_t selected = 0;
  std::vector<std::pair<Register, Register>> merges = {}; // a Merge, and the value that it gets
};

struct CodeBlock {
  Register first = 0;
  Register end = 0;
  // A lane takes the edge that its value selects, and else the last. With no edge it has ended.
  Register selector = NoRegister;
  std::vector<CodeEdge> edges = {};
  std::optional<BlockCost> cost = {};
};

// Where an access is issued: at a Request, so many bytes from its address.
struct AccessSite {
  uint32_t number = 0;
  int64_t offset = 0;
};

struct KernelCode {
  struct LoopBlocks {
    uint32_t before = 0;
    uint32_t header = 0;
  };
  std::vector<CodeStep> steps = {};
  std::vector<CodeBlock> blocks = {};    // none if the kernel cannot be run
  std::vector<LoopBlocks> loops = {};    // one for each of Kernel::loops
  std::vector<uint32_t> siteBlocks = {}; // the block of each site
};

} // namespace warplint
