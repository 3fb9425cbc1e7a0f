// The flags that a Python extension's build would give, for a file that has no compile command.
// Its setup.py is read as text, and never run.
#pragma once

#include "analyzer/driver/project/Includes.h"
#include "analyzer/frontend/command/CompilerFlags.h"
#include "analyzer/frontend/command/Toolkit.h"
#include "analyzer/frontend/python/Python.h"

namespace warplint {

class ExtensionFlags {
public:
  explicit ExtensionFlags(IncludeGraph &includes) : includes(includes) {}

  // Adds what the file's includes call for. The flags that are there have the last word.
  void addTo(CompilerFlags &flags, const std::string &file, const Toolkit &toolkit);

  // Says how to get the headers of a package that some file needs and Python does not have.
  std::optional<std::string> lack;

private:
  // None if the package is not installed.
  std::vector<std::string> foldersOf(const std::string &package, const std::string &header);

  IncludeGraph &includes;
  std::optional<PythonEnvironment> environment;
};

} // namespace warplint
