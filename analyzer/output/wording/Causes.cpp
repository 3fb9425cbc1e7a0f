#include "analyzer/output/wording/Findings.h"
#include "models/expr/Print.h"

#include <fmt/ranges.h>

namespace warplint {
namespace {

using namespace cause;

std::string textOf(const LaneStep &step) {
  if (!step.alongX)
    return fmt::format("neighbouring lanes are {} bytes apart", step.bytes);
  if (step.isInElements)
    return fmt::format("threadIdx.x steps by {} elements ({} bytes)", toString(*step.alongX),
                       step.bytes);
  return fmt::format("threadIdx.x steps by {} bytes{}", toString(*step.alongX),
                     step.alongX->isConstant() ? "" : fmt::format(" ({})", step.bytes));
}

struct CauseWords : WordingContext {
  std::string operator()(Usual) const { return ""; }
  std::string operator()(Dense) const { return "the lanes use consecutive elements"; }
  std::string operator()(Scattered) const { return "the lanes are scattered"; }
  std::string operator()(FragmentRows) const {
    return "each instruction for a fragment takes a short piece of several rows";
  }
  std::string operator()(cause::IdleLanes lanes) const {
    return fmt::format("only {} of 32 lanes take part, with gaps between them", lanes.active);
  }
  std::string operator()(NarrowBlock block) const {
    const uint64_t width = view.launch.block[0];
    return fmt::format("blockDim.x is {}, so a warp spans {} rows of {} bytes", width,
                       ceilDiv(WarpSize, width), width * block.elementBytes);
  }
  std::string operator()(const Strided &lanes) const { return textOf(lanes.step); }
  std::string operator()(const SwappedAxes &axes) const {
    return textOf(axes.step) + " and threadIdx.y by one";
  }
  std::string operator()(const ChunkPerThread &chunks) const {
    return fmt::format("each thread has a chunk of its own, as {} and {} walks within it",
                       textOf(chunks.step),
                       chunks.isUnrolled         ? "an unrolled loop"
                       : chunks.variable.empty() ? "a loop"
                                                 : "the loop over " + chunks.variable);
  }
  std::string operator()(const ArrayOfStructures &element) const {
    return fmt::format(
        "'{}' is an array of {}-byte {} structures, and a request takes one field of each", array(),
        element.bytes, element.structure);
  }
  std::string operator()(StartsPastBoundary start) const {
    return fmt::format("a warp starts {} bytes past a {}-byte boundary of '{}'", start.bytes,
                       start.boundary, array());
  }
  std::string operator()(FillsPart part) const {
    return fmt::format("it fills {:g} of each 32 bytes of '{}', and L2 must read the rest",
                       part.bytesOfSector, array());
  }
  std::string operator()(WholeGroups) const {
    return fmt::format(
        "a miss brings whole groups of sectors of '{}', and {} of them are never asked for",
        array(), bytesText(subject.total.traffic.overfetchBytes));
  }
  std::string operator()(BypassesL1) const {
    return "plain loads bypass L1 on this GPU, so all reuse goes to L2";
  }
  std::string operator()(SameBank) const {
    return "several lanes want different words of one bank";
  }
  std::string operator()(FragmentBanks) const {
    return "the rows of the fragment begin in the same banks";
  }
  std::string operator()(MatrixBanks rows) const {
    return rows.strideBytes
               ? fmt::format("the 8 rows of a matrix are {} bytes apart", *rows.strideBytes)
               : "rows of one matrix lie in the same banks";
  }
  std::string operator()(const ChangingDistance &distance) const {
    return "the distance between lanes changes with " + distance.variable;
  }
  std::string operator()(const VariableIndex &index) const {
    constexpr size_t LongestShown = 40;
    const std::string text = index.value ? toString(*index.value) : "";
    return text.empty() || text.size() > LongestShown ? "its index is not a constant"
                                                      : "its index depends on " + text;
  }
  std::string operator()(const LoadedIndex &index) const {
    return subject.access->space == Space::Constant
               ? "its index is data that differs from lane to lane"
               : "its index comes from " + (index.load.empty() ? "loaded data" : index.load);
  }
  std::string operator()(CopiedParameter) const {
    return "the kernel changes this parameter or takes its address, so each thread copies it";
  }
  std::string operator()(CopiedInitializer) const {
    return "each thread fills its own copy of this table";
  }
  std::string operator()(SameInLoop same) const {
    return "its address is the same in each iteration of " + nameOfLoop(same.loop);
  }
  std::string operator()(SameAlongAxis same) const {
    return fmt::format("its address does not depend on threadIdx.{}", "xyz"[same.axis]);
  }
  std::string operator()(SmallTarget target) const {
    return fmt::format("all blocks update the same {}",
                       bytesText(static_cast<double>(target.bytes)));
  }
  std::string operator()(FewLanesInLoop few) const {
    return fmt::format("{} runs with {} of a warp, and takes as long as with 32",
                       nameOfLoop(few.loop), counted(few.lanes, "lanes"));
  }
  std::string operator()(const FirstFault &fault) const { return warplint::textOf(fault); }
};

} // namespace

std::string WordingContext::nameOfLoop(size_t index) const {
  const Loop &loop = view.kernel.loops[index];
  return fmt::format("the loop {}at line {}",
                     loop.variable ? "over " + loop.variable->name + " " : "", loop.location.line);
}

std::string textOf(const FirstFault &fault) {
  return fmt::format("thread ({}) of block ({}) is at byte {}{}", fmt::join(fault.thread, ","),
                     fmt::join(fault.block, ","), fault.offset,
                     fault.allocationBytes ? fmt::format(" of {}", *fault.allocationBytes) : "");
}

std::string textOf(const Cause &cause, const WordingContext &context) {
  return std::visit(CauseWords{context}, cause);
}

} // namespace warplint
