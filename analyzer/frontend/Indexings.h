// Finds the rows and columns that a kernel's source writes, so that advice can use their names.
#pragma once

#include "analyzer/frontend/ClangClasses.h"
#include "analyzer/support/source/Edit.h"

namespace warplint {

// Null for text that is in a macro, in a system header or on several lines.
std::optional<Span> spanOf(clang::SourceRange range, const clang::ASTContext &context);

// What stands between a macro's own brackets is its argument, which it may also use elsewhere.
bool isInMacroBody(clang::SourceLocation place, const clang::ASTContext &context);

// The kernel, and then all of the user's functions that it can call.
std::vector<const clang::FunctionDecl *> functionsRunBy(const clang::FunctionDecl &kernel);

std::vector<Indexing> indexingsIn(llvm::ArrayRef<const clang::FunctionDecl *> functions);

} // namespace warplint
