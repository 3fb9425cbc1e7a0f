#include "analyzer/host/launch/LaunchContents.h"

#include "analyzer/host/launch/KernelWrites.h"
#include "models/kernel/CodeSlice.h"
#include <llvm/ADT/STLExtras.h>
#include <variant>

namespace warplint {
namespace {

// An allocation by its index, or a variable by its name.
using Memory = std::variant<size_t, std::string>;

class Writers {
public:
  explicit Writers(const std::map<std::string_view, const Kernel *> &kernels) {
    for (const auto &[identity, kernel] : kernels)
      writes[identity] = writesOf(*kernel);
  }

  void forgetWhatTheyWrite(ContentsSite &contents, bool isKept) const {
    const auto mayWriteHere = [&](const Visitor &visitor) {
      return (isKept || !visitor.needsKeptPointer) && mayWrite(visitor);
    };
    std::erase_if(contents.layers, [&](const LayerSite &layer) {
      return !layer.visitors.empty() && llvm::none_of(layer.visitors, mayWriteHere);
    });
    for (LayerSite &layer : contents.layers)
      std::erase_if(layer.visitors, std::not_fn(mayWriteHere));
    if (llvm::any_of(contents.laterVisitors, mayWriteHere))
      contents.doubt = {Why::DataChangesBetweenLaunches};
  }

  bool mayWrite(const Visitor &visitor) const {
    const auto found = writes.find(visitor.kernel);
    if (visitor.isByName || found == writes.end() || found->second.isAnything)
      return true;
    return visitor.parameter ? found->second.parameters.contains(*visitor.parameter)
                             : found->second.followsPointers;
  }

private:
  std::map<std::string_view, KernelWrites> writes;
};

class WriterFinder {
public:
  WriterFinder(const std::vector<Kernel> &kernels, const Workload &workload) : kernels(kernels) {
    for (const LaunchSite &site : workload.sites) {
      if (site.run.isLaterIteration || (site.count && site.count->is(0)))
        continue;
      for (const auto [parameter, argument] : llvm::enumerate(site.arguments))
        if (const std::optional<size_t> allocation = allocationIn(argument);
            allocation && writesOf(site).parameters.contains(parameter))
          writersOf[*allocation][site.firstTurn] = &site;
      for (const std::string &variable : writesOf(site).variables)
        writersOf[variable][site.firstTurn] = &site;
    }
  }

  // The latest site before the reader's that writes to the memory. Null unless the layer is its
  // work alone, or that of the writers before it, which its own contents tell.
  const LaunchSite *writerOf(const LayerSite &layer, const Memory &memory,
                             const LaunchSite &reader) {
    const std::map<uint64_t, const LaunchSite *> &all = writersOf[memory];
    const auto after = all.lower_bound(reader.firstTurn);
    if (layer.isCopied || !layer.isWritten.is(1) || after == all.begin())
      return nullptr;
    const LaunchSite &latest = *std::prev(after)->second;
    const auto isWriter = [&](const Visitor &visitor) {
      const bool isDirect =
          std::holds_alternative<size_t>(memory) ? visitor.parameter.has_value() : visitor.isByName;
      return isDirect && std::any_of(all.begin(), after, [&](const auto &entry) {
               return entry.second->identity == visitor.kernel;
             });
    };
    const auto isLatest = [&](const Visitor &visitor) { return visitor.kernel == latest.identity; };
    const bool isSure = latest.caveat.empty() && latest.file == reader.file &&
                        latest.program == reader.program && runsBefore(latest, reader);
    const bool areRepeatsAlike = std::all_of(all.begin(), after, [&](const auto &entry) {
      const LaunchSite &site = *entry.second;
      const bool runsInBetween = site.secondTurn >= latest.firstTurn;
      return !repeatsBefore(site, reader) || !runsInBetween ||
             (&site == &latest && hasOneResult(site));
    });
    return isSure && areRepeatsAlike && !kernels[latest.kernel].code.blocks.empty() &&
                   llvm::all_of(layer.visitors, isWriter) && llvm::any_of(layer.visitors, isLatest)
               ? &latest
               : nullptr;
  }

  static bool repeatsBefore(const LaunchSite &site, const LaunchSite &reader) {
    return site.secondTurn && *site.secondTurn < reader.firstTurn;
  }

private:
  // It runs in any case, or whenever the reader does. In one loop, that takes no count.
  static bool runsBefore(const LaunchSite &writer, const LaunchSite &reader) {
    if (writer.count && writer.count->isConstant())
      return true;
    return writer.conditions == reader.conditions &&
           (writer.count || (writer.run.loop && writer.run.loop == reader.run.loop));
  }

  const KernelWrites &writesOf(const LaunchSite &site) {
    const auto [entry, isNew] = writes.try_emplace(site.kernel);
    return isNew ? entry->second = warplint::writesOf(kernels[site.kernel]) : entry->second;
  }

  // However often it runs: it gets the same arguments, and reads nothing that it writes.
  bool hasOneResult(const LaunchSite &site) {
    if (site.shapeVaries || site.buffersVary || site.hasLaterIterations ||
        !site.varyingArguments.empty())
      return false;
    const Kernel &kernel = kernels[site.kernel];
    const Areas read = CodeSlice(kernel, ~Areas()).read;
    for (const auto [index, object] : llvm::enumerate(kernel.objects))
      if (object.space == Space::Global && (read & areaOfObject(kernel, index)).any() &&
          writesOf(site).variables.contains(object.qualifiedName()))
        return false;
    return llvm::none_of(writesOf(site).parameters, [&](size_t written) {
      return llvm::any_of(llvm::seq(site.arguments.size()), [&](size_t other) {
        return allocationIn(site.arguments[other]) == allocationIn(site.arguments[written]) &&
               (read & areaOfParameter(other)).any();
      });
    });
  }

  const std::vector<Kernel> &kernels;
  std::map<size_t, KernelWrites> writes;
  std::map<Memory, std::map<uint64_t, const LaunchSite *>> writersOf; // by their turns
};

} // namespace

void findWriters(const std::vector<Kernel> &kernels, Workload &workload) {
  if (llvm::none_of(kernels, std::mem_fn(&Kernel::mayNeedExecution)))
    return;
  WriterFinder finder(kernels, workload);
  const auto addWriter = [&](ContentsSite &contents, const Memory &memory,
                             const LaunchSite &reader) {
    const auto latest = llvm::find_if(llvm::reverse(contents.layers), [](const LayerSite &layer) {
      return !layer.visitors.empty();
    });
    const LaunchSite *writer =
        latest != contents.layers.rend() ? finder.writerOf(*latest, memory, reader) : nullptr;
    if (writer == nullptr)
      return;
    latest->writer = writer - workload.sites.data();
    if (!contents.doubt && WriterFinder::repeatsBefore(*writer, reader))
      contents.doubt = {Why::DataFromRepeatedLaunch};
  };
  for (LaunchSite &site : workload.sites) {
    for (auto &[allocation, contents] : site.contents)
      addWriter(contents, allocation, site);
    for (auto &[name, contents] : site.variables)
      addWriter(contents, name, site);
  }
}

void forgetWhatKernelsWrite(const std::map<std::string_view, const Kernel *> &kernels,
                            Workload &workload) {
  const Writers writers(kernels);
  for (CallSite &site : workload.calls)
    if (llvm::any_of(site.visitors, [&](const Visitor &visitor) {
          return !visitor.needsKeptPointer && writers.mayWrite(visitor);
        }))
      site.call.redundancy = Redundancy::None;
  for (LaunchSite &site : workload.sites) {
    for (auto &[allocation, contents] : site.contents)
      writers.forgetWhatTheyWrite(contents,
                                  contents.mayBeKept || workload.allocations[allocation].mayBeKept);
    for (auto &[name, contents] : site.variables)
      writers.forgetWhatTheyWrite(contents, contents.mayBeKept);
  }
}

} // namespace warplint
