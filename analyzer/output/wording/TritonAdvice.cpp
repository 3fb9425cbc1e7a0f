#include "analyzer/output/wording/Findings.h"

namespace warplint {
namespace {

template <class... Kind, class Variant> bool isAnyOf(const Variant &variant) {
  return (std::holds_alternative<Kind>(variant) || ...);
}

std::optional<int64_t> strideOf(const Cause &cause) {
  return std::visit(
      []<class Kind>(const Kind &kind) -> std::optional<int64_t> {
        if constexpr (requires { kind.step.bytes; })
          return kind.step.bytes;
        return std::nullopt;
      },
      cause);
}

} // namespace

std::string textForTriton(const Cause &cause, const WordingContext &context) {
  const Access *access = context.subject.access;
  if (access != nullptr && access->space == Space::Shared)
    return "Triton passes a block through shared memory here, in a layout of its own choice";
  if (const std::optional<int64_t> stride = strideOf(cause))
    return fmt::format("the elements that a warp takes together are {} bytes apart", *stride);
  if (isAnyOf<cause::Scattered, cause::NarrowBlock>(cause))
    return "the elements that a warp takes together lie in many short pieces";
  return isAnyOf<cause::SameAlongAxis>(cause) ? "several elements of the block have one address"
                                              : textOf(cause, context);
}

std::string textForTriton(const Remedy &remedy, const WordingContext &context) {
  using namespace remedy;
  const uint64_t warps = context.view.launch.warpsPerBlock();
  constexpr uint64_t MostWarps = 32;
  const std::string orMoreWarps =
      warps < MostWarps ? fmt::format(", or a higher num_warps than {}", warps) : "";
  if (isAnyOf<RenumberLanes, ChangeLayout, LayOut, PairCopies>(remedy) ||
      (isAnyOf<MoveAsVector>(remedy) && context.subject.access->space == Space::Shared))
    return fmt::format("try other block sizes, or another num_warps than {}", warps);
  if (isAnyOf<Reorder, WidenBlock, SwapAxes, TransposeThroughTile, WarpPerChunk>(remedy))
    return "let the block cover at least 128 bytes along the tensor's axis of stride 1, or store "
           "the tensor so that the block's longest axis has that stride";
  if (isAnyOf<WidenAccesses, MoveAsVector>(remedy))
    return "give each warp more elements, by a larger block or a lower num_warps, and keep sizes "
           "and strides multiples of 16 or say so with tl.multiple_of";
  if (isAnyOf<ReduceFirst, SumAlongAxis, UpdateOwnCopy>(remedy))
    return "reduce with tl.sum before the atomic, over a larger block";
  if (isAnyOf<SumInRegister>(remedy))
    return "keep the sum in a variable, and store it once after the loop";
  if (isAnyOf<KeepOnChip>(remedy))
    return "use a smaller block or fewer stages" + orMoreWarps;
  if (isAnyOf<TileForL1, StageInShared, TakeReadOnlyPath>(remedy))
    return "load the values once, and reuse them over a block of another shape";
  if (isAnyOf<TileForL2>(remedy))
    return "order the programs in groups that share their inputs";
  if (isAnyOf<DivideWork, SplitBlocks, ShareLoopAmongBlocks, MeasureLarger>(remedy))
    return fmt::format(
        "use smaller blocks or split the loop, so that the grid has at least {} programs",
        context.gpu.multiprocessors);
  if (isAnyOf<MergeBlocks, EnlargeBlocks>(remedy))
    return "use a larger block" + orMoreWarps;
  if (isAnyOf<ShareLoopAmongLanes, GroupLikeWork>(remedy))
    return "choose a block size that the mask leaves fuller, or a lower num_warps";
  if (const auto *bounds = std::get_if<AllowRegisters>(&remedy))
    return fmt::format("raise maxnreg to {}, or lower num_warps", bounds->registers);
  if (const auto *bounds = std::get_if<LimitRegisters>(&remedy))
    return fmt::format("launch it with maxnreg={}, and see that it does not spill",
                       bounds->registers);
  return isAnyOf<GuardIndex>(remedy) ? "give it a mask, or correct the size or the strides"
                                     : textOf(remedy, context);
}

} // namespace warplint
