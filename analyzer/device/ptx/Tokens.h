// Reads PTX a token at a time. After the first error there are no more tokens, so every loop of
// the parser ends, and only its caller has to look for the error.
#pragma once

#include "analyzer/device/ptx/Syntax.h"

namespace warplint {

class PtxTokens {
public:
  explicit PtxTokens(llvm::StringRef text);

  // A name with all its dots, a directive, a number, a string with its quotes, or a sign. It is
  // empty at the end.
  llvm::StringRef peek() const { return token; }
  unsigned line() const { return tokenLine; }
  bool isAtEnd() const { return token.empty(); }
  bool isAtName() const;
  bool isAtNumber() const;
  bool isAtDirective() const { return token.starts_with(".") && !isAtNumber(); }

  llvm::StringRef take();
  bool takes(llvm::StringRef wanted);
  void expect(llvm::StringRef wanted);
  llvm::StringRef takeName();
  uint64_t takeInteger();
  std::string takeString();

  void fail(std::string message);
  void failExpecting(llvm::StringRef what);
  std::optional<PtxError> error;

private:
  void skipBlanks();
  size_t lengthOfNext() const;

  llvm::StringRef rest;
  llvm::StringRef token;
  unsigned tokenLine = 1;
};

// Operands.cpp.
PtxOperand parseOperand(PtxTokens &tokens);
// An operand that is no group and no address.
PtxOperand parseExpression(PtxTokens &tokens);
// A number's bits as a value of that type has them.
uint64_t bitsAs(PtxType type, const PtxOperand &number);

} // namespace warplint
