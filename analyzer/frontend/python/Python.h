// What only Python can tell: where its packages are, and what a Python file says. Our own scripts
// run for that, in the user's environment. They import and run nothing of the user's.
#pragma once

#include "analyzer/support/source/SourceText.h"

#include <llvm/Support/Error.h>

namespace warplint {

struct PythonEnvironment {
  std::string interpreter;
  // By package: python, torch, pybind11, tvm_ffi and cupy, where they are installed.
  std::map<std::string, std::vector<std::string>> includeFolders = {};
  std::string standardOfTorch = {}; // as its extension builder has it: -std=c++17
};

// That of $WARPLINT_PYTHON, or else of the python3 on the PATH.
llvm::Expected<PythonEnvironment> askPython();

// One string of a Python file, with host code for its launches. Its #line directives lead there.
struct EmbeddedSource {
  std::string text;
  std::vector<std::string> flags = {}; // as nvcc would take them
  std::vector<std::string> calls = {}; // as --call would
};

struct PythonFile {
  std::vector<EmbeddedSource> sources = {};
  std::vector<Problem> unchecked = {};
};

llvm::Expected<PythonFile> readPythonFile(const std::string &path);

} // namespace warplint
