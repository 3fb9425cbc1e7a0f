// What the lifter leaves of PTX in the IR.
//
// An instruction that LLVM has no form for is a call. Its callee is named for the opcode, and for
// the types of the results and of each operand's values, in the letters of asm's constraints:
//
//   tex.2d.v4.f32.f32 {a, b, c, d}, [t, {x, y}]
//   call @"ptx tex.2d.v4.f32.f32 ffff ,lff"(t, x, y)
//
// A load, a store or an atomic is LLVM's own, with its opcode as metadata. It is volatile there, as
// ptxas gets just these accesses, and none of LLVM's passes may merge or move them.
#pragma once

#include "analyzer/device/ptx/Opcode.h"

#include <llvm/IR/IRBuilder.h>

namespace warplint {

class PtxCall {
public:
  using Operand = llvm::SmallVector<llvm::Value *, 4>; // an address has its offset added

  // Null if it is none.
  static std::optional<PtxCall> of(const llvm::Value &value);
  // Several results come as a structure.
  static llvm::CallInst *create(llvm::IRBuilder<> &builder, llvm::StringRef opcode,
                                llvm::ArrayRef<llvm::Type *> results,
                                llvm::ArrayRef<Operand> operands, bool isPure);

  // The values of an operand, by its position in the instruction. A result has none, and nor has
  // one past the last.
  llvm::ArrayRef<llvm::Use> operand(size_t position) const;

  const llvm::CallBase &call;
  PtxOpcode opcode;

private:
  PtxCall(const llvm::CallBase &call, llvm::StringRef opcode, llvm::StringRef types)
      : call(call), opcode(opcode), types(types) {}

  llvm::StringRef types;
};

// Before the opcode of an instruction in an asm statement that cannot be read.
inline constexpr llvm::StringLiteral UnreadablePrefix = "unreadable.";

void markAsPtxAccess(llvm::Instruction &access, llvm::StringRef opcode);
// Null unless it was lifted from PTX.
std::optional<PtxOpcode> opcodeOfAccess(const llvm::Instruction &access);

// The branch around an instruction that has a predicate. The GPU issues that in line with the rest.
void markAsPredicate(llvm::Instruction &branch);
bool isPredicate(const llvm::Instruction &branch);

// A block, and those that follow it with only predicates between, which the GPU issues in one line.
// Those at odd positions hold the instructions that have the predicates.
template <typename Block> llvm::SmallVector<Block *, 1> stretchFrom(Block &first) {
  llvm::SmallVector<Block *, 1> stretch = {&first};
  while (isPredicate(*stretch.back()->getTerminator()) &&
         stretch.back()->getTerminator()->getNumSuccessors() == 2) {
    Block *arm = stretch.back()->getTerminator()->getSuccessor(0);
    Block *rest = stretch.back()->getTerminator()->getSuccessor(1);
    if (rest->getSingleSuccessor() == arm)
      std::swap(arm, rest);
    if (arm->getSingleSuccessor() != rest || !arm->hasNPredecessors(1) ||
        !rest->hasNPredecessors(2))
      break;
    stretch.append({arm, rest});
  }
  return stretch;
}

} // namespace warplint
