#include "analyzer/output/wording/AccessText.h"

#include "analyzer/support/Figures.h"

#include <fmt/format.h>

namespace warplint {
namespace {

std::string textOf(const Reason &reason, const Kernel &kernel) {
  const auto &[why, name, number, loopIndex] = reason;
  const auto loop = [&] {
    return fmt::format("the loop at line {}", kernel.loops[loopIndex].location.line);
  };
  switch (why) {
  case Why::None: break;
  case Why::EitherSpace: return "its pointer may lead to either of two memory spaces";
  case Why::PointerToVariable:
    return "its pointer is read from an array that holds pointers to shared or local memory";
  case Why::BlockOperation: return "it is a memcpy or memset of a variable or very large size";
  case Why::UnknownInstruction: return "the instruction " + name + " is not modelled";
  case Why::UnknownPtxInstruction: return "the PTX instruction " + name + " is not modelled";
  case Why::UnreadablePtx: return "its inline PTX cannot be read, at " + name;
  case Why::BranchOutOfPtx: return "its inline PTX branches to another asm statement";
  case Why::UnknownLookup: return "this kind of texture lookup is not modelled";
  case Why::UnknownFragment: return "this shape of fragment is not modelled";
  case Why::LibraryPointer: return "what " + name + " does through its pointer is not modelled";
  case Why::LibraryTable: return name + " reads a table of coefficients for some arguments";
  case Why::IndirectCall: return "it is an indirect or virtual call whose target is not known";
  case Why::RecursiveCall:
    return "the recursive call to '" + name + "' may go deeper than is followed";
  case Why::CallStack:
    return "the registers that a recursive or indirect call saves are not counted";
  case Why::LargeCall: return "the call to '" + name + "' is too large to follow";
  case Why::MissingBody: return "it calls '" + name + "', whose body is missing or has errors";
  case Why::Heap: return "the heap's own traffic in " + name + " is not modelled";
  case Why::DeviceLaunch: return "it launches a kernel, whose traffic is not counted here";
  case Why::ComputedGoto: return "it has a computed goto";
  case Why::DeepLoops: return fmt::format("its loops nest more than {} deep", number);
  case Why::ManyAccesses: return fmt::format("it has more than {} accesses", number);
  case Why::ManyConditions: return fmt::format("it runs under more than {} conditions", number);
  case Why::TensorMapChanges: return "the kernel may change its tensor map";
  case Why::TensorMapUntraced:
    return "its tensor map cannot be traced to one call of cuTensorMapEncodeTiled";
  case Why::TileSizeVaries: return "it is a bulk copy whose size varies";
  case Why::TileTooLarge: return "its tile is larger than shared memory";
  case Why::OpaqueAddress: return "the address depends on " + name + ", which is not modelled";
  case Why::EndlessLoop: return "it is in a loop that never ends";
  case Why::LongLoop: return "a loop that has no closed form runs too long to follow step by step";
  case Why::Unbound: return "an expression was not bound to its launch";
  case Why::TwoSpaces: return "one instruction serves two memory spaces here";
  case Why::RemoteAtomic: return "lanes on one word of another block's memory may take turns";
  case Why::AfterCall: return "lanes that part in a recursive or indirect call may not rejoin";
  case Why::LeavesLoop:
    return "lanes that leave the loop here in different iterations are taken to wait for each "
           "other";
  case Why::SharedTableReading:
    return "nvcc may share one reading of libdevice's table among calls";
  case Why::StoredValueKept: return "nvcc may keep the value that was stored or loaded here";
  case Why::Hoisted: return "the compiler may hoist it out of its loop";
  case Why::CarriedOver: return "nvcc may keep its value from an earlier iteration";
  case Why::Speculated: return "nvcc is taken to run it ahead of its test";
  case Why::UnevenStructure:
    return "nvcc may move this structure's fields and padding in other pieces";
  case Why::UnchangedFields:
    return "nvcc may leave out the fields of this structure that do not change";
  case Why::LeftInLoop: return "nvcc may leave it in its loop, to save registers";
  case Why::KeptInArms: return "nvcc may keep it apart in each arm of its branch";
  case Why::Sunk: return "the compiler may move it behind the test that follows";
  case Why::LoadedForRemainder:
    return "nvcc may load it again for the remainder of an unrolled loop";
  case Why::CopiedToStack:
    return "nvcc may read this array from constant memory, or copy it to each thread's stack";
  case Why::NarrowAtomic: return "ptxas makes a compare-and-swap loop of a 16-bit atomic";
  case Why::Rematerialized:
    return "short of registers, ptxas may load it again in place of keeping it";
  case Why::CompilersDiffer:
    return "nvcc's PTX has other accesses than the source suggests, and ptxas may change them "
           "again";
  case Why::OutOfStep:
    return "its lanes end the loop apart, and nvcc's unrolling may put them out of step";
  case Why::Local: return "ptxas decides what stays in local memory";
  case Why::KernelChangesData:
    return "the kernel changes " + name + ", which is taken as it was at the start";
  case Why::DataChangesBetweenLaunches:
    return name + " changes from launch to launch, and is taken as the first finds it";
  case Why::DataIsOneDraw: return name + " is random, and one draw stands for all";
  case Why::DataFromAssumptions: return name + " is filled from values that are assumed";
  case Why::DataRecorded: return name + " is as it was recorded";
  case Why::DataSampled:
    return fmt::format("{} is as a recorded sample of {} shows it", name,
                       bytesText(static_cast<double>(number)));
  case Why::LoopEndsOnData: return loop() + " ends on data; counted as if it never ended early";
  case Why::LoopEndsOnDataAlone: return loop() + " ends on data; counted as one iteration";
  case Why::LoopCoversTiles:
    return fmt::format("{} ends on data; counted as {} iterations, which write each tile once",
                       loop(), number);
  case Why::SwapLoop:
    return fmt::format(
        "{} repeats a compare-and-swap that other threads contend for; counted as {} attempts",
        loop(), number);
  case Why::CallOnData:
    return "data decides on a recursive or indirect call; counted as if it were not made";
  case Why::GuardOnData: return "it runs under a condition on data; counted as if that always held";
  case Why::GuardOnOneValue:
    return fmt::format("it runs where data has one value; counted as if 1 lane in {} had it",
                       number);
  case Why::LoadedPointer: return "its pointer is loaded from memory; taken to start an allocation";
  case Why::Segments:
    return fmt::format("the segments that {} marks are taken to hold {} elements each", name,
                       number);
  case Why::UnknownTexture:
    return fmt::format("its resource is not in the source; taken to hold {}-byte texels", number);
  case Why::BoxOnData: return "its coordinates depend on data; taken to be those of a whole box";
  case Why::RandomData: return "its data is random; expected for that distribution";
  case Why::AddressOnData: return "the address depends on data; expected for random indices";
  case Why::AlignmentOnData: return "the alignment depends on data; averaged over all alignments";
  case Why::Sampled: return "no closed form; sampled";
  case Why::SampledOnData: return "sampled on its data";
  case Why::SampledCopy: return "how the two ends of this cp.async line up is sampled";
  case Why::Filtered: return "filtering also reads neighbouring texels, which are not counted";
  case Why::BoxAtEdge: return "a box that reaches past the edge of its tensor is counted whole";
  case Why::Retries: return "a compare-and-swap loop; other warps can add retries";
  case Why::FragmentsOfLaterGpus: return "the instructions for a fragment are those of later GPUs";
  case Why::AtomicsOfLaterGpus: return "the rules for atomics are those of later GPUs";
  case Why::PrefetchHint:
    return fmt::format(
        "its hint to prefetch {} bytes into L2 is not modelled, so DRAM may deliver more", number);
  case Why::SpillsCounted: return "a spill of ptxas's, taken to run whenever its line does";
  case Why::SpillsEstimated:
    return "its loop carries more values than there are registers; --nvcc counts the spills";
  case Why::HalfOfRow: return "conflicts depend on which half of a 256-byte row the lanes start in";
  case Why::ExecutedSample:
    return fmt::format("from running {} of its blocks", groupedCount(static_cast<double>(number)));
  case Why::ExecutedFirstWarps:
    return "a whole block is too long to run, so its first warp stands for the others";
  case Why::ExecutedWhole:
    return number == 1 ? "from running its one block"
                       : fmt::format("from running all {} blocks",
                                     groupedCount(static_cast<double>(number)));
  case Why::IterationsExecuted:
    return fmt::format("{} is counted from running {} of the blocks", loop(),
                       groupedCount(static_cast<double>(number)));
  case Why::OrderOfThreads: return "the GPU's threads may get to their data in another order";
  case Why::DataFromRepeatedLaunch:
    return name + " is as the first of several launches of an earlier kernel leaves it";
  case Why::ExecutionTooLong:
    return fmt::format("a block did not end within {} operations, which --execution-budget raises",
                       groupedCount(static_cast<double>(number)));
  case Why::BarrierNeverReached: return "when it was run, some threads never got to a barrier";
  }
  return "";
}

} // namespace

std::string textOf(const std::vector<Reason> &reasons, const Kernel &kernel) {
  std::string text;
  for (const Reason &reason : reasons)
    text += (text.empty() ? "" : "; ") + textOf(reason, kernel);
  return text;
}

} // namespace warplint
