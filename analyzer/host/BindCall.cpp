#include "analyzer/host/StatedCalls.h"

#include "analyzer/host/interpreter/Names.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/source/KernelName.h"
#include "analyzer/support/source/NearestNames.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint::host {
namespace {

using llvm::StringRef;
using Kind = ParameterSlot::Kind;
using Stated = StatedValue::Kind;

struct Candidate {
  const llvm::Function *function = nullptr;
  const Callable *callable = nullptr;
  std::vector<Binding::Parameter> inPython = {};
};

llvm::Error check(const ParameterSlot &slot, const StatedValue &value, const std::string &name);

llvm::Error checkItems(const ParameterSlot &slot, const StatedValue &list,
                       const std::string &name) {
  if (slot.kind != Kind::Structure) {
    for (const StatedValue &item : list.items)
      if (llvm::Error error = check(slot.parts[0], item, name))
        return error;
    return llvm::Error::success();
  }
  return valuesBySlot(list.items, slot.parts).takeError();
}

bool holds(const ParameterSlot &slot, int64_t number) {
  return slot.isUnsigned ? number >= 0 && llvm::isUIntN(8 * slot.bytes, number)
                         : llvm::isIntN(8 * slot.bytes, number);
}

// What the slot takes, if that is not this value.
std::optional<std::string> lackOf(const ParameterSlot &slot, const StatedValue &value) {
  const auto unless = [&](std::initializer_list<Stated> kinds, const char *wanted) {
    return llvm::is_contained(kinds, value.kind) ? std::nullopt
                                                 : std::optional<std::string>(wanted);
  };
  switch (slot.kind) {
  case Kind::Integer:
    if (value.kind == Stated::Integer ? holds(slot, value.integer)
                                      : enumeratorOf(slot, value.text).has_value())
      return std::nullopt;
    return slot.enumerators.empty()
               ? "a whole number that fits"
               : "an enumerator" +
                     nearestNames(value.text, {llvm::make_first_range(slot.enumerators).begin(),
                                               llvm::make_first_range(slot.enumerators).end()});
  case Kind::Real:
  case Kind::TorchScalar: return unless({Stated::Integer, Stated::Real}, "a number");
  case Kind::Pointer:
    return value.kind == Stated::Integer && value.integer == 0
               ? std::nullopt
               : unless({Stated::Tensor, Stated::None, Stated::Text},
                        "an array such as f32[4096], or None");
  case Kind::TorchTensor:
  case Kind::DlTensor: return unless({Stated::Tensor}, "a tensor such as f32[4096,512]");
  case Kind::Optional: return std::nullopt;
  case Kind::Vector:
  case Kind::Span: return unless({Stated::List}, "a list such as [2, 2]");
  case Kind::String:
  case Kind::StringView: return unless({Stated::Text, Stated::Word}, "a text");
  case Kind::Structure: return unless({Stated::List}, "its members, as in {rows=4096}");
  case Kind::Other: break;
  }
  return "no value, and must be left out";
}

llvm::Error check(const ParameterSlot &slot, const StatedValue &value, const std::string &name) {
  if ((slot.kind == Kind::Optional && value.kind != Stated::None) ||
      (slot.kind == Kind::Pointer && value.kind == Stated::List && !slot.parts.empty()))
    return check(slot.parts[0], value, name);
  if (const std::optional<std::string> lack = lackOf(slot, value))
    return failure("'{}' does not suit '{}', whose type {} takes {}", value.text, name, slot.type,
                   *lack);
  return value.kind == Stated::List ? checkItems(slot, value, name) : llvm::Error::success();
}

// Python's name comes first, as it may be that of another function in C++.
std::vector<Candidate> candidatesFor(StringRef name, const Program &program) {
  const StringRef plain = name.substr(name.split('<').first.find_last_of(".:") + 1);
  std::set<const llvm::GlobalValue *> bound;
  std::vector<Binding::Parameter> inPython;
  for (const Unit *unit : program.units())
    for (const Binding &binding : unit->facts->bindings) {
      if (binding.name != plain)
        continue;
      if (const llvm::Function *function = unit->module->getFunction(binding.symbol))
        bound.insert(program.resolve(*function));
      inPython = binding.parameters.empty() ? inPython : binding.parameters;
    }
  std::vector<Candidate> ofPython;
  std::vector<Candidate> ofCxx;
  for (const Unit *unit : program.units())
    for (const Callable &callable : unit->facts->callables) {
      const llvm::Function *function = unit->module->getFunction(callable.symbol);
      if (function == nullptr || program.resolve(*function) != function)
        continue;
      if (bound.contains(function))
        ofPython.push_back({function, &callable, inPython});
      else if (!callable.name.empty() && namesKernel(name, callable.name))
        ofCxx.push_back({function, &callable});
    }
  std::vector<Candidate> all = ofPython.empty() ? ofCxx : ofPython;
  // An operator has other functions for the CPU and for tracing.
  const auto launches = [&](const Candidate &one) { return program.leadsToLaunch(*one.function); };
  if (llvm::any_of(all, launches))
    std::erase_if(all, std::not_fn(launches));
  return all;
}

llvm::Error noSuchFunction(StringRef name, const Program &program) {
  std::set<std::string> known;
  for (const Unit *unit : program.units()) {
    for (const Binding &binding : unit->facts->bindings)
      known.insert(binding.name);
    for (const Callable &callable : unit->facts->callables)
      if (const llvm::Function *function = unit->module->getFunction(callable.symbol);
          function != nullptr && program.leadsToLaunch(*function))
        known.insert(StringRef(callable.name).split('<').first.str());
    for (const KernelSignature &kernel : llvm::make_second_range(unit->facts->kernels))
      if (namesKernel(name, plainNameOf(StringRef(kernel.identity).split(' ').first)))
        return failure("it is a kernel; call the function that launches it, or give --kernel");
  }
  if (known.contains(name.str()))
    return failure("its function is in none of the files; name those that define it too");
  return failure("no host function or binding has this name{}", nearestNames(name, known));
}

} // namespace

std::optional<int64_t> enumeratorOf(const ParameterSlot &slot, StringRef word) {
  const ElementType *element = elementTypeNamed(word);
  if (element != nullptr && slot.enumerators.contains("BFloat16"))
    return element->scalarType;
  const auto found = slot.enumerators.find(word.substr(word.find_last_of(".:") + 1).str());
  return found != slot.enumerators.end() ? std::optional(found->second) : std::nullopt;
}

llvm::Expected<std::vector<std::optional<StatedValue>>>
valuesBySlot(const std::vector<StatedValue> &values, const std::vector<ParameterSlot> &slots,
             const std::vector<Binding::Parameter> &inPython) {
  const bool hasPythonNames = inPython.size() == slots.size();
  std::vector<StringRef> names;
  for (const auto [index, slot] : llvm::enumerate(slots))
    names.emplace_back(hasPythonNames ? inPython[index].name : slot.name);
  std::vector<std::optional<StatedValue>> bySlot(slots.size());
  for (const auto [position, value] : llvm::enumerate(values)) {
    size_t index = value.name.empty() ? position : llvm::find(names, value.name) - names.begin();
    if (index >= slots.size() && !value.name.empty())
      index = std::ranges::find(slots, value.name, &ParameterSlot::name) - slots.begin();
    if (index >= slots.size())
      return failure("{}; it takes ({})",
                     value.name.empty() ? "there are too many arguments"
                                        : "nothing is named '" + value.name + "'",
                     llvm::join(names, ", "));
    if (bySlot[index])
      return failure("'{}' is given twice", names[index].str());
    if (llvm::Error error = check(slots[index], value, names[index].str()))
      return error;
    bySlot[index] = value;
  }
  for (const auto [index, slot] : llvm::enumerate(slots))
    if (const std::optional<StatedValue> usual = llvm::expectedToOptional(parseStatedValue(
            hasPythonNames && !inPython[index].usual.empty() ? inPython[index].usual : slot.usual));
        usual && !bySlot[index] && !llvm::errorToBool(check(slot, *usual, slot.name)))
      bySlot[index] = usual;
  return bySlot;
}

llvm::Expected<std::optional<BoundCall>> bindCall(const StatedCall &call, const Program &program) {
  const std::vector<Candidate> candidates = candidatesFor(call.function, program);
  if (candidates.empty() && call.mayBeElsewhere)
    return std::nullopt;
  if (candidates.empty())
    return noSuchFunction(call.function, program);
  std::vector<BoundCall> fitting;
  std::string firstMisfit;
  for (const auto &[function, callable, inPython] : candidates)
    if (auto values = valuesBySlot(call.arguments, callable->parameters, inPython))
      fitting.push_back({call.function, function, callable, std::move(*values)});
    else if (std::string why = llvm::toString(values.takeError()); firstMisfit.empty())
      firstMisfit = std::move(why);
  if (fitting.empty())
    return failure("{}", firstMisfit);
  if (fitting.size() > 1)
    return failure("{} functions take these arguments, such as '{}' and '{}'; name one in full, or "
                   "give an argument that only one has",
                   fitting.size(), fitting[0].callable->name, fitting[1].callable->name);
  return std::move(fitting[0]);
}

} // namespace warplint::host
