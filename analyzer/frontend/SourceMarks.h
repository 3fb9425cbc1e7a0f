// What the preprocessor sees of the user's files, and the AST may lack.
#pragma once

#include "analyzer/frontend/ClangClasses.h"
#include "analyzer/support/source/Suppression.h"

#include <clang/Basic/SourceLocation.h>

namespace warplint {

struct SourceMarks {
  // After an error, Clang may not know of the kernel at a `__global__`, or the launch at a `<<<`.
  std::vector<clang::SourceLocation> kernels;
  std::vector<clang::SourceLocation> launches;
  // Each use of a macro that has a NOLINT at its definition, with that definition.
  std::vector<std::pair<clang::SourceLocation, clang::SourceRange>> silencedMacros;
  // Where the user's own code expands __LINE__, and where any code expands __COUNTER__.
  std::vector<clang::SourceLocation> lineMacros;
  std::vector<clang::SourceLocation> counterMacros;
  bool hasPreamble = false; // so that a precompiled macro may be the user's
};

void collectMarks(clang::Preprocessor &preprocessor, SourceMarks &marks);

Location locationIn(const clang::SourceManager &sources, clang::SourceLocation place);
// With both taken to where their macros are used.
bool liesWithin(clang::SourceLocation place, clang::SourceRange range,
                const clang::SourceManager &sources);
// These two leave out what is precompiled.
MacroUses macroUsesOf(const SourceMarks &marks, const clang::SourceManager &sources);
std::set<std::string> userFilesOf(const clang::SourceManager &sources);

} // namespace warplint
