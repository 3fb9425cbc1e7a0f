#include "analyzer/device/TensorCores.h"

#include "analyzer/device/ptx/InstructionTable.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint {
namespace {

constexpr unsigned Quads = 8;
constexpr unsigned QuadLanes = 4;
constexpr unsigned MatrixRowBytes = 16; // of ldmatrix's 8 by 8 halves
constexpr unsigned WarpsPerGroup = 4;

// A product also names the type of its sums, which is never the narrower.
unsigned narrowestBits(const PtxOpcode &instruction) {
  if (instruction.has("b1"))
    return 1;
  if (instruction.hasAny({"s4", "u4"}) || instruction.text.contains("mxf4"))
    return 4;
  if (instruction.hasAny({"s8", "u8", "e4m3", "e5m2", "e3m2", "e2m3", "e2m1"}))
    return 8;
  if (instruction.has("f64"))
    return 64;
  const bool isSum = instruction.hasAny({"c", "d"}) && instruction.hasAny({"f32", "s32"});
  return isSum || instruction.has("tf32") ? 32 : 16;
}

Expr lanesPart(unsigned divisor, unsigned count) {
  return resize(remainder(quotient(laneNumber(), divisor), count), Int64, Op::ZExt);
}

// Each 8 lanes give the rows of one matrix. Two that lie one below the other come first, so that
// all rows of an instruction lie evenly apart.
std::vector<Access> asMatrixLoads(const Fragment &fragment, Access whole) {
  const unsigned down = std::min(fragment.rows / Quads, 2U);
  const unsigned across =
      std::min(fragment.rowBytes / MatrixRowBytes, fragment.matricesAtOnce / down);
  whole.bytes = MatrixRowBytes;
  whole.address = whole.address + lanesPart(1, Quads * down) * fragment.pitchBytes +
                  lanesPart(Quads * down, across) * MatrixRowBytes;
  if (const unsigned lanes = Quads * down * across; lanes < WarpSize)
    whole.guard = both(whole.guard, binary(Op::ULt, laneNumber(), constant(lanes, Int32)));
  std::vector<Access> accesses;
  for (unsigned row = 0; row < fragment.rows; row += Quads * down)
    for (unsigned byte = 0; byte < fragment.rowBytes; byte += MatrixRowBytes * across)
      accesses.emplace_back(whole).address = whole.address + fragment.pitchBytes * row + byte;
  return accesses;
}

} // namespace

MatrixShape shapeIn(const PtxOpcode &instruction) {
  for (llvm::StringRef word : instruction.words)
    if (MatrixShape shape; word.consume_front("m") && !word.consumeInteger(10, shape.m) &&
                           word.consume_front("n") && !word.consumeInteger(10, shape.n) &&
                           word.consume_front("k") && !word.consumeInteger(10, shape.k))
      return std::max({shape.m, shape.n, shape.k}) <= 512 ? shape : MatrixShape();
  return {};
}

TensorWork tensorWorkOf(const PtxOpcode &instruction) {
  const Effect kind = effectOfInstruction(instruction.text);
  if (kind != Effect::Product && kind != Effect::GroupProduct)
    return {};
  const auto [m, n, k] = shapeIn(instruction);
  const unsigned bits = narrowestBits(instruction);
  // Of halves, each quarter of the warp computes an m8n8k4 of its own.
  const double products = static_cast<double>(m) * n * k * (bits == 16 && k == 4 ? 4 : 1);
  if (bits == 64)
    return m > 8 ? TensorWork{.largeDoubles = products} : TensorWork{.doubles = products};
  const double work = products * bits / 16 / (instruction.has("sp") ? 2 : 1);
  if (kind == Effect::GroupProduct)
    return {.warpgroups = work / WarpsPerGroup};
  if (instruction.has("s32"))
    return {.integers = work};
  return bits > 4 && instruction.hasAny({"f32", "bf16", "tf32"}) ? TensorWork{.wideSums = work}
                                                                 : TensorWork{.narrowSums = work};
}

// fragments.cu has each case, as measured. A lane holds what the mma instructions want of it: a
// word of an operand along k, and two sums along n. Where memory has those side by side, the quads
// go along the rows. So they do for any halves, which movmatrix can transpose afterwards.
Fragment fragmentOf(const PtxOpcode &instruction, const std::optional<Expr> &pitch) {
  const auto [m, n, k] = shapeIn(instruction);
  const unsigned bits = narrowestBits(instruction);
  const bool isRowMajor = instruction.has("row");
  const bool isOperand = instruction.hasAny({"a", "b"});
  const unsigned height = instruction.has("b") ? k : m;
  const unsigned width = instruction.has("a") ? k : n;
  const unsigned length = isRowMajor ? width : height;
  // An m8n32 product is computed as its transpose.
  const bool wantsRowMajor = isOperand ? instruction.has("a") : m >= n;
  const unsigned elementsOfLane = isOperand ? std::max(1U, 32 / bits) : 2;
  const bool goesAlong = isRowMajor == wantsRowMajor || bits == 16;
  const Expr elements = pitch ? resize(*pitch, Int64, Op::ZExt) : constant(length, Int64);
  const bool isInteger = bits <= 8;
  return {.rows = isRowMajor ? height : width,
          .rowBytes = length * bits / 8,
          .pitchBytes = bits >= 8 ? elements * (bits / 8) : quotient(elements, 8 / bits),
          .laneBytes = (goesAlong ? elementsOfLane : 1) * bits / 8,
          .rowsApart = goesAlong ? 0 : elementsOfLane,
          .matricesAtOnce = isOperand && instruction.has("f16") ? 4U
                            : isInteger && goesAlong            ? 2U
                                                                : 0U};
}

std::vector<Access> accessesOf(const Fragment &fragment, Access whole) {
  whole.payload = payload::FragmentPart{fragment.pitchBytes};
  whole.instruction = whole.writes() ? "wmma.store" : "wmma.load";

  if (fragment.rows == 0 || fragment.laneBytes == 0 || fragment.rowBytes == 0) {
    whole.unknownReason = {Why::UnknownFragment};
    return {whole};
  }
  if (whole.space == Space::Shared && fragment.matricesAtOnce > 0 && fragment.rows >= Quads &&
      fragment.rowBytes >= MatrixRowBytes)
    return asMatrixLoads(fragment, whole);
  const Expr quad = lanesPart(QuadLanes, Quads);
  const Expr inQuad = lanesPart(1, QuadLanes);
  const unsigned apart = fragment.rowsApart;
  whole.bytes = fragment.laneBytes;
  whole.address = whole.address + (apart == 0 ? quad : inQuad * apart) * fragment.pitchBytes +
                  (apart == 0 ? inQuad : quad) * fragment.laneBytes;
  std::vector<Access> accesses;
  for (unsigned row = 0; row < fragment.rows; ++row)
    if (apart == 0 ? row % Quads == 0 : row % (QuadLanes * apart) < apart)
      for (unsigned byte = 0; byte < fragment.rowBytes;
           byte += (apart == 0 ? QuadLanes : Quads) * fragment.laneBytes)
        accesses.emplace_back(whole).address = whole.address + fragment.pitchBytes * row + byte;
  return accesses;
}

} // namespace warplint
