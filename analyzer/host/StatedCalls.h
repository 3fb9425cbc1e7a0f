// From a call that the user has stated to a function of the program, and to its arguments in
// memory.
#pragma once

#include "analyzer/host/interpreter/Library.h"
#include "analyzer/host/workload/StatedCall.h"

namespace warplint::host {

struct BoundCall {
  std::string name; // as the user has it
  const llvm::Function *function = nullptr;
  const Callable *callable = nullptr;
  std::vector<std::optional<StatedValue>> values = {}; // for each parameter; null if it is open
};

// BindCall.cpp. Of the functions that go by the name, the one that takes these arguments. Null if
// the call may be elsewhere, and no function here has that name.
llvm::Expected<std::optional<BoundCall>> bindCall(const StatedCall &call, const Program &program);

// Gives each value its slot, by its name or else by its position. Python may have other names.
llvm::Expected<std::vector<std::optional<StatedValue>>>
valuesBySlot(const std::vector<StatedValue> &values, const std::vector<ParameterSlot> &slots,
             const std::vector<Binding::Parameter> &inPython = {});

// StatedArguments.cpp. What the caller passes for one of a function's parameters in IR. Null if it
// is open.
class StatedArguments {
public:
  StatedArguments(const BoundCall &call, Library &library, Machine &machine);
  std::optional<Value> operator()(const llvm::Argument &parameter) const;

private:
  Machine &machine;
  llvm::StringMap<std::pair<const ParameterSlot *, Value>> inMemory; // by their names
};

// An enumerator by its name, or one of PyTorch's ScalarType by that of the element.
std::optional<int64_t> enumeratorOf(const ParameterSlot &slot, llvm::StringRef word);

} // namespace warplint::host
