// Runs a toolkit's nvcc and ptxas. They are never those that a compile database names.
#pragma once

#include "analyzer/frontend/command/CompilerFlags.h"
#include "analyzer/frontend/command/Toolkit.h"
#include "models/gpu/Gpu.h"

namespace warplint {

struct ToolkitProgram {
  std::string path;
  std::string stamp; // changes when the program does
};

// Under --cuda-path if that is given. Else under $CUDA_PATH or $CUDA_HOME, on the PATH, or in
// /usr/local/cuda or /opt/cuda.
std::optional<ToolkitProgram> findProgram(const std::string &name, const Toolkit &toolkit);

// What nvcc is given for a file. Only flags that we have understood are in it.
struct NvccCommand {
  std::string file;
  std::vector<std::string> forNvcc = {};
  std::vector<std::string> forPreprocessor = {};
  std::vector<std::string> forcedIncludes = {};
};
NvccCommand nvccCommand(const std::string &file, const CompilerFlags &flags, const Gpu &gpu);

// Each error is the program's first.
llvm::Expected<std::string> compileToPtx(const ToolkitProgram &nvcc, const NvccCommand &command);

// A cubin for the GPU, through the cache. `target` is the module's.
llvm::Expected<std::string> assemble(const ToolkitProgram &ptxas, llvm::StringRef ptx,
                                     llvm::StringRef target, const CompilerFlags &flags,
                                     const Gpu &gpu);

} // namespace warplint
