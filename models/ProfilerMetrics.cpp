#include "models/ProfilerMetrics.h"

#include <fmt/format.h>

namespace warplint {
namespace {

std::vector<Metric> nsightCacheMetrics(const AccessPrediction &access, Basis basis) {
  std::vector<Metric> metrics = {
      {"l1tex__t_sector_hit_rate.pct", access.l1HitRate().value_or(0), basis}};
  if (const std::optional<double> rate = access.traffic.l2HitRate())
    metrics.push_back({"lts__t_sector_hit_rate.pct", *rate, basis});
  metrics.push_back({"dram__bytes_read.sum", access.traffic.dramReadBytes, basis});
  metrics.push_back({"dram__bytes_write.sum", access.traffic.dramWriteBytes, basis});
  return metrics;
}

class MetricList {
public:
  MetricList(const Kernel &kernel, const Prediction &prediction)
      : kernel(kernel), prediction(prediction) {}

  // Sums one count over the accesses to a space, by one operation or by all.
  void add(std::string name, double RequestCost::*count, Space space,
           std::optional<Operation> operation = {}) {
    Metric metric{std::move(name)};
    for (const SourceAccess &source : prediction.accesses) {
      if (matches(source, space, operation)) {
        metric.value += source.total.cost.*count;
        metric.basis = std::max(metric.basis, source.total.basis);
      }
    }
    if (prediction.caches.demand.pipes.prints > 0 &&
        (space == Space::Global || space == Space::Local))
      metric.basis = std::max(metric.basis, Basis::Estimated);
    metrics.push_back(std::move(metric));
  }

  void addRequestsAndSectors(std::string_view unit, Space space,
                             std::optional<Operation> operation = {}) {
    add(fmt::format("l1tex__t_requests_pipe_{}.sum", unit), &RequestCost::requests, space,
        operation);
    add(fmt::format("l1tex__t_sectors_pipe_{}.sum", unit), &RequestCost::transactions, space,
        operation);
  }

  void addCaches(const CachePrediction &caches, const Launch &launch, const Gpu &gpu) {
    const auto put = [&](std::string name, double value) {
      metrics.push_back({std::move(name), value, caches.basis});
    };
    const auto putHits = [&](std::string_view unit, Space space,
                             std::optional<Operation> operation = {}) {
      double hits = 0;
      for (const SourceAccess &source : prediction.accesses)
        hits += matches(source, space, operation) ? source.total.traffic.l1Hits : 0;
      put(fmt::format("l1tex__t_sectors_pipe_{}_lookup_hit.sum", unit), hits);
    };
    putHits("lsu_mem_global_op_ld", Space::Global, Operation::Load);
    putHits("lsu_mem_global_op_st", Space::Global, Operation::Store);
    putHits("lsu_mem_local_op_ld", Space::Local, Operation::Load);
    putHits("tex_mem_texture", Space::Texture);
    putHits("tex_mem_surface", Space::Surface);
    const AccessPrediction total = prediction.totalThroughL1(kernel);
    const Traffic &traffic = total.traffic;
    const auto putL2 = [&](std::string_view unit, double sectors, double hits, double misses) {
      put(fmt::format("lts__t_sectors_srcunit_{}.sum", unit), sectors);
      put(fmt::format("lts__t_sectors_srcunit_{}_lookup_hit.sum", unit), hits);
      put(fmt::format("lts__t_sectors_srcunit_{}_lookup_miss.sum", unit), misses);
    };
    putL2("tex_op_read", traffic.l2Reads, traffic.l2ReadHits, traffic.l2ReadMisses);
    putL2("tex_op_write", traffic.l2Writes, traffic.l2Writes - traffic.l2WriteMisses,
          traffic.l2WriteMisses);
    putL2("ltcfabric_op_read", traffic.farReads, traffic.farReadHits,
          traffic.farReads - traffic.farReadHits);
    putL2("ltcfabric_op_write", traffic.farWrites, traffic.farWrites - traffic.l2WriteMisses,
          traffic.l2WriteMisses);
    std::ranges::copy(nsightCacheMetrics(total, caches.basis), std::back_inserter(metrics));
    put("gpu__time_duration.sum", caches.duration.nanoseconds);
    const Occupancy &occupancy = caches.occupancy;
    // The profiler shows 16 for kernels to which ptxas has given 12 or 14.
    metrics.push_back({"launch__registers_per_thread",
                       static_cast<double>(std::max(occupancy.registersPerThread,
                                                    gpu.calibration.occupancy.fewestRegisters)),
                       kernel.registers ? Basis::Exact : Basis::Estimated});
    put("launch__shared_mem_config_size", static_cast<double>(occupancy.carveOutBytes));
    put("launch__waves_per_multiprocessor", occupancy.waves);
    put("sm__maximum_warps_per_active_cycle_pct",
        100.0 * static_cast<double>(occupancy.blocksPerSm * launch.warpsPerBlock()) /
            gpu.maxWarpsPerSm);
  }

  std::vector<Metric> metrics;

private:
  bool matches(const SourceAccess &source, Space space, std::optional<Operation> operation) const {
    const Access &access = kernel.accesses[source.copies[0]];
    // Code that we cannot see into may touch any space.
    if (!access.isDescribed())
      return true;
    // The counters of a space leave out tiles and other blocks' memory, and those of an operation
    // in shared memory also leave out cp.async.
    const bool isApart = access.tile() != nullptr || access.is<payload::RemoteShared>() ||
                         (access.is<payload::AsyncCopy>() && space == Space::Shared && operation);
    return !isApart && (access.space == space && (!operation || access.operation == *operation));
  }
  const Kernel &kernel;
  const Prediction &prediction;
};

std::vector<Metric> nsightMetrics(const Kernel &kernel, const Launch &launch, const Gpu &gpu,
                                  const Prediction &prediction) {
  MetricList list(kernel, prediction);
  for (const auto &[name, operation] :
       {std::pair{"ld", Operation::Load}, {"st", Operation::Store}}) {
    list.addRequestsAndSectors(fmt::format("lsu_mem_global_op_{}", name), Space::Global, operation);
    list.addRequestsAndSectors(fmt::format("lsu_mem_local_op_{}", name), Space::Local, operation);
    list.add(fmt::format("l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{}.sum", name),
             &RequestCost::transactions, Space::Shared, operation);
    list.add(fmt::format("l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{}.sum", name),
             &RequestCost::conflicts, Space::Shared, operation);
  }
  list.addRequestsAndSectors("lsu_mem_global_op_atom", Space::Global, Operation::Atomic);
  list.addRequestsAndSectors("lsu_mem_global_op_red", Space::Global, Operation::Reduction);
  list.addRequestsAndSectors("tex_mem_texture", Space::Texture);
  list.addRequestsAndSectors("tex_mem_surface", Space::Surface);
  list.add("memory_l1_wavefronts_shared", &RequestCost::transactions, Space::Shared);
  list.add("memory_l1_wavefronts_shared_ideal", &RequestCost::ideal, Space::Shared);
  list.add("memory_l2_theoretical_sectors_global_ideal", &RequestCost::ideal, Space::Global);
  list.addCaches(prediction.caches, launch, gpu);
  return std::move(list.metrics);
}

} // namespace

std::vector<Metric> cacheMetrics(const AccessPrediction &access, Basis basis, const Gpu &gpu) {
  std::vector<Metric> metrics =
      gpu.features.hasNsightCompute ? nsightCacheMetrics(access, basis) : std::vector<Metric>();
  if (gpu.features.hasNvprof)
    std::ranges::copy(nvprofTraffic(access.traffic, basis, gpu), std::back_inserter(metrics));
  return metrics;
}

std::vector<Metric> profilerMetrics(const Kernel &kernel, const Launch &launch, const Gpu &gpu,
                                    const Prediction &prediction) {
  std::vector<Metric> metrics = gpu.features.hasNsightCompute
                                    ? nsightMetrics(kernel, launch, gpu, prediction)
                                    : std::vector<Metric>();
  if (gpu.features.hasNvprof)
    std::ranges::copy(nvprofMetrics(kernel, gpu, prediction), std::back_inserter(metrics));
  return metrics;
}

} // namespace warplint
