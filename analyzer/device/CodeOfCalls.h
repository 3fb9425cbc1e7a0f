// The steps of the intrinsics, PTX instructions and functions of libdevice that a kernel calls.
#pragma once

#include "analyzer/device/CodeWriter.h"

#include <llvm/IR/InstrTypes.h>

namespace warplint {

// A value of the IR has a register for each scalar in it.
using Registers = llvm::SmallVector<Register, 2>;

// Null if it is not modelled. `arguments` are scalars, and `type` is that of the first result.
std::optional<Registers> codeOfCall(const llvm::CallBase &call, llvm::ArrayRef<Register> arguments,
                                    Type type, CodeWriter &writer);

// Whether it makes threads wait for each other in a way that the code has no step for.
bool synchronizesOtherwise(const llvm::CallBase &call);

} // namespace warplint
