// Turns one instruction of PTX into IR. Each group of chapter 9 of the PTX ISA has a file, and what
// none of them knows becomes a PtxCall.
#pragma once

#include "analyzer/device/ptx/PtxCall.h"
#include "analyzer/device/ptx/Symbols.h"

namespace warplint {

// What the instructions of one function share.
struct PtxFrame {
  PtxFrame(llvm::Function &function, PtxSurroundings &surroundings)
      : builder(function.getContext()), symbols(function, surroundings) {}

  llvm::IRBuilder<> builder;
  PtxSymbols symbols;
  llvm::AllocaInst *carry = nullptr;
  std::vector<uint64_t> mostThreads; // along each axis, if the kernel says
  std::string mistake;               // the first
  unsigned asmOperands = 0;
};

class InstructionLifter {
public:
  InstructionLifter(const PtxInstruction &instruction, PtxFrame &frame);

  // With a condition, its results stay as they were in the other lanes. It must then do nothing
  // else.
  void lift(llvm::Value *onlyIf = nullptr);
  llvm::Value *read(const PtxOperand &operand, PtxType as);
  // Fails if there is none.
  const PtxOperand &operandAt(size_t position);
  void fail(const llvm::Twine &message);

  const PtxOpcode opcode;

private:
  llvm::Type *typeOf(PtxType of) const { return llvmTypeOf(of, builder.getContext()); }
  llvm::Value *in(size_t position, PtxType as) { return read(operandAt(position), as); }
  llvm::Value *in(size_t position) { return in(position, type); }
  // As it is declared; a number has the bits that it needs.
  llvm::Value *readAsItIs(const PtxOperand &operand);
  llvm::Value *readName(const PtxOperand &operand);
  llvm::Value *addressIn(const PtxOperand &operand);
  // The elements of a group or of a vector's register; else the operand itself.
  std::vector<PtxOperand> elementsOf(const PtxOperand &operand);
  void write(const PtxOperand &operand, llvm::Value *value, bool isSigned = false);
  // The first operand may name a predicate too, which gets `second`.
  void writeResults(llvm::Value *first, llvm::Value *second);
  void liftAsCall();

  // Those that return a value give the result, and null for an instruction that is not theirs.
  // Integers.cpp
  llvm::Value *integerArithmetic();
  llvm::Value *product();
  llvm::Value *sum(llvm::Value *left, llvm::Value *right, bool subtracts);
  llvm::Value *logic();
  llvm::Value *bitField();
  // Floats.cpp
  llvm::Value *floatArithmetic();
  llvm::Value *conversion();
  llvm::Value *rounded(llvm::Value *real);
  llvm::Value *saturated(llvm::Value *real);
  // Comparisons.cpp
  bool liftComparison();
  // Memory.cpp
  bool liftMove();
  bool liftMemory();
  llvm::Value *pointerIn(size_t position);
  llvm::Value *vectorIn(size_t position);
  void liftLoad();
  void liftStore();
  bool liftAtomic();
  void liftCall();
  // Warps.cpp
  llvm::Value *specialRegister(llvm::StringRef written);
  bool liftWarpOperation();
  bool liftBarrier();

  const PtxInstruction &instruction;
  PtxFrame &frame;
  llvm::IRBuilder<> &builder;
  const llvm::StringRef name;
  const PtxType type; // the last that it names
  llvm::Value *condition = nullptr;
};

inline constexpr PtxType PtxPredicate{PtxType::Kind::Predicate, 1};
inline constexpr PtxType PtxWord{PtxType::Kind::Unsigned, 32};

} // namespace warplint
