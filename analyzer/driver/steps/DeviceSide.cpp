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
  return scope.kernels.empty() || llvm::any_of(scope.kernels, [&](const std::string &name) {
           return selectsKernel(name, kernel.name, kernel.spelling);
         });
}

llvm::Expected<Inventory> deriveDeviceSide(const std::string &source, const Settings &settings) {
  const Scope &scope = settings.scope;
  const Execution &execution = settings.execution;
  const ClangCommand command =
      commandFor({source, Side::Device, scope.flags, scope.toolkit}, scope);
  const DeriveOptions options{scope.flags.arePointersRestrict, scope.gpu.calibration.latency};
  const std::optional<DiskCache> cache = DiskCache::open();
  const std::string key = cacheKeyOf(command) + save(scope.kernels) +
                          save(std::pair(execution.findsFixes, options)) + save(execution.warmsRun);
  InputChecker checker(scope.edited);
  if (std::optional<CachedSide> known = cached<CachedSide>(cache, key);
      known && checker.areCurrent(known->inventory.inputs) &&
      llvm::none_of(known->undefinedSymbols, [&](const std::string &symbol) {
        return commandThatDefines(symbol, scope).has_value();
      }))
    return std::move(known->inventory);

  llvm::Expected<Parse> parse = parseFile(command, scope.edited);
  if (!parse)
    return parse.takeError();
  const auto isWanted = [&](const Kernel &kernel) { return isSelected(kernel, scope); };
  CachedSide side{takeInventory(*parse, isWanted, execution.findsFixes ? editPointsOf : nullptr),
                  {}};
  side.inventory.inputs = parse->inputs();
  for (ParsedKernel &parsed : side.inventory.kernels)
    parsed.isWanted &= !parsed.isLibrarysOwn || execution.warmsRun;
  bool standsAlone = true;
  const auto findDefinition = [&](const std::string &symbol) {
    std::optional<ClangCommand> definer = commandThatDefines(symbol, scope);
    side.undefinedSymbols.insert(symbol);
    standsAlone &= !definer;
    return definer;
  };
  if (llvm::Error error = deriveKernels(*parse, side.inventory, findDefinition, scope.edited,
                                        options, execution.threads))
    return error;
  if (cache && standsAlone && scope.edited.empty())
    cache->store(key, save(side));
  return std::move(side.inventory);
}

std::set<std::string> kernelNamesMatched(const Inventory &inventory, const Scope &scope) {
  std::set<std::string> matched;
  for (const std::string &name : scope.kernels) {
    const auto isNamed = [&](const ParsedKernel &parsed) {
      return selectsKernel(name, parsed.kernel.name, parsed.kernel.spelling);
    };
    if (llvm::any_of(inventory.kernels, isNamed) ||
        llvm::any_of(inventory.uninstantiated,
                     [&](const KernelTemplate &kernel) { return namesKernel(name, kernel.name); }))
      matched.insert(name);
  }
  return matched;
}

} // namespace warplint
