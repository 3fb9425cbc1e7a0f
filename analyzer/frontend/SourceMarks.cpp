#include "analyzer/frontend/SourceMarks.h"

#include "analyzer/frontend/command/ClangCommand.h"

#include <clang/Basic/SourceManagerInternals.h>
#include <clang/Lex/Preprocessor.h>

namespace warplint {
namespace {

class MacroWatcher : public clang::PPCallbacks {
public:
  MacroWatcher(const clang::SourceManager &sources, SourceMarks &marks)
      : sources(sources), marks(marks) {}

  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &definition,
                    clang::SourceRange range, const clang::MacroArgs * /*arguments*/) override {
    const llvm::StringRef word = name.getIdentifierInfo()->getName();
    if (word == "__global__")
      marks.kernels.push_back(range.getBegin());
    // A library's macros, such as assert, put it into messages alone.
    else if (word == "__LINE__" && !sources.isInSystemMacro(range.getBegin()))
      marks.lineMacros.push_back(range.getBegin());
    else if (word == "__COUNTER__")
      marks.counterMacros.push_back(range.getBegin());
    if (const clang::MacroInfo *macro = definition.getMacroInfo();
        macro != nullptr && maySilence(macro->getDefinitionLoc()))
      marks.silencedMacros.emplace_back(
          range.getBegin(),
          clang::SourceRange(macro->getDefinitionLoc(), macro->getDefinitionEndLoc()));
  }

private:
  bool maySilence(clang::SourceLocation definition) {
    if (definition.isInvalid() ||
        (!marks.hasPreamble && sources.isLoadedSourceLocation(definition)))
      return false;
    const auto [entry, isNew] = hasComments.try_emplace(sources.getFileID(definition));
    if (isNew)
      entry->second = !sources.isInSystemHeader(definition) &&
                      sources.getBufferData(entry->first).contains("NOLINT");
    return entry->second;
  }

  const clang::SourceManager &sources;
  SourceMarks &marks;
  llvm::DenseMap<clang::FileID, bool> hasComments;
};

} // namespace

Location locationIn(const clang::SourceManager &sources, clang::SourceLocation place) {
  const clang::PresumedLoc presumed = sources.getPresumedLoc(sources.getExpansionLoc(place));
  return presumed.isValid()
             ? Location{presumed.getFilename(), presumed.getLine(), presumed.getColumn()}
             : Location{};
}

bool liesWithin(clang::SourceLocation place, clang::SourceRange range,
                const clang::SourceManager &sources) {
  const clang::CharSourceRange text = sources.getExpansionRange(range);
  return place.isValid() && text.isValid() &&
         sources.isPointWithin(sources.getExpansionLoc(place), text.getBegin(), text.getEnd());
}

MacroUses macroUsesOf(const SourceMarks &marks, const clang::SourceManager &sources) {
  MacroUses uses;
  for (const auto &[use, definition] : marks.silencedMacros)
    for (Location line = locationIn(sources, definition.getBegin());
         line.line <= locationIn(sources, definition.getEnd()).line && line.line > 0; ++line.line)
      uses.emplace(locationIn(sources, use), line);
  return uses;
}

std::set<std::string> userFilesOf(const clang::SourceManager &sources) {
  std::set<std::string> files;
  for (unsigned index = 0; index < sources.local_sloc_entry_size(); ++index) {
    const clang::SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(index);
    if (entry.isFile() && !clang::SrcMgr::isSystem(entry.getFile().getFileCharacteristic()))
      files.insert(entry.getFile().getName().str());
  }
  // Generated sources name their originals in #line directives.
  if (sources.hasLineTable()) {
    clang::LineTableInfo &table = const_cast<clang::SourceManager &>(sources).getLineTable();
    for (const auto &[file, lines] : table)
      for (const clang::LineEntry &line : lines)
        if (line.FilenameID >= 0 && !clang::SrcMgr::isSystem(line.FileKind))
          files.insert(table.getFilename(line.FilenameID).str());
  }
  std::erase_if(files, [](const std::string &file) { return file.starts_with(BuiltInHeaderRoot); });
  return files;
}

void collectMarks(clang::Preprocessor &preprocessor, SourceMarks &marks) {
  preprocessor.addPPCallbacks(
      std::make_unique<MacroWatcher>(preprocessor.getSourceManager(), marks));
  preprocessor.setTokenWatcher([&](const clang::Token &token) {
    if (token.is(clang::tok::lesslessless))
      marks.launches.push_back(token.getLocation());
  });
}

} // namespace warplint
