// Which parts of a loaded value the code goes on to use.
#pragma once

#include <llvm/IR/Instructions.h>

namespace warplint {

// The bytes of a vector load that are used, as a bit set; all of them if that is hard to tell.
uint64_t usedBytes(const llvm::Value &vector, uint64_t bytes);

// How many of a texture fetch's four components are used: the best sign of the texel's size.
unsigned usedComponents(const llvm::Instruction &fetch);

} // namespace warplint
