// The variables that a kernel's pointers lead to, and where ptxas would lay them out.
#pragma once

#include "analyzer/semantics/Marks.h"
#include "analyzer/support/source/KernelName.h"
#include "models/kernel/Kernel.h"

#include <llvm/IR/Function.h>
#include <unordered_set>

namespace warplint {

class Objects {
public:
  // Fills Kernel::objects.
  Objects(const llvm::Function &function, Kernel &kernel);

  // The address of a global variable, a local array or a structure passed by value.
  std::optional<Expr> addressOf(const llvm::Value *variable) const;
  // Whether the address is a constant place in a structure passed by value, and so an operand.
  bool isParameterField(const Expr &address) const;
  // What a load reads from such a place.
  std::optional<Expr> parameterAt(const Expr &address, Type type) const;
  // A value that is used as a pointer is one, if it is loaded or a parameter of no known type.
  void notePointer(const Expr &value);
  // In PTX an address is a sum of integers. This takes one of them for the pointer.
  void presumePointerIn(const Expr &address);
  // A kernel of PTX alone does not say which of its parameters are pointers.
  bool areParametersUntyped = false;

  // The pointer that an address is an offset from.
  std::optional<Expr> baseOf(const Expr &address);
  Space spaceOf(const Expr &base) const;
  // Whether a pointer is loaded from a variable, in a kernel that stores the addresses of its
  // shared or local variables.
  bool mayLeadToVariable(const Expr &base);
  bool mayFollowPointer(const Expr &address) const;
  bool isReadOnlyTable(const Expr &base) const {
    return base.op() == Op::Object && readOnlyTables.contains(base.index());
  }
  Expr coefficientTable(); // libdevice's
  Expr callStack();

private:
  void add(const llvm::Value &variable, std::string name, Space space,
           std::optional<uint64_t> bytes, llvm::Align alignment);
  std::optional<Expr> findBase(const Expr &address);

  Kernel &kernel;
  llvm::DenseMap<const llvm::Value *, unsigned> indices;
  llvm::DenseMap<unsigned, unsigned> argumentOfObject;
  std::array<uint64_t, 4> usedBytes = {};
  std::unordered_set<unsigned> loadedPointers;
  std::unordered_set<unsigned> readOnlyTables;
  std::optional<Expr> coefficients;
  std::optional<Expr> stack;
  bool storesVariableAddress = false;
  ExprMap<std::optional<Expr>> bases;
};

} // namespace warplint
