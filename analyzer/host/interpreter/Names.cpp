#include "analyzer/host/interpreter/Names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/Path.h>

namespace warplint::host {
namespace {

using llvm::dyn_cast;
using llvm::StringRef;

std::string taken(char *text) {
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  return text != nullptr ? text : "";
}

std::string lastPart(StringRef name) { return name.substr(name.find_last_of(":.") + 1).str(); }

// LLVM calls a function's second `n` something like `n13`, and a parameter's copy `n.addr`. Clang's
// own temporaries have other dots in their names.
std::string sourceName(const llvm::Value &value, const HostModule &facts) {
  const auto [stem, suffix] = value.getName().split('.');
  StringRef name = stem;
  const auto &known = llvm::isa<llvm::GetElementPtrInst>(value) ? facts.fieldNames : facts.names;
  while (!name.empty() && llvm::isDigit(name.back()) && !known.contains(name))
    name = name.drop_back();
  const bool isOurs = name == "this" || name == "retval" || name == "tmp";
  return isOurs || (!suffix.empty() && !suffix.starts_with("addr")) ? "" : name.str();
}

std::string member(const std::string &object, const std::string &field) {
  return object.empty() || field.empty() ? object + field : object + "." + field;
}

class Namer {
public:
  explicit Namer(const HostModule &facts) : facts(facts) {}

  std::string place(const llvm::Value &address) {
    if (llvm::isa<llvm::AllocaInst, llvm::Argument>(address))
      return sourceName(address, facts);
    if (llvm::isa<llvm::Constant>(address))
      return global(address);
    const auto *element = dyn_cast<llvm::GetElementPtrInst>(&address);
    if (element == nullptr || --partsLeft < 0)
      return value(address);
    const std::string whole = place(*element->getPointerOperand());
    if (element->getSourceElementType()->isStructTy() && element->getNumIndices() == 2)
      return member(whole, sourceName(address, facts));
    return address.getName().starts_with("arrayidx")
               ? indexed(whole, *element->getOperand(element->getNumIndices()))
               : whole;
  }

  std::string value(const llvm::Value &operand) {
    if (--partsLeft < 0)
      return "";
    if (const auto *number = dyn_cast<llvm::ConstantInt>(&operand))
      return llvm::toString(number->getValue(), 10, number->getBitWidth() > 1);
    if (const auto *load = dyn_cast<llvm::LoadInst>(&operand))
      return place(*load->getPointerOperand());
    if (const auto *conversion = dyn_cast<llvm::CastInst>(&operand))
      return value(*conversion->getOperand(0));
    if (const auto *call = dyn_cast<llvm::CallBase>(&operand))
      return result(*call);
    return operand.getType()->isPointerTy() &&
                   !llvm::isa<llvm::SelectInst, llvm::ExtractValueInst>(operand)
               ? place(operand)
               : "";
  }

private:
  std::string global(const llvm::Value &address) {

    const auto *variable = dyn_cast<llvm::GlobalVariable>(address.stripInBoundsConstantOffsets());
    if (variable == nullptr || variable->hasPrivateLinkage())
      return "";
    llvm::APInt bytes(64, 0);
    address.stripAndAccumulateConstantOffsets(variable->getDataLayout(), bytes, true);
    const int64_t offset = bytes.getSExtValue();
    const std::string name = lastPart(llvm::demangle(variable->getName()));
    if (const auto known = facts.userGlobals.find(variable->getName().str());
        known != facts.userGlobals.end())
      for (const FieldPlace &field : known->second.fields)
        if (field.offset == offset)
          return name + field.path;
    return name;
  }

  std::string indexed(const std::string &array, const llvm::Value &index) {
    const std::string text = value(index);
    return array.empty() ? "" : array + "[" + (text.empty() ? "..." : text) + "]";
  }

  std::string result(const llvm::CallBase &call) {
    const llvm::Function *callee = call.getCalledFunction();
    if (callee == nullptr)
      return "";
    const std::string name = lastPart(plainNameOf(callee->getName()));
    // A structure that is returned comes before the object.
    const unsigned first = call.hasStructRetAttr() ? 1 : 0;
    const bool isMember = callee->getName().starts_with("_ZN") && call.arg_size() > first &&
                          call.getParamDereferenceableBytes(first) > 0 &&
                          (first == 0 || callee->getName().starts_with("_ZNK"));
    const std::string object = isMember ? value(*call.getArgOperand(first)) : "";
    if (isMember && call.arg_size() == 2 && (name == "operator[]" || name == "at"))
      return indexed(object, *call.getArgOperand(1));
    if (name.starts_with("operator") || callee->isIntrinsic())
      return call.arg_empty() ? "" : value(*call.getArgOperand(0));
    std::vector<std::string> arguments;
    for (const llvm::Value *argument : llvm::drop_begin(call.args(), isMember ? first + 1 : 0))
      arguments.push_back(value(*argument));
    return member(object, name) + "(" +
           (llvm::is_contained(arguments, "") ? "..." : llvm::join(arguments, ",")) + ")";
  }

  const HostModule &facts;
  int partsLeft = 16;
};

} // namespace

std::string plainNameOf(StringRef symbol) {
  llvm::ItaniumPartialDemangler demangler;
  const std::string mangled = symbol.str();
  if (demangler.partialDemangle(mangled.c_str()) || !demangler.isFunction()) {
    // Other spellings of one function, by the version of the C library or of the CUDA runtime.
    for (const char *prefix : {"__isoc99_", "__isoc23_", "__posix_"})
      symbol.consume_front(prefix);
    for (const char *suffix : {"_v2", "_ptsz", "_ptds"})
      symbol.consume_back(suffix);
    return symbol.str();
  }
  std::string scope;
  int depth = 0;
  for (const char letter : taken(demangler.getFunctionDeclContextName(nullptr, nullptr))) {
    depth += letter == '<' ? 1 : 0;
    scope.append(depth == 0 ? 1 : 0, letter);
    depth -= letter == '>' ? 1 : 0;
  }
  const std::string name = taken(demangler.getFunctionBaseName(nullptr, nullptr));
  return scope.empty() ? name : scope + "::" + name;
}

std::string parameterTypesOf(StringRef symbol) {
  llvm::ItaniumPartialDemangler demangler;
  const std::string mangled = symbol.str();
  return demangler.partialDemangle(mangled.c_str())
             ? ""
             : taken(demangler.getFunctionParameters(nullptr, nullptr));
}

std::string scopeOf(const llvm::Value &global) {
  const std::string full = llvm::demangle(global.getName());
  const StringRef scope =
      StringRef(full).take_front(full.size() - lastPart(full).size()).rtrim(':');
  return (scope.ends_with(")") && !scope.ends_with("namespace)") ? scope.rsplit('(').first : scope)
      .str();
}

std::optional<std::string> fileAndLineOf(const llvm::Instruction *instruction) {
  const llvm::DILocation *place =
      instruction != nullptr ? instruction->getDebugLoc().get() : nullptr;
  if (place == nullptr)
    return std::nullopt;
  return llvm::sys::path::filename(place->getFilename()).str() + ":" +
         std::to_string(place->getLine());
}

std::optional<Location> locationOf(const llvm::DebugLoc &place) {
  return place
             ? std::optional(Location{place->getFilename().str(), place.getLine(), place.getCol()})
             : std::nullopt;
}

std::string nameOfPlace(const llvm::Value &address, const HostModule &facts) {
  return Namer(facts).place(address);
}

std::string nameOfValue(const llvm::Value &value, const HostModule &facts) {
  return Namer(facts).value(value);
}

} // namespace warplint::host
