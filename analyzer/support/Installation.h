// Where the files lie that are installed with the program.
#pragma once

#include <filesystem>
#include <llvm/Support/FileSystem.h>

namespace warplint {

inline std::filesystem::path ownLibraryFolder() {
  static int inThisProgram = 0;
  const std::filesystem::path self = llvm::sys::fs::getMainExecutable("warplint", &inThisProgram);
  return self.parent_path().parent_path() / "lib/warplint";
}

} // namespace warplint
