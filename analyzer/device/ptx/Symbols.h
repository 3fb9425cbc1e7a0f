// What the names in a function of PTX stand for, scope by scope. A register is a variable on the
// stack, which LLVM then turns into values.
#pragma once

#include "analyzer/device/ptx/Syntax.h"

#include <llvm/IR/IRBuilder.h>

namespace warplint {

llvm::Type *llvmTypeOf(PtxType type, llvm::LLVMContext &context);
// The same bits as another type: the low ones, or all with zeros or the sign above them.
llvm::Value *reinterpreted(llvm::IRBuilder<> &builder, llvm::Value *value, llvm::Type *type,
                           bool isSigned = false);

struct PtxSymbol {
  llvm::Value *address = nullptr;
  llvm::Type *registerType = nullptr; // null for a variable in memory, and for a function
};

// The variables and functions that a function may name, beside its own.
class PtxSurroundings {
public:
  virtual ~PtxSurroundings() = default;
  // Null if there is none of that name.
  virtual llvm::Constant *find(llvm::StringRef name) = 0;
  // One in shared, constant or global memory.
  virtual llvm::Constant *define(const PtxVariable &variable) = 0;
};

llvm::GlobalVariable *defineVariable(const PtxVariable &variable, llvm::Module &module);

class PtxSymbols {
public:
  PtxSymbols(llvm::Function &function, PtxSurroundings &surroundings)
      : function(function), surroundings(surroundings) {}

  void openScope() { scopes.emplace_back(); }
  void closeScope();
  void declare(const PtxVariable &variable);
  void bind(llvm::StringRef name, PtxSymbol symbol) { scopes.back().named[name] = symbol; }
  std::optional<PtxSymbol> find(llvm::StringRef name);
  // A register or a variable that has no name in the PTX.
  llvm::AllocaInst *allocate(llvm::Type *type, const llvm::Twine &name = "");

private:
  struct Scope {
    llvm::StringMap<PtxSymbol> named;
    llvm::StringMap<std::pair<uint64_t, PtxType>>
        numbered; // these get an address at their first use
  };

  PtxSymbol newRegister(llvm::StringRef name, PtxType type);

  llvm::Function &function;
  PtxSurroundings &surroundings;
  std::vector<Scope> scopes = std::vector<Scope>(1);
};

} // namespace warplint
