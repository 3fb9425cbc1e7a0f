// Parses one file, past any errors, and keeps Clang's AST alive for the steps that follow.
#pragma once

#include "analyzer/frontend/ClangClasses.h"
#include "analyzer/frontend/Inputs.h"
#include "analyzer/frontend/command/ClangCommand.h"
#include "analyzer/support/source/Suppression.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace warplint {

class Declarations;
class ErrorLog;
struct SourceMarks;
class SpoiltFunctions;
class TextParts;

// Whether a kernel's template can do without being instantiated. It is asked once all text is read.
using IsKernelNeedless =
    llvm::function_ref<bool(const clang::FunctionDecl &kernel, const TextParts &text)>;

class Parse {
public:
  struct State;

  explicit Parse(std::unique_ptr<State> state);
  Parse(Parse &&other) noexcept;
  ~Parse();

  clang::CompilerInstance &compiler() const;
  clang::ASTContext &context() const;
  const Declarations &declarations() const;
  const ErrorLog &log() const;
  // The kernels, what they reach and the user's other device functions, where these have errors.
  const SpoiltFunctions &spoiltDeviceCode() const;
  const SourceMarks &marks() const;
  const InputLog &inputs() const;
  std::set<std::string> userFiles() const;
  MacroUses macroUses() const;
  const TextParts &text() const;

  // Classes whose virtual table this file defines, and C's variables with no initializer.
  const std::vector<clang::Decl *> &lateDefinitions() const;

  // Gives `declare` each top-level declaration, and then calls `work`. What a precompiled header
  // declares comes only when it is used, so `declare` gets more while `work` runs.
  void replayDeclarations(llvm::function_ref<void(clang::Decl &)> declare,
                          llvm::function_ref<void()> work);

private:
  std::unique_ptr<State> state;
};

// For what is made of its parse, which holds as long as the parse's inputs do.
std::string cacheKeyOf(const ClangCommand &command);

// It fails only if nothing could be parsed, as with a wrong flag.
llvm::Expected<Parse> parseFile(const ClangCommand &command, const EditedFiles &given,
                                IsKernelNeedless isNeedless = nullptr);

} // namespace warplint
