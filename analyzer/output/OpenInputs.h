// Which values and arrays the user could give, to settle what was assumed.
#pragma once

#include "analyzer/output/Terminal.h"
#include "analyzer/result/Result.h"

namespace warplint {

// Over the launches that are reached.
struct OpenInputs {
  struct Use {
    OpenInput input;
    size_t launches = 0;
  };
  std::vector<Use> ranked = {}; // those of most launches first
  size_t launches = 0;          // that have any
  size_t allLaunches = 0;
};

inline std::string nameForUser(const OpenInput &input) {
  return input.name == "argc" ? "the command line (--args)" : input.name;
}

OpenInputs assumedValuesOf(llvm::ArrayRef<const LaunchResult *> launches);
OpenInputs unknownArraysOf(llvm::ArrayRef<const LaunchResult *> launches);

// The closing tables of a report, for each file's first GPU. Nothing if nothing was assumed.
void printOpenInputs(const Result &result, Terminal &out);

} // namespace warplint
