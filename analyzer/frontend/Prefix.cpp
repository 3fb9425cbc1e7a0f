#include "analyzer/frontend/Prefix.h"

#include "analyzer/frontend/command/Directives.h"
#include "analyzer/support/storage/DiskCache.h"
#include <clang/Basic/Version.h>
#include <filesystem>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace warplint {
namespace {

using llvm::StringRef;

// Null for a system header, or one that is missing.
std::optional<std::filesystem::path> userHeaderFor(const Directive &include,
                                                   const std::filesystem::path &includer,
                                                   const ClangCommand &command,
                                                   llvm::vfs::FileSystem &files) {
  std::vector<std::filesystem::path> folders(command.includeDirectories.begin(),
                                             command.includeDirectories.end());
  if (include.isQuoted)
    folders.insert(folders.begin(), includer.parent_path());
  for (const std::filesystem::path &folder : folders)
    if (const std::array<std::string, 2> asSystem = {"-isystem", folder};
        files.exists((folder / include.name).native()) &&
        std::ranges::search(command.options, asSystem).empty())
      return folder / include.name;
  return std::nullopt;
}

// Follows a file, and the user's headers that it begins with, up to the first line that could
// change what a system header means.
class LeadingIncludes {
public:
  LeadingIncludes(const ClangCommand &command, llvm::vfs::FileSystem &files)
      : command(command), files(files) {}

  // Returns whether the file has nothing else.
  bool scan(const std::filesystem::path &file) {
    if (!seen.insert(file.lexically_normal()).second)
      return true;
    const auto buffer = files.getBufferForFile(file.native());
    if (!buffer)
      return false;
    const std::vector<Directive> directives = directivesOf((*buffer)->getBuffer());
    for (llvm::ArrayRef rest = directives; !rest.empty(); rest = rest.drop_front())
      if (beginsWithGuard(rest))
        rest = rest.drop_front();
      else if (rest[0].kind != Directive::Kind::PragmaOnce &&
               (rest[0].kind != Directive::Kind::Include || !follow(rest[0], file)))
        return false;
    return true;
  }

  std::string lines;

private:
  // Feature macros such as _GNU_SOURCE are defined in the same way.
  static bool beginsWithGuard(llvm::ArrayRef<Directive> directives) {
    const StringRef stem = StringRef(directives[0].name).rtrim('_');
    return directives.size() > 1 && directives[0].kind == Directive::Kind::IfNotDefined &&
           directives[1].kind == Directive::Kind::EmptyDefine &&
           directives[1].name == directives[0].name &&
           (stem.ends_with("H") || stem.ends_with("HPP"));
  }

  bool follow(const Directive &include, const std::filesystem::path &includer) {
    if (const auto header = userHeaderFor(include, includer, command, files))
      return scan(*header);
    if (!include.isQuoted)
      lines += "#include <" + include.name + ">\n";
    return !include.isQuoted;
  }

  const ClangCommand &command;
  llvm::vfs::FileSystem &files;
  std::set<std::filesystem::path> seen;
};

// The bytes of the user's headers that a text includes, however indirectly, counted up to `enough`.
size_t includedBytes(const ClangCommand &command, const std::string &text, size_t enough,
                     llvm::vfs::FileSystem &files) {
  size_t bytes = 0;
  std::set<std::filesystem::path> seen;
  std::vector<std::pair<std::filesystem::path, std::string>> pending = {{command.file, text}};
  while (!pending.empty() && bytes < enough) {
    const auto [includer, contents] = std::move(pending.back());
    pending.pop_back();
    for (const Directive &directive : directivesOf(contents)) {
      const std::optional<std::filesystem::path> header =
          directive.kind == Directive::Kind::Include && bytes < enough
              ? userHeaderFor(directive, includer, command, files)
              : std::nullopt;
      if (!header || !seen.insert(header->lexically_normal()).second)
        continue;
      if (const auto buffer = files.getBufferForFile(header->native()))
        bytes += pending.emplace_back(*header, (*buffer)->getBuffer()).second.size();
    }
  }
  return bytes;
}

// Empty if there is none that pays: loading one costs about what parsing some small headers does.
std::string preambleOf(const ClangCommand &command, llvm::vfs::FileSystem &files) {
  constexpr size_t WorthwhileBytes = 256 * KiB;
  const auto buffer = files.getBufferForFile(command.file);
  if (!buffer)
    return "";
  const std::string text =
      (*buffer)->getBuffer().take_front(endOfLeadingIncludes((*buffer)->getBuffer())).str();
  // These two depend on which file they stand in.
  const bool isTiedToFile =
      StringRef(text).contains("NOLINT") || StringRef(text).contains("__FILE__");
  return !isTiedToFile && includedBytes(command, text, WorthwhileBytes, files) >= WorthwhileBytes
             ? text
             : "";
}

std::string keyOf(const ClangCommand &command, const ClangFiles &files) {
  const bool isRelative = llvm::any_of(command.includeDirectories,
                                       [](StringRef folder) { return !folder.starts_with("/"); });
  const std::string paths = searchPathsFromEnvironment();
  return WARPLINT_VERSION + clang::getClangFullVersion() + std::to_string(files.builtInHash) +
         paths + (isRelative || !StringRef(paths).trim().empty() ? canonicalPath(".") : "") +
         llvm::join(command.options, "\n");
}

// Puts one precompiled layer on another, each from the cache if what it was made from is unchanged.
class Layers {
public:
  Layers(const ClangCommand &command, const DiskCache &cache, ClangFiles &files, CacheUse use,
         std::vector<std::string> &words)
      : cache(cache), files(files), use(use), words(words), checker(files.edited),
        key(keyOf(command, files)) {}

  // Adds the text or, if a preamble has errors, the includes before those. Returns how many of its
  // bytes.
  size_t add(const std::string &source, const std::string &text, std::optional<Side> side = {}) {
    const size_t sound = addWhole(source, text, side);
    if (sound == text.size())
      return sound;
    const size_t shorter = side ? endOfLeadingIncludes(text.substr(0, sound)) : 0;
    if (shorter > 0 && addWhole(source + ".sound", text.substr(0, shorter), side) == shorter)
      return shorter;
    return 0;
  }

  HeaderFacts facts; // of the last that was added

private:
  // Returns the bytes before its first error. The command's last two words name the layer below,
  // and then this one.
  size_t addWhole(const std::string &source, const std::string &text, std::optional<Side> side) {
    files.builtIn->addFile(source, 0, llvm::MemoryBuffer::getMemBufferCopy(text));
    const std::string ownKey = key + (side ? canonicalPath(".") + source : "") + text;
    std::optional<Layer> layer = use == CacheUse::Read ? find(ownKey) : std::nullopt;
    if (!layer)
      layer = make(ownKey, source, side);
    for (const auto &[path, stamp] : layer->record.inputs)
      addStamp(*files.inputs, path, stamp);
    if (layer->header->getBufferSize() == 0)
      return layer->record.soundBytes;
    key = ownKey + std::to_string(layer->hash);
    const std::string name = fmt::format("{}/layer{}.pch", BuiltInHeaderRoot, count++);
    files.builtIn->addFile(name, 0, std::move(layer->header));
    words.resize(words.size() - 2);
    words.insert(words.end(), {"-include-pch", name});
    facts = std::move(layer->record.facts);
    return text.size();
  }

  struct Record {
    InputLog inputs;
    size_t soundBytes = 0;
    HeaderFacts facts;
  };
  struct Layer {
    std::unique_ptr<llvm::MemoryBuffer> header;
    uint64_t hash = 0;
    Record record = {};
  };

  static std::string keyOfRecord(const std::string &key, uint64_t hash) {
    return "record of " + key + std::to_string(hash);
  }

  std::optional<Layer> find(const std::string &ownKey) {
    std::unique_ptr<llvm::MemoryBuffer> header = cache.find(ownKey);
    const uint64_t hash = header ? llvm::xxh3_64bits(header->getBuffer()) : 0;
    std::optional<Record> record =
        header ? cached<Record>(cache, keyOfRecord(ownKey, hash)) : std::nullopt;
    if (!record || !checker.areCurrent(record->inputs))
      return std::nullopt;
    return Layer{std::move(header), hash, *std::move(record)};
  }

  Layer make(const std::string &ownKey, const std::string &source, std::optional<Side> side) {
    InputLog earlier = std::exchange(*files.inputs, {});
    Precompiled made = precompile(words, source, files, side);
    Layer layer{
        llvm::MemoryBuffer::getMemBufferCopy(made.bytes),
        llvm::xxh3_64bits(made.bytes),
        {std::exchange(*files.inputs, std::move(earlier)), made.soundBytes, std::move(made.facts)}};
    cache.store(keyOfRecord(ownKey, layer.hash), save(layer.record));
    cache.store(ownKey, made.bytes);
    return layer;
  }

  const DiskCache &cache;
  ClangFiles &files;
  CacheUse use;
  std::vector<std::string> &words;
  InputChecker checker;
  std::string key;
  unsigned count = 0;
};

void addLayers(const ClangCommand &command, Layers layers, ClangFiles &files,
               PrefixedCommand &result) {
  const std::string root(BuiltInHeaderRoot);
  if (layers.add(root + "/layer0", "#include \"" + command.prefixHeader + "\"\n") == 0 ||
      !command.forcedIncludes.empty())
    return;
  LeadingIncludes leading(command, *files.all);
  leading.scan(command.file);
  // A header that cannot be included twice, as it is about to be, fails here and is left out.
  if (!leading.lines.empty())
    layers.add(root + "/layer1", leading.lines + leading.lines);
  // Beside the file, so that its includes are looked for in the same folder.
  const std::string preamble =
      command.keepsPreamble && command.lateMacros.empty() ? preambleOf(command, *files.all) : "";
  result.preambleBytes =
      preamble.empty() ? 0 : layers.add(command.file + ".preamble", preamble, command.side);
  result.preamble = std::move(layers.facts);
  for (const std::string &name : result.preamble.userFiles) {
    llvm::SmallString<128> path(name);
    if (!files.all->makeAbsolute(path))
      llvm::sys::path::remove_dots(path);
    if (path != name)
      files.spellings->emplace(path.str(), name);
  }
}

} // namespace

PrefixedCommand commandWithPrefix(const ClangCommand &command, ClangFiles &files, CacheUse use) {
  PrefixedCommand result{command.options};
  std::vector<std::string> &words = result.words;
  words.insert(words.end(), {"-Xclang", "-fmodules-validate-system-headers", "-include",
                             std::string(BuiltInHeaderRoot) + "/" + command.prefixHeader});
  if (const std::optional<DiskCache> cache =
          use != CacheUse::None ? DiskCache::open() : std::nullopt)
    addLayers(command, {command, *cache, files, use, words}, files, result);
  llvm::append_range(words, command.lateMacros);
  for (const std::string &header : command.forcedIncludes)
    words.insert(words.end(), {"-include", header});
  words.push_back(command.file);
  return result;
}

} // namespace warplint
