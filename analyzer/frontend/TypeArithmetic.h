// Libraries such as CuTe compute with types: most of their functions take empty objects and return
// another. Such a function has no effect at run time, so neither it nor what it calls needs code.
#pragma once

#include "analyzer/frontend/CodeGeneration.h"

namespace warplint {

class TypeArithmetic {
public:
  bool includes(const clang::FunctionDecl &function);
  // Those that the code only declares get a body that returns at once.
  void defineIn(const GeneratedCode &code);

private:
  // Whether it can reach no memory but its own variables and those that it is given.
  bool isSecluded(const clang::FunctionDecl &function);
  bool isSecluded(const clang::VarDecl &variable);
  bool isSecluded(const clang::Stmt &statement);

  llvm::DenseMap<const clang::FunctionDecl *, bool> secluded;
};

} // namespace warplint
