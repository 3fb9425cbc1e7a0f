#include "analyzer/host/launch/LaunchContents.h"

#include "models/kernel/CodeSlice.h"
#include <llvm/ADT/STLExtras.h>
#include <unordered_set>

namespace warplint {
namespace {

struct Writes {
  std::set<size_t> parameters = {};
  std::set<std::string> variables = {};
  bool followsPointers = false; // that it has loaded
  bool isAnything = false;
  bool storesPointers = false;
};

// A pointer may be a choice among several, or take turns with another from one iteration to the
// next.
void addTargets(const Expr &address, const Kernel &kernel, Writes &writes,
                std::unordered_set<Expr, Expr::Hash> &seen) {
  if (!seen.insert(address).second)
    return;
  if (address.op() == Op::Parameter && kernel.parameters[address.index()].isPointer)
    writes.parameters.insert(address.index());
  else if (address.op() == Op::Object)
    writes.variables.insert(kernel.objects[address.index()].qualifiedName());
  else if (address.op() != Op::Loaded)
    for (const Expr &part : address.operands())
      addTargets(part, kernel, writes, seen);
}

Writes writesOf(const Kernel &kernel) {
  Writes writes{.storesPointers = kernel.storesPointers};
  std::unordered_set<Expr, Expr::Hash> seen;
  for (const Access &access : kernel.accesses) {
    writes.isAnything |= !access.isDescribed();
    if (!access.writes() || access.space != Space::Global)
      continue;
    writes.isAnything |= !access.base || (access.tile() != nullptr && access.tile()->map);
    writes.followsPointers |= access.mayFollowPointer;
    // A kernel that puts pointers into memory may take any of them out again.
    writes.isAnything |= access.mayFollowPointer && kernel.storesPointers;
    addTargets(access.address, kernel, writes, seen);
  }
  return writes;
}

class Writers {
public:
  explicit Writers(const std::map<std::string_view, const Kernel *> &kernels) {
    for (const auto &[identity, kernel] : kernels) {
      const Writes &own = writes[identity] = writesOf(*kernel);
      writtenVariables.insert(own.variables.begin(), own.variables.end());
      for (const Object &object : kernel->objects)
        if (kernel->storesPointers && object.space == Space::Global)
          keptVariables.insert(object.qualifiedName());
    }
  }

  void forgetWhatTheyWrite(ContentsSite &contents, bool isKept) const {
    // A kernel may also have kept a pointer that it found in memory.
    for (const LayerSite &layer : contents.layers)
      isKept |= llvm::any_of(layer.visitors, [&](const Visitor &visitor) {
        const auto found = writes.find(visitor.kernel);
        return !visitor.needsKeptPointer && found != writes.end() && found->second.storesPointers;
      });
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

  std::set<std::string> writtenVariables;
  std::set<std::string> keptVariables;

  bool mayWrite(const Visitor &visitor) const {
    const auto found = writes.find(visitor.kernel);
    if (found == writes.end() || found->second.isAnything)
      return true;
    return visitor.parameter ? found->second.parameters.contains(*visitor.parameter)
                             : found->second.followsPointers;
  }

private:
  std::map<std::string_view, Writes> writes;
};

class WriterFinder {
public:
  WriterFinder(const std::vector<Kernel> &kernels, const Workload &workload) : kernels(kernels) {
    for (const LaunchSite &site : workload.sites)
      if (!site.run.isLaterIteration && !(site.count && site.count->is(0)))
        for (const auto [parameter, argument] : llvm::enumerate(site.arguments))
          if (const std::optional<size_t> allocation = allocationIn(argument);
              allocation && writesOf(site).parameters.contains(parameter))
            writersOf[*allocation][site.firstTurn] = &site;
  }

  // The latest site before the reader's that writes to the allocation. Null unless the layer is its
  // work alone, or that of the writers before it, which its own contents tell.
  const LaunchSite *writerOf(const LayerSite &layer, size_t allocation, const LaunchSite &reader) {
    const std::map<uint64_t, const LaunchSite *> &all = writersOf[allocation];
    const auto after = all.lower_bound(reader.firstTurn);
    if (layer.isCopied || !layer.isWritten.is(1) || after == all.begin())
      return nullptr;
    const LaunchSite &latest = *std::prev(after)->second;
    const auto isWriter = [&](const Visitor &visitor) {
      return visitor.parameter && std::any_of(all.begin(), after, [&](const auto &entry) {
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

  const Writes &writesOf(const LaunchSite &site) {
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
    return llvm::none_of(writesOf(site).parameters, [&](size_t written) {
      return llvm::any_of(llvm::seq(site.arguments.size()), [&](size_t other) {
        return allocationIn(site.arguments[other]) == allocationIn(site.arguments[written]) &&
               (read & areaOfParameter(other)).any();
      });
    });
  }

  const std::vector<Kernel> &kernels;
  std::map<size_t, Writes> writes;
  std::map<size_t, std::map<uint64_t, const LaunchSite *>>
      writersOf; // each allocation, by their turns
};

} // namespace

void findWriters(const std::vector<Kernel> &kernels, Workload &workload) {
  if (llvm::none_of(kernels, std::mem_fn(&Kernel::mayNeedExecution)))
    return;
  WriterFinder finder(kernels, workload);
  for (LaunchSite &site : workload.sites)
    for (auto &[allocation, contents] : site.contents) {
      const auto latest = llvm::find_if(llvm::reverse(contents.layers), [](const LayerSite &layer) {
        return !layer.visitors.empty();
      });
      const LaunchSite *writer =
          latest != contents.layers.rend() ? finder.writerOf(*latest, allocation, site) : nullptr;
      if (writer == nullptr)
        continue;
      latest->writer = writer - workload.sites.data();
      if (!contents.doubt && WriterFinder::repeatsBefore(*writer, site))
        contents.doubt = {Why::DataFromRepeatedLaunch};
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
      writers.forgetWhatTheyWrite(contents, workload.allocations[allocation].mayBeKept);
    for (auto &[name, contents] : site.variables)
      writers.forgetWhatTheyWrite(contents, writers.keptVariables.contains(name));
    // Any kernel can name a variable, so its own code says more than who had a pointer to it.
    for (const std::string &name : writers.writtenVariables)
      site.variables[name] = {{LayerSite::unknown()}};
  }
}

} // namespace warplint
