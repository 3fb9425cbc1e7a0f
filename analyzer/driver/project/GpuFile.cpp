#include "analyzer/driver/project/GpuFile.h"

#include "analyzer/support/storage/Yaml.h"
#include "models/base/Fields.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace warplint {
namespace {

using llvm::StringRef;
using llvm::yaml::IO;

StringRef checkBase(const std::string &name) {
  return findGpu(name) ? "" : "no such GPU; `warplint gpus` lists them";
}
template <class Number, unsigned Least, unsigned Most> StringRef checkRange(const Number &number) {
  static const std::string Mistake = fmt::format("it must be from {} to {}", Least, Most);
  return number >= Least && number <= Most ? StringRef() : Mistake;
}
constexpr auto CheckCount = checkRange<unsigned, 1, 1 << 20>;
constexpr auto CheckShare = checkRange<double, 0, 1>;
StringRef checkSize(const unsigned &size) {
  return size <= 1 << 20 ? "" : "it must be at most 1048576";
}
StringRef checkRate(const double &rate) {
  return rate > 0 && rate < 1e9 ? "" : "it must be above 0";
}
StringRef checkPartitions(const unsigned &count) {
  return count == 1 || count == 2 ? "" : "it must be 1 or 2";
}
StringRef checkFetch(const unsigned &bytes) {
  return bytes == 32 || bytes == 64 || bytes == 128 ? "" : "it must be 32, 64 or 128";
}
StringRef checkCapability(const double &number) {
  return number >= 1 && number < 100 ? "" : "it must be a number such as 8.6";
}

StringRef checkEfficiency(const double &share) {
  return share > 0 && share <= 1 ? "" : "it must be above 0 and at most 1";
}
StringRef checkAmount(const double &amount) {
  return amount >= 0 && amount < 1e9 ? "" : "it must be 0 or more";
}

struct GpuFile {
  FormatVersion version;
  Gpu gpu;
};

template <auto Check, class Read, class Field>
void readField(IO &io, const char *key, Field &field, double unit = 1) {
  std::optional<Checked<Read, Check>> read;
  io.mapOptional(key, read);
  if (read)
    field = static_cast<Field>(read->value * unit + (std::is_integral_v<Field> ? 0.5 : 0));
}

// A key under `calibration`, and the constant that it overrides.
template <auto Check, class Constant> auto key(const char *name, Constant &constant) {
  return [name, &constant](IO &io) { readField<Check, Constant>(io, name, constant); };
}

auto fadeKey(const char *name, Fade &fade) {
  return [name, &fade](IO &io) { io.mapOptional(name, fade); };
}

struct Section {
  std::function<void(IO &)> read;
};

template <class Constants, class... Keys>
void readSection(IO &io, const char *name, Constants & /*constants*/, Keys... keys) {
  static_assert(sizeof...(Keys) == fieldCount<Constants>(), "each constant needs a key");
  Section section{[&](IO &within) { (keys(within), ...); }};
  io.mapOptional(name, section);
}

template <class Choice>
void readChoices(IO &io, Choice &choice, std::initializer_list<const char *> names) {
  for (const auto [index, name] : llvm::enumerate(names))
    io.enumCase(choice, name, static_cast<Choice>(index));
}

} // namespace
} // namespace warplint

template <> struct llvm::yaml::ScalarEnumerationTraits<warplint::Coalescing> {
  static void enumeration(IO &io, warplint::Coalescing &rule) {
    warplint::readChoices(io, rule, {"in-order", "segments", "lines", "lane-groups", "sectors"});
  }
};

template <> struct llvm::yaml::ScalarEnumerationTraits<warplint::Banks> {
  static void enumeration(IO &io, warplint::Banks &rule) {
    warplint::readChoices(io, rule, {"half-warp", "fermi", "kepler", "maxwell", "paired-lanes"});
  }
};

template <> struct llvm::yaml::ScalarEnumerationTraits<warplint::Caching> {
  static void enumeration(IO &io, warplint::Caching &rule) {
    warplint::readChoices(io, rule, {"never", "on-request", "by-default"});
  }
};

template <> struct llvm::yaml::MappingTraits<warplint::Section> {
  static void mapping(IO &io, warplint::Section &section) { section.read(io); }
};

template <> struct llvm::yaml::MappingTraits<warplint::Fade> {
  static void mapping(IO &io, warplint::Fade &fade) {
    warplint::readField<warplint::checkAmount, double>(io, "start", fade.start);
    warplint::readField<warplint::checkAmount, double>(io, "end", fade.end);
  }

  static std::string validate(IO & /*io*/, warplint::Fade &fade) {
    return fade.start < fade.end ? "" : "start must be below end";
  }
};

template <> struct llvm::yaml::MappingTraits<warplint::Calibration> {
  static void mapping(IO &io, warplint::Calibration &calibration) {
    using namespace warplint;
    auto &[occupancy, schedule, l1, l2, footprint, latency, time, run] = calibration;
    readSection(io, "occupancy", occupancy,
                key<checkSize>("spare_registers", occupancy.spareRegisters),
                key<CheckCount>("fewest_registers", occupancy.fewestRegisters),
                key<checkAmount>("register_error", occupancy.registerError),
                key<checkAmount>("carve_out_headroom", occupancy.carveOutHeadroom),
                key<checkSize>("headroom_bytes_per_block", occupancy.headroomBytesPerBlock),
                key<checkSize>("most_bytes_with_headroom", occupancy.mostBytesWithHeadroom));
    readSection(io, "schedule", schedule,
                key<CheckCount>("bytes_in_flight", schedule.bytesInFlight),
                key<CheckCount>("most_iterations_at_once", schedule.mostIterationsAtOnce),
                key<CheckShare>("dealt_in_turn_share", schedule.dealtInTurnShare),
                key<checkAmount>("saved_by_unrolling", schedule.savedByUnrolling),
                key<CheckCount>("odds_against_equality", schedule.oddsAgainstEquality));
    readSection(io, "l1", l1, fadeKey("capacity", l1.capacity),
                key<checkSize>("store_buffer_lines", l1.storeBufferLines),
                fadeKey("narrow_store_merging", l1.narrowStoreMerging),
                fadeKey("wide_store_merging", l1.wideStoreMerging));
    readSection(io, "l2", l2, fadeKey("capacity", l2.capacity),
                fadeKey("written_lines", l2.writtenLines), fadeKey("dirty_lines", l2.dirtyLines),
                key<CheckShare>("most_dirty", l2.mostDirty),
                fadeKey("partial_sectors", l2.partialSectors),
                key<CheckShare>("piecemeal_share", l2.piecemealShare),
                key<CheckShare>("misses_per_fill", l2.missesPerFill),
                key<CheckShare>("fills_left_dirty", l2.fillsLeftDirty),
                key<CheckShare>("merged_read_share", l2.mergedReadShare),
                fadeKey("merging_blocks", l2.mergingBlocks),
                key<checkAmount>("requests_before_drift", l2.requestsBeforeDrift),
                key<checkRate>("blocks_in_step_per_sm", l2.blocksInStepPerSm),
                key<checkRate>("lines_on_busiest_slice", l2.linesOnBusiestSlice),
                key<checkAmount>("whole_lines_tolerance", l2.wholeLinesTolerance),
                key<CheckShare>("sampling_error", l2.samplingError));
    readSection(io, "footprint", footprint,
                key<CheckShare>("minor_gather_share", footprint.minorGatherShare),
                key<CheckShare>("nearly_full_share", footprint.nearlyFullShare),
                key<CheckShare>("nearly_all_share", footprint.nearlyAllShare));
    readSection(io, "latency", latency, key<checkAmount>("arithmetic", latency.arithmetic),
                key<checkAmount>("doubles", latency.doubles),
                key<checkAmount>("conversion", latency.conversion),
                key<checkAmount>("shuffle", latency.shuffle),
                key<checkAmount>("barrier", latency.barrier),
                key<checkAmount>("branch", latency.branch),
                key<checkAmount>("shared_load", latency.sharedLoad),
                key<checkAmount>("heap_call", latency.heapCall),
                key<checkAmount>("heap_turn", latency.heapTurn),
                key<checkAmount>("sequence_factor", latency.sequenceFactor));
    readSection(
        io, "time", time, key<checkRate>("measured_ghz", time.measuredGigahertz),
        key<checkRate>("measured_sms", time.measuredSms),
        key<checkAmount>("launch_ns", time.launchOverhead),
        key<checkAmount>("block_start_ns", time.blockStart),
        key<checkAmount>("block_turnaround_ns", time.blockTurnaround),
        key<checkAmount>("l1_latency_ns", time.l1Latency),
        key<checkAmount>("l2_latency_ns", time.l2Latency),
        key<checkAmount>("dram_latency_ns", time.dramLatency),
        key<CheckShare>("texture_hit_latency_share", time.textureHitLatencyShare),
        key<checkEfficiency>("dram_efficiency", time.dramEfficiency),
        key<checkRate>("l2_sectors_per_ns", time.l2SectorsPerNanosecond),
        key<checkRate>("l2_lines_per_ns", time.l2LinesPerNanosecond),
        key<checkRate>("l2_partial_writes_per_ns", time.l2PartialWritesPerNanosecond),
        key<CheckShare>("line_share_of_partial_write", time.lineShareOfPartialWrite),
        key<checkAmount>("write_to_one_line_ns", time.writeToOneLine),
        key<checkAmount>("atomic_on_one_line_ns", time.atomicOnOneLine),
        key<checkAmount>("integer_atomic_on_one_line_ns", time.integerAtomicOnOneLine),
        key<checkAmount>("swap_round_trip_ns", time.swapRoundTrip),
        key<CheckShare>("attempts_per_contender", time.attemptsPerContender),
        key<checkAmount>("shared_swap_round_trip_ns", time.sharedSwapRoundTrip),
        key<checkAmount>("narrow_atomic_cost", time.narrowAtomicCost),
        key<checkAmount>("instruction_fetch", time.instructionFetch),
        key<checkAmount>("cycles_per_dependent_instruction", time.cyclesPerDependentInstruction),
        key<checkAmount>("cycles_per_warp_at_barrier", time.cyclesPerWarpAtBarrier),
        key<checkAmount>("cycles_per_filled_sector", time.cyclesPerFilledSector),
        key<checkAmount>("l2_write_cost", time.l2WriteCost),
        key<checkAmount>("scattered_dram_cost", time.scatteredDramCost),
        key<checkAmount>("cycles_per_constant_address", time.cyclesPerConstantAddress),
        key<checkAmount>("cycles_per_remote_wavefront", time.cyclesPerRemoteWavefront),
        key<checkEfficiency>("tensor_efficiency", time.tensorEfficiency),
        key<checkRange<double, 1, 16>>("norm", time.norm),
        key<checkRange<double, 1, 16>>("pipe_norm", time.pipeNorm));
    readSection(
        io, "run", run, key<checkEfficiency>("link_efficiency", run.linkEfficiency),
        key<checkRate>("pageable_gb_per_s", run.pageableRate),
        key<checkRate>("fault_gb_per_s", run.faultRate),
        key<checkRate>("pinning_gb_per_s", run.pinningRate),
        key<checkAmount>("blocking_copy_ns", run.blockingCopy),
        key<checkAmount>("queued_copy_ns", run.queuedCopy), key<checkAmount>("fill_ns", run.fill),
        key<checkAmount>("launch_ns", run.launch), key<checkAmount>("graph_node_ns", run.graphNode),
        key<checkAmount>("wait_ns", run.wait), key<checkAmount>("allocation_ns", run.allocation),
        key<checkAmount>("pinning_ns", run.pinning));
  }
};

template <> struct llvm::yaml::MappingTraits<warplint::GpuFile> {
  static void mapping(IO &io, warplint::GpuFile &file) {
    using namespace warplint;
    Checked<std::string, checkBase> base;
    io.mapRequired("version", file.version);
    io.mapRequired("base", base);
    Gpu &gpu = file.gpu = findGpu(base.value).value_or(Gpu{});
    gpu.name.clear();
    gpu.standing = Standing::User;
    io.mapOptional("name", gpu.name);
    readField<checkCapability, double>(io, "compute_capability", gpu.computeCapability, 10);
    gpu.setComputeCapability(gpu.computeCapability);
    readField<CheckCount, unsigned>(io, "multiprocessors", gpu.multiprocessors);
    readField<checkRate, double>(io, "clock_ghz", gpu.clockGigahertz);
    readField<checkRate, double>(io, "dram_gb_per_s", gpu.dramBytesPerNanosecond);
    readField<checkAmount, double>(io, "link_gb_per_s", gpu.linkBytesPerNanosecond);
    readField<checkFetch, unsigned>(io, "dram_fetch_bytes", gpu.dramFetchBytes);
    readField<checkSize, unsigned>(io, "l2_kib", gpu.l2Bytes, KiB);
    readField<checkSize, unsigned>(io, "memory_gib", gpu.memoryBytes, KiB * MiB);
    readField<checkPartitions, unsigned>(io, "l2_partitions", gpu.l2Partitions);
    readField<CheckCount, unsigned>(io, "l1_and_shared_kib", gpu.unifiedBytes, KiB);
    readField<checkSize, unsigned>(io, "texture_cache_kib", gpu.textureCacheBytes, KiB);
    readField<checkRange<unsigned, 16, 256>, unsigned>(io, "warps_per_sm", gpu.maxWarpsPerSm);
    readField<CheckCount, unsigned>(io, "blocks_per_sm", gpu.maxBlocksPerSm);
    readField<checkRange<unsigned, 8192, 1 << 20>, unsigned>(io, "registers_per_sm",
                                                             gpu.registersPerSm);
    readField<checkRate, double>(io, "instructions_per_cycle", gpu.instructionsPerCycle);
    io.mapOptional("coalescing", gpu.coalescing);
    gpu.setCoalescing(gpu.coalescing);
    io.mapOptional("banks", gpu.banks);
    io.mapOptional("global_loads_in_l1", gpu.globalLoadsInL1);
    io.mapOptional("local_in_l1", gpu.cachesLocalInL1);
    TensorRates &rates = gpu.tensor;
    readSection(io, "tensor", rates, key<checkAmount>("narrow_sums", rates.narrowSums),
                key<checkAmount>("wide_sums", rates.wideSums),
                key<checkAmount>("doubles", rates.doubles),
                key<checkAmount>("warpgroups", rates.warpgroups),
                key<checkAmount>("integer_factor", rates.integerFactor),
                key<checkAmount>("large_doubles_factor", rates.largeDoublesFactor));
    io.mapOptional("calibration", gpu.calibration);
    std::vector<Checked<unsigned, checkSize>> sizes;
    io.mapOptional("shared_kib", sizes);
    if (!sizes.empty())
      gpu.carveOuts.clear();
    for (const auto &size : sizes)
      gpu.carveOuts.push_back(size.value * KiB);
    llvm::sort(gpu.carveOuts);
    gpu.textureQuadsPerCycle = gpu.textureQuadsPerCycle > 0 ? gpu.textureQuadsPerCycle : 1;
  }

  static std::string validate(IO & /*io*/, warplint::GpuFile &file) {
    const warplint::Gpu &gpu = file.gpu;
    const bool fits = gpu.carveOuts.empty() || (gpu.carveOuts.back() <= gpu.unifiedBytes &&
                                                gpu.carveOuts.back() > warplint::KiB);
    return fits ? "" : "the largest of shared_kib must be above 1 and at most l1_and_shared_kib";
  }
};

namespace warplint {

bool isGpuFile(StringRef name) {
  return name.ends_with_insensitive(".yaml") || name.ends_with_insensitive(".yml");
}

llvm::Expected<Gpu> gpuNamed(const std::string &nameOrFile) {
  if (!isGpuFile(nameOrFile)) {
    if (std::optional<Gpu> gpu = findGpu(nameOrFile))
      return *std::move(gpu);
    return failure("unknown GPU '{}'; --gpu takes a GPU that `warplint gpus` lists, an "
                   "architecture such as sm_80, or a .yaml file",
                   nameOrFile);
  }
  GpuFile file;
  if (llvm::Error error = readYaml(nameOrFile, file))
    return error;
  file.gpu.name = file.gpu.name.empty() ? llvm::sys::path::stem(nameOrFile).str() : file.gpu.name;
  return file.gpu;
}

} // namespace warplint
