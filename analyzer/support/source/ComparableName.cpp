#include "analyzer/support/source/KernelName.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>

#include <array>

namespace warplint {
namespace {

std::string everywhere(const llvm::Regex &pattern, llvm::StringRef replacement, std::string text) {
  for (std::string next = pattern.sub(replacement, text); next != text;
       next = pattern.sub(replacement, text))
    text = std::move(next);
  return text;
}

// LLVM calls the lambdas of a function 'lambda', 'lambda0' and so on, and ncu counts them from 1.
std::string numberLambdas(std::string name) {
  static const llvm::Regex lambda("'lambda([0-9]*)'");
  for (llvm::SmallVector<llvm::StringRef> parts; lambda.match(name, &parts);) {
    unsigned number = 0;
    name = lambda.sub(
        "lambda#" + std::to_string(parts[1].getAsInteger(10, number) ? 1 : number + 2), name);
  }
  return name;
}

} // namespace

llvm::StringRef withoutStaticPrefix(llvm::StringRef symbol) {
  size_t length = 0;
  return symbol.consume_front("__nv_static_") && !symbol.consumeInteger(10, length)
             ? symbol.substr(length + 2)
             : symbol;
}

std::string shortNameOf(llvm::StringRef symbol) {
  llvm::ItaniumPartialDemangler demangler;
  const std::string mangled = symbol.str();
  if (!demangler.partialDemangle(mangled.c_str()) && demangler.isFunction()) {
    const std::unique_ptr<char, decltype(&std::free)> name(
        demangler.getFunctionBaseName(nullptr, nullptr), std::free);
    return name.get();
  }
  const std::string full = llvm::demangle(mangled);
  const size_t qualifier = full.find_last_of(":.");
  return qualifier == std::string::npos ? full : full.substr(qualifier + 1);
}

std::string comparableName(llvm::StringRef kernel) {
  static const std::array<std::pair<llvm::Regex, const char *>, 9> spellings = {
      {{llvm::Regex(R"(^void |(<?unnamed>|\(anonymous namespace\))::| \[[0-9]+\]$)"), ""},
       {llvm::Regex(R"(\(instance ([0-9]+)\))"), R"(#\1)"},
       {llvm::Regex(R"(\[lambda([^]#]*)#([0-9]+)\])"), R"(lambda#\2)"},
       {llvm::Regex(R"( const::)"), "::"},
       {llvm::Regex(R"(\([^()]*\))"), ""},
       {llvm::Regex(" "), ""},
       {llvm::Regex("([<,])true([,>])"), R"(\g<1>1\2)"},
       {llvm::Regex("([<,])false([,>])"), R"(\g<1>0\2)"},
       {llvm::Regex("([<,]-?[0-9]+)[uUlL]+([,>])"), R"(\1\2)"}}};
  constexpr size_t Longest = 4096;
  std::string name = numberLambdas(llvm::demangle(kernel.take_front(Longest)));
  for (const auto &[pattern, replacement] : spellings)
    name = everywhere(pattern, replacement, std::move(name));
  return name;
}

} // namespace warplint
