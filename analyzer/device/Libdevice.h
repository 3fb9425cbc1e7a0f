// Stands in for libdevice, CUDA's library of mathematics, which is never read.
#pragma once

#include "models/kernel/Kernel.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/Module.h>

namespace warplint {

// Gives bodies to the functions that occur in index arithmetic, and to those that take pointers.
// The rest are declared to touch no memory of the program's.
void defineLibdevice(llvm::Module &module);

// In PTX, libdevice is inlined. Its sine and cosine reduce an angle past 105,615, or a double's
// past 2^31, through a table and an array on the stack. As for a call, no angle is taken to be so
// large.
void skipHugeAngles(llvm::Function &kernel);

// Of the elementary functions. They stay calls in the IR, as their cost is found by their name.
std::optional<Expr> valueOfLibdeviceCall(llvm::StringRef name, const std::vector<Expr> &arguments,
                                         Type type);

// Double-precision sines and cosines take their polynomial from a table in global memory.
inline constexpr uint64_t CoefficientTableBytes = 128;
bool readsCoefficients(llvm::StringRef name);
// Where in the table its polynomial starts.
Expr coefficientOffset(llvm::StringRef name, const Expr &argument);
std::vector<Access> coefficientLoads(llvm::StringRef name, const Expr &argument, const Expr &table,
                                     unsigned identity);

} // namespace warplint
