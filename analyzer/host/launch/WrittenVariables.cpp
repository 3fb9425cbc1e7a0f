#include "analyzer/host/launch/WrittenVariables.h"

#include "analyzer/host/launch/KernelWrites.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint {
namespace {

// The kernels that may write one variable.
struct Writers {
  std::map<std::string, uint64_t> firstTurns = {}; // of those that are launched, by identity
  uint64_t lastTurn = 0;                           // as far as it is known
  bool exist = false;                              // launched or not
  bool areInOrder = true;
};

class WritersOfVariables {
public:
  WritersOfVariables(const KernelsOfFile &file, llvm::ArrayRef<LaunchSite> program)
      : file(file), program(program) {}

  const Writers &of(const Object &variable) {
    const auto [entry, isNew] = known.try_emplace(variable.qualifiedName());
    if (isNew)
      entry->second = find(variable);
    return entry->second;
  }

private:
  Writers find(const Object &variable) {
    if (writes.empty())
      for (const auto &[identity, kernel] : file.analyzed)
        writes[identity] = writesOf(*kernel);
    const std::string name = variable.qualifiedName();
    const bool isOfAnyFile = variable.writable == Object::Writable::ByAnyFile;
    // A kernel that stores pointers may store one to any variable that it names.
    const bool isKept =
        llvm::any_of(llvm::make_second_range(file.analyzed), [&](const Kernel *kernel) {
          return kernel->storesPointers &&
                 std::ranges::count(kernel->objects, name, &Object::qualifiedName) > 0;
        });
    const auto writesIt = [&](const KernelWrites &kernel) {
      return kernel.variables.contains(name) || (isKept && kernel.followsPointers);
    };
    Writers writers{.exist = isOfAnyFile || isKept || file.hasOthers ||
                             llvm::any_of(llvm::make_second_range(writes), writesIt)};
    // What cannot be described may be the launch of a writer.
    const auto mayWrite = [&](const LaunchSite &site) {
      if (const auto found = writes.find(site.identity); found != writes.end())
        return found->second.isAnything || writesIt(found->second);
      return isKept ||
             (!file.ofLibraries.contains(site.identity) && (isOfAnyFile || site.file == file.path));
    };
    for (const LaunchSite &site : program)
      if (writers.exist && !(site.count && site.count->is(0)) && mayWrite(site)) {
        uint64_t &first =
            writers.firstTurns.try_emplace(site.identity, site.firstTurn).first->second;
        first = std::min(first, site.firstTurn);
        writers.lastTurn =
            std::max(writers.lastTurn, site.secondTurn ? ~uint64_t{0} : site.firstTurn);
        writers.areInOrder &= site.span.has_value();
      }
    return writers;
  }

  const KernelsOfFile &file;
  llvm::ArrayRef<LaunchSite> program;
  std::map<std::string_view, KernelWrites> writes;
  std::map<std::string, Writers> known;
};

void addWriters(const Writers &writers, const LaunchSite &reader, ContentsSite &contents) {
  for (LayerSite &layer : contents.layers)
    for (const Visitor &visitor : std::set(layer.visitors))
      if (visitor.kernel.empty() || writers.firstTurns.contains(visitor.kernel))
        layer.visitors.insert({.kernel = visitor.kernel, .isByName = true});
  // The layers begin where the host first uses the variable, and any writer may have come before.
  std::set<Visitor> earlier;
  for (const auto &[kernel, turn] : writers.firstTurns)
    if (turn < reader.firstTurn)
      earlier.insert({.kernel = kernel, .isByName = true});
  if (!earlier.empty())
    contents.layers.insert(contents.layers.begin(), LayerSite::visitedBy(std::move(earlier)));
  if (reader.secondTurn && writers.lastTurn >= reader.firstTurn)
    contents.doubt = {Why::DataChangesBetweenLaunches};
}

} // namespace

void addWritersOfVariables(const KernelsOfFile &file, llvm::ArrayRef<LaunchSite> program,
                           const std::vector<Kernel> &kernels, Workload &workload) {
  WritersOfVariables all(file, program);
  const bool isRunKnown = workload.isWholeProgram && workload.launchesOfUnknownKernels.empty();
  for (LaunchSite &site : workload.sites)
    for (const Object &variable : kernels[site.kernel].objects) {
      if (variable.writable == Object::Writable::ByNobody || !all.of(variable).exist)
        continue;
      ContentsSite &contents = site.variables[variable.qualifiedName()];
      if (isRunKnown && all.of(variable).areInOrder && site.span && !site.isRecorded &&
          site.caveat.empty() && site.program.empty())
        addWriters(all.of(variable), site, contents);
      else
        contents = {{LayerSite::unknown()}};
    }
}

} // namespace warplint
