// Puts a launch's contents in place of a kernel's loads, and keeps account of which were known.
#pragma once

#include "models/requests/AllocationTable.h"

namespace warplint {

// The data that an access depends on, by its address, its guard or its loops.
struct DataUse {
  std::set<size_t> known = {};        // allocations
  std::set<std::string> unknown = {}; // arrays, by the names that the user can give contents to
  bool lanesFollowKnown = false;      // the lanes' addresses differ by known data
  Reason doubt = {};

  void add(const DataUse &other);
};

class KnownData {
public:
  KnownData(const Kernel &kernel, AllocationTable &allocations)
      : kernel(kernel), allocations(allocations) {}

  // It takes a node of the kernel. `bind` puts the launch into its operands.
  std::optional<Expr> valueOfLoad(const Expr &load, Rewriter &bind);

  // Of an expression of the kernel that has been bound.
  DataUse useIn(const Expr &expr, Rewriter &bind);

private:
  // The strongest way in which the kernel changes it: Load if in none.
  Operation changeTo(size_t allocation, Rewriter &bind);

  struct Source {
    size_t allocation = 0;
    bool isKnown = false;
  };
  const Kernel &kernel;
  AllocationTable &allocations;
  ExprMap<Source> sources; // by load
  ExprMap<DataUse> uses;
  std::optional<std::map<size_t, Operation>> changes;
};

} // namespace warplint
