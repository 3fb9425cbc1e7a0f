// Reads a compiler's flags, nvcc's or Clang's, for what decides the meaning of the source.
//
//   -O3 -Iinc -Xcompiler=-DA,-fPIC -gencode arch=compute_80,code=sm_80   gives   -I inc -D A, sm_80
#pragma once

#include "models/kernel/Kernel.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>
#include <map>
#include <set>

namespace warplint {

// One image in the compiled program.
struct Target {
  std::string virtualArchitecture;   // what its PTX is for, which sets the macros: "75" or "90a"
  std::string realArchitecture = {}; // empty if the image is that PTX itself

  friend auto operator<=>(const Target &, const Target &) = default;
};

// By path, the hash of the text that was read there.
using FileHashes = std::map<std::string, uint64_t>;

struct CompilerFlags {
  std::vector<std::string> forClang = {};
  std::vector<std::string> lateMacros = {}; // as in ClangCommand
  CacheHint loadHint = CacheHint::None;     // from -Xptxas -dlcm
  std::set<Target> targets = {};
  bool wantsNativeArchitecture = false; // that of the machine that builds
  std::optional<unsigned> maxRegisters = {};
  bool arePointersRestrict = false;
  std::vector<std::string> floatOptions = {}; // such as -fmad=false, which only nvcc heeds
  std::string output = {};                    // from -o
  std::vector<std::string> includeDirectories = {};
  std::vector<std::string> toolkitHints = {}; // folders that may be a toolkit's root
  std::vector<std::string> inputs = {};       // the words that are no flags
  bool isCuda = false;                        // -x says so, whatever the file's name
  bool compiles = true;          // and does not only preprocess, or list dependencies or commands
  bool reportsResources = false; // ptxas is asked for its registers
  bool isHostCompilerClang = false;
  FileHashes readFrom = {}; // the database and the options files

  // The newest that is named, as "sm_80".
  std::optional<std::string> architecture() const;
  // That of the image which a GPU would load. Null if it has none.
  std::optional<std::string> virtualArchitectureFor(unsigned computeCapability) const;

  // Takes in flags that come after these on a command line.
  void append(const CompilerFlags &later);
  // Whether the two make the same code of a file.
  bool meansSameAs(const CompilerFlags &other) const;
};

// Into words, with quotes and backslashes as in a shell. Nothing is expanded.
std::vector<std::string> splitAsShell(llvm::StringRef text);

// Paths in the flags and in options files are relative to `directory`. Without the compiler's name,
// the flags themselves tell whether it is Clang.
llvm::Expected<CompilerFlags> readCompilerFlags(llvm::ArrayRef<std::string> flags,
                                                const std::string &directory = ".",
                                                llvm::StringRef compiler = "");

} // namespace warplint
