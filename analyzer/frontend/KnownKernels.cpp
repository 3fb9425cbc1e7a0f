#include "analyzer/frontend/KnownKernels.h"

#include "analyzer/frontend/Declarations.h"
#include "analyzer/frontend/KernelNames.h"
#include "analyzer/frontend/TextParts.h"
#include "analyzer/support/storage/Compression.h"
#include "analyzer/support/storage/DiskCache.h"

namespace warplint {
namespace {

struct StoredKernel {
  Kernel kernel;
  std::string symbol;
  std::map<std::pair<std::string, unsigned>, LineInPart> lines = {}; // by file and former number
};

void forEachLocation(Kernel &kernel, llvm::function_ref<void(Location &)> visit) {
  visit(kernel.location);
  for (Access &access : kernel.accesses) {
    visit(access.location);
    for (Call &call : access.inlined.calls)
      visit(call.location);
  }
  for (Loop &loop : kernel.loops)
    visit(loop.location);
  for (Indexing &indexing : kernel.indexings)
    visit(indexing.location);
}

} // namespace

KnownKernels::KnownKernels(std::string key)
    : key(std::move(key)),
      entries(cached<std::map<std::string, Entry>>(DiskCache::open(), this->key)
                  .value_or(std::map<std::string, Entry>())) {}

// A new specialization has the symbol of what it replaces, and only its own part tells them apart.
const KnownKernels::Entry *KnownKernels::find(const clang::FunctionDecl &kernel,
                                              const TextParts &text) const {
  const auto found = entries.find(deviceSymbolOf(kernel));
  if (found == entries.end())
    return nullptr;
  const Entry &entry = found->second;
  return entry.ownPart == text.partOf(kernel) &&
                 llvm::all_of(entry.parts, [&](const Digest &part) { return text.has(part); })
             ? &entry
             : nullptr;
}

bool KnownKernels::has(const clang::FunctionDecl &kernel, const TextParts &text) const {
  return find(kernel, text) != nullptr;
}

bool KnownKernels::recall(const clang::FunctionDecl &kernel, const TextParts &text,
                          ParsedKernel &parsed) const {
  const Entry *entry = find(kernel, text);
  if (entry == nullptr)
    return false;
  // It is this build's, and the cache has checked its bytes.
  auto stored = llvm::cantFail(load<StoredKernel>(expanded(entry->packed)));
  forEachLocation(stored.kernel, [&](Location &location) {
    if (const auto line = stored.lines.find({location.file, location.line});
        line != stored.lines.end())
      location.line = text.lineNumberOf(line->second);
  });
  // The compiler names lambdas and unnamed structures by their lines.
  stored.kernel.name = parsed.kernel.name;
  stored.kernel.spelling = parsed.kernel.spelling;
  for (const auto [old, present] : llvm::zip(stored.kernel.parameters, parsed.kernel.parameters))
    old.structure = present.structure;
  parsed.kernel = std::move(stored.kernel);
  parsed.symbol = std::move(stored.symbol);
  return true;
}

void KnownKernels::remember(const clang::FunctionDecl &kernel,
                            llvm::ArrayRef<const clang::FunctionDecl *> reached,
                            const TextParts &text, const ParsedKernel &parsed) {
  Entry entry{text.partOf(kernel), {text.rest()}, {}};
  for (const clang::FunctionDecl *function : reached)
    entry.parts.insert(text.partOf(*function));
  StoredKernel stored{parsed.kernel, parsed.symbol};
  bool canMove = true;
  forEachLocation(stored.kernel, [&](const Location &location) {
    if (location.line == 0 || !text.isCut(location.file))
      return;
    const std::optional<LineInPart> line = text.find(location);
    canMove &= line.has_value();
    if (line && stored.lines.try_emplace({location.file, location.line}, *line).second)
      entry.parts.insert(line->part);
  });
  if (!canMove)
    return;
  entry.packed = compressed(save(stored));
  entries[deviceSymbolOf(kernel)] = std::move(entry);
  hasNews = true;
}

void KnownKernels::store(const Parse &parse) {
  const std::optional<DiskCache> cache = hasNews ? DiskCache::open() : std::nullopt;
  if (!cache)
    return;
  std::set<std::string> present;
  for (const clang::FunctionDecl *kernel : parse.declarations().kernels())
    present.insert(deviceSymbolOf(*kernel));
  std::erase_if(entries, [&](const auto &entry) { return !present.contains(entry.first); });
  cache->store(key, save(entries));
}

} // namespace warplint
