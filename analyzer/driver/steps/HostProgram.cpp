#include "analyzer/driver/steps/HostProgram.h"

#include "analyzer/driver/steps/Settings.h"
#include "analyzer/frontend/HostCode.h"
#include "analyzer/host/EvaluateProgram.h"
#include "analyzer/support/source/TextFile.h"
#include "analyzer/support/storage/DiskCache.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace warplint {
namespace {

// Each source with the cache key of its module.
using ProgramIndex = std::vector<std::pair<ProgramSource, std::string>>;

std::string keyOfMember(const std::string &file) {
  return "program of " + buildStamp() + canonicalPath(file);
}

uint64_t hashOfText(const std::string &path) {
  const llvm::ErrorOr<std::string> text = readTextFile(path);
  return text ? llvm::xxh3_64bits(*text) : 0;
}

ProgramInput inputOf(const Scope &scope, const std::string &file) {
  return {givenValuesOf(scope, file), scope.arguments, scope.inputFiles, scope.calls,
          scope.turnOfData};
}

} // namespace

// A comment may override the configuration launch by launch, so there the value is kept open.
GivenValues givenValuesOf(const Scope &scope, const std::string &file) {
  GivenValues given = scope.launch.given;
  std::erase_if(given, [](const auto &entry) { return entry.second.contents.has_value(); });
  SourceText text(scope.edited);
  for (const auto &[name, value] : scope.configured) {
    if (value.contents)
      continue;
    const auto mayOverride = [&](llvm::StringRef line) {
      return line.split("warplint:").second.contains(name);
    };
    if (const auto [entry, isNew] = given.try_emplace(name, value); isNew)
      entry->second.variesLater = llvm::any_of(text.linesOf(file), mayOverride);
  }
  return given;
}

std::string evaluationKey(const Scope &scope, const std::string &file) {
  return save(std::pair(scope.gpu, inputOf(scope, file)));
}

ClangCommand commandFor(const ProgramSource &source, const Scope &scope) {
  ClangCommand command =
      clangCommand(source.file, source.flags, source.toolkit, scope.gpu, source.side);
  command.keepsPreamble = canonicalPath(source.file) == scope.fileInHand;
  return command;
}

HostModule compileSource(const ProgramSource &source, const Scope &scope) {
  return hostCodeThroughCache(commandFor(source, scope), scope.edited,
                              givenValuesOf(scope, source.file));
}

ProgramWorkload evaluateModules(llvm::ArrayRef<const HostModule *> modules, const Scope &scope,
                                const std::string &file) {
  // An edit within a kernel leaves its file's module as it was, unless it moves the host's lines.
  const std::optional<DiskCache> cache = DiskCache::open();
  std::string key = "workload " + buildStamp() + evaluationKey(scope, file);
  std::vector<Digest> versions;
  for (const HostModule *module : modules) {
    key += module->file + module->cacheKey;
    versions.push_back(digestOf(*module));
  }
  using Entry = std::pair<std::vector<Digest>, ProgramWorkload>;
  if (std::optional<Entry> known = cached<Entry>(cache, key); known && known->first == versions)
    return std::move(known->second);
  ProgramWorkload workload{evaluateProgram(modules, scope.gpu, inputOf(scope, file))};
  workload.sites = std::exchange(workload.rest.sites, {});
  Entry entry(std::move(versions), std::move(workload));
  if (cache)
    cache->store(key, save(entry));
  return std::move(entry.second);
}

void rememberProgram(const HostProgram &program) {
  const std::optional<DiskCache> cache = DiskCache::open();
  ProgramIndex index;
  for (const auto [source, module] : llvm::zip(program.sources, program.modules))
    index.emplace_back(source, module.cacheKey);
  const std::string bytes = save(index);
  const std::string key = "program " + llvm::utohexstr(llvm::xxh3_64bits(bytes));
  if (!cache)
    return;
  cache->store(key, bytes);
  for (const ProgramSource &source : program.sources)
    if (source.side == Side::Host && cached<std::string>(cache, keyOfMember(source.file)) != key)
      cache->store(keyOfMember(source.file), save(key));
}

std::shared_ptr<const HostProgram> recallProgram(const std::string &file, const Scope &scope) {
  const std::optional<DiskCache> cache = DiskCache::open();
  const std::optional<std::string> key = cached<std::string>(cache, keyOfMember(file));
  auto program = std::make_shared<HostProgram>();
  InputChecker inputs(scope.edited);
  FileHashes hashesNow;
  for (const auto &[source, moduleKey] :
       key ? cached<ProgramIndex>(cache, *key).value_or(ProgramIndex()) : ProgramIndex()) {
    const bool hasSameFlags = llvm::all_of(source.flags.readFrom, [&](const auto &read) {
      const auto [now, isNew] = hashesNow.try_emplace(read.first);
      if (isNew)
        now->second = hashOfText(read.first);
      return now->second == read.second;
    });
    std::optional<HostModule> module =
        hasSameFlags ? cachedHostCode(moduleKey, inputs, givenValuesOf(scope, file)) : std::nullopt;
    program->sources.push_back(source);
    program->modules.push_back(std::move(module).value_or(HostModule{canonicalPath(source.file)}));
  }
  return program;
}

std::shared_ptr<const ProgramWorkload> recoverWorkload(const std::string &file,
                                                       const Scope &scope) {
  const HostProgram &program = *scope.program;
  const std::string path = canonicalPath(file);
  // A file may be compiled a second time, with other flags than the program has it with.
  const bool isInProgram =
      llvm::any_of(llvm::zip(program.sources, program.modules), [&](const auto &member) {
        return std::get<1>(member).file == path &&
               std::get<0>(member).flags.meansSameAs(scope.flags);
      });
  if (const auto known = program.workloads.find(evaluationKey(scope, file));
      known != program.workloads.end() && scope.edited.empty() && isInProgram)
    return {scope.program, &known->second};
  // Where two files have a template's stub, the first one gets the launches.
  const HostModule fresh = compileSource({file, Side::Host, scope.flags, scope.toolkit}, scope);
  std::vector<const HostModule *> modules = {&fresh};
  for (const HostModule &module : program.modules)
    if (module.file != path)
      modules.push_back(&module);
  return std::make_shared<ProgramWorkload>(evaluateModules(modules, scope, file));
}

std::optional<ClangCommand> commandThatDefines(const std::string &deviceSymbol,
                                               const Scope &scope) {
  for (const auto [source, module] : llvm::zip(scope.program->sources, scope.program->modules))
    if (module.deviceFunctions.contains(deviceSymbol))
      return clangCommand(shortPath(module.file), source.flags, source.toolkit, scope.gpu);
  return std::nullopt;
}

} // namespace warplint
