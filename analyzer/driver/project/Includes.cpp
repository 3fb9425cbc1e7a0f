#include "analyzer/driver/project/Includes.h"

#include "analyzer/support/source/SourceText.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <set>

namespace warplint {
namespace {

// Up to the last include, as most of a file lies below that. Of a huge one only the start is read.
std::string directivePartOf(const std::string &file) {
  constexpr size_t MostBytes = size_t{256} * 1024;
  const auto buffer =
      llvm::sys::fs::is_regular_file(file)
          ? llvm::MemoryBuffer::getFile(file, /*IsText=*/false, /*RequiresNullTerminator=*/false)
          : std::make_error_code(std::errc::invalid_seek);
  const llvm::StringRef text = buffer ? (*buffer)->getBuffer().take_front(MostBytes) : "";
  size_t last = 0;
  for (size_t at = text.find("include"); at != llvm::StringRef::npos;
       at = text.find("include", at + 1))
    last = at;
  return text.take_front(text.find('\n', last)).str();
}

std::optional<std::string> findHeader(const Directive &include,
                                      const std::filesystem::path &includer,
                                      const std::vector<std::string> &folders) {
  for (size_t tried = include.isQuoted ? 0 : 1; tried <= folders.size(); ++tried) {
    const std::filesystem::path path =
        (tried == 0 ? includer.parent_path() : std::filesystem::path(folders[tried - 1])) /
        include.name;
    if (llvm::sys::fs::is_regular_file(path.string()))
      return canonicalPath(path);
  }
  return std::nullopt;
}

} // namespace

void IncludeGraph::setText(const std::string &file, const std::string &text) {
  std::erase_if(includes[file] = directivesOf(text), [](const Directive &directive) {
    return directive.kind != Directive::Kind::Include;
  });
}

const std::vector<Directive> &IncludeGraph::includesIn(const std::string &file) {
  if (!includes.contains(file))
    setText(file, directivePartOf(file));
  return includes[file];
}

const std::vector<std::string> &IncludeGraph::headersOf(const std::string &file,
                                                        const std::vector<std::string> &folders) {
  const auto [entry, isNew] = headers[folders].try_emplace(file);
  if (isNew)
    // Its folders may not be known yet, so that of the includer is always tried.
    for (const Directive &include : includesIn(file))
      if (std::optional<std::string> header =
              findHeader({include.kind, include.name, /*isQuoted=*/true}, file, folders))
        entry->second.push_back(*std::move(header));
  return entry->second;
}

std::set<std::string> IncludeGraph::missingFrom(const std::string &source,
                                                const std::vector<std::string> &folders) {
  // A library such as CUTLASS has a thousand, which would take longer than a cached parse.
  constexpr size_t MostHeaders = 64;
  std::set<std::string> missing;
  std::vector<std::string> nearestFirst = {source};
  for (size_t index = 0; index < std::min(nearestFirst.size(), MostHeaders); ++index) {
    const std::string file = nearestFirst[index];
    for (const Directive &include : includesIn(file)) {
      const std::optional<std::string> header = findHeader(include, file, folders);
      if (!header)
        missing.insert(include.name);
      else if (!llvm::is_contained(nearestFirst, *header))
        nearestFirst.push_back(*header);
    }
  }
  return missing;
}

bool IncludeGraph::reaches(const std::string &source, const std::string &header,
                           const std::vector<std::string> &folders) {
  std::set<std::string> seen = {source};
  for (std::vector<std::string> pending = {source}; !pending.empty();) {
    const std::string file = std::move(pending.back());
    pending.pop_back();
    for (const std::string &next : headersOf(file, folders))
      if (seen.insert(next).second)
        pending.push_back(next);
  }
  return source != header && seen.contains(header);
}

} // namespace warplint
