// Other template arguments than a source has, for a sweep.
#pragma once

#include "analyzer/frontend/command/ClangCommand.h"
#include "analyzer/support/source/SourceText.h"

namespace warplint {

// Rewrites each argument that the user's files give to a parameter of one of these names, and each
// default of one. Where that is a constant or a macro, its definition is rewritten, so that the
// block and all else that is made of it follow. It fails if a name is that of no such parameter.
llvm::Error replaceTemplateArguments(const ClangCommand &command,
                                     const std::map<std::string, std::string> &arguments,
                                     EditedFiles &edited);

} // namespace warplint
