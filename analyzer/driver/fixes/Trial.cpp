#include "analyzer/driver/fixes/Trial.h"

#include "analyzer/driver/fixes/Comparisons.h"
#include "models/requests/Faults.h"
#include "rules/Rewrites.h"

#include "models/execution/SameResults.h"
#include <deque>
#include <llvm/ADT/STLExtras.h>

namespace warplint {
namespace {

// Each costs a parse.
constexpr size_t MostTrials = 32;

class FixTrials {
public:
  FixTrials(const Original &original, double leastGain, const EditedFiles &unsaved,
            AnalyzeEdited analyze)
      : original(original), launches(original.analysis.views()), leastGain(leastGain),
        unsaved(unsaved), analyze(analyze) {}

  // A patch that gives threads other work leaves no other patch of its kernel valid, so it comes
  // first.
  void findNewThreads(const Finding &finding, size_t launch) {
    for (const Patch::Kind kind : patchesFor(finding))
      if (changesGrid(kind) && patchOf(kind, finding, launch))
        withNewThreads.insert(launches[launch].kernel.location);
  }

  std::optional<Fix> fixFor(const Finding &finding, size_t launch) {
    const AnalyzedLaunch &analyzed = original.analysis.launches[launch];
    for (const Patch::Kind kind : patchesFor(finding))
      if (changesGrid(kind) || !withNewThreads.contains(launches[launch].kernel.location))
        if (std::optional<Fix> fix = patchOf(kind, finding, launch))
          return fix;
    for (const Fix &fix : resizings(finding, analyzed, original))
      if (const auto edited = launchesAfter(fix);
          pays(launch, edited) && isResized(finding, launch, edited))
        return fix;
    if (std::optional<Fix> fix = layoutFix(finding, analyzed, original))
      if (const auto edited = launchesAfter(*fix);
          std::ranges::equal(launches, edited, isNoWorse) && hasLayout(finding, launch, edited) &&
          keepsResults(launch, edited, /*reordersSums=*/false))
        return fix;
    for (const Fix &fix : candidateFixes(finding, analyzed, original))
      if (const auto edited = launchesAfter(fix);
          std::ranges::equal(launches, edited, isNoWorse) && isFixed(finding, launch, edited))
        return fix;
    return std::nullopt;
  }

  bool isExhausted() const { return outcomes.size() > MostTrials; }

private:
  std::optional<Fix> patchOf(Patch::Kind kind, const Finding &finding, size_t launch) {
    const std::optional<Fix> fix =
        patchFix(kind, finding, original.analysis.launches[launch], original);
    const std::vector<LaunchView> edited = fix ? launchesAfter(*fix) : std::vector<LaunchView>();
    const bool reordersSums = kind == Patch::Kind::SumInWarp || kind == Patch::Kind::WarpForEachRow;
    return pays(launch, edited) && fits(kind, launch, edited) &&
                   keepsResults(launch, edited, reordersSums)
               ? fix
               : std::nullopt;
  }

  // One for each of the original's. None if the edits do harm.
  std::vector<LaunchView> launchesAfter(const Fix &fix) {
    const auto [entry, isNew] = outcomes.try_emplace(fix.edits);
    if (isNew && outcomes.size() <= MostTrials)
      entry->second = tryOut(fix);
    const std::optional<Analysis> &outcome = entry->second;
    return outcome ? counterpartsIn(*outcome) : std::vector<LaunchView>();
  }

  // A loop's iterations may have become alike, and then one launch stands for the later ones too.
  std::vector<LaunchView> counterpartsIn(const Analysis &edited) const {
    using Place = std::pair<size_t, size_t>; // the kernel, and the line among those that launch it
    const auto placesOf = [](const Analysis &analysis) {
      std::map<size_t, std::set<Location>> sites;
      for (const AnalyzedLaunch &launch : analysis.launches)
        sites[launch.kernel].insert(analysis.view(launch).place());
      std::vector<Place> places;
      for (const AnalyzedLaunch &launch : analysis.launches) {
        const std::set<Location> &own = sites[launch.kernel];
        places.emplace_back(launch.kernel,
                            std::distance(own.begin(), own.find(analysis.view(launch).place())));
      }
      return places;
    };
    std::map<Place, std::deque<const AnalyzedLaunch *>> waiting;
    for (const auto [place, launch] : llvm::zip(placesOf(edited), edited.launches))
      waiting[place].push_back(&launch);
    std::vector<LaunchView> views;
    for (const Place &place : placesOf(original.analysis)) {
      std::deque<const AnalyzedLaunch *> &own = waiting[place];
      if (own.empty())
        return {};
      views.push_back(edited.view(*own.front()));
      if (own.size() > 1)
        own.pop_front();
    }
    return views;
  }

  std::optional<Analysis> tryOut(const Fix &fix) const {
    SourceText text(unsaved);
    EditSet edits;
    std::optional<EditedFiles> files =
        edits.add(fix) ? llvm::expectedToOptional(edits.appliedTo(text)) : std::nullopt;
    if (!files)
      return std::nullopt;
    files->insert(unsaved.begin(), unsaved.end());
    Analysis edited = analyze(*files);
    const auto addsNoFault = [&](const LaunchView &before, const LaunchView &after) {
      return findFaults(after.kernel, after.launch, edited.gpu).size() <=
             findFaults(before.kernel, before.launch, edited.gpu).size();
    };
    if (edited.leftOut.errors.size() > original.analysis.leftOut.errors.size() ||
        edited.leftOut.hostErrors.size() > original.analysis.leftOut.hostErrors.size() ||
        !std::ranges::equal(launches, counterpartsIn(edited), addsNoFault) ||
        llvm::count_if(edited.kernels, fitsStatically) <
            llvm::count_if(original.analysis.kernels, fitsStatically))
      return std::nullopt;
    return edited;
  }

  // What cannot be counted would look free.
  bool pays(size_t launch, const std::vector<LaunchView> &edited) const {
    const auto isKnownAndNoSlower = [](const LaunchView &before, const LaunchView &after) {
      return isNoSlower(before, after) && (after.prediction.caches.basis != Basis::Unknown ||
                                           before.prediction.caches.basis == Basis::Unknown);
    };
    return std::ranges::equal(launches, edited, isKnownAndNoSlower) &&
           edited[launch].prediction.caches.duration.nanoseconds <=
               (1 - leastGain) * launches[launch].prediction.caches.duration.nanoseconds;
  }

  bool fits(Patch::Kind kind, size_t launch, const std::vector<LaunchView> &edited) const {
    const auto suits = [&](const LaunchView &before, const LaunchView &after) {
      if (kind == Patch::Kind::SumInWarp ||
          before.kernel.location != launches[launch].kernel.location)
        return true;

      return storesApart(before) &&
             (kind == Patch::Kind::WarpForEachRow
                  ? after.launch.block[0] % WarpSize == 0
                  : kind == Patch::Kind::SumInRegister || writeTheSame(before, after));
    };
    return std::ranges::equal(launches, edited, suits);
  }

  bool keepsResults(size_t launch, const std::vector<LaunchView> &edited, bool reordersSums) {
    const auto [entry, isNew] = resultsKept.try_emplace(&edited[launch].launch);
    if (isNew)
      entry->second =
          !writeOtherValues({launches[launch].kernel, launches[launch].launch},
                            {edited[launch].kernel, edited[launch].launch}, reordersSums);
    return entry->second;
  }

  bool isResized(const Finding &finding, size_t launch,
                 const std::vector<LaunchView> &edited) const {
    const auto threadsOf = [](const LaunchView &view) {
      return view.launch.grid[0] * view.launch.block[0];
    };
    if (finding.advises<remedy::DivideWork>())
      return std::ranges::equal(launches, edited, doSameWork);
    const bool isAlwaysExact = threadsOf(launches[launch]) == threadsOf(edited[launch]) &&
                               (hasConstantGrid(launch) || finding.advises<remedy::SplitBlocks>());
    return std::ranges::equal(launches, edited, coverSameThreads) &&
           std::ranges::equal(launches, edited, doSameWork) &&
           (isAlwaysExact ||
            ignoresSpareThreads(edited[launch], /*axes=*/1, original.analysis.gpu));
  }

  bool keepsElements(const std::string &array, size_t launch,
                     const std::vector<LaunchView> &edited) const {
    const size_t kernel = original.analysis.launches[launch].kernel;
    const auto &lengths = original.inventory.kernels[kernel].editPoints.rowLengths;
    for (const auto [own, before, after] : llvm::zip(original.analysis.launches, launches, edited))
      for (const auto &[name, row] : llvm::make_range(lengths.equal_range(array)))
        if (own.kernel == kernel &&
            !staysWithinRows(array, row, before, after, original.analysis.gpu))
          return false;
    return true;
  }

  bool hasConstantGrid(size_t launch) const {
    const AnalyzedLaunch &analyzed = original.analysis.launches[launch];
    return llvm::any_of(original.inventory.kernels[analyzed.kernel].editPoints.launches,
                        [&](const LaunchText &text) {
                          return text.site == analyzed.launch.site && text.grid.isConstant;
                        });
  }

  bool isFixed(const Finding &finding, size_t launch, const std::vector<LaunchView> &edited) const {
    const LaunchView &before = launches[launch];
    const LaunchView &after = edited[launch];
    if (finding.advises<remedy::WidenBlock>() &&
        (!std::ranges::equal(launches, edited, coverSameThreads) ||
         (!hasConstantGrid(launch) &&
          !ignoresSpareThreads(after, /*axes=*/2, original.analysis.gpu))))
      return false;
    if (finding.symptom == Symptom::BankConflicts &&
        !keepsElements(finding.subject.access->objectName(), launch, edited))
      return false;
    return !remains(finding, after) && (staysAligned(after) || !staysAligned(before));
  }

  bool hasLayout(const Finding &finding, size_t launch,
                 const std::vector<LaunchView> &edited) const {
    const Kernel &kernel = launches[launch].kernel;
    const std::string array = finding.subject.access->objectName();
    const EditPoints &points =
        original.inventory.kernels[original.analysis.launches[launch].kernel].editPoints;
    const bool arePointersTaken = !points.rowLengths.find(array)->second.isOnlyIndexed;
    const auto follows = [&](const LaunchView &before, const LaunchView &after) {
      if (before.kernel.location != kernel.location)
        return true;
      const Kernel old = forAnyInput(before.kernel);
      const Kernel now = forAnyInput(after.kernel);
      return followsLayout(array, std::get<remedy::LayOut>(finding.remedy).layout, arePointersTaken,
                           {old, before.launch, before.prediction, {}, {}},
                           {now, after.launch, after.prediction, {}, {}}, original.analysis.gpu);
    };
    return !remains(finding, edited[launch]) && std::ranges::equal(launches, edited, follows);
  }

  const Original &original;
  std::vector<LaunchView> launches;
  double leastGain;
  const EditedFiles &unsaved;
  AnalyzeEdited analyze;
  std::map<std::vector<Edit>, std::optional<Analysis>> outcomes;
  std::set<Location> withNewThreads;          // kernels
  std::map<const Launch *, bool> resultsKept; // by the edited one
};

} // namespace

void tryFixes(const Original &original, double leastGain, const EditedFiles &unsaved,
              AnalyzeEdited analyze, std::vector<AnalyzedLaunch> &launches) {
  FixTrials trials(original, leastGain, unsaved, analyze);
  for (const auto [launch, analyzed] : llvm::enumerate(launches))
    for (const Finding &finding : analyzed.findings)
      if (finding.gain >= leastGain)
        trials.findNewThreads(finding, launch);
  for (const auto [launch, analyzed] : llvm::enumerate(launches))
    for (const auto [index, finding] : llvm::enumerate(analyzed.findings))
      if (std::optional<Fix> fix =
              finding.gain >= leastGain ? trials.fixFor(finding, launch) : std::nullopt)
        analyzed.fixes.emplace(index, std::move(*fix));
      else if (finding.gain >= leastGain &&
               (mayHaveFix(finding, original.analysis.gpu) || !patchesFor(finding).empty()) &&
               trials.isExhausted())
        finding.notes.push_back({.kind = Note::Kind::NoFixTried, .count = MostTrials});
}

} // namespace warplint
