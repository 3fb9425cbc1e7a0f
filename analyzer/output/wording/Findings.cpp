#include "analyzer/output/wording/Findings.h"

#include "rules/Verdict.h"

#include <fmt/ranges.h>

namespace warplint {
namespace {

struct SymptomWords {
  std::string problem; // with the actual and the ideal
  std::string usualCause = {};
};

// "load of 'in'", with the instruction's own name
std::string fullNameOf(const Access &access) {
  return subjectName(instructionName(access.instruction, nameOf(access.operation)),
                     access.objectName());
}

SymptomWords wordsOfLaunch(Symptom symptom, const LaunchView &view, const Gpu &gpu) {
  const CachePrediction &caches = view.prediction.caches;
  const auto blocks = static_cast<double>(volumeOf(view.launch.grid));
  const std::string size = fmt::format(
      "{} of {}, for {} SMs", counted(blocks, "blocks"),
      counted(static_cast<double>(view.launch.warpsPerBlock()), "warps"), gpu.multiprocessors);
  if (symptom == Symptom::SmallBlocks)
    return {fmt::format("blocks of '{}' are small ({} of {})", view.kernel.name,
                        counted(blocks, "blocks"),
                        counted(static_cast<double>(volumeOf(view.launch.block)), "threads")),
            caches.duration.bottleneck() == Bottleneck::BlockStarts
                ? "the GPU cannot start them any faster"
                : "an SM has too few warps to run while others wait"};
  if (symptom == Symptom::RegisterCliff)
    return {fmt::format("registers limit '{}' to {} on an SM", view.kernel.name,
                        counted(static_cast<double>(caches.occupancy.blocksPerSm), "blocks")),
            fmt::format("ptxas gives each thread {}", caches.occupancy.registersPerThread)};
  if (symptom == Symptom::FewWarps)
    return {fmt::format("launch of '{}' has few warps ({})", view.kernel.name, size),
            "an SM has too few to run while others wait"};
  if (symptom == Symptom::IdleLanes)
    return {
        fmt::format("most lanes of '{}' are idle ({} of 32 active)", view.kernel.name,
                    perRequest(efficiencyOf(caches.demand, caches.duration, gpu).activeLanes, 1))};
  if (symptom == Symptom::TinyLaunch)
    return {
        fmt::format("launch of '{}' is too small to fill the GPU ({})", view.kernel.name, size),
        gpu.features.hasNsightCompute
            ? "a profiler's rates for it will be erratic, as other traffic outweighs its own"
            : "nvprof samples only some units, over several passes, so its rates will be erratic"};
  return {fmt::format("launch leaves {} of the GPU idle for {} ({})",
                      percentText(100 * (gpu.multiprocessors - blocks) / gpu.multiprocessors),
                      timeText(view.prediction.caches.duration.nanoseconds), size),
          gpu.features.hasNsightCompute
              ? "a block runs on one SM"
              : "a block runs on one SM, and nvprof samples only some, so its "
                "rates will be erratic too"};
}

SymptomWords wordsOf(const Finding &finding, const LaunchView &view, const Gpu &gpu) {
  const Subject &subject = finding.subject;
  if (subject.access == nullptr)
    return wordsOfLaunch(finding.symptom, view, gpu);
  const Access &access = *subject.access;
  const RequestCost &cost = subject.total.cost;
  const Traffic &traffic = subject.total.traffic;
  const CachePrediction &caches = view.prediction.caches;
  const std::string name = fullNameOf(access);
  const std::string array = access.objectName();
  const std::string figures = actualAndIdeal(cost, access.space, gpu);
  const std::string_view unit = transactionUnit(access.space, gpu.features.hasNsightCompute);
  const auto mean = [&](double total) { return perRequest(total, cost.requests); };
  const auto fromDram = [&](double wasted) {
    return fmt::format("{} from DRAM, ideal {}", bytesText(traffic.dramReadBytes),
                       bytesText(traffic.dramReadBytes - wasted));
  };
  switch (finding.symptom) {
  case Symptom::Uncoalesced: return {fmt::format("{} is uncoalesced ({})", name, figures)};
  case Symptom::BankConflicts:
    return {fmt::format("{} has {}-way bank conflicts ({})", name,
                        perRequest(cost.transactions, cost.transactions - cost.conflicts),
                        figures)};
  case Symptom::OffBoundary: return {fmt::format("{} is misaligned ({})", name, figures)};
  case Symptom::LanesWait:
    return {fmt::format("{} is contended ({})", name, figures),
            fmt::format("lanes of a warp update one element of '{}' in turn", array)};
  case Symptom::WarpsWait:
    return {fmt::format("{} is contended ({} updates to each line, ideal {})", name,
                        groupedCount(traffic.writesPerLine), groupedCount(caches.demand.blocks)),
            fmt::format("all warps update the same few elements of '{}'", array)};
  case Symptom::LocalArray: {
    const Object &object = view.kernel.objects[access.variable().value_or(0)];
    return {fmt::format("'{}' is in local memory ({} bytes a thread and {}, ideal 0)", object.name,
                        object.bytes.value_or(0), counted(cost.requests, "requests"))};
  }
  case Symptom::Spills:
    return {fmt::format("'{}' spills registers to local memory ({} {}, ideal 0)", view.kernel.name,
                        access.location == view.kernel.location ? "at least" : "about",
                        counted(cost.requests, "requests")),
            view.kernel.registers
                ? fmt::format("ptxas keeps it to {} registers", *view.kernel.registers)
                : fmt::format(
                      "its loop carries more values than the {} registers that a thread can have",
                      mostRegistersOf(view.kernel, gpu))};
  case Symptom::DivergentConstant:
    return {fmt::format("constant {} is divergent ({})", name, figures),
            "its index depends on threadIdx"};
  case Symptom::UnknownIndices: {
    const auto [best, worst] = subject.total.bounds.value_or(Bounds());
    return {fmt::format("{} depends on data ({} to {} {} per request, {} for random indices)", name,
                        mean(best), mean(worst), unit, mean(cost.transactions))};
  }
  case Symptom::ScatteredIndices:
    return {fmt::format("{} depends on data ({} {} per request for this data, {} at best)", name,
                        mean(cost.transactions), unit, mean(cost.ideal))};
  case Symptom::PartialSectors:
    return {fmt::format("{} writes sectors in part ({} of DRAM reads, ideal 0)", name,
                        bytesText(traffic.fillBytes))};
  case Symptom::Overfetch:
    return {fmt::format("{} overfetches ({})", name, fromDram(traffic.unusedBytes)),
            fmt::format("only part of each sector of '{}' is used", array)};
  case Symptom::ThrashesL1: {
    const bool isTexture = subject.total.path == Path::Texture;
    return {
        fmt::format("{} thrashes {} ({} sectors from L2, ideal {})", name,
                    isTexture ? "the texture cache" : "L1", groupedCount(traffic.l2Reads),
                    groupedCount(std::max(0.0, traffic.l2Reads - traffic.evictedSectors))),
        fmt::format(
            "the warps of an SM touch more than its {} between two uses of the same part of '{}'",
            bytesText(
                static_cast<double>(isTexture ? gpu.textureCacheBytes : caches.occupancy.l1Bytes)),
            array)};
  }
  case Symptom::ThrashesL2:
    return {fmt::format("{} thrashes L2 ({})", name, fromDram(traffic.refetchBytes)),
            fmt::format("more than L2's {} is touched between two uses of the same part of '{}'",
                        bytesText(static_cast<double>(gpu.l2Bytes)), array)};
  case Symptom::RepeatedReads:
    return {fmt::format("{} is repeated within a block ({} reads of each sector, ideal 1)", name,
                        perRequest(subject.readsOfEachSector(), 1)),
            fmt::format("the block's warps each read the same part of '{}'", array)};
  case Symptom::Narrow:
    return {fmt::format("{} is narrow ({} bytes per request, ideal at least 128)", name,
                        access.bytes * WarpSize),
            fmt::format("each thread moves {} of '{}' at a time", counted(access.bytes, "bytes"),
                        array)};
  case Symptom::SlowerPath:
    return {fmt::format("{} would be faster on the {} path ({} for the launch, there {})", name,
                        nameOfPath(CacheHint::ReadOnly, gpu), timeText(caches.duration.nanoseconds),
                        timeText(caches.duration.nanoseconds * (1 - finding.gain.value_or(0)))),
            "L1 moves a 128-byte line for each transaction, even on a hit, and the texture cache "
            "32 bytes"};
  case Symptom::Outside: return {name + " is outside its allocation"};
  case Symptom::MisalignedForWidth:
    return {fmt::format("{} is not aligned to its {} bytes", name, access.bytes)};
  case Symptom::SplitCopy:
    return {fmt::format("cp.async into '{}' splits sectors ({})", array, figures),
            "the two halves of a 32-byte sector are copied by lanes that are apart, or do not land "
            "in one sector"};
  case Symptom::RepeatedUpdates:
    return {fmt::format("{} goes to each element {} times", name,
                        groupedCount(finding.subject.writesOfEachElement()))};
  case Symptom::IdleGpu:
  case Symptom::SmallBlocks:
  case Symptom::FewWarps:
  case Symptom::RegisterCliff:
  case Symptom::IdleLanes:
  case Symptom::TinyLaunch: break;
  }
  return {};
}

std::string textOf(const Note &note, const CachePrediction &caches) {
  using enum Note::Kind;
  switch (note.kind) {
  case SavesLittle: return "not a warning, because it saves less than " + timeText(note.number);
  case GainIsOfAll:
    return fmt::format("that is the gain if all {} findings of this kind in the kernel are fixed",
                       note.count);
  case NotIfAssumed: return fmt::format("not a warning if {}", fmt::join(note.assumptions, "; "));
  case NotIfDataDiffers: return "not a warning if the data is different";
  case NotIfRegisters:
    return fmt::format(
        "not a warning if the kernel has {} registers; they are estimated, and --nvcc counts them",
        note.count);
  case NeverReached: return "not a warning, because the program never reaches this launch";
  case ValueWasGiven:
    return "not a warning, because a given value may not suit the source's allocations";
  case NoFixTried:
    return fmt::format("no fix was tried, as one run tries {} for each file; run it again",
                       note.count);
  case LayoutsPredicted:
    return fmt::format("analyzed again with each layout that is advised here, the launch takes {} "
                       "in place of {}{}",
                       timeText(note.number), timeText(caches.duration.nanoseconds),
                       note.count < caches.occupancy.blocksPerSm
                           ? fmt::format(", with {} for each SM",
                                         counted(static_cast<double>(note.count), "blocks"))
                           : "");
  case PaddingTakesRoom:
    return fmt::format("padding would leave room for {} on an SM, and this for {}",
                       counted(note.number, "blocks"), note.count);
  }
  return "";
}

void addGain(double gain, bool isPredicted, const Duration &duration, Diagnostic &words) {
  const auto [least, most] = rangeAround(gain, duration);
  words.gain = inThousandths(gain);
  words.savedNanoseconds = std::round(gain * duration.nanoseconds);
  if (!isPredicted)
    words.gainRange = {inThousandths(least), inThousandths(most)};
  words.message += gain < 0.01
                       ? " (saves under 1% of the kernel's time)"
                       : fmt::format(" (the kernel would take {} {} instead of {}, {:.0f}% less)",
                                     isPredicted ? "about" : "roughly",
                                     timeText((1 - gain) * duration.nanoseconds),
                                     timeText(duration.nanoseconds), std::min(99.0, 100 * gain));
}

} // namespace

Diagnostic diagnosticOf(const Finding &finding, const LaunchView &view, const Gpu &gpu) {
  const WordingContext context{view, gpu, finding.subject};
  const Access *access = finding.subject.access;
  const auto [problem, usualCause] = wordsOf(finding, view, gpu);
  const bool isTritons = view.kernel.language == Language::Triton;
  Diagnostic words{.rule = std::string(finding.rule->name),
                   .severity = finding.severity,
                   .location = finding.location,
                   .kernel = view.kernel.name,
                   .gpu = gpu.name,
                   .basis = finding.basis,
                   .assumptions = view.launch.assumptions,
                   .subject = access != nullptr ? subjectName(*access) : "",
                   .problem = problem,
                   .remedy = isTritons ? textForTriton(finding.remedy, context)
                                       : textOf(finding.remedy, context),
                   .instruction = access != nullptr ? access->location : finding.location,
                   .calls = access != nullptr ? access->inlined.calls : std::vector<Call>(),
                   .lines = finding.lines};
  for (const auto [index, other] : llvm::enumerate(finding.alike))
    words.problem += (index == 0 ? ", like the " : " and the ") + fullNameOf(*other);
  words.message = fmt::format("{}: {}; {}", words.problem,
                              std::holds_alternative<cause::Usual>(finding.cause) ? usualCause
                              : isTritons ? textForTriton(finding.cause, context)
                                          : textOf(finding.cause, context),
                              words.remedy);
  if (finding.gain)
    addGain(*finding.gain, finding.isGainPredicted, view.prediction.caches.duration, words);
  for (const Note &note : finding.notes)
    words.notes.push_back(textOf(note, view.prediction.caches));
  std::set<Alias> aliases;
  for (const auto &[place, known] : finding.aliases)
    aliases.insert({place, subjectName(*known)});
  aliases.erase({words.location, words.subject});
  words.aliases.assign(aliases.begin(), aliases.end());
  for (const SourceAccess *source : finding.subject.sources)
    words.accesses.push_back(source - view.prediction.accesses.data());
  return words;
}

std::string actualAndIdeal(const RequestCost &cost, Space space, const Gpu &gpu) {
  return fmt::format("{} per request, ideal {}",
                     counted(cost.transactions / cost.requests,
                             transactionUnit(space, gpu.features.hasNsightCompute)),
                     perRequest(cost.ideal, cost.requests));
}

} // namespace warplint
