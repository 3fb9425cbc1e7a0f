// What an allocation holds when a launch starts, as layers that were written one over another.
//
//   cudaMemset(p, 0, bytes);                       a layer of one byte, repeated
//   for (i = 0; i < n; ++i) p[i].next = 2 * i;     a layer of n elements, a structure apart
//
// What no layer covers was never written, so a correct program does not depend on it.
#pragma once

#include "models/expr/Expr.h"
#include "models/kernel/Reason.h"

namespace warplint {

struct Layer {
  struct Axis {
    uint64_t strideBytes = 1;
    uint64_t count = 1;
    friend bool operator==(const Axis &, const Axis &) = default;
  };
  struct Window {
    int64_t from = -(int64_t{1} << 60);
    int64_t to = int64_t{1} << 60;
    friend bool operator==(const Window &, const Window &) = default;
  };
  int64_t start = 0;
  // 0 in a layer from the user, which has one element for each of whatever the kernel loads.
  uint64_t elementBytes = 1;
  std::vector<Axis> axes = {}; // the longest stride first; no two elements overlap

  // An element is one of these, or else unknown.
  std::optional<Expr> formula = {}; // of iteration(d), its position along axis d
  Bytes bytes = {};                 // from `start` on
  Expr isWritten = boolean(true);   // like `formula`; for a store under an `if`
  Window window = {};               // what lies outside was overwritten, or not copied

  // If not 0, `bytes` is a sample: the first `keptBytes` of each stretch, which repeat through it.
  uint64_t stretchBytes = 0;
  uint64_t keptBytes = 0;

  // Of an unknown one: the launch that has left it, by its site. Running that tells the elements.
  std::optional<size_t> writer = {};
  // Of pointers: the identity of the allocation that they lead into. `formula` is then the offset.
  std::optional<uint64_t> target = {};

  bool isKnown() const { return formula || !bytes.empty(); }
  uint64_t extent() const;
  Window span() const; // that its elements lie in
  friend bool operator==(const Layer &, const Layer &) = default;
};

// Stands for the number of elements in the formula of a layer from the user.
Expr elementCount();
// What such a layer has for a load of `type`, at an offset in an allocation of `bytes`.
Expr valueFromUser(const Layer &layer, const Expr &offset, Type type,
                   std::optional<uint64_t> bytes);

struct Contents {
  std::vector<Layer> layers = {}; // the oldest first; without any, nothing is known
  Reason doubt = {};              // why another launch or run may find something else

  // What a load finds at an offset, if that is known. `bytes` is the size of the allocation.
  std::optional<Expr> valueAt(const Expr &offset, Type type, std::optional<uint64_t> bytes) const;
  friend bool operator==(const Contents &, const Contents &) = default;
};

} // namespace warplint
