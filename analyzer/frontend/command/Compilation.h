// The user's own compiler, running beside us.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <sys/types.h>

namespace warplint {

class Compilation {
public:
  // Its streams are ours, but for standard error if that is to be read. It ends when we are ended.
  static llvm::Expected<Compilation> start(std::vector<std::string> command, bool readsErrors);

  // Passes on what it prints, as it comes, and returns all of it.
  std::string relayErrors(llvm::raw_ostream &out) const;
  // A descriptor that is readable once it has ended, in our workers too. Where the system has no
  // such thing, this waits, and gives -1.
  int watch() const;
  // Its exit status, as a shell would give it.
  int wait() const;

private:
  pid_t process = -1;
  int errors = -1;
};

// The compiler and its arguments, without launchers such as ccache before them.
llvm::ArrayRef<std::string> withoutLaunchers(llvm::ArrayRef<std::string> command);

// Whether it goes through Kokkos's script, which has nvcc compile C++ files as CUDA.
bool compilesAllAsCuda(llvm::ArrayRef<std::string> command);

// Whether a build system compiles this file only to test the compiler.
bool isProbe(const std::string &file);

} // namespace warplint
