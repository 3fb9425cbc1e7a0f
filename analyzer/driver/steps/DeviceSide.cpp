#include "analyzer/driver/steps/Steps.h"

#include "analyzer/frontend/DeviceCode.h"
#include "analyzer/frontend/edits/FindEditPoints.h"
#include "analyzer/support/source/KernelName.h"
#include "analyzer/support/storage/DiskCache.h"

namespace warplint {
namespace {

struct CachedSide {
  Inventory inventory;
  std::set<std::string> undefinedSymbols; // that another file of the program may come to define
};

} // namespace

bool isSelected(const Kernel &kernel, const Scope &scope) {
  return KernelChoice{scope.kernels}.takesName(kernel);
}

llvm::Expected<Inventory> deriveDeviceSide(const std::string &source, const Settings &settings,
                                           const ProgramWorkload &program) {
  const Scope &scope = settings.scope;
  const Execution &execution = settings.execution;
  const ClangCommand command =
      commandFor({source, Side::Device, scope.flags, scope.toolkit}, scope);
  KernelChoice choice{.names = scope.kernels, .takesLibrarysOwn = execution.warmsRun};
  if (const std::optional<CallsMade> &made = program.rest.callsMade) {
    const std::string path = canonicalPath(source);
    std::set<std::string> &launched = choice.symbols.emplace();
    for (const LaunchSite &site : program.sites)
      if (site.file == path)
        launched.insert(llvm::StringRef(site.identity).split(' ').first.str());
    // Errors are reported from this parse.
    if (!made->refusal.empty() || (launched.empty() && !made->filesWithErrors.contains(path)))
      return Inventory();
  }
  const DeriveOptions options{scope.flags.arePointersRestrict, scope.gpu.calibration.latency};
  const std::optional<DiskCache> cache = DiskCache::open();
  const std::string keyOfKernels = cacheKeyOf(command) + save(options);
  const std::string key = keyOfKernels + save(std::pair(choice, execution.findsFixes));
  InputChecker checker(scope.edited);
  if (std::optional<CachedSide> known = cached<CachedSide>(cache, key);
      known && checker.areCurrent(known->inventory.inputs) &&
      llvm::none_of(known->undefinedSymbols, [&](const std::string &symbol) {
        return commandThatDefines(symbol, scope).has_value();
      }))
    return std::move(known->inventory);

  KnownKernels known("kernels of " + keyOfKernels);
  // What a fix may edit is found in an instantiation's own statements.
  llvm::Expected<Parse> parse = parseFile(
      command, scope.edited, [&](const clang::FunctionDecl &kernel, const TextParts &text) {
        return !choice.takes(kernel) || (!execution.findsFixes && known.has(kernel, text));
      });
  if (!parse)
    return parse.takeError();
  CachedSide side{takeInventory(*parse, choice, execution.findsFixes ? editPointsOf : nullptr), {}};
  side.inventory.inputs = parse->inputs();
  if (choice.symbols)
    side.inventory.uninstantiated.clear();
  bool standsAlone = true;
  const auto findDefinition = [&](const std::string &symbol) {
    std::optional<ClangCommand> definer = commandThatDefines(symbol, scope);
    side.undefinedSymbols.insert(symbol);
    standsAlone &= !definer;
    return definer;
  };
  if (llvm::Error error = deriveKernels(*parse, side.inventory, known, findDefinition, scope.edited,
                                        options, execution.threads))
    return error;
  if (!execution.isTrial)
    known.store(*parse);
  if (cache && standsAlone && scope.edited.empty())
    cache->store(key, save(side));
  return std::move(side.inventory);
}

void matchKernelNames(const Inventory &inventory, const Scope &scope, FileInputs &inputs) {
  for (const std::string &name : scope.kernels) {
    const auto isNamed = [&](const ParsedKernel &parsed) {
      return selectsKernel(name, parsed.kernel.name, parsed.kernel.spelling);
    };
    if (llvm::any_of(inventory.kernels, isNamed) ||
        llvm::any_of(inventory.uninstantiated,
                     [&](const KernelTemplate &kernel) { return namesKernel(name, kernel.name); }))
      inputs.namesMatched.insert(name);
  }
  if (scope.kernels.empty())
    return;
  for (const ParsedKernel &parsed : inventory.kernels)
    if (!parsed.isLibrarysOwn)
      inputs.kernelNames.insert(llvm::StringRef(parsed.kernel.name).split('<').first.str());
  for (const KernelTemplate &kernel : inventory.uninstantiated)
    inputs.kernelNames.insert(kernel.name);
}

} // namespace warplint
