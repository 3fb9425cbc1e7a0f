// The CUDA, C and C++ entries of a compile_commands.json. The programs that it names are never run.
#pragma once

#include "analyzer/frontend/command/CompilerFlags.h"

namespace warplint {

inline constexpr const char *DatabaseName = "compile_commands.json";

struct CompileCommand {
  std::string file = {}; // canonical
  std::string directory = ".";
  std::string compiler = {};
  std::vector<std::string> flags = {};
  bool isCuda = true;
  FileHashes database = {};
};

// Whether the name is that of a C or C++ source file.
bool isHostSource(const std::string &file);

// `path` is the file or its folder. A file that is compiled twice has two commands.
llvm::Expected<std::vector<CompileCommand>> readDatabase(std::string path);

} // namespace warplint
