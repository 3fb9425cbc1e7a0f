// The accesses of an instruction of PTX that LLVM has no form for, and the hints of any.
#pragma once

#include "analyzer/device/TensorCores.h"
#include "analyzer/device/Values.h"

namespace warplint {

struct PtxAccess {
  Access access;
  bool isGeneric = false;                // the space follows from the pointer
  std::optional<Fragment> fragment = {}; // whose instructions depend on that space
};

// Null if the instruction is none that we model.
std::optional<std::vector<PtxAccess>> accessesOf(const PtxCall &instruction, Values &values);

// What the opcode says beyond an operation and a width. Returns whether it names no space.
bool applyOpcode(const PtxOpcode &opcode, Access &access);

// Both ends of a cp.async. `option` is the bytes that it reads, or the condition that it reads
// none.
void makeAsyncCopy(unsigned bytes, const std::optional<Expr> &option, Access &from, Access &to);

} // namespace warplint
