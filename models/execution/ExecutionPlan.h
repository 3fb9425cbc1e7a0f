// A slice of a kernel's code, ready to run: values that never leave their block share registers.
#pragma once

#include "models/kernel/CodeSlice.h"

#include <map>

namespace warplint {

struct PlannedStep {
  CodeStep step; // with its operands renumbered
  Register result = NoRegister;
  Areas areas = {}; // that it may write
};

struct PlannedBlock {
  std::vector<PlannedStep> steps;
  Register selector = NoRegister;
  std::vector<CodeEdge> edges = {};
  std::vector<Register> merges = {};
};

// What lanes may run between a branch and the block in which they have all rejoined.
struct BranchRegion {
  std::vector<uint32_t> blocks;
  std::optional<uint32_t> join; // null if they end apart
  Areas written;
};

class ExecutionPlan {
public:
  ExecutionPlan(const KernelCode &code, const CodeSlice &slice);

  const BranchRegion &regionAfter(uint32_t branch);

  std::vector<PlannedStep> givens;
  std::vector<PlannedBlock> blocks;
  size_t registers = 1;

private:
  std::map<uint32_t, BranchRegion> regions;
};

} // namespace warplint
