#include "models/execution/LaunchMemory.h"

#include <bit>

namespace warplint {
namespace {

constexpr uint64_t WorkOfPage = 16;
constexpr uint64_t LanesPerOperation = 4;

unsigned bytesIn(Type type) { return (type.bits + 7) / 8; }

// By its parameter, as the user knows it.
std::string nameOfAllocation(size_t allocation, const Kernel &kernel, const Launch &launch) {
  const auto passed = std::ranges::find(launch.arguments, allocation, &Argument::allocation);
  return passed != launch.arguments.end()
             ? kernel.parameters[passed - launch.arguments.begin()].name
             : "memory";
}

} // namespace

// The highest bit keeps it apart from any allocation's.
uint64_t identityOf(const Object &variable) {
  return std::hash<std::string>()(variable.qualifiedName()) | uint64_t{1} << 63;
}

std::vector<Areas> areasOfAllocations(const Launch &launch) {
  std::vector<Areas> areas(launch.allocations.size());
  for (size_t parameter = 0; parameter < launch.arguments.size(); ++parameter)
    if (const std::optional<size_t> allocation = launch.arguments[parameter].allocation)
      areas[*allocation] |= areaOfParameter(parameter);
  // Those behind pointers in memory share the last area.
  for (Areas &own : areas)
    own[own.size() - 1] = own[own.size() - 1] || own.none();
  return areas;
}

LaunchMemory::LaunchMemory(const Kernel &kernel, const Launch &launch, ExecutionState &state)
    : state(state), frameBytes(ceilDiv(kernel.bytesIn(Space::Local), 16) * 16) {
  pieces.reserve(2 + launch.allocations.size() + kernel.objects.size());
  pieces.push_back({Space::Shared, SharedWindow});
  pieces.push_back({Space::Local, LocalWindow});
  const std::vector<Areas> areas = areasOfAllocations(launch);
  for (size_t index = 0; index < areas.size(); ++index) {
    Allocation allocation = launch.allocations[index];
    allocation.name = nameOfAllocation(index, kernel, launch);
    const uint64_t slot = slotOfAllocation(allocation.identity);
    starts.push_back(add(std::move(allocation), slot, areas[index]));
  }
  for (size_t index = 0; index < kernel.objects.size(); ++index) {
    const Object &object = kernel.objects[index];
    if (object.space == Space::Shared || object.space == Space::Local) {
      Piece &space = pieces[object.space == Space::Shared ? 0 : 1];
      space.areas |= areaOfObject(kernel, index);
      starts.push_back(space.start + object.address);
      continue;
    }
    const auto contents = launch.variables.find(index);
    starts.push_back(add(
        {.name = object.name,
         .space = object.space,
         .bytes = object.bytes,
         .identity = identityOf(object),
         .contents = contents != launch.variables.end() ? contents->second : Contents()},
        FirstVariableSlot + identityOf(object) % FirstVariableSlot, areaOfObject(kernel, index)));
  }
}

uint64_t LaunchMemory::add(Allocation allocation, uint64_t slot, Areas areas) {
  while (!piecesBySlot.emplace(slot, pieces.size()).second)
    ++slot;
  const Space space = allocation.space;
  pieces.push_back({space, slot * SlotBytes, areas, InitialContents(std::move(allocation), state)});
  return pieces.back().start;
}

// An offset may be negative, so each piece has the addresses that are nearest to its start.
LaunchMemory::Piece *LaunchMemory::pieceAt(uint64_t address) {
  const uint64_t slot = (address + SlotBytes / 2) / SlotBytes;
  if (slot == 0) {
    const uint64_t window = (address + SharedWindow / 2) / SharedWindow;
    return window == 1 || window == 2 ? &pieces[window - 1] : nullptr;
  }
  if (slot != latest.first) {
    const auto found = piecesBySlot.find(slot);
    latest = {slot, found != piecesBySlot.end() ? &pieces[found->second] : nullptr};
  }
  return latest.second;
}

uint64_t LaunchMemory::offsetIn(const Piece &piece, uint64_t address, unsigned thread) const {
  return address - piece.start + (piece.space == Space::Local ? thread * frameBytes : 0);
}

void LaunchMemory::read(Piece &piece, const LaneValues &offsets, LaneMask lanes, Type type,
                        Lanes &bits) {
  const unsigned bytes = bytesIn(type);
  std::array<WrittenBytes::Word, WarpSize> words;
  LaneMask written = 0;
  LaneMask unwritten = lanes;
  forEachBit(piece.written.pageCount() > 0 ? lanes : 0, [&](unsigned lane) {
    words[lane] = offsets[lane] % bytes == 0 ? piece.written.read(offsets[lane], bytes)
                                             : WrittenBytes::Word{.isUnknown = true};
    written |= 1U << lane;
    unwritten &= ~((words[lane].unwritten == 0 ? 1U : 0U) << lane);
  });
  if (unwritten != 0 && piece.initial)
    piece.initial->read(offsets, unwritten, type, bits);
  else
    bits.unknown |= unwritten;
  forEachBit(written, [&](unsigned lane) {
    const WrittenBytes::Word &word = words[lane];
    uint64_t older = 0;
    forEachBit(word.unwritten, [&](unsigned byte) { older |= uint64_t{0xff} << 8 * byte; });
    bits.values[lane] = (bits.values[lane] & older) | word.bits;
    bits.unknown |= (word.isUnknown ? 1U : 0U) << lane;
  });
}

void LaunchMemory::load(const Lanes &address, LaneMask lanes, unsigned warp, Type type,
                        Lanes &result) {
  result.unknown = address.unknown;
  lanes &= ~address.unknown;
  const Piece *common = address.isUniform ? pieceAt(address.values[0]) : nullptr;
  const bool isOnce = lanes != 0 && (std::has_single_bit(lanes) ||
                                     (common != nullptr && common->space != Space::Local));
  const LaneMask loaded = isOnce ? lanes & -lanes : lanes;
  state.work += std::popcount(loaded) / LanesPerOperation;
  LaneValues &values = result.toWrite();
  for (LaneMask left = loaded; left != 0;) {
    Piece *piece = pieceAt(address.at(std::countr_zero(left)));
    LaneValues offsets;
    LaneMask together = 0;
    forEachBit(left, [&](unsigned lane) {
      if (pieceAt(address.at(lane)) != piece)
        return;
      together |= 1U << lane;
      offsets[lane] =
          piece != nullptr ? offsetIn(*piece, address.at(lane), warp * WarpSize + lane) : 0;
    });
    if (piece != nullptr) {
      piece->isRead = true;
      read(*piece, offsets, together, type, result);
    } else {
      result.unknown |= together;
    }
    left &= ~together;
  }
  forEachBit(loaded, [&](unsigned lane) {
    values[lane] = type.isFloat ? compute(Op::Reinterpret, type, {type.bits}, values[lane], 0)
                                : lowBits(values[lane], type.bits);
  });
  if (isOnce) {
    result.set(values[std::countr_zero(loaded)]);
    result.unknown |= (result.unknown & loaded) != 0 ? lanes : 0;
  }
}

void LaunchMemory::store(const Lanes &address, const Lanes &value, LaneMask lanes, unsigned warp,
                         Type type) {
  const unsigned bytes = bytesIn(type);
  const ByteState known = !type.isFloat ? ByteState::Integer
                          : bytes == 4  ? ByteState::Float
                                        : ByteState::Double;
  state.work += std::popcount(lanes) / LanesPerOperation;
  forEachBit(lanes, [&](unsigned lane) {
    Piece *piece = pieceAt(address.at(lane));
    if (piece == nullptr)
      return;
    const uint64_t offset = offsetIn(*piece, address.at(lane), warp * WarpSize + lane);
    const uint64_t bits = type.isFloat
                              ? compute(Op::Reinterpret, {type.bits}, type, value.at(lane), 0)
                              : value.at(lane);
    const ByteState kind = (value.unknown >> lane & 1) != 0 ? ByteState::Unknown : known;
    const size_t pages = piece->written.pageCount();
    const unsigned width = offset % bytes == 0 ? bytes : 1;
    for (unsigned done = 0; done < bytes; done += width)
      piece->written.write(offset + done, width, bits >> 8 * done, kind);
    state.work += WorkOfPage * (piece->written.pageCount() - pages);
  });
}

void LaunchMemory::noteRaces(const Lanes &address, const Lanes &value, LaneMask lanes,
                             unsigned warp, Type type) {
  constexpr uint64_t MostWords = 1 << 16;
  forEachBit(bytesIn(type) >= BankBytes ? lanes : 0, [&](unsigned lane) {
    const uint64_t word = (address.at(lane) - SharedWindow) / BankBytes;
    if (word >= MostWords)
      return;
    sharedStores.resize(std::max(sharedStores.size(), word + 1));
    const SharedStore earlier = std::exchange(sharedStores[word], {phase, warp, value.at(lane)});
    hasRace |= earlier.phase == phase && earlier.warp != warp && earlier.value != value.at(lane) &&
               value.unknown == 0;
  });
}

void LaunchMemory::forget(Areas areas) {
  for (Piece &piece : pieces)
    if ((piece.areas & areas).any() && piece.space != Space::Constant) {
      piece.initial.reset();
      piece.written.clear();
      piece.isLost = true;
    }
}

bool LaunchMemory::hasReadAndWrittenOneArray() const {
  return std::ranges::any_of(pieces, [](const Piece &piece) {
    return piece.space == Space::Global && piece.isRead &&
           (piece.isLost || piece.written.pageCount() > 0);
  });
}

void LaunchMemory::beginBlock() {
  passBarrier();
  pieces[0].written.clear();
  pieces[1].written.clear();
}

} // namespace warplint
