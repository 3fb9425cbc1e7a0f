#include "analyzer/frontend/TypeArithmetic.h"

#include "analyzer/frontend/Declarations.h"
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>
#include <llvm/IR/IRBuilder.h>

namespace warplint {
namespace {

using llvm::dyn_cast;

bool isEmpty(clang::QualType type) {
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record != nullptr && record->hasDefinition() && record->isEmpty() &&
         record->hasTrivialDestructor();
}

// A cast could lead from an empty object to one that is derived from it.
bool mayWiden(const clang::CastExpr &cast) {
  return cast.getCastKind() == clang::CK_IntegralToPointer ||
         cast.getCastKind() == clang::CK_BitCast || cast.getCastKind() == clang::CK_LValueBitCast ||
         cast.getCastKind() == clang::CK_LValueToRValueBitCast ||
         (cast.getCastKind() == clang::CK_BaseToDerived && !isEmpty(cast.getType()));
}

} // namespace

bool TypeArithmetic::includes(const clang::FunctionDecl &function) {
  const auto *method = dyn_cast<clang::CXXMethodDecl>(&function);
  return isEmpty(function.getReturnType()) && !function.isVariadic() &&
         (method == nullptr || method->isStatic() || method->getParent()->isEmpty()) &&
         llvm::all_of(function.parameters(),
                      [](const clang::ParmVarDecl *parameter) {
                        return isEmpty(parameter->getType().getNonReferenceType());
                      }) &&
         isSecluded(function);
}

void TypeArithmetic::defineIn(const GeneratedCode &code) {
  for (const auto &[global, origin] : code.origins) {
    auto *function = const_cast<llvm::Function *>(dyn_cast<llvm::Function>(global));
    if (function == nullptr || !function->isDeclaration() || !includes(*origin->getAsFunction()))
      continue;
    function->setLinkage(llvm::GlobalValue::InternalLinkage);
    llvm::IRBuilder<> body(llvm::BasicBlock::Create(*code.context, "", function));
    llvm::Type *result = function->getReturnType();
    body.CreateRet(result->isVoidTy() ? nullptr : llvm::Constant::getNullValue(result));
  }
}

bool TypeArithmetic::isSecluded(const clang::FunctionDecl &function) {
  if (function.isTrivial() || function.getBuiltinID() == clang::Builtin::BI__builtin_unreachable)
    return true;
  // A recursion finds its own entry, and so fails.
  if (const auto [entry, isNew] = secluded.try_emplace(&function, false); !isNew)
    return entry->second;
  const clang::FunctionDecl *definition = function.getDefinition();
  const auto *method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (definition == nullptr || !definition->isConstexpr() || definition->getBody() == nullptr ||
      (method != nullptr && method->isVirtual()))
    return false;
  bool holds = true;
  const auto check = [&](const clang::Stmt &statement) { holds = holds && isSecluded(statement); };
  forEachStatement(definition->getBody(), check);
  if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(definition))
    for (const clang::CXXCtorInitializer *initializer : constructor->inits())
      forEachStatement(initializer->getInit(), check);
  return secluded[&function] = holds;
}

// A declaration may hide calls: of a destructor, or of `get` for each name that it binds.
bool TypeArithmetic::isSecluded(const clang::VarDecl &variable) {
  bool holds = variable.getType().isDestructedType() == clang::QualType::DK_none;
  if (const auto *tuple = dyn_cast<clang::DecompositionDecl>(&variable))
    for (const clang::BindingDecl *binding : tuple->flat_bindings())
      if (const clang::VarDecl *part = binding->getHoldingVar())
        forEachStatement(part->getInit(), [&](const clang::Stmt &statement) {
          holds = holds && isSecluded(statement);
        });
  return holds;
}

bool TypeArithmetic::isSecluded(const clang::Stmt &statement) {
  // These run code that is not among their children.
  if (llvm::isa<clang::AsmStmt, clang::CXXNewExpr, clang::CXXDeleteExpr, clang::CXXDefaultInitExpr,
                clang::CXXBindTemporaryExpr, clang::CXXInheritedCtorInitExpr>(statement))
    return false;
  if (const auto *group = dyn_cast<clang::DeclStmt>(&statement))
    return llvm::all_of(group->decls(), [&](const clang::Decl *declaration) {
      const auto *variable = dyn_cast<clang::VarDecl>(declaration);
      return variable == nullptr || isSecluded(*variable);
    });
  if (const auto *cast = dyn_cast<clang::CastExpr>(&statement))
    return !mayWiden(*cast);
  const clang::ValueDecl *used = declarationUsedBy(statement);
  if (const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(used))
    return variable->hasLocalStorage() || isEmpty(variable->getType()) ||
           (variable->isConstexpr() && variable->getType()->isArithmeticType());
  const auto *callee = llvm::dyn_cast_or_null<clang::FunctionDecl>(used);
  return callee == nullptr || isSecluded(*callee);
}

} // namespace warplint
