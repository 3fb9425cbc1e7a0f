#include "analyzer/frontend/TextParts.h"

#include "analyzer/frontend/Declarations.h"
#include "analyzer/frontend/command/ClangCommand.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/Support/xxhash.h>

namespace warplint {
namespace {

using llvm::StringRef;

struct LineRange {
  unsigned first = 0;
  unsigned last = 0;
  bool hasSignature = true;
};

struct UserFile {
  std::string name;
  StringRef contents;
  llvm::SmallVector<StringRef, 0> lines = {};   // the first is line 1
  std::map<unsigned, LineRange> functions = {}; // by their first lines
  bool hasRawString = contents.contains("R\"");
  std::set<unsigned> numbered = {}; // whose own numbers are part of the program
  std::set<unsigned> counting = {}; // that change what __COUNTER__ gives later
};
using UserFiles = std::map<clang::FileID, UserFile>;

// But for one that is included twice, or that numbers its lines in a way of its own.
UserFiles filesToCut(const clang::SourceManager &sources) {
  UserFiles files;
  std::map<StringRef, unsigned> inclusions;
  for (unsigned index = 0; index < sources.local_sloc_entry_size(); ++index) {
    const clang::SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(index);
    if (!entry.isFile() || clang::SrcMgr::isSystem(entry.getFile().getFileCharacteristic()))
      continue;
    const clang::FileID file =
        sources.getFileID(clang::SourceLocation::getFromRawEncoding(entry.getOffset()));
    const StringRef name = entry.getFile().getName();
    const StringRef contents = sources.getBufferDataOrNone(file).value_or("");
    ++inclusions[name];
    // To Clang, a carriage return alone ends a line too.
    if (!entry.getFile().hasLineDirectives() && sources.getFileEntryRefForID(file) &&
        !name.starts_with(BuiltInHeaderRoot) && contents.count('\r') == contents.count("\r\n"))
      contents.split(files.try_emplace(file, name.str(), contents).first->second.lines, '\n');
  }
  std::erase_if(files, [&](const auto &entry) { return inclusions[entry.second.name] > 1; });
  return files;
}

// A type or a device lambda of a host function can become a kernel's template argument.
bool lendsTypes(const clang::DeclContext &function) {
  return llvm::any_of(function.noload_decls(), [](const clang::Decl *inner) {
    const auto *record = llvm::dyn_cast<clang::CXXRecordDecl>(inner);
    if (record == nullptr || !record->isLambda())
      return llvm::isa<clang::TagDecl>(inner);
    const clang::CXXMethodDecl *call = record->getLambdaCallOperator();
    const auto *device = call != nullptr ? call->getAttr<clang::CUDADeviceAttr>() : nullptr;
    return call == nullptr || (device != nullptr && !device->isImplicit()) || lendsTypes(*call);
  });
}

// Other code sees no more of it than its signature, unless it calls it.
bool hidesItsBody(const clang::FunctionDecl &function) {
  return function.getBody() != nullptr && function.doesThisDeclarationHaveABody() &&
         !function.isImplicit() && !function.isInvalidDecl() && !function.isConstexpr() &&
         !function.isTemplateInstantiation() &&
         function.getDeclaredReturnType()->getContainedDeducedType() == nullptr &&
         (isDeviceOnly(function) || !lendsTypes(function));
}

// Device code cannot call it, and no template can find it by the types of its arguments.
bool hidesItsSignature(const clang::FunctionDecl &function) {
  const auto isPlain = [](const clang::ParmVarDecl *parameter) {
    return parameter->getType()->getPointeeOrArrayElementType()->isBuiltinType();
  };
  return function.hasAttr<clang::CUDAGlobalAttr>() || function.isMain() ||
         (!function.hasAttr<clang::CUDADeviceAttr>() && !function.isCXXClassMember() &&
          function.getReturnType()->isVoidType() && llvm::all_of(function.parameters(), isPlain));
}

bool changesWhatFollows(StringRef line) {
  line = line.ltrim();
  if (!line.consume_front("#"))
    return false;
  line = line.ltrim();
  return !line.starts_with("if") && !line.starts_with("el") && !line.starts_with("endif") &&
         !(line.starts_with("pragma") && (line.contains("unroll") || line.contains("omp")));
}

// Its whole lines if it has them to itself, and else those between its braces.
void addFunction(const clang::FunctionDecl &function, const clang::SourceManager &sources,
                 UserFiles &files) {
  const clang::Decl *whole = function.getDescribedFunctionTemplate();
  const clang::SourceLocation begin =
      sources.getExpansionLoc((whole != nullptr ? whole : &function)->getBeginLoc());
  const auto [open, close] =
      std::pair(function.getBody()->getBeginLoc(), function.getBody()->getEndLoc());
  const auto entry = files.find(sources.getFileID(begin));
  if (entry == files.end() || sources.getFileID(open) != entry->first ||
      sources.getFileID(close) != entry->first)
    return;
  UserFile &file = entry->second;
  LineRange range = {sources.getSpellingLineNumber(begin), sources.getSpellingLineNumber(close)};
  const StringRef before =
      file.lines[range.first - 1].take_front(sources.getSpellingColumnNumber(begin) - 1);
  const StringRef after =
      file.lines[range.last - 1].substr(sources.getSpellingColumnNumber(close)).ltrim("; \t\r");
  if (!hidesItsSignature(function) || !before.trim().empty() ||
      !(after.empty() || after.starts_with("//")))
    range = {sources.getSpellingLineNumber(open) + 1, range.last - 1, /*hasSignature=*/false};
  for (unsigned line = range.first; line <= range.last; ++line)
    if (file.counting.contains(line) || changesWhatFollows(file.lines[line - 1]))
      return;
  if (range.first <= range.last)
    file.functions[range.first] = range;
}

void addFunctionsIn(const clang::DeclContext &scope, const clang::SourceManager &sources,
                    UserFiles &files) {
  for (const clang::Decl *declaration : scope.noload_decls()) {
    if (declaration->isFromASTFile() || isInLibrary(*declaration))
      continue;
    if (const auto *pattern = llvm::dyn_cast<clang::RedeclarableTemplateDecl>(declaration))
      declaration = pattern->getTemplatedDecl();
    if (const auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
      if (hidesItsBody(*function))
        addFunction(*function, sources, files);
    } else if (const auto *record = llvm::dyn_cast<clang::CXXRecordDecl>(declaration);
               llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration) ||
               (record != nullptr && !record->isLambda())) {
      addFunctionsIn(*llvm::cast<clang::DeclContext>(declaration), sources, files);
    }
  }
}

// A backslash joins lines, a comment may end a block of comment, and a raw string keeps both.
bool isIdle(const UserFile &file, unsigned line) {
  const StringRef text = file.lines[line - 1].trim();
  return !file.hasRawString && (text.empty() || (text.starts_with("//") && !text.contains("*/"))) &&
         !text.ends_with("\\") && (line == 1 || !file.lines[line - 2].rtrim().ends_with("\\"));
}

struct PartText {
  std::string text;
  std::vector<unsigned> lines = {};
};

// The first is the file's share of the rest. Each other one says where in that it stands.
std::vector<PartText> cut(const UserFile &file) {
  std::vector<PartText> parts = {{file.name}};
  LineRange current;
  for (unsigned line = 1; line <= file.lines.size(); ++line) {
    if (const auto function = file.functions.find(line);
        function != file.functions.end() && line > current.last) {
      current = function->second;
      parts.push_back({file.name + ":" + std::to_string(parts[0].lines.size())});
    }
    if (isIdle(file, line))
      continue;
    PartText &part = line <= current.last ? parts.back() : parts[0];
    // A kernel that has reached an empty body knows of no part, so the rest must tell of a new one.
    if (line <= current.last && part.lines.empty() && !current.hasSignature)
      parts[0].text += "\n...";
    part.lines.push_back(line);
    (part.text += '\n') += file.lines[line - 1];
    part.text += file.numbered.contains(line) ? std::to_string(line) : "";
  }
  return parts;
}

} // namespace

TextParts::TextParts(const clang::ASTContext &context, const SourceMarks &marks,
                     const InputLog &inputs) {
  const clang::SourceManager &sources = context.getSourceManager();
  UserFiles files = filesToCut(sources);
  const auto note = [&](const std::vector<clang::SourceLocation> &uses,
                        std::set<unsigned> UserFile::*lines) {
    for (const clang::SourceLocation use : uses)
      if (const clang::SourceLocation end = sources.getExpansionRange(use).getEnd();
          files.contains(sources.getFileID(end)))
        (files.at(sources.getFileID(end)).*lines).insert(sources.getSpellingLineNumber(end));
  };
  note(marks.lineMacros, &UserFile::numbered);
  note(marks.counterMacros, &UserFile::counting);
  addFunctionsIn(*context.getTranslationUnitDecl(), sources, files);

  std::vector<Digest> shares;
  std::set<uint64_t> cutContents;
  for (const auto &[id, file] : files) {
    cutContents.insert(llvm::xxh3_64bits(file.contents));
    std::vector<std::optional<LineInPart>> &placesInFile = places[file.name];
    placesInFile.resize(file.lines.size() + 1);
    std::vector<PartText> parts = cut(file);
    shares.push_back(digestOf(parts[0].text));
    for (PartText &part : parts) {
      const Digest digest = digestOf(part.text);
      for (const auto [index, line] : llvm::enumerate(part.lines))
        placesInFile[line] = {digest, static_cast<unsigned>(index)};
      linesOfParts[digest] = std::move(part.lines);
    }
  }
  // What was only looked for does not count: had it been there, it would have been read.
  std::map<std::string, uint64_t> others;
  for (const auto &[path, stamp] : inputs)
    if (stamp.use != InputUse::Missed && !cutContents.contains(stamp.contents))
      others[path] = stamp.contents;
  restDigest = digestOf(shares, others);
  linesOfParts[restDigest];
}

const Digest &TextParts::partOf(const clang::FunctionDecl &function) const {
  const clang::Stmt *body = asWritten(function).getBody();
  if (body == nullptr)
    return restDigest;
  const clang::SourceManager &sources = function.getASTContext().getSourceManager();
  const Location open = locationIn(sources, body->getBeginLoc());
  const auto file = places.find(open.file);
  if (file == places.end())
    return restDigest;
  // The lines of its braces may be of the rest, so any line between them decides.
  const std::vector<std::optional<LineInPart>> &lines = file->second;
  const size_t close =
      std::min<size_t>(locationIn(sources, body->getEndLoc()).line, lines.size() - 1);
  for (size_t line = std::min<size_t>(open.line + 1, close); line <= close; ++line)
    if (const std::optional<LineInPart> &place = lines[line])
      return place->part;
  return restDigest;
}

std::optional<LineInPart> TextParts::find(const Location &location) const {
  const std::vector<std::optional<LineInPart>> &lines = places.at(location.file);
  return location.line < lines.size() ? lines[location.line] : std::nullopt;
}

unsigned TextParts::lineNumberOf(const LineInPart &line) const {
  return linesOfParts.at(line.part).at(line.index);
}

} // namespace warplint
