// The kernels of a parsed file, and what its errors have cost. These are plain values.
#pragma once

#include "analyzer/frontend/EditPoints.h"
#include "analyzer/frontend/Parse.h"
#include "analyzer/support/source/KernelTemplate.h"

namespace warplint {

class Declarations;

struct ParsedKernel {
  Kernel kernel; // an outline, until it is derived
  bool isWanted = true;
  std::optional<Problem> failure = {}; // a kernel that failed has no accesses
  EditPoints editPoints = {};
  std::string symbol = {};
  std::string identity = {};  // by which host code launches it
  bool isLibrarysOwn = false; // it runs none of the user's code, so it has a time and no findings
  uint64_t dynamicSharedBytes = 0; // where its compiler has settled that

  bool isAnalyzed() const { return isWanted && !failure; }
};

struct Inventory {
  // In the order of Declarations::kernels, and then those that errors have hidden from it.
  std::vector<ParsedKernel> kernels = {};
  std::vector<KernelTemplate> uninstantiated = {};
  std::vector<Problem> deviceErrors =
      {}; // the first in each other device function; and lost launches
  std::vector<Problem> hostErrors = {}; // in host functions, or outside any function
  MacroUses macroUses = {};
  std::set<std::string> userFiles = {};
  std::vector<Problem> notes = {};
  InputLog inputs = {};
};

// The kernels that a run asks for.
struct KernelChoice {
  std::vector<std::string> names = {};               // as --kernel has them; none stands for all
  std::optional<std::set<std::string>> symbols = {}; // that stated calls launch
  bool takesLibrarysOwn = false;

  bool takesName(const Kernel &outline) const;
  bool takes(const clang::FunctionDecl &kernel) const;
};

using EditPointFinder = EditPoints (*)(const clang::FunctionDecl &kernel, const Declarations &);

// The finder is null where no fixes are wanted.
Inventory takeInventory(const Parse &parse, const KernelChoice &choice,
                        EditPointFinder findEditPoints);

} // namespace warplint
