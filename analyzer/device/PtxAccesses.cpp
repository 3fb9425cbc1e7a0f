#include "analyzer/device/PtxAccesses.h"

#include "analyzer/device/ptx/InstructionTable.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace warplint {
namespace {

using llvm::StringRef;

constexpr unsigned TileLaneBytes = 16;

CacheHint hintOf(const PtxOpcode &opcode) {
  // The threads of a block share L1, so an ordering among them alone can be served there.
  if (opcode.hasAny({"cg", "cv", "volatile", "relaxed", "acquire"}) && !opcode.has("cta"))
    return CacheHint::L2Only;
  if (opcode.hasAny({"cs", "lu"}) || opcode.text.contains("L1::no_allocate") ||
      opcode.text.contains("L1::evict_first"))
    return CacheHint::Streaming;
  return opcode.has("nc")                       ? CacheHint::ReadOnly
         : opcode.has("ca") && opcode.has("ld") ? CacheHint::ThroughL1
                                                : CacheHint::None;
}

class AccessFinder {
public:
  AccessFinder(const PtxCall &instruction, Values &values)
      : instruction(instruction), opcode(instruction.opcode), values(values) {}

  // Returns whether the instruction is one that we model.
  bool find() {
    switch (effectOfInstruction(opcode.text)) {
    case Effect::MatrixLoad: return addMatrixRows(1, Operation::Load);
    case Effect::MatrixStore: return addMatrixRows(0, Operation::Store);
    case Effect::FragmentLoad: return addFragment(1, Operation::Load);
    case Effect::FragmentStore: return addFragment(0, Operation::Store);
    case Effect::Image: return addImageAccess(opcode.name() == "sust" ? 0 : 1);
    case Effect::AsyncCopy: return addAsyncCopy();
    case Effect::BulkCopy: return addBulkCopy();
    case Effect::GroupProduct: return addGroupOperands();
    default: return false;
    }
  }

  std::vector<PtxAccess> found;

private:
  bool has(size_t position) const { return !instruction.operand(position).empty(); }
  Expr valueAt(size_t position) const { return values.of(instruction.operand(position)[0]); }

  static Expr asInteger(const Expr &value, Type type) {
    return resize(convert(Op::Reinterpret, value, {value.type().bits}), type, Op::ZExt);
  }

  // Those behind the address, as in [map, {x, y}].
  std::vector<Expr> coordinatesAt(size_t position, Type type) const {
    std::vector<Expr> coordinates;
    for (const llvm::Value *coordinate : instruction.operand(position).drop_front())
      coordinates.push_back(
          convert(Op::Reinterpret, asInteger(values.of(coordinate), Int32), type));
    return coordinates;
  }

  Access &addAccess(size_t position, Operation operation, unsigned bytes) {
    PtxAccess &added = found.emplace_back(Access{
        .operation = operation, .bytes = bytes, .address = asInteger(valueAt(position), Int64)});
    added.isGeneric = applyOpcode(opcode, added.access);
    return added.access;
  }

  bool addImageAccess(size_t position) {
    if (!has(position))
      return false;
    const bool isTexture = opcode.name().starts_with("t");
    Access access{.space = isTexture ? Space::Texture : Space::Surface,
                  .operation = opcode.name() == "sust" ? Operation::Store : Operation::Load,
                  .bytes = isTexture ? 4 : opcode.accessBytes(),
                  .base = valueAt(position)};
    payload::Texel texel{
        coordinatesAt(position, isTexture && opcode.lastType().isFloat() ? Float32 : Int32)};
    texel.coordinates.resize(std::min<size_t>(texel.coordinates.size(), 3));
    // A layer comes first, and is a whole number.
    if (opcode.hasAny({"a1d", "a2d"}) && !texel.coordinates.empty()) {
      texel.coordinates[0] = asInteger(texel.coordinates[0], Int32);
      std::ranges::rotate(texel.coordinates, texel.coordinates.begin() + 1);
    }
    if (texel.coordinates.empty() || opcode.text.contains("cube"))
      access.unknownReason = {Why::UnknownLookup};
    else
      access.payload = std::move(texel);
    found.push_back({std::move(access)});
    return true;
  }

  // cp.async.cg.shared.global [to], [from], 16, option, policy
  bool addAsyncCopy() {
    if (!has(0) || !has(1) || !has(2))
      return false;
    addAccess(1, Operation::Load, 0).space = Space::Global;
    addAccess(0, Operation::Store, 0);
    const bool hasOption = has(opcode.text.contains("cache_hint") ? 4 : 3) && has(3);
    makeAsyncCopy(valueAt(2).is(4)   ? 4
                  : valueAt(2).is(8) ? 8
                                     : 16,
                  hasOption ? std::optional(valueAt(3)) : std::nullopt, found[0].access,
                  found[1].access);
    return true;
  }

  // Each lane gives a row of 16 bytes. A matrix has 8 of them, or 16 if ldmatrix's shape says so.
  bool addMatrixRows(size_t position, Operation operation) {
    if (!has(position))
      return false;
    Access &access = addAccess(position, operation, 16);
    const unsigned matrices = opcode.has("x4") ? 4 : opcode.has("x2") ? 2 : 1;
    access.space = Space::Shared;
    access.payload = payload::MatrixRows();
    access.instruction = fmt::format("{}.x{}", opcode.name().str(), matrices);
    if (const unsigned rows = matrices * (opcode.has("m16n16") ? 16 : 8); rows < WarpSize)
      access.guard = binary(Op::ULt, laneNumber(), constant(rows, Int32));
    return true;
  }

  // wmma.load.a.sync.aligned.row.m16n16k16.f16 {...}, [address], pitch
  bool addFragment(size_t position, Operation operation) {
    if (!has(position))
      return false;
    addAccess(position, operation, 4);
    found.back().fragment =
        fragmentOf(opcode, has(2) ? std::optional(asInteger(valueAt(2), Int32)) : std::nullopt);
    return true;
  }

  void addTileEnd(size_t position, StringRef space, Operation operation) {
    Access &access = addAccess(position, operation, TileLaneBytes);
    access.space = space == "global" ? Space::Global : Space::Shared;
    access.payload = payload::BulkCopy{.coordinates = coordinatesAt(position, Int32),
                                       .addsFloats = access.isAtomic() && opcode.has("add") &&
                                                     opcode.hasAny({"f16", "bf16", "f32", "f64"})};
    access.hint = space == "global" ? CacheHint::L2Only : CacheHint::None;
    access.instruction = opcode.has("tensor") ? "tma" : "cp.async.bulk";
  }

  // cp.async.bulk.TO.FROM [to], [from], bytes; or with `.tensor`, and [map, {x, y}] for the global
  // end
  bool addBulkCopy() {
    const auto spaces = llvm::filter_to_vector(opcode.words, [](StringRef word) {
      return word == "global" || word.starts_with("shared");
    });
    if (spaces.size() != 2 || opcode.text.contains("im2col") || opcode.text.contains("tile::") ||
        !has(0) || !has(1) || (!opcode.has("tensor") && !has(2)))
      return false;
    addTileEnd(1, spaces[1], Operation::Load);
    addTileEnd(0, spaces[0], opcode.has("reduce") ? Operation::Reduction : Operation::Store);
    const Tile tile = opcode.has("tensor")
                          ? Tile{.map = found[spaces[0] == "global" ? 1 : 0].access.address}
                          : Tile{asInteger(valueAt(2), Int64)};
    for (PtxAccess &end : found)
      *end.access.tile() = tile;
    return true;
  }

  // wgmma.mma_async.m64nNkK {sums}, A, B. A descriptor has the matrix's address, in units of 16
  // bytes, in its lowest 14 bits. A row is 32 bytes whatever its type, or 64 of B if A is sparse,
  // and each of the four warps reads a quarter.
  bool addGroupOperands() {
    constexpr unsigned RowBytesOfWarp = 32 / 4;
    const MatrixShape shape = shapeIn(opcode);
    const unsigned sparsity = opcode.has("sp") ? 2 : 1;
    for (const auto &[position, rows] : {std::pair{1, shape.m}, {2, sparsity * shape.n}})
      if (instruction.operand(position).size() == 1) // else it is in registers
        found.push_back(
            {{.space = Space::Shared,
              .bytes = TileLaneBytes,
              .payload = payload::GroupOperand{{constant(uint64_t{rows} * RowBytesOfWarp, Int64)}},
              .address = remainder(asInteger(valueAt(position), Int64), 1 << 14) * 16,
              .guard = binary(Op::Eq, laneNumber(), constant(0, Int32)),
              .instruction = "wgmma"}});
    return shape.m > 0 && has(2);
  }

  const PtxCall &instruction;
  const PtxOpcode &opcode;
  Values &values;
};

} // namespace

std::optional<std::vector<PtxAccess>> accessesOf(const PtxCall &instruction, Values &values) {
  AccessFinder finder(instruction, values);
  return finder.find() ? std::optional(std::move(finder.found)) : std::nullopt;
}

bool applyOpcode(const PtxOpcode &opcode, Access &access) {
  access.hint = hintOf(opcode);
  access.space = opcode.has("shared")  ? Space::Shared
                 : opcode.has("local") ? Space::Local
                 : opcode.has("const") ? Space::Constant
                                       : Space::Global;
  access.prefetchBytes = opcode.has("L2::256B") ? 256 : opcode.has("L2::128B") ? 128 : 0;
  access.isEvictedLast = opcode.text.contains("::evict_last");
  if (opcode.has("shared::cluster"))
    access.payload = payload::RemoteShared();
  return access.space == Space::Global && !opcode.has("global");
}

void makeAsyncCopy(unsigned bytes, const std::optional<Expr> &option, Access &from, Access &to) {
  for (Access *end : {&from, &to}) {
    end->bytes = bytes;
    end->payload = payload::AsyncCopy();
    end->instruction = "cp.async";
  }
  to.prefetchBytes = 0;
  if (!option || option->type().isFloat)
    return;
  // What it does not read, it fills with zeros.
  const bool isSize = option->type() != Bool;
  from.guard =
      both(from.guard,
           negation(isSize ? binary(Op::Eq, *option, constant(0, option->type())) : *option));
  from.payload = payload::AsyncCopy{.mayReadPart = isSize && !option->is(bytes)};
}

} // namespace warplint
