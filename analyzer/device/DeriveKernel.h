// From a kernel's LLVM IR as Clang generated it, or from its PTX, to its symbolic form.
#pragma once

#include "analyzer/device/ptx/Lift.h"
#include "models/gpu/Gpu.h"
#include "models/kernel/Kernel.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/IR/Module.h>
#include <set>

namespace warplint {

// What the IR no longer tells of the source.
struct SourceFacts {
  // An access inlined from any other file is reported at the line that called it.
  std::set<std::string> userFiles = {};
  std::set<std::string, std::less<>> variableNames = {};
};

struct DeriveOptions {
  bool arePointersRestrict = false; // all those of a kernel, by nvcc's --restrict
  LatencyCalibration latencies = {};
};

// Adds objects, accesses and loops to kernels that have their names, locations and parameters.
void deriveFromIr(llvm::Module &module,
                  llvm::ArrayRef<std::pair<llvm::Function *, Kernel *>> kernels,
                  const std::string &architecture, const SourceFacts &source,
                  const DeriveOptions &options);

// The same from PTX. `areTypesKnown` says whether the parameters that are pointers are marked.
std::optional<PtxError> deriveFromPtx(const PtxSource &ptx, const PtxFunction &function,
                                      Kernel &kernel, bool areTypesKnown, const Gpu &gpu,
                                      const SourceFacts &source);

} // namespace warplint
