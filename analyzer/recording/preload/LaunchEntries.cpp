#include "analyzer/recording/preload/LaunchEntries.h"

#include "analyzer/recording/preload/HandleTable.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <ranges>

namespace warplint::preload {
namespace {

constexpr size_t FirstKept = 8;
constexpr size_t MostKept = 64;

struct KeptLaunch {
  std::string key;
  std::array<uint32_t, 3> block;
  journal::Tally *tally;
  double threads;
};

struct KernelHistory {
  std::vector<KeptLaunch> kept;
  uint64_t passedOver = 0;
};

// One launch's arguments, with the pointers and handles that are in them.
class Arguments {
public:
  Arguments(const KeptBytes &kept, void **values) {
    for (uint32_t argument = 0; argument < kept.size(); ++argument) {
      const std::string_view bytes(static_cast<const char *>(values[argument]),
                                   kept[argument].size());
      std::string shown(2 * bytes.size(), 0);
      for (size_t byte = 0; byte < bytes.size(); ++byte)
        if (kept[argument][byte] || isInHandle(bytes, byte)) {
          shown[byte] = bytes[byte];
          shown[bytes.size() + byte] = 1;
        }
      entries.add(journal::ArgumentEntry(), shown);
      for (uint32_t offset = 0; offset < bytes.size();)
        offset += readNext({argument, offset}, bytes.substr(offset),
                           std::string_view(shown).substr(offset));
    }
  }

  template <class Plain> void addToKey(const Plain &value) {
    key.append(reinterpret_cast<const char *>(&value), sizeof(value));
  }

  Entries entries;
  std::string key; // the same for launches that differ only in which buffers they get
  std::vector<std::pair<DeviceAllocation *, journal::Slot>> passed;

private:
  // Machine code reads only the low half of a texture's handle, but it is known by all of it.
  static bool isInHandle(std::string_view bytes, size_t byte) {
    uint64_t word = 0;
    return bytes.copy(reinterpret_cast<char *>(&word), sizeof(word),
                      byte / sizeof(word) * sizeof(word)) == sizeof(word) &&
           handles().textures.contains(word);
  }

  // Returns how many bytes it has taken. A pointer to the device's memory is no secret, wherever it
  // is.
  uint32_t readNext(journal::Slot slot, std::string_view rest, std::string_view shown) {
    const void *word = nullptr;
    if (rest.copy(reinterpret_cast<char *>(&word), sizeof(word)) < sizeof(word)) {
      key += shown.substr(0, rest.size());
      return rest.size();
    }
    if (const journal::TensorMapEntry *found = handles().tensorMapAt(rest)) {
      journal::TensorMapEntry map = *found;
      map.slot = slot;
      entries.add(map);
      addToKey(found->map.allAxes);
      return TensorMapBytes;
    }
    const auto texture = handles().textures.find(std::bit_cast<uint64_t>(word));
    if (texture != handles().textures.end())
      entries.add(texture->second);
    if (DeviceAllocation *allocation = memory().find(word))
      addPointer(*allocation, slot, memory().pointerTo(word));
    else
      key += shown.substr(0, sizeof(word));
    return sizeof(word);
  }

  void addPointer(DeviceAllocation &allocation, journal::Slot slot,
                  const journal::DevicePointer &pointer) {
    entries.add(journal::PointerEntry{slot, pointer});
    addToKey(std::pair(pointer.allocationBytes, pointer.offset));
    passed.emplace_back(&allocation, slot);
    for (auto [offset, map] : allocation.tensorMaps) {
      map.copy = {allocation.id, allocation.bytes, offset};
      entries.add(map);
    }
  }
};

void addData(const Function &function, Arguments &arguments) {
  const Real synchronize("cudaDeviceSynchronize");
  if (session().roomForData() == 0 || !session().wantsDataOf(function.symbol) ||
      synchronize() != Success)
    return;
  std::set<const DeviceAllocation *> seen;
  for (const auto &[allocation, slot] : arguments.passed)
    if (seen.insert(allocation).second)
      DeviceMemory::addData(*allocation, "", arguments.entries);
  // Those that the host has never touched are as the source has them.
  for (const Variable *variable : function.module->variables)
    if (DeviceAllocation *allocation = memory().find(variable->address))
      DeviceMemory::addData(*allocation, variable->symbol, arguments.entries);
}

Run keepOrCount(const Function &function, const journal::LaunchEntry &launch, Arguments &arguments,
                bool mayReadData) {
  KernelHistory &history =
      lasting<std::unordered_map<const Function *, KernelHistory>>()[&function];
  std::vector<KeptLaunch> &kept = history.kept;
  if (const auto same = std::ranges::find(kept, arguments.key, &KeptLaunch::key);
      same != kept.end())
    return {same->tally};
  double threads = 1;
  for (const uint32_t size : {launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0],
                              launch.block[1], launch.block[2]})
    threads *= size;
  // By the block first, and then by the factor between the sizes.
  const auto distance = [&](const KeptLaunch &other) {
    return std::pair(other.block != launch.block,
                     std::max(threads / other.threads, other.threads / threads));
  };
  const auto latestFirst = std::views::reverse(kept);
  const auto nearest = std::ranges::min_element(latestFirst, {}, distance);
  if (kept.size() >= FirstKept && distance(*nearest) < std::pair(false, 2.0)) {
    ++history.passedOver;
    if (history.passedOver < FirstKept || !std::has_single_bit(history.passedOver) ||
        kept.size() >= MostKept / 2)
      return {nearest->tally, true};
  }
  if (kept.size() >= MostKept &&
      threads < 2 * std::ranges::max(kept, {}, &KeptLaunch::threads).threads)
    return {nearest->tally, true};
  if (mayReadData)
    addData(function, arguments);
  arguments.entries.add(launch, function.symbol);
  journal::Tally *tally = session().addLaunch(arguments.entries);
  kept.push_back({arguments.key, launch.block, tally, threads});
  return {tally};
}

} // namespace

LaunchCall Configuration::callOf(const void *kernel, void **arguments) const {
  constexpr int Cooperative = 2; // as in cudaLaunchAttributeID
  constexpr int ClusterDimension = 4;
  constexpr int PreferredCarveOut = 14;
  LaunchCall call{kernel, grid, block, arguments, sharedBytes};
  for (const Attribute &attribute : std::span(attributes, attributeCount))
    if (attribute.id == ClusterDimension)
      call.cluster = attribute.value;
    else if (attribute.id == Cooperative)
      call.isCooperative = attribute.value.x != 0;
    else if (attribute.id == PreferredCarveOut)
      call.sharedPercent = static_cast<int32_t>(attribute.value.x);
  return call;
}

void Run::count() const {
  if (tally == nullptr)
    return;
  // A forked child counts here too.
  std::atomic_ref(tally->count) += 1;
  std::atomic_ref(tally->differing) += differs ? 1 : 0;
  std::atomic_ref(tally->bytes) += bytes;
}

void countCall(Status status, CallKind kind, uint64_t bytes, bool isPageable) {
  const Lock lock;
  if (status == Success)
    Run{&session().state->calls[static_cast<size_t>(kind)][isPageable ? 1 : 0], false, bytes}
        .count();
}

Run recordLaunch(const LaunchCall &call, bool mayReadData) {
  if (!session().isRecording)
    return {};
  Function *function = modules().functionAt(call.kernel);
  if (function == nullptr) {
    session().note("a kernel that the program loads as it runs is not recorded");
    return {};
  }
  const CompiledKernel *code = function->code();
  if (code == nullptr) {
    session().note(function->symbol + " is not recorded: its code does not tell its arguments");
    modules().byStub.erase(call.kernel);
    return {};
  }
  int32_t sharedPercent = modules().sharedPercent;
  for (const int32_t nearer : {function->sharedPercent, call.sharedPercent})
    sharedPercent = nearer >= 0 ? nearer : sharedPercent;
  const journal::LaunchEntry launch = {
      call.grid.sizes(), call.block.sizes(), std::max(call.cluster.sizes(), function->cluster),
      call.sharedBytes,  sharedPercent,      memory().hasReadSkippedResults};
  Arguments arguments(code->arguments, call.arguments);
  arguments.addToKey(std::array{launch.grid, launch.block, launch.cluster});
  arguments.addToKey(launch.sharedBytes);
  arguments.addToKey(launch.sharedPercent);
  const Run run = keepOrCount(*function, launch, arguments, mayReadData);
  for (const auto &[allocation, slot] : arguments.passed)
    DeviceMemory::noteVisit(*allocation,
                            {&function->symbol, std::pair(slot.argument, slot.offset)});
  memory().noteVisitThroughPointers(&function->symbol);
  return run;
}

} // namespace warplint::preload
