// Another program's inputs and outputs, and its own temporary files.
#pragma once

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Error.h>

#include <map>
#include <vector>

namespace warplint {

class ScratchFolder {
public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder();

  std::string operator/(const char *name) const { return (path + "/" + name).str(); }

  // Writes the inputs, and returns the bytes of the file `output`. The error is the program's
  // first.
  llvm::Expected<std::string> run(const std::vector<std::string> &command,
                                  const std::map<std::string, llvm::StringRef> &inputs,
                                  const std::string &output) const;

private:
  llvm::SmallString<128> path;
  std::error_code error;
};

} // namespace warplint
