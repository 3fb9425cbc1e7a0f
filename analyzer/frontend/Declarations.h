// What the user's files declare: kernels, host functions and who calls whom.
#pragma once

#include "models/kernel/Kernel.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/Basic/SourceManager.h>
#include <map>
#include <set>

namespace warplint {

// A scalar within a type: `.rows[2].x` at byte 16. A scalar type is its own only field.
struct ScalarField {
  std::string path;
  int64_t offset = 0;
  clang::QualType type;
  Type scalar;
};

struct HostFunction {
  const clang::FunctionDecl *definition = nullptr;
  std::vector<const clang::CallExpr *> launches = {};
  std::vector<const clang::FunctionDecl *> callees = {};
};

class Declarations {
public:
  // Among `topLevel` it finds the kernels that libraries instantiate for the user's functors.
  Declarations(clang::ASTContext &context, const std::vector<clang::Decl *> &topLevel,
               bool hasPreamble);

  // Definitions, with each instantiation of a template apart.
  const std::vector<const clang::FunctionDecl *> &kernels() const { return kernelDefinitions; }
  const std::vector<const clang::FunctionDecl *> &kernelTemplates() const { return templates; }
  const std::vector<clang::FunctionDecl *> &deviceFunctions() const { return deviceDefinitions; }
  const std::vector<HostFunction> &hostFunctions() const { return hostDefinitions; }

  // All of the user's that have a body or had it skipped, lambdas included.
  const std::vector<clang::FunctionDecl *> &definitions() const { return allDefinitions; }
  // With those of fields.
  const std::set<std::string, std::less<>> &variableNames() const { return names; }
  const std::vector<const clang::ValueDecl *> &variables() const { return allVariables; }
  const std::vector<const clang::EnumDecl *> &enumerations() const { return allEnumerations; }

  bool leadsToLaunch(const clang::FunctionDecl &function) const {
    return launching.contains(function.getCanonicalDecl());
  }
  // Whether a `__global__` belongs to a declaration that Clang has understood.
  bool knowsKernelAt(clang::SourceLocation mark) const {
    return kernelMarks.contains(context.getSourceManager().getExpansionLoc(mark));
  }
  bool hasLaunchInDeviceTemplate() const { return isLaunchInDeviceTemplate; }
  static bool isLaunch(const clang::CallExpr &call);

  // Long arrays are cut short.
  const std::vector<ScalarField> &scalarFieldsOf(clang::QualType type) const;

  // A Kernel with its name, location, parameters and launch bounds.
  Kernel outlineOf(const clang::FunctionDecl &kernel) const;
  Location locationOf(clang::SourceLocation place) const;
  Location locationOfLaunch(const clang::CallExpr &launch) const;

private:
  void add(clang::FunctionDecl &definition);
  void findLaunchers();

  clang::ASTContext &context;
  std::vector<const clang::FunctionDecl *> kernelDefinitions;
  std::vector<const clang::FunctionDecl *> templates;
  std::vector<clang::FunctionDecl *> deviceDefinitions;
  std::vector<HostFunction> hostDefinitions;
  std::set<std::string, std::less<>> names;
  std::vector<const clang::ValueDecl *> allVariables;
  std::vector<const clang::EnumDecl *> allEnumerations;
  std::vector<clang::FunctionDecl *> allDefinitions;
  llvm::DenseSet<const clang::FunctionDecl *> launching;
  llvm::DenseSet<clang::SourceLocation> kernelMarks;
  bool isLaunchInDeviceTemplate = false;
  mutable std::map<const clang::Type *, std::vector<ScalarField>> fields;
};

// Of a constructor or a destructor, the form for a complete object.
clang::GlobalDecl globalDeclarationOf(const clang::FunctionDecl &function,
                                      clang::KernelReferenceKind kind);
// The template's own function for an instantiation, and else the function itself.
const clang::FunctionDecl &asWritten(const clang::FunctionDecl &function);
bool isInLibrary(const clang::Decl &declaration);
bool isUserCode(const clang::Decl &declaration);
bool isDeviceOnly(const clang::FunctionDecl &function);
// One that a system header has instantiated, but for the empty one by which CUB probes the GPU.
bool isLibraryKernel(const clang::FunctionDecl &function);
// On the host side a kernel is only its signature, and the templates that it uses cost nothing.
bool isSkippedOnHost(const clang::Decl &declaration);

// Null for a structure or an array. A pointer or a reference is 64 bits.
std::optional<Type> scalarTypeOf(clang::QualType type, const clang::ASTContext &context);

// Whether Clang may be asked for the size of a type, which it may not after some errors.
bool hasLayout(clang::QualType type);

// Visits a statement and all below it, default arguments included.
void forEachStatement(const clang::Stmt *statement,
                      llvm::function_ref<void(const clang::Stmt &)> visit);

clang::Expr *referenceTo(clang::ValueDecl &declaration, clang::SourceLocation place);
clang::Expr *unaryOperation(clang::UnaryOperatorKind kind, clang::Expr *operand,
                            clang::QualType type, const clang::ASTContext &context);

// The function or variable that an expression names or constructs with, if any.
const clang::ValueDecl *declarationUsedBy(const clang::Stmt &statement);
const clang::VarDecl *variableUsedBy(const clang::Stmt &statement);
const clang::FunctionDecl *definitionUsedBy(const clang::Stmt &statement);

// Empty for an indirect call, and for an operator.
llvm::StringRef calleeNameOf(const clang::CallExpr &call);

} // namespace warplint
