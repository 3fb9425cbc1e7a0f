// The kernels and variables that a program registers as it starts.
#pragma once

#include "analyzer/recording/preload/DeviceMemory.h"
#include "analyzer/recording/preload/FatBinary.h"

#include <deque>
#include <unordered_map>

namespace warplint::preload {

struct Variable {
  std::string symbol;
  uint64_t bytes = 0;
  void *address = nullptr; // on the device, once it has been asked for
  const void *binary = nullptr;
};

struct Module {
  const void *binary = nullptr;
  std::vector<Variable *> variables = {};
};

struct Function {
  Module *module = nullptr;
  std::string symbol;
  int32_t sharedPercent = -1;
  std::optional<uint64_t> optedInBytes = {}; // of dynamic shared memory
  std::array<uint32_t, 3> cluster = {1, 1, 1};

  // Null if its module does not tell.
  const CompiledKernel *code();

  std::optional<std::optional<CompiledKernel>> lookedUp = {};
};

class Modules {
public:
  // By the address of its stub, or by its cudaKernel_t. Null if it is none of the program's.
  Function *functionAt(const void *key);
  // Null if there is no such variable.
  DeviceAllocation *memoryOf(const void *shadow);

  std::deque<Module> all;
  std::deque<Function> functions;
  std::deque<Variable> variables;
  std::unordered_map<const void *, Module *> byHandle;
  std::unordered_map<const void *, Function *> byStub;
  std::unordered_map<const void *, Variable *> byShadow; // by which the host names it
  int32_t sharedPercent = -1; // of the device, for a kernel that has no preference
};

inline Modules &modules() { return lasting<Modules>(); }

} // namespace warplint::preload
