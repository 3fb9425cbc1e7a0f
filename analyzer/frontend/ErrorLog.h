// Collects Clang's errors and finds the functions that they spoil, so that an error costs the
// function that holds it and no other.
#pragma once

#include "analyzer/frontend/ClangClasses.h"
#include "analyzer/frontend/Declarations.h"
#include "analyzer/support/source/SourceText.h"

#include <clang/Basic/Diagnostic.h>
#include <llvm/ADT/MapVector.h>

namespace warplint {

// Functions that cannot be compiled, each with its first error.
class SpoiltFunctions : public llvm::MapVector<const clang::FunctionDecl *, Problem> {};

// Whether this node of the AST has an error, or declares or uses a variable that has one.
bool showsError(const clang::Stmt &statement);

class ErrorLog : public clang::DiagnosticConsumer {
public:
  struct Error {
    clang::SourceLocation place;
    std::string message;
    const clang::FunctionDecl *function; // being parsed or instantiated at the time
    unsigned id;
    bool isOfInstantiation;

    // A comment or an #if that never ends.
    bool hidesTheRest() const;
    bool isMissingHeader() const;
    bool isErrorDirective() const;
  };

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override;

  const std::vector<Error> &errors() const { return logged; }

  // Among `roots` and all that they reach.
  SpoiltFunctions spoiltFunctions(llvm::ArrayRef<const clang::FunctionDecl *> roots) const;
  std::optional<Problem> firstErrorIn(const clang::FunctionDecl &function) const;
  static bool isWithin(const Error &error, const clang::FunctionDecl &function);

  clang::Sema *sema = nullptr; // while it parses

private:
  std::vector<Error> logged;
};

} // namespace warplint
