// From the host side of some files to their launches.
//
// Each `main` starts a program, and is followed through all files. A function that launches and
// that nothing calls is an entry of its own, with unknown arguments, as in a library; so is one
// that code out of sight was handed. A launch that none of these reach is then looked at alone.
// Calls that the user has stated take the place of all that.
#pragma once

#include "analyzer/host/workload/HostModule.h"
#include "analyzer/host/workload/InputFiles.h"
#include "analyzer/host/workload/StatedCall.h"
#include "analyzer/host/workload/Workload.h"

#include <llvm/ADT/ArrayRef.h>

namespace warplint {

// What the user says of a run of the program.
struct ProgramInput {
  GivenValues given = {};
  std::optional<std::vector<std::string>> arguments = {}; // without the program's name
  InputFiles files = {};
  std::vector<StatedCall> calls = {};
  // If not 0, only the contents of arrays are wanted, up to the launch with this turn. Long loops
  // are then followed, and a random number that cannot be told is drawn. Other values may be wrong.
  uint64_t turnOfData = 0;
};

Workload evaluateProgram(llvm::ArrayRef<const HostModule *> modules, const Gpu &gpu,
                         const ProgramInput &input);

} // namespace warplint
