// Lifts PTX into LLVM IR, after the PTX ISA 9.0: a kernel of a module, or the asm statements of a
// function. Registers become variables on the stack, and the predicate of an access a branch.
//
//   @%p1 ld.global.f32 %f1, [%rd1+4];      if (p1) f1 = *(volatile float *)(rd1 + 4);
//
// PtxCall.h says what is left of the instructions that LLVM has no form for.
#pragma once

#include "analyzer/device/ptx/Syntax.h"

#include <llvm/IR/Module.h>

namespace warplint {

// A module with the paths that its places are to have.
struct PtxSource {
  const PtxModule &module;
  std::string path;                      // for the instructions that no `.loc` covers
  std::map<uint64_t, std::string> files; // by the numbers of `.file`
};

// ModuleLifter.cpp. Adds the kernel, and all that it names, to an empty module. A function takes
// the addresses of its results and of its parameters.
std::optional<PtxError> liftKernel(const PtxSource &source, const PtxFunction &kernel,
                                   llvm::Module &module);

// InlineAssembly.cpp. Returns whether the function had any.
bool liftInlineAssembly(llvm::Function &kernel);

// Divisions.cpp. A compiler writes a division by a constant as a product and some shifts, and one
// of 64 bits with a shortcut for small operands. Once registers are values, this brings the
// division back.
void restoreDivisions(llvm::Function &function);
// LLVM takes a divisor not to be 0, and drops the tests of that and what they lead to. ptxas does
// not. So the divisors are hidden while `simplify` runs.
void withHiddenDivisors(llvm::Function &function, llvm::function_ref<void()> simplify);
// LLVM makes a mask of a shared address that is cut to 32 bits and widened again, and leaves out
// of it the bits that are 0 anyway. That would hide which array it lies in.
void restoreTruncations(llvm::Function &function);

} // namespace warplint
