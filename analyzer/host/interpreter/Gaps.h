// The code that may have run without being followed. A launch that no run has reached is "never
// reached" only if none of this code leads to it.
#pragma once

#include "analyzer/host/interpreter/Program.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace warplint::host {

// Each with a clause that says where the trail ended.
using UnfollowedFunctions = llvm::MapVector<const llvm::Function *, std::string>;

class Gaps {
public:
  explicit Gaps(const Program &program) : program(program) {}

  // Any part of it may have run.
  void leaveOut(const llvm::Function &function, const std::string &why);
  // A call through a pointer that we have lost track of.
  void allowCallsThroughPointers(const std::string &why);
  // Code in another file, which can call all that is not static.
  void allowCallsByName(const std::string &why);
  void forgetAll() {
    roots.clear();
    throughPointers = byName = std::nullopt;
  }

  // Adds the launching functions that those gaps lead to.
  void addTo(UnfollowedFunctions &all) const;
  bool mayCallByName() const { return byName.has_value(); }
  // Why a launch may have been missed, even one in a file that we do not have.
  std::set<std::string> causes() const;

private:
  const Program &program;
  UnfollowedFunctions roots;
  std::optional<std::string> throughPointers;
  std::optional<std::string> byName;
};

} // namespace warplint::host
