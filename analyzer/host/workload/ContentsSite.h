// What memory holds at a launch site: the layers of models/kernel/Contents.h, with values that may
// still depend on unknowns.
#pragma once

#include "models/kernel/Contents.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <set>

namespace warplint {

// An earlier launch that could reach the memory. Only its device code tells whether it wrote there.
struct Visitor {
  std::string kernel;                   // its identity
  std::optional<size_t> parameter = {}; // null if the pointer lay in memory
  bool needsKeptPointer = false; // it had no way there, unless an earlier kernel kept a pointer
  bool isByName = false;         // the memory is a variable, which its code may write

  friend auto operator<=>(const Visitor &, const Visitor &) = default;
};

struct LayerSite {
  struct Axis {
    Expr strideBytes;
    Expr count;
    friend bool operator==(const Axis &, const Axis &) = default;
  };
  Expr start = constant(0, Int64);
  uint64_t elementBytes = 1;
  std::vector<Axis> axes = {}; // in any order, and either way
  std::optional<Expr> formula = {};
  Bytes bytes = {};
  Expr isWritten = boolean(true);
  Layer::Window window = {};
  std::set<Visitor> visitors = {}; // if any: it is there only if one of them writes
  uint64_t stretchBytes = 0;
  uint64_t keptBytes = 0;
  bool isCopied = false;             // from the memory that its visitors had
  std::optional<size_t> writer = {}; // as in a Layer

  static LayerSite of(Bytes bytes, int64_t start, uint64_t length);
  static LayerSite unknown(Layer::Window window = {});
  static LayerSite visitedBy(std::set<Visitor> visitors, Layer::Window window = {});
  // Of pointers: the one allocation that they lead into.
  std::optional<size_t> target() const;
  void forEachValue(llvm::function_ref<void(Expr &)> change);
  friend bool operator==(const LayerSite &, const LayerSite &) = default;
};

struct ContentsSite {
  std::vector<LayerSite> layers = {};
  Reason doubt = {};

  // Of the layers that were there when the site was last met, if it was met again.
  std::set<Visitor> laterVisitors = {};
  // At some time a kernel could find a pointer to it in memory, or was passed that of a variable.
  // It may have put that elsewhere, if only as bytes.
  bool mayBeKept = false;
};

} // namespace warplint
