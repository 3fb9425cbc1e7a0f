// Rewrites of Clang's IR, before it is optimized, where nvcc reads the same source in another way.
#pragma once

#include <cstdint>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PassManager.h>

namespace warplint {

// For each function, before its calls are inlined.
void adoptNvccHabits(llvm::Function &function, uint64_t widestGlobal);

// Keeps what inlining would erase: that a call takes the address of a structure that its caller was
// passed, and what a structure that it is passed is called.
void noteArgumentsOf(llvm::CallBase &call);

// A structure passed by value is in constant memory. A kernel that changes it, or needs its
// address, works on a copy on the stack, unless it is __grid_constant__.
void placeStructureArguments(llvm::Function &kernel);

// The host can only pass global pointers, so no store to shared memory changes what they point at.
void markHostPointersAsGlobal(llvm::Function &kernel);

// nvcc fuses no accesses across an asm statement or a shuffle, and a conversion of a half is the
// former. So each access gets the number of the stretch between those in which it lies.
void numberStretches(llvm::Function &kernel);
uint64_t stretchOf(const llvm::Instruction &access);

// Unrolling.cpp. Which loops nvcc unrolls. The limits are read off the code that nvcc 13.0 emits.
//
// Unrolls the innermost of the loops that have a constant trip count and are short enough.
bool unrollConstantLoops(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

// Whether nvcc would unroll a remaining loop four times, with a second loop for the remainder.
bool isUnrolledByFour(const llvm::Loop &loop);

// nvcc makes one load of those that end two arms of a branch, but one store only if both are to one
// array. Meanwhile, stores to different arrays look unlike to LLVM.
void withArraysApart(llvm::Function &kernel, llvm::function_ref<void()> mergeArms);

} // namespace warplint
