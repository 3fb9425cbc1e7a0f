// The host side of one source file, compiled: its bitcode, and what IR does not tell of the source.
// It depends on that file alone, so it is cached, and the files of a program are compiled side by
// side.
#pragma once

#include "analyzer/host/workload/Callable.h"
#include "analyzer/host/workload/GivenValues.h"
#include "analyzer/support/source/SourceText.h"

namespace warplint {

// A scalar within a structure: `.rows[2].x` at byte 16.
struct FieldPlace {
  std::string path;
  int64_t offset = 0;
  Type type = Int32;
  bool isPointer = false;
};

struct ParameterFacts {
  bool isReadOnly = false; // it points or refers to something const
  // These two only for functions of the CUDA runtime, whose types differ from version to version.
  std::vector<FieldPlace> pointee = {};
  std::map<int64_t, std::string> enumerators = {};
};

struct FunctionFacts {
  bool isUser = false; // it is not declared in a system header
  bool returnsEnumeration = false;
  std::vector<FieldPlace> properties = {}; // of the cudaDeviceProp that its result points to
  std::vector<ParameterFacts> parameters =
      {}; // with `this`; only of a function that has no body here
};

struct KernelSignature {
  std::string identity; // the same on the device side
  std::vector<Parameter> parameters = {};
};

struct GlobalFacts {
  bool isOnDevice = false;
  std::vector<FieldPlace> fields = {};
};

// A launch as the AST has it. No fault of the interpreter can lose one, as each is looked for in
// its result.
struct WrittenLaunch {
  Location location;
  std::optional<KernelSignature> kernel = {}; // unless it is launched through a pointer
  std::string kernelName = {};
  bool isCompiled = false; // Clang leaves out a branch that a constant rules out
  std::array<std::optional<uint64_t>, 6> gridAndBlock = {}; // where they are constants
  std::map<unsigned, int64_t> integerArguments = {};        // likewise, by their positions
};

struct HostModule {
  std::string file; // canonical
  std::string cacheKey = {};
  std::string bitcode = {};
  // Each by its symbol; a kernel by that of its stub.
  std::map<std::string, FunctionFacts> functions = {};
  std::map<std::string, KernelSignature> kernels = {};
  std::map<std::string, GlobalFacts> userGlobals = {};
  std::set<std::string> deviceFunctions = {};    // that other files can call
  std::set<std::string, std::less<>> names = {}; // of the user's variables and fields
  std::set<std::string, std::less<>> fieldNames = {};
  std::optional<Problem> firstError = {};
  // By scope and name: whether it was compiled to take a given value.
  std::map<std::pair<std::string, std::string>, bool> constants = {};
  std::vector<WrittenLaunch> launches = {};
  DeclaredTypes declared = {};
  std::vector<Callable> callables = {};
  std::vector<Binding> bindings = {};
};

// Stands in for a statement that has an error. It gets the addresses of the variables named there.
inline constexpr const char *BrokenStatementSymbol = "warplint.broken";
// `warplint.given.main;n;1024;int` stands in for a constant `n` of `main` that the user may have
// given another value. It has the source's value in it, as the bits of a double if it is no
// integer.
inline constexpr const char *GivenConstantPrefix = "warplint.given.";

} // namespace warplint
