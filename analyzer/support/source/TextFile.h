// Users' files and their names, as people really save them.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ErrorOr.h>

#include <string>

namespace warplint {

// As UTF-8, without a byte order mark. PowerShell redirects into UTF-16.
std::string decodedText(llvm::StringRef bytes);
llvm::ErrorOr<std::string> readTextFile(const std::string &path);

bool isCudaSource(llvm::StringRef path);
bool isPtxFile(llvm::StringRef path);
inline bool isPythonFile(llvm::StringRef path) { return path.ends_with(".py"); }

// With a `?` for each control character but tabs and line ends, which a terminal would obey and XML
// would refuse.
std::string printable(llvm::StringRef text);

} // namespace warplint
