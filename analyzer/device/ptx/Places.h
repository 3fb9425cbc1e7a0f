// Makes LLVM's debug places of one function's `.loc` directives.
#pragma once

#include "analyzer/device/ptx/Lift.h"

#include <llvm/IR/DIBuilder.h>

namespace warplint {

// The place of its first `.loc`, unless it has none.
std::optional<PtxPlace> firstPlaceOf(const PtxFunction &function);

class PtxPlaces {
public:
  // It gives the function its description.
  PtxPlaces(const PtxSource &source, const PtxFunction &written, llvm::Function &function,
            llvm::DIBuilder &debug);

  // To be called for each statement in turn.
  llvm::DILocation *placeOf(const PtxStatement &statement);

private:
  llvm::DIFile *fileNumbered(uint64_t number) const;
  llvm::DISubprogram *describe(llvm::StringRef name, llvm::DIFile *file, uint64_t line);
  llvm::DILocation *placeOf(const PtxLoc &loc);

  const PtxSource &source;
  llvm::DIBuilder &debug;
  std::optional<PtxPlace> start;
  llvm::DISubprogram *own;
  std::map<std::pair<llvm::StringRef, uint64_t>, llvm::DISubprogram *> inlined; // by name and file
  std::map<PtxPlace, llvm::DILocation *> latest;
  llvm::DILocation *current = nullptr;
  llvm::DILocation *latestOfOwn = nullptr;
};

} // namespace warplint
