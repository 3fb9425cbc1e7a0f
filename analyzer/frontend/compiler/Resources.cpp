#include "analyzer/frontend/compiler/Resources.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace warplint {
namespace {

Resources withFrame(unsigned stackBytes, unsigned storedBytes, unsigned loadedBytes) {
  constexpr unsigned MostBytes = 1 << 16;
  Resources resources{.stackBytes = stackBytes};
  const unsigned slotBytes = std::max(BankBytes, std::min(stackBytes, storedBytes));
  for (const auto &[operation, bytes] :
       {std::pair(Operation::Store, storedBytes), std::pair(Operation::Load, loadedBytes)})
    for (unsigned done = 0; done + BankBytes <= std::min(bytes, MostBytes); done += BankBytes)
      resources.spills.push_back({operation, BankBytes, done % slotBytes / BankBytes * BankBytes});
  return resources;
}

} // namespace

KernelResources readResources(llvm::StringRef compilerOutput, unsigned computeCapability) {
  static const llvm::Regex entry("Compiling entry function '([^']+)' for 'sm_([0-9]+)");
  static const llvm::Regex frame(
      "([0-9]+) bytes stack frame, ([0-9]+) bytes spill stores, ([0-9]+) bytes spill loads");
  static const llvm::Regex properties("Function properties for ([^ \r]+)");
  static const llvm::Regex used("Used ([0-9]+) registers");
  KernelResources all;
  std::map<std::string, unsigned> newest; // of those that the GPU can run
  std::string symbol;
  std::string function;
  bool hasOtherFrames = false;
  Resources resources;
  llvm::SmallVector<llvm::StringRef> parts;
  const auto number = [&](size_t part) {
    unsigned value = 0;
    return llvm::to_integer(parts[part], value, 10) ? value : 0;
  };
  for (const llvm::StringRef line : llvm::split(compilerOutput, '\n')) {
    if (entry.match(line, &parts)) {
      unsigned &architecture = newest[parts[1].str()];
      const bool isLoaded = number(2) >= architecture && number(2) <= computeCapability &&
                            number(2) / 10 == computeCapability / 10;
      symbol = isLoaded ? parts[1] : "";
      function = parts[1];
      architecture = isLoaded ? number(2) : architecture;
    } else if (properties.match(line, &parts)) {
      function = parts[1];
    } else if (frame.match(line, &parts) && newest.contains(function)) {
      resources = withFrame(number(1), number(2), number(3));
    } else if (frame.match(line, &parts)) {
      hasOtherFrames |= number(1) > 0;
    } else if (used.match(line, &parts) && !symbol.empty()) {
      resources.registers = number(1);
      all[std::exchange(symbol, "")] = resources;
    }
  }
  for (auto &[kernel, own] : all)
    own.mayCallOtherFrames = hasOtherFrames;
  return all;
}

} // namespace warplint
