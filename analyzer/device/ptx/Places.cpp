#include "analyzer/device/ptx/Places.h"

#include "analyzer/support/source/KernelName.h"

namespace warplint {

std::optional<PtxPlace> firstPlaceOf(const PtxFunction &function) {
  for (const PtxStatement &statement :
       function.body ? llvm::ArrayRef(*function.body) : llvm::ArrayRef<PtxStatement>())
    if (const auto *loc = std::get_if<PtxLoc>(&statement.what);
        loc != nullptr && loc->place[1] != 0)
      return loc->inlinedAt.value_or(loc->place);
  return std::nullopt;
}

PtxPlaces::PtxPlaces(const PtxSource &source, const PtxFunction &written, llvm::Function &function,
                     llvm::DIBuilder &debug)
    : source(source), debug(debug), start(firstPlaceOf(written)),
      own(describe(written.name,
                   start ? fileNumbered((*start)[0]) : debug.createFile(source.path, ""),
                   start ? (*start)[1] : written.line)) {
  function.setSubprogram(own);
  current = latestOfOwn = llvm::DILocation::get(own->getContext(), own->getLine(), 0, own);
}

llvm::DIFile *PtxPlaces::fileNumbered(uint64_t number) const {
  const auto file = source.files.find(number);
  return debug.createFile(file != source.files.end() ? file->second : source.path, "");
}

llvm::DISubprogram *PtxPlaces::describe(llvm::StringRef name, llvm::DIFile *file, uint64_t line) {
  return debug.createFunction(file, shortNameOf(name), name, file, line,
                              debug.createSubroutineType({}), line, llvm::DINode::FlagZero,
                              llvm::DISubprogram::SPFlagDefinition);
}

// Triton does not say where it has inlined a function of another file. That is taken to be at the
// latest line of the function's own.
llvm::DILocation *PtxPlaces::placeOf(const PtxLoc &loc) {
  const auto [file, line, column] = loc.place;
  llvm::LLVMContext &context = own->getContext();
  if (!loc.inlinedAt && file == start.value_or(loc.place)[0])
    return latestOfOwn = llvm::DILocation::get(context, line, column, own);

  const auto call = loc.inlinedAt ? latest.find(*loc.inlinedAt) : latest.end();
  llvm::DILocation *caller = call != latest.end() ? call->second
                             : loc.inlinedAt      ? placeOf(PtxLoc{*loc.inlinedAt})
                                                  : latestOfOwn;
  llvm::DISubprogram *&callee = inlined[{loc.function, file}];
  if (callee == nullptr) {
    const std::string name = source.module.debugStrings.lookup(loc.function);
    callee = describe(name.empty() ? "a function" : name, fileNumbered(file), line);
  }
  return llvm::DILocation::get(context, line, column, callee, caller);
}

llvm::DILocation *PtxPlaces::placeOf(const PtxStatement &statement) {
  if (!start)
    return llvm::DILocation::get(own->getContext(), statement.line, 0, own);
  // What the compiler has made up has line 0, and stays with what came before.
  if (const auto *loc = std::get_if<PtxLoc>(&statement.what);
      loc != nullptr && loc->place[1] != 0) {
    current = placeOf(*loc);
    latest[loc->place] = current;
  }
  return current;
}

} // namespace warplint
