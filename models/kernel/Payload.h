// What an access has beyond an address, a width and a guard. Each kind has cost rules of its own.
#pragma once

#include "models/expr/Expr.h"

#include <variant>

namespace warplint {

// What a loop does that repeats a compare-and-swap until no other thread has come between.
enum class SwapLoop : uint8_t {
  None,
  Accumulates, // each success changes the word, as a sum does
  Settles,     // most leave it as it is, as a maximum does
};

// What becomes of the lanes of an atomic that have one address.
enum class Collisions : uint8_t {
  TakeTurns,
  Combine,
  Retry, // in a compare-and-swap loop, for want of an instruction
};

// What an instruction moves that has one address, and not one for each lane.
struct Tile {
  struct Repeat {
    uint64_t strideBytes = 0;
    uint64_t count = 1;
  };
  Expr bytes = {};
  std::optional<Expr> map = {}; // the handle or the address of a tensor map, in place of `bytes`

  // Once a launch is known: a row, repeated along each further axis.
  uint64_t rowBytes = 0;
  std::vector<Repeat> repeats = {};
  bool fetchesLines = false; // a miss in L2 brings its whole line

  uint64_t rows() const;
};

namespace payload {

struct Plain {};

struct Atomic {
  Collisions collisions = Collisions::TakeTurns;
  bool addsFloats = false;
  SwapLoop swapLoop = SwapLoop::None;
  bool isRepeated =
      false; // a swap, until no other thread has come between; however seldom one does
};

// Of a texture or a surface.
struct Texel {
  std::vector<Expr> coordinates = {};
};

// Either end of a cp.async. The global load directly precedes the shared store.
struct AsyncCopy {
  bool mayReadPart = false; // of its bytes, and fill the rest with zeros
};

// ldmatrix and stmatrix
struct MatrixRows {};

// One of the instructions that a wmma load or store becomes.
struct FragmentPart {
  Expr pitchBytes; // between the fragment's rows
};

// Either end of a cp.async.bulk.
struct BulkCopy {
  Tile tile = {};
  std::vector<Expr> coordinates = {}; // in the tensor, at the global end of one that has a map
  bool addsFloats = false;
};

// A warp's part of a matrix that wgmma reads from shared memory.
struct GroupOperand {
  Tile tile;
};

// In the shared memory of another block of the cluster.
struct RemoteShared {};

} // namespace payload

using Payload = std::variant<payload::Plain, payload::Atomic, payload::Texel, payload::AsyncCopy,
                             payload::MatrixRows, payload::FragmentPart, payload::BulkCopy,
                             payload::GroupOperand, payload::RemoteShared>;

} // namespace warplint
