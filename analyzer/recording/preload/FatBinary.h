// What a module's compiled code tells, and no call of the runtime does.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warplint::preload {

// For each byte of each argument, whether it may be recorded. A structure's padding and its unset
// members hold whatever lay on the stack before, which may be private. No type tells us where those
// are, so of a structure only the bytes are kept that the kernel uses.
using KeptBytes = std::vector<std::vector<bool>>;

struct CompiledKernel {
  KeptBytes arguments = {};
  unsigned virtualArchitecture = 0;
  unsigned architecture = 0;
  bool isLoadable = false; // on the GPU that was asked for
  // These two are known only of machine code.
  uint64_t sharedBytes = 0;
  std::optional<unsigned> registers = {};

  std::optional<uint64_t> mostThreads = {}; // from __launch_bounds__
};

// `wrapper` is what __cudaRegisterFatBinary was given.
std::optional<CompiledKernel> codeOfKernel(const void *wrapper, const std::string &symbol,
                                           unsigned computeCapability);
// The bytes that a variable begins with; zeros follow.
std::string initializerOf(const void *wrapper, const std::string &symbol,
                          unsigned computeCapability);

// Cubin.cpp.
std::optional<CompiledKernel> kernelInCubin(std::string_view cubin, const std::string &symbol,
                                            unsigned architecture);
std::string initializerInCubin(std::string_view cubin, const std::string &symbol);

// PtxText.cpp. The little that a recording needs of a module's PTX.
//
// Null if it has no such kernel.
std::optional<KeptBytes> argumentsInPtx(std::string_view ptx, const std::string &symbol);
std::optional<uint64_t> mostThreadsInPtx(std::string_view ptx, const std::string &symbol);
std::string initializerInPtx(std::string_view ptx, const std::string &symbol);

} // namespace warplint::preload
