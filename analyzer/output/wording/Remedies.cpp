#include "analyzer/output/wording/Findings.h"
#include "rules/Diagnosis.h"
#include "rules/IndexCode.h"
#include "rules/LayoutSearch.h"
#include "rules/Rewrites.h"

#include <fmt/ranges.h>

namespace warplint {
namespace {

using namespace remedy;

struct RemedyWords : WordingContext {
  std::string operator()(Reorder lanes) const {
    switch (lanes.by) {
    case Reorder::By::Neighbours: return "let neighbouring threads use neighbouring elements";
    case Reorder::By::Consecutive: return "let threadIdx.x walk consecutive elements";
    case Reorder::By::Packing: return "pack the elements that are used";
    case Reorder::By::Fields: return "give each field an array of its own";
    case Reorder::By::SharedChunks:
      return "let a warp share each chunk, with threadIdx.x on consecutive elements";
    case Reorder::By::Transposing:
      return "each iteration needs the one before, so store the array transposed";
    case Reorder::By::SharedFragment: break;
    }
    return subject.access->writes()
               ? "store it to shared memory, and copy whole rows from there"
               : "copy whole rows to shared memory, and load the fragment from there";
  }
  std::string operator()(WidenBlock) const { return "make the block 32 threads wide"; }
  std::string operator()(SwapAxes) const { return "swap the roles of x and y"; }
  std::string operator()(TransposeThroughTile) const {
    return "transpose through a tile in shared memory";
  }
  std::string operator()(const WarpPerChunk & /*warps*/) const {
    return "launch a warp for each chunk, with threadIdx.x on consecutive elements";
  }
  std::string operator()(AlignRows rows) const {
    return fmt::format("pad the offset and the rows to multiples of {} bytes", rows.boundary);
  }
  std::string operator()(WidenAccesses wide) const {
    return fmt::format("let each thread move {} elements as one {}-byte vector",
                       WidenAccesses::Elements, WidenAccesses::Elements * wide.elementBytes);
  }
  std::string operator()(FillSectors) const {
    return "pack the elements that are written, or write whole sectors";
  }
  std::string operator()(StoreSideBySide) const {
    return "store the elements that are used side by side";
  }
  std::string operator()(RenumberLanes lanes) const {
    return fmt::format("let the {}lanes use consecutive elements",
                       lanes.areSomeIdle ? "active " : "");
  }
  std::string operator()(ChangeLayout layout) const {
    switch (layout.by) {
    case ChangeLayout::By::Swizzle: return "swizzle the index";
    case ChangeLayout::By::CheapSwizzle:
      return "swizzle the index, if that takes little arithmetic";
    case ChangeLayout::By::FragmentPitch: return "pad the rows, and give wmma the new pitch";
    case ChangeLayout::By::MatrixPieces:
      return "swizzle the rows' 16-byte pieces, or pad each row by one";
    case ChangeLayout::By::Either: break;
    }
    return layout.paddedRowBytes > 0 ? fmt::format("pad each row to {} bytes, or swizzle the index",
                                                   layout.paddedRowBytes)
                                     : "pad the rows or swizzle the index";
  }
  std::string operator()(const LayOut &part) const {
    const Kernel &kernel = view.kernel;
    const SharedLayout &layout = part.layout;
    const Object &object = kernel.objects[part.object];
    const std::string scope =
        part.isWholeArray ? fmt::format("'{}'", object.name)
                          : fmt::format("'{}' from line {} to line {}", object.name,
                                        kernel.accesses[part.accesses.front()].location.line,
                                        kernel.accesses[part.accesses.back()].location.line);
    if (!layout.isSwizzle()) {
      const bool isInElements = object.elementBytes > 1 &&
                                layout.padBytes % object.elementBytes == 0 &&
                                layout.rowBytes % object.elementBytes == 0;
      const uint64_t unit = isInElements ? object.elementBytes : 1;
      if (!hasRows(*subject.access, kernel))
        return fmt::format("leave {} of {} unused after each {}",
                           counted(static_cast<double>(layout.padBytes) / static_cast<double>(unit),
                                   isInElements ? "elements" : "bytes"),
                           scope, layout.rowBytes / unit);
      return fmt::format(
          "pad each row of {} from {} to {} {}{}", scope, layout.rowBytes / unit,
          (layout.rowBytes + layout.padBytes) / unit, isInElements ? "elements" : "bytes",
          hasAny<payload::FragmentPart>(part.accesses, kernel) ? ", and give wmma that pitch" : "");
    }
    const Indexing indexing = indexingFor(*subject.access, object, layout, kernel);
    return fmt::format(
        "{}swizzle every access to {}, in rows of {}, as in {}",
        hasAny<payload::BulkCopy>(part.accesses, kernel)
            ? fmt::format(
                  "give its tensor map CU_TENSOR_MAP_SWIZZLE_{}B, align it to {} bytes, and ",
                  layout.rowBytes, 8 * layout.rowBytes)
            : "",
        scope, indexing.rowElements, swizzledColumn(indexing, layout).value_or(""));
  }
  std::string operator()(PairCopies) const {
    return "let neighbouring lanes copy neighbouring pieces, and swizzle the rows by XOR, not by "
           "padding or turning them";
  }
  std::string operator()(ReduceFirst sum) const {
    return sum.isInBlock ? "add up within the block first, and let one thread update"
                         : "add up with shuffles first, and let one lane update";
  }
  std::string operator()(KeepOnChip local) const {
    switch (local.by) {
    case KeepOnChip::By::GridConstant: return "declare it const __grid_constant__";
    case KeepOnChip::By::Static: return "declare it static const";
    case KeepOnChip::By::FewerValues:
      return "hold fewer values at once, as with a smaller tile for each thread";
    case KeepOnChip::By::ConstantIndices: break;
    }
    return "index it by constants in unrolled loops, or move it to shared memory";
  }
  std::string operator()(AllowRegisters bounds) const {
    return fmt::format("loosen __launch_bounds__ or -maxrregcount, to allow {}", bounds.registers);
  }
  std::string operator()(LimitRegisters bounds) const {
    return fmt::format("ask for {} with __launch_bounds__({}, {}), and see that it does not spill",
                       bounds.registers, volumeOf(view.launch.block), bounds.blocks);
  }
  std::string operator()(const LeaveConstantMemory &table) const {
    return fmt::format("keep '{}' in global or shared memory", table.array);
  }
  std::string operator()(TileForL1) const {
    return "work on smaller tiles, or stage them in shared memory";
  }
  std::string operator()(TileForL2) const {
    return "work on tiles that fit, and finish with each before the next";
  }
  std::string operator()(StageInShared) const { return "load a tile into shared memory once"; }
  std::string operator()(const TakeReadOnlyPath &path) const {
    return gpu.features.hasReadOnlyPath
               ? fmt::format("declare '{}' const __restrict__, or read it with __ldg", path.array)
               : fmt::format("read '{}' through a texture", path.array);
  }
  std::string operator()(DivideWork work) const {
    return work.hasLoop
               ? fmt::format("divide the work among at least {} blocks", gpu.multiprocessors)
               : "divide each thread's work among several, if it can be divided";
  }
  std::string operator()(SplitBlocks split) const {
    return fmt::format("launch {} times the blocks, of {} threads each", split.parts,
                       WarpSize * view.launch.warpsPerBlock() / split.parts);
  }
  std::string operator()(MoveAsVector) const {
    return fmt::format("let each thread {} its adjacent elements as vectors, such as float4",
                       subject.access->writes() ? "store" : "load");
  }
  std::string operator()(const InterleaveTables &tables) const {
    std::vector<std::string> names;
    names.reserve(tables.loads.size());
    for (const size_t load : tables.loads)
      names.push_back("'" + view.kernel.accesses[load].objectName() + "'");
    return fmt::format("make {} one array of structures, as one index reads them all",
                       fmt::join(names, ", "));
  }
  std::string operator()(SumInRegister) const {
    return subject.access->isAtomic() ? "add up in a register, and make one atomic after the loop"
           : subject.access->addsToOld
               ? "keep the sum in a register, and store it once after the loop"
               : "keep the value in a register, and store it once after the loop";
  }
  std::string operator()(SumAlongAxis sum) const {
    return fmt::format(
        "let one thread add the {} terms of threadIdx.{} in a loop, and make one atomic",
        view.launch.block[sum.axis], "xyz"[sum.axis]);
  }
  std::string operator()(UpdateOwnCopy) const {
    return "update a copy in shared memory, in blocks that loop over the input, and add it at the "
           "end";
  }
  std::string operator()(ShareLoopAmongBlocks shared) const {
    const Sharing sharing = sharingOf(shared.loop, view.kernel);
    return fmt::format("divide {} among {} times the blocks, {}", nameOfLoop(shared.loop),
                       shared.parts,
                       sharing == Sharing::Freely ? "as its iterations are independent"
                                                  : "and add their sums with atomics");
  }
  std::string operator()(MergeBlocks merge) const {
    Dim3 block = view.launch.block;
    block[merge.axis] *= merge.factor;
    return fmt::format("launch 1/{} of the blocks, of {} threads each", merge.factor,
                       dimensions(block));
  }
  std::string operator()(EnlargeBlocks larger) const {
    return fmt::format("launch the same grid with blocks of {} threads",
                       view.launch.block[0] * larger.factor);
  }
  std::string operator()(ShareLoopAmongLanes shared) const {
    return fmt::format("let the lanes share its iterations{}",
                       view.kernel.loops[shared.loop].carries == Carries::Sums
                           ? ", and add their sums with shuffles"
                           : ", which are independent");
  }
  std::string operator()(GroupLikeWork) const {
    return "group the long items, so that the lanes of a warp have about as much work each";
  }
  std::string operator()(OrderData order) const {
    switch (order.use) {
    case OrderData::For::Table:
      return subject.access->space == Space::Shared
                 ? "if the table is tiny, give each lane a copy in its own bank"
                 : "keep this small table in shared memory";
    case OrderData::For::Search:
      return "sort the queries, so that the lanes of a warp search alike";
    case OrderData::For::Gather: break;
    }
    return "order the data so that neighbouring threads get neighbouring indices";
  }
  std::string operator()(GuardIndex) const { return "guard the index, or allocate more"; }
  std::string operator()(AlignOffset) const { return "align the offset, or use a narrower type"; }
  std::string operator()(MeasureLarger) const {
    return fmt::format("launch at least {} blocks before you measure", gpu.multiprocessors);
  }
};

} // namespace

std::string textOf(const Remedy &remedy, const WordingContext &context) {
  return std::visit(RemedyWords{context}, remedy);
}

} // namespace warplint
