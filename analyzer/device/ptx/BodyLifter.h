// Turns a list of statements into blocks: scopes, labels, branches and predicates.
#pragma once

#include "analyzer/device/ptx/InstructionLifter.h"

namespace warplint {

// It begins at the frame's builder, which it leaves in an open block. `place` is called before each
// statement, and may give the builder a line.
//
// A function's body returns at its end, and is given up at its first mistake. In an asm statement,
// an instruction that has one is an unknown one, as is a branch to a label of another statement.
enum class PtxBody : uint8_t { OfFunction, OfAsm };
std::optional<PtxError> liftBody(llvm::ArrayRef<PtxStatement> statements, PtxBody kind,
                                 PtxFrame &frame,
                                 llvm::function_ref<void(const PtxStatement &)> place = nullptr);

// Stands for an instruction that cannot be read, and so may do anything.
void liftAsUnreadable(llvm::StringRef opcode, llvm::IRBuilder<> &builder);

} // namespace warplint
