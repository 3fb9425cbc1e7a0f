// With --nvcc each kernel is read twice. PTX says what will run, but has lost the source's loops
// and names, on which the advice and the overlap of loads rest. So Clang's reading stays wherever
// nvcc's confirms it.
#include "analyzer/driver/steps/Steps.h"

#include "analyzer/support/Parallel.h"
#include "models/requests/RequestModel.h"

namespace warplint {
namespace {

constexpr size_t MostLaunchesCompared = 6;

struct Counts {
  Basis basis = Basis::Exact;
  bool isInDoubt = false;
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
    counts.isInDoubt |= access.doubt && predicted.cost.instructions > 0;
    counts.requests[access.writes() ? 1 : 0] += predicted.cost.instructions;
    counts.transactions[access.writes() ? 1 : 0] += predicted.cost.transactions;
  }
  return all;
}

bool agree(Space space, const Counts &clangs, const Counts &nvccs) {
  // A sample is right only within some percent. Local counts are estimates even if they are not
  // sampled.
  const double tolerance = nvccs.basis == Basis::Exact || space == Space::Local ? 0.01 : 0.1;
  const auto isClose = [&](double first, double second) {
    return std::abs(first - second) <= tolerance * std::max(first, second);
  };
  return llvm::equal(clangs.requests, nvccs.requests, isClose) &&
         llvm::equal(clangs.transactions, nvccs.transactions, isClose);
}

class Comparison {
public:
  void add(CountsBySpace ofClang, CountsBySpace ofNvcc) {
    for (const Space space : {Space::Global, Space::Shared, Space::Local, Space::Texture})
      add(space, ofClang[space], ofNvcc[space]);
  }

  void settle(Kernel &ofClang, Kernel ofNvcc) const {
    // Nothing else would show an array that only nvcc keeps in local memory.
    const bool takesNvccs =
        !hasNewUnknown && !corrected.empty() && (!isVaguer || corrected.contains(Space::Local));
    if (takesNvccs)
      ofClang = std::move(ofNvcc);
    for (Access &access : ofClang.accesses)
      if (const auto verdict = isConfirmed.find(access.space);
          verdict != isConfirmed.end() && verdict->second)
        access.doubt = {};
      else if (!access.doubt && disputed.contains(access.space))
        access.doubt = {Why::CompilersDiffer};
  }

private:
  void add(Space space, const Counts &clangs, const Counts &nvccs) {
    const bool isSame = agree(space, clangs, nvccs);
    isConfirmed.try_emplace(space, true).first->second &= isSame && nvccs.basis == Basis::Exact;
    if (clangs.basis == Basis::Unknown && nvccs.basis != Basis::Unknown) {
      corrected.insert(space);
    } else if (nvccs.basis >= Basis::Assumed) {
      // Guesses at tests on data differ by how each compiler has laid out the arms.
      isVaguer |= nvccs.basis > clangs.basis;
      hasNewUnknown |= nvccs.basis == Basis::Unknown && clangs.basis != Basis::Unknown;
      if (space == Space::Local && clangs.requests == Counts().requests && !isSame)
        corrected.insert(space);
    } else if (!isSame) {
      if (clangs.basis == Basis::Exact)
        disputed.insert(space);
      if (clangs.basis != Basis::Exact || !nvccs.isInDoubt || space == Space::Local)
        corrected.insert(space);
    }
  }

  std::map<Space, bool> isConfirmed;
  std::set<Space> corrected; // by nvcc's reading
  std::set<Space> disputed;  // though Clang's reading had no doubt
  bool isVaguer = false;     // nvcc's reading, in some space
  bool hasNewUnknown = false;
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
