// What each PTX instruction does to memory. PTX and LLVM's NVVM intrinsics, which are named
// after the instructions, are both looked up here. What is not listed is never taken to be
// harmless.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace warplint {

enum class Effect : uint8_t {
  None,    // on registers, or on nothing that the profiler counts as an access
  Barrier, // the same, but warps wait there, so accesses on its two sides stay apart

  Load,
  Store,
  Atomic,
  Reduction,
  MatrixLoad,
  MatrixStore,
  AsyncCopy,
  BulkCopy,
  FragmentLoad,
  FragmentStore,
  Product,      // on the tensor cores, from registers
  GroupProduct, // the same, from shared memory
  Image,        // a texture or a surface
  Unknown,
};

// By the longest listed run of its first words: `cp.async.cg.shared.global` is a `cp.async.cg`.
// The shape that LLVM puts after `wmma` does not count.
Effect effectOfInstruction(llvm::StringRef opcode);

} // namespace warplint
