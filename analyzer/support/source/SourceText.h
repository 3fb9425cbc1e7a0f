// The text of source files by line, with unsaved or trial edits in place of what is on disk.
#pragma once

#include "models/kernel/Kernel.h"

#include <llvm/ADT/StringRef.h>

#include <map>

namespace warplint {

struct Problem {
  Location location;
  std::string message;

  friend auto operator<=>(const Problem &, const Problem &) = default;
};

using EditedFiles = std::map<std::string, std::string>; // contents by canonicalPath

// Absolute, with links resolved if the file exists.
std::string canonicalPath(const std::string &path);
inline bool isSameFile(const std::string &left, const std::string &right) {
  return left == right || canonicalPath(left) == canonicalPath(right);
}
// Relative to the working directory if it lies below that, else absolute.
std::string shortPath(const std::string &path, const std::string &relativeTo = ".");

// JSON must be UTF-8, which paths and sources need not be.
std::string validUtf8(llvm::StringRef text);
// The UTF-16 units before a column in bytes, as editors and SARIF count them.
unsigned utf16Offset(llvm::StringRef line, unsigned column);
// A line without its comment, and with single blanks between its words.
std::string normalizedLine(llvm::StringRef line);
// For a URI: all but letters, digits and -._~/ as %XX.
std::string percentEncoded(llvm::StringRef path);

// What has come on standard input. No file has it, so every SourceText takes it from here.
inline EditedFiles pipedFiles;

class SourceText {
public:
  explicit SourceText(EditedFiles edited = {}) : edited(std::move(edited)) {
    this->edited.insert(pipedFiles.begin(), pipedFiles.end());
  }

  // Empty if the file cannot be read.
  llvm::StringRef contentsOf(const std::string &file) { return find(file).contents; }
  // Without their endings. A byte order mark stays, as Clang's columns count it.
  const std::vector<llvm::StringRef> &linesOf(const std::string &file) { return find(file).lines; }
  llvm::StringRef lineAt(const Location &place);
  // The name that starts there, or else one character.
  llvm::StringRef wordAt(const Location &place);

private:
  struct File {
    std::string contents;
    std::vector<llvm::StringRef> lines;
  };
  const File &find(const std::string &file);

  EditedFiles edited;
  std::map<std::string, File> files;
};

} // namespace warplint
