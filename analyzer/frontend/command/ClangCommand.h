// The Clang command that parses one side of a file.
#pragma once

#include "analyzer/frontend/command/CompilerFlags.h"
#include "analyzer/frontend/command/Toolkit.h"
#include "models/gpu/Gpu.h"

namespace warplint {

// Holds `cuda/`, which stands in for a toolkit, and `nvcc/`, which is what nvcc adds to one.
inline constexpr std::string_view BuiltInHeaderRoot = "/warplint-built-in";

// Defined where the user's own build has Clang, and not GCC behind nvcc.
inline constexpr const char *ClangHostMacro = "WARPLINT_BUILT_BY_CLANG";

// A CUDA file has two sides. A C or C++ file is host code alone.
enum class Side : uint8_t { Device, Host, PlainCxx, PlainC };

struct ClangCommand {
  Side side = Side::Device;
  std::string prefixHeader;         // among the built-in ones
  std::vector<std::string> options; // which the prefix header is compiled with too
  std::vector<std::string> forcedIncludes;
  std::vector<std::string> includeDirectories;
  std::string file;
  bool keepsPreamble = false; // the file is likely to be parsed again after an edit
  // As -DNAME=VALUE. They are defined after the system's headers, which can then stay precompiled.
  std::vector<std::string> lateMacros = {};

  bool isHostCompilerClang() const;
};

ClangCommand clangCommand(const std::string &file, const CompilerFlags &flags,
                          const Toolkit &toolkit, const Gpu &gpu, Side side = Side::Device);

} // namespace warplint
