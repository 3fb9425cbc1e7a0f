#include "analyzer/recording/preload/DeviceMemory.h"

#include "analyzer/recording/preload/HandleTable.h"

#include <sys/mman.h>

#include <algorithm>

namespace warplint::preload {
namespace {

// Tables of pointers and of tensor maps are small, and to search all data would be slow.
constexpr uint64_t MostSearchedBytes = 64 << 10;

bool copyOut(char *to, const char *from, uint64_t bytes) {
  constexpr int AnyDirection = 4;
  const Real copy("cudaMemcpy");
  if (copy.isStandIn)
    std::copy_n(from, bytes, to);
  return copy(to, from, bytes, AnyDirection) == Success;
}

// Of an array that is too long, pieces are kept that are spread over all of it. So a sorted array
// stays sorted, but for the last steps of a search.
std::optional<journal::DataEntry> keep(const DeviceAllocation &allocation, uint64_t bytes) {
  using journal::SampleBytes;
  const uint64_t room = session().roomForData();
  if (bytes > room && room < SampleBytes)
    return std::nullopt;
  const uint64_t stretch =
      bytes > room ? (bytes / (room / SampleBytes * SampleBytes) + 1) * SampleBytes : 0;
  std::string held;
  for (uint64_t start = 0; start < bytes; start += stretch > 0 ? stretch : bytes) {
    const uint64_t length = stretch > 0 ? std::min(SampleBytes, bytes - start) : bytes;
    held.resize(held.size() + length);
    if (!copyOut(&held[held.size() - length], allocation.start + start, length))
      return std::nullopt;
  }
  const std::optional<uint64_t> hash = session().keepData(held);
  return hash ? std::optional(journal::DataEntry{allocation.id, *hash, stretch}) : std::nullopt;
}

} // namespace

void *reserveMemory(uint64_t bytes) {
  void *start = mmap(nullptr, bytes + 1, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start != MAP_FAILED ? start : nullptr;
}

DeviceAllocation &DeviceMemory::add(void *start, uint64_t bytes, DeviceAllocation::Kind kind) {
  auto *first = static_cast<char *>(start);
  deviceBytes += kind == DeviceAllocation::Kind::Device ? bytes : 0;
  return allocations[first] = {++lastId, first, bytes, kind};
}

void DeviceMemory::remove(const void *start) {
  if (const auto removed = allocations.extract(static_cast<const char *>(start));
      removed && removed.mapped().kind == DeviceAllocation::Kind::Device)
    deviceBytes -= removed.mapped().bytes;
  pointedTo.erase(static_cast<const char *>(start));
}

DeviceAllocation *DeviceMemory::find(const void *address) {
  const auto *place = static_cast<const char *>(address);
  const auto after = allocations.upper_bound(place);
  if (after == allocations.begin())
    return nullptr;
  DeviceAllocation &allocation = std::prev(after)->second;
  return place <= allocation.start + allocation.bytes ? &allocation : nullptr;
}

journal::DevicePointer DeviceMemory::pointerTo(const void *address) {
  const DeviceAllocation *allocation = find(address);
  if (allocation == nullptr)
    return {};
  return {allocation->id, allocation->bytes,
          static_cast<uint64_t>(static_cast<const char *>(address) - allocation->start)};
}

void DeviceMemory::noteWrite(const void *to, uint64_t bytes, const void *source) {
  DeviceAllocation *allocation = find(to);
  if (allocation == nullptr || bytes == 0)
    return;
  const uint64_t offset = static_cast<const char *>(to) - allocation->start;
  allocation->kept.reset();
  allocation->writtenBytes = std::max(allocation->writtenBytes, offset + bytes);
  if (bytes >= allocation->bytes)
    allocation->visitors.clear();
  auto &maps = allocation->tensorMaps;
  maps.erase(maps.lower_bound(offset), maps.lower_bound(offset + bytes));
  if (source == nullptr || bytes > MostSearchedBytes)
    return;
  for (uint64_t place = 0; place + sizeof(void *) <= bytes; place += sizeof(void *)) {
    const std::string_view rest(static_cast<const char *>(source) + place, bytes - place);
    if (const journal::TensorMapEntry *map = handles().tensorMapAt(rest))
      maps[offset + place] = *map;
    const void *word = nullptr;
    rest.copy(reinterpret_cast<char *>(&word), sizeof(word));
    if (const DeviceAllocation *target = find(word))
      pointedTo.insert(target->start);
  }
}

void DeviceMemory::noteRead(const void *from) {
  const DeviceAllocation *allocation = find(from);
  hasReadSkippedResults |= allocation != nullptr && !allocation->visitors.empty();
  session().state->mayMissResults |= hasReadSkippedResults;
}

void DeviceMemory::noteVisit(DeviceAllocation &allocation,
                             const DeviceAllocation::Visitor &visitor) {
  if (session().setup.hasGpu)
    return;
  allocation.visitors.insert(visitor);
  session().state->mayMissResults |= allocation.isShared();
}

void DeviceMemory::noteVisitThroughPointers(const std::string *kernel) {
  for (const char *start : pointedTo)
    noteVisit(allocations.at(start), {kernel, std::nullopt});
}

void DeviceMemory::addData(DeviceAllocation &allocation, std::string_view variable,
                           Entries &entries) {
  const bool isVariable = allocation.kind == DeviceAllocation::Kind::Variable;
  const bool isShared = allocation.isShared();
  const bool hasGpu = session().setup.hasGpu;
  // The rest of a variable is as its initializer has it, which the source tells. Of what only
  // skipped kernels have written, their names are all that there is to keep.
  const bool isUnwritten = !hasGpu && !isShared && allocation.writtenBytes == 0;
  const uint64_t bytes =
      isUnwritten || (isVariable && !hasGpu) ? allocation.writtenBytes : allocation.bytes;
  if ((isVariable && bytes > session().roomForData()) ||
      (isUnwritten && (isVariable || allocation.visitors.empty())))
    return;
  if (hasGpu || isShared || !allocation.kept)
    allocation.kept = keep(allocation, bytes);
  if (!allocation.kept)
    return;
  entries.add(*allocation.kept, variable);
  for (const auto &[kernel, slot] : allocation.visitors) {
    const auto [argument, offset] = slot.value_or(std::pair(0U, 0U));
    entries.add(journal::VisitorEntry{{argument, offset}, slot.has_value()}, *kernel);
  }
}

} // namespace warplint::preload
