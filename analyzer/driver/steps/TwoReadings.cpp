// With --nvcc each kernel is read twice. PTX says what will run, but has lost the source's loops
// and names, on which the advice and the overlap of loads rest. So Clang's reading stays wherever
// nvcc's confirms it.
#include "analyzer/driver/steps/Steps.h"

#include "analyzer/support/Parallel.h"
#include "models/requests/RequestModel.h"

namespace warplint {
namespace {

constexpr size_t MostLaunchesCompared = 6;
// Two samples of the same accesses differ by this much.
constexpr double Tolerance = 0.01;

struct Counts {
  Basis basis = Basis::Exact;
  std::array<double, 2> requests = {}; // of loads, and of the rest
  std::array<double, 2> transactions = {};
};

using CountsBySpace = std::map<Space, Counts>;

// Spills are left out, as both readings have them from the same machine code.
CountsBySpace countsOf(const Kernel &kernel, const Launch &launch, const Analysis &analysis) {
  CountsBySpace all;
  const BoundKernel bound(kernel, launch, analysis.gpu, {analysis.loadHint});
  for (const auto [access, predicted] : llvm::zip(kernel.accesses, predictRequests(bound))) {
    if (const std::optional<size_t> variable = access.variable();
        variable && kernel.objects[*variable].holdsSpills)
      continue;
    Counts &counts = all[access.space];
    counts.basis = std::max(counts.basis, predicted.basis);
    counts.requests[access.writes() ? 1 : 0] += predicted.cost.instructions;
    counts.transactions[access.writes() ? 1 : 0] += predicted.cost.transactions;
  }
  return all;
}

bool agree(const Counts &one, const Counts &other) {
  const auto isClose = [](double first, double second) {
    return std::abs(first - second) <= Tolerance * std::max(first, second);
  };
  return llvm::equal(one.requests, other.requests, isClose) &&
         llvm::equal(one.transactions, other.transactions, isClose);
}

class Comparison {
public:
  void add(CountsBySpace ofClang, CountsBySpace ofNvcc) {
    for (const Space space : {Space::Global, Space::Shared, Space::Local, Space::Texture}) {
      const Counts &clangs = ofClang[space];
      const Counts &nvccs = ofNvcc[space];
      const bool isSame = agree(clangs, nvccs);
      if (!isSame || nvccs.basis != Basis::Exact)
        unconfirmed.insert(space);
      isNvccsVaguer |= nvccs.basis == Basis::Unknown && clangs.basis != Basis::Unknown;
      // Where both guess at tests on data, they differ by how each compiler has laid out the arms.
      if (isSame || (nvccs.basis >= Basis::Assumed && clangs.basis >= Basis::Assumed &&
                     clangs.basis <= nvccs.basis)) {
        isNvccsNeeded |= clangs.basis == Basis::Unknown && nvccs.basis != Basis::Unknown;
        continue;
      }
      isNvccsNeeded = true;
      if (clangs.basis == Basis::Exact)
        disputed.insert(space);
    }
    ++launches;
  }

  void settle(Kernel &ofClang, Kernel ofNvcc) const {
    if (launches == 0)
      return;
    if (isNvccsNeeded && !isNvccsVaguer) {
      ofClang = std::move(ofNvcc);
    } else {
      for (Access &access : ofClang.accesses)
        if (access.space != Space::Constant && !unconfirmed.contains(access.space))
          access.doubt = {};
    }
    for (Access &access : ofClang.accesses)
      if (!access.doubt && !isNvccsVaguer && disputed.contains(access.space))
        access.doubt = {Why::CompilersDiffer};
  }

  size_t launches = 0;

private:
  bool isNvccsNeeded = false;
  bool isNvccsVaguer = false;
  std::set<Space> unconfirmed;
  std::set<Space> disputed; // though Clang's reading had no doubt
};

} // namespace

void takeBetterReadings(Inventory ofNvcc, const LaunchesOf &launchesOf, unsigned threads,
                        Inventory &inventory) {
  const Analysis clangs = launchesOf(inventory);
  const Analysis nvccs = launchesOf(ofNvcc);
  std::multimap<size_t, std::pair<const Launch *, const Launch *>> byKernel;
  std::map<size_t, const Launch *> nvccsBySite;
  for (const AnalyzedLaunch &launch : nvccs.launches)
    nvccsBySite.emplace(launch.site, &launch.launch);
  for (const AnalyzedLaunch &launch : clangs.launches)
    if (const auto twin = nvccsBySite.find(launch.site);
        twin != nvccsBySite.end() && byKernel.count(launch.kernel) < MostLaunchesCompared)
      byKernel.emplace(launch.kernel, std::pair(&launch.launch, twin->second));
  forEachInParallel(inventory.kernels.size(), threads, [&](size_t index) {
    Comparison comparison;
    for (const auto &[own, twin] :
         llvm::make_second_range(llvm::make_range(byKernel.equal_range(index))))
      comparison.add(countsOf(clangs.kernels[index], *own, clangs),
                     countsOf(nvccs.kernels[index], *twin, nvccs));
    comparison.settle(inventory.kernels[index].kernel, std::move(ofNvcc.kernels[index].kernel));
  });
}

} // namespace warplint
