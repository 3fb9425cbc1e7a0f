// LLVM IR for some functions of a parsed file and for what they use, even if the file has errors.
#pragma once

#include "analyzer/frontend/Parse.h"

#include <clang/AST/GlobalDecl.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace warplint {

struct GeneratedCode {
  std::unique_ptr<llvm::LLVMContext> context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> module = nullptr; // not optimized; with lines and columns
  std::vector<std::string> symbols = {};          // one for each root
  // What the functions and variables of the module were made from.
  std::vector<std::pair<const llvm::GlobalValue *, const clang::Decl *>> origins = {};
};

// Spoilt functions lose their bodies in the AST, and are only declared in the module. So are those
// that `isUnwanted`, which Clang would otherwise generate whether or not anything uses them.
// If it fails, `refused` gets the functions that were parsed but cannot be generated.
llvm::Expected<GeneratedCode>
generateCode(Parse &parse, llvm::ArrayRef<clang::GlobalDecl> roots, const SpoiltFunctions &spoilt,
             llvm::function_ref<bool(const clang::FunctionDecl &)> isUnwanted,
             SpoiltFunctions *refused = nullptr);

std::string bitcodeOf(const llvm::Module &module, bool keepsOrderOfUses = false);

} // namespace warplint
