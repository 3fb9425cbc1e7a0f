// --kernel leaves the other kernels out, and a kernel that is left out may have written anything.
// So where that would cost a chosen kernel the data that steers it, the others are derived after
// all.
#include "analyzer/driver/steps/Steps.h"

#include "analyzer/host/launch/LaunchContents.h"
#include "analyzer/support/source/TextFile.h"

namespace warplint {
namespace {

bool hasVisitors(const ContentsSite &contents) {
  return !contents.laterVisitors.empty() ||
         llvm::any_of(contents.layers, [](const LayerSite &one) { return !one.visitors.empty(); });
}

bool mayReadWhatOthersWrite(const Kernel &kernel, llvm::ArrayRef<const LaunchSite *> sites,
                            bool isRecorded) {
  const SteeringArrays steering = steeringArraysOf(kernel);
  const auto isWritable = [&](size_t object) {
    return kernel.objects[object].writable != Object::Writable::ByNobody;
  };
  const auto isVisited = [&](const LaunchSite *site) {
    const auto isArgumentVisited = [&](size_t parameter) {
      const std::optional<size_t> allocation = parameter < site->arguments.size()
                                                   ? allocationIn(site->arguments[parameter])
                                                   : std::nullopt;
      return allocation && site->contents.contains(*allocation) &&
             hasVisitors(site->contents.at(*allocation));
    };
    return steering.followsPointers
               ? llvm::any_of(llvm::make_second_range(site->contents), hasVisitors)
               : llvm::any_of(steering.parameters, isArgumentVisited);
  };
  return llvm::any_of(steering.objects, isWritable) || llvm::any_of(sites, isVisited) ||
         (isRecorded && !steering.parameters.empty());
}

} // namespace

llvm::Error addOtherWriters(const std::string &source, Settings settings,
                            const ProgramWorkload &program, Inventory &inventory) {
  Scope &scope = settings.scope;
  if (scope.kernels.empty() || scope.executionBudget == 0 || isPtxFile(source))
    return llvm::Error::success();
  const std::string path = canonicalPath(source);
  std::map<std::string_view, std::vector<const LaunchSite *>> sitesOf;
  for (const LaunchSite &site : program.sites)
    if (site.file == path)
      sitesOf[site.identity].push_back(&site);
  const auto needsOthers = [&](const ParsedKernel &parsed) {
    return parsed.isAnalyzed() && mayReadWhatOthersWrite(parsed.kernel, sitesOf[parsed.identity],
                                                         /*isRecorded=*/scope.recording != nullptr);
  };
  if (llvm::all_of(inventory.kernels, std::mem_fn(&ParsedKernel::isWanted)) ||
      llvm::none_of(inventory.kernels, needsOthers))
    return llvm::Error::success();

  scope.kernels.clear();
  settings.execution.findsFixes = false;
  llvm::Expected<Inventory> whole = deriveDeviceSide(source, settings, program);
  if (!whole)
    return whole.takeError();
  for (ParsedKernel &other :
       llvm::make_filter_range(whole->kernels, std::mem_fn(&ParsedKernel::isAnalyzed))) {
    const auto own = std::ranges::find(inventory.kernels, other.identity, &ParsedKernel::identity);
    if (own == inventory.kernels.end())
      inventory.kernels.push_back(std::move(other));
    else if (!own->isWanted)
      *own = std::move(other);
  }
  return llvm::Error::success();
}

} // namespace warplint
