#include "analyzer/device/SourcePlaces.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>

#include <filesystem>

namespace warplint {
namespace {

// A longer function has index arithmetic of its own, and a reader wants the line in it.
constexpr unsigned LongestHelper = 15;

Location locationAt(const llvm::DILocation &frame) {
  return {frame.getFilename().str(), frame.getLine(), std::max(1U, frame.getColumn())};
}

// All levels of a recursion count as its first.
const llvm::DILocation *callOf(const llvm::DILocation &frame) {
  const llvm::DILocation *call = frame.getInlinedAt();
  for (const llvm::DILocation *outer = call; outer != nullptr; outer = outer->getInlinedAt())
    if (outer->getScope()->getSubprogram() == frame.getScope()->getSubprogram())
      call = outer->getInlinedAt();
  return call;
}

} // namespace

SourcePlaces::SourcePlaces(const llvm::Module &module, std::set<std::string> userFiles)
    : userFiles(std::move(userFiles)) {
  for (const llvm::DICompileUnit *unit : module.debug_compile_units())
    mainFile = mainFile.empty() ? unit->getFilename().str() : mainFile;
  for (const llvm::Function &function : module) {
    const llvm::DISubprogram *source = function.getSubprogram();
    if (source == nullptr)
      continue;
    // What PTX has inlined shows only by its places.
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      for (const llvm::DILocation *place = instruction.getDebugLoc(); place != nullptr;
           place = place->getInlinedAt()) {
        const llvm::DISubprogram *own = place->getScope()->getSubprogram();
        unsigned &lines = functions[own].lines;
        lines = std::max(lines, std::max(place->getLine(), own->getLine()) - own->getLine() + 1);
      }
    // An accessor's operator() gives an element. A functor's does the work.
    functions[source].mayBeCallback =
        source->getName().starts_with("operator()") &&
        (function.getReturnType()->isVoidTy() ||
         llvm::StringRef(llvm::demangle(function.getName())).contains("'lambda"));
  }
}

const llvm::DILocation *SourcePlaces::firstUserFrame(const llvm::DILocation *frame) const {
  while (frame != nullptr &&
         (frame->getLine() == 0 || !userFiles.contains(frame->getFilename().str())))
    frame = frame->getInlinedAt();
  return frame;
}

std::optional<Location> SourcePlaces::locationOf(const llvm::DILocation *place) const {
  const llvm::DILocation *frame = firstUserFrame(place);
  return frame != nullptr ? std::optional(locationAt(*frame)) : std::nullopt;
}

// An instruction that the optimizer made up has no line, but its operands or neighbours do.
const llvm::DILocation *SourcePlaces::frameNear(const llvm::Instruction &instruction) const {
  if (const llvm::DILocation *frame = firstUserFrame(instruction.getDebugLoc()))
    return frame;
  for (const llvm::Value *operand : llvm::reverse(instruction.operands()))
    if (const auto *earlier = llvm::dyn_cast<llvm::Instruction>(operand))
      if (const llvm::DILocation *frame = firstUserFrame(earlier->getDebugLoc()))
        return frame;
  for (const llvm::Instruction *next = &instruction; next != nullptr; next = next->getNextNode())
    if (const llvm::DILocation *frame = firstUserFrame(next->getDebugLoc()))
      return frame;
  return nullptr;
}

const std::string &SourcePlaces::folderOf(const std::string &file) {
  const auto [entry, isNew] = folders.try_emplace(file);
  if (std::error_code error; isNew)
    entry->second =
        std::filesystem::weakly_canonical("." / std::filesystem::path(file), error).parent_path();
  return entry->second;
}

// A helper is short, or is a library's: in another folder than the kernel and the compiled file. A
// functor is none if generic code calls it, which lies in another file or above it.
bool SourcePlaces::isHelper(const llvm::DILocation &inside, const llvm::DILocation &call,
                            const Kernel &kernel) {
  const std::string &folder = folderOf(inside.getFilename().str());
  if (folder != folderOf(kernel.location.file) && folder != folderOf(mainFile))
    return true;
  const llvm::DISubprogram *function = inside.getScope()->getSubprogram();
  const FunctionFacts facts = functions.lookup(function);
  const bool isCallback = facts.mayBeCallback && (call.getFilename() != inside.getFilename() ||
                                                  call.getLine() < function->getLine());
  return facts.lines <= LongestHelper && !isCallback;
}

// By files alone, as an instruction that the optimizer has merged keeps no line.
bool SourcePlaces::isLibrarys(const llvm::DILocation &place) const {
  return !userFiles.contains(place.getFilename().str()) &&
         (place.getInlinedAt() == nullptr || isLibrarys(*place.getInlinedAt()));
}

void SourcePlaces::locate(const llvm::Instruction &instruction, const Kernel &kernel,
                          Access &access) {
  access.isInLibraryKernel = instruction.getDebugLoc() && isLibrarys(*instruction.getDebugLoc());
  const llvm::DILocation *frame = frameNear(instruction);
  access.location = frame != nullptr ? locationAt(*frame) : kernel.location;
  auto &[calls, helpers] = access.inlined;
  while (const llvm::DILocation *call =
             frame != nullptr ? firstUserFrame(callOf(*frame)) : nullptr) {
    if (helpers == calls.size() && isHelper(*frame, *call, kernel))
      ++helpers;
    const llvm::StringRef name = frame->getScope()->getSubprogram()->getName();
    calls.push_back(
        {locationAt(*call), (name.starts_with("operator") ? name : name.split('<').first).str()});
    frame = call;
  }
}

} // namespace warplint
