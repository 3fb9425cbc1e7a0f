// A module of PTX as an input, with what Triton's cache keeps beside it.
#pragma once

#include "analyzer/device/DeriveKernel.h"
#include "analyzer/frontend/Inventory.h"

namespace warplint {

inline constexpr uint64_t MostPtxBytes = 64 << 20;

// Its text, as UTF-8. A file past the limit is refused before it is read.
llvm::Expected<std::string> readPtxFile(const std::string &path, const EditedFiles &edited);
// As "sm_90a", from the head of the file. Empty if it names none there.
std::string targetOfPtxFile(const std::string &path);

// With the files of `.file` as paths from here: one that is relative is looked for beside the
// module.
PtxSource sourceOf(const PtxModule &module, const std::string &path);
// All but those of CUDA, of the system and of Python's packages, unless a kernel is written there.
std::set<std::string> userFilesOf(const PtxSource &source);

// A kernel with its name, place, parameters and bounds.
Kernel outlineOf(const PtxFunction &function, const PtxSource &source);
bool marksItsPointers(const PtxFunction &function);

// TritonCache.cpp. Beside NAME.ptx lie NAME.json, NAME.ttir and NAME.cubin.
struct TritonMetadata {
  uint64_t sharedBytes = 0;
  unsigned architecture = 0; // of the cubin
  std::string cubin = {};
  std::vector<std::string> parameters =
      {}; // those that are passed, without Triton's own at the end
  std::array<uint64_t, 3> cluster = {1, 1, 1};
};
// Null if there is none.
llvm::Expected<std::optional<TritonMetadata>> tritonMetadataOf(const std::string &ptxPath);

} // namespace warplint
