// Translates LLVM values into Exprs, on demand: arithmetic that feeds no address or guard is never
// looked at.
#pragma once

#include "analyzer/device/ControlFlow.h"
#include "analyzer/device/Objects.h"
#include "analyzer/device/ptx/PtxCall.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace warplint {

class Values {
public:
  Values(llvm::Function &function, Kernel &kernel);

  // Within a loop, the result holds carried variables: see ControlFlow::resolve.
  Expr of(const llvm::Value *value);

  // For the unknowable values that come of it; it may use the 15 numbers that follow.
  unsigned identityOf(const llvm::Value *value);

  Objects objects;
  ControlFlow control;

private:
  Expr translate(const llvm::Value *value);
  std::optional<Expr> translateOperation(const llvm::Operator &operation);
  std::optional<Expr> translateIntrinsic(const llvm::IntrinsicInst &call, unsigned result);
  Expr translatePtx(const PtxCall &instruction, const llvm::Value &result);
  std::optional<Expr> translateArgument(const llvm::Argument &argument) const;
  Expr translateElementPointer(const llvm::GEPOperator &element);
  Expr translateLoad(const llvm::LoadInst &load);
  std::optional<Expr> translateElement(const llvm::Value *vector, uint64_t index,
                                       const llvm::Value *result);
  std::vector<Expr> operandsOf(const llvm::User &user, unsigned count);
  Expr unmodelled(const llvm::Value *value);

  const llvm::DataLayout &layout;
  const Kernel &kernel;
  std::unordered_map<const llvm::Value *, Expr> translated;

  std::unordered_map<const llvm::Value *, unsigned> identities;
};

} // namespace warplint
