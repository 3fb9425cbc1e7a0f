#include "rules/Verdict.h"
#include "models/base/Assert.h"
#include <memory>

namespace warplint {
namespace {

bool isWarning(const Finding &finding) { return finding.severity == Severity::Warning; }

bool shareAccess(const Finding &left, const Finding &right) {
  return std::ranges::any_of(left.subject.sources, [&](const SourceAccess *source) {
    return std::ranges::count(right.subject.sources, source->copies[0],
                              [](const SourceAccess *other) { return other->copies[0]; }) != 0;
  });
}

std::vector<Finding> findingsOf(const Rule &rule, const RuleInput &input) {
  std::vector<Finding> findings = rule.check(input);
  if (!findings.empty() && rule.isAboutSpeed)
    price(findings, input);
  return findings;
}

Finding placed(Finding finding, const Rule &rule, const RuleInput &input) {
  WARPLINT_ASSERT(finding.gain.value_or(0) >= 0);
  const Subject &subject = finding.subject;
  finding.rule = &rule;
  finding.location = subject.access != nullptr ? subject.access->place()
                                               : input.launch.site.value_or(input.kernel.location);
  finding.basis = subject.access != nullptr || !finding.gain
                      ? subject.total.basis
                      : std::min(Basis::Assumed, input.prediction.caches.basis);
  return finding;
}

// Its costliest line may be another on another GPU or at another size. So a finding is also known
// by its first access, by the calls that lead to both, and by the same fault in other calls.
void addAliases(const Finding &part, const std::vector<Finding> &all, const Kernel &kernel,
                Finding &whole) {
  const Access *access = part.subject.access;
  if (access == nullptr)
    return;
  const auto firstOf = [&](const Subject &subject) {
    return &kernel.accesses[subject.sources[0]->copies[0]];
  };
  for (const Access *known : {access, firstOf(part.subject)})
    for (const Location &place : known->allPlaces())
      whole.aliases.emplace(place, known);
  for (const Finding &other : all)
    if (isSameFault(part, other) && doTheSame(*other.subject.access, *access))
      whole.aliases.emplace(firstOf(other.subject)->location, access);
}

// Of all accesses that its gain was priced with.
std::vector<Location> linesOf(const Finding &finding, const std::vector<Finding> &all,
                              const Kernel &kernel) {
  std::vector<const SourceAccess *> sources;
  for (const Finding &other : all)
    if (isWarning(finding) ? shareRemedy(finding, other) : isSameFault(finding, other))
      sources.insert(sources.end(), other.subject.sources.begin(), other.subject.sources.end());
  std::vector<Location> lines;
  for (const Access *access : linesByCost(sources, kernel))
    lines.push_back(access->place());
  return lines.size() > 1 ? lines : std::vector<Location>();
}

// One cause on one line is one finding. It stands at the most severe of the findings.
void addFindings(const std::vector<Finding> &findings, const Rule &rule, const RuleInput &input,
                 std::vector<Finding> &verdicts) {
  std::vector<bool> isTaken(findings.size());
  for (const Severity severity : {Severity::Warning, Severity::Remark})
    for (size_t index = 0; index < findings.size(); ++index) {
      const Finding &first = findings[index];
      if (isTaken[index] || first.severity != severity)
        continue;
      isTaken[index] = true;
      Finding finding = placed(first, rule, input);
      addAliases(first, findings, input.kernel, finding);
      if (rule.isAboutSpeed)
        finding.lines = linesOf(first, findings, input.kernel);

      for (size_t next = 0; next < findings.size() && rule.isAboutSpeed; ++next)
        if (const Finding &other = findings[next];
            !isTaken[next] && isSameFault(first, other) &&
            isSameLine(other.subject.access->place(), finding.location)) {
          isTaken[next] = true;
          addAliases(other, findings, input.kernel, finding);
          std::ranges::copy(other.subject.sources, std::back_inserter(finding.subject.sources));
          finding.basis = std::max(finding.basis, other.subject.total.basis);
          if (const Access *access = other.subject.access;
              !doTheSame(*access, *first.subject.access) ||
              access->instruction != first.subject.access->instruction)
            finding.alike.push_back(access);
        }
      verdicts.push_back(std::move(finding));
    }
}

struct Probe {
  std::shared_ptr<const Kernel> kernel; // unless it is the input's
  Launch launch;
  Prediction prediction;
  CacheConditions conditions;
  Note unlessShown; // what is said of a finding that it does not show
};

void demoteWhatProbesDoNotShow(std::vector<Finding> &findings, const Rule &rule,
                               const RuleInput &input, const std::vector<Probe> &probes) {
  for (const Probe &probe : probes) {
    const std::vector<Finding> probed =
        findingsOf(rule, {probe.kernel ? *probe.kernel : input.kernel, probe.launch,
                          probe.prediction, input.gpu, probe.conditions, input.thresholds});
    for (Finding &finding : findings)
      if (isWarning(finding) && std::ranges::none_of(probed, [&](const Finding &other) {
            // Without its data, a gain that holds for random indices too is confirmed.
            const bool holds =
                isWarning(other) || (probe.unlessShown.kind == Note::Kind::NotIfDataDiffers &&
                                     other.isGainPredicted && other.gain >= input.leastGain());
            return holds && (finding.subject.access == nullptr || shareAccess(finding, other));
          })) {
        finding.severity = Severity::Remark;
        finding.notes.push_back(probe.unlessShown);
      }
  }
}

bool usesContents(const Prediction &prediction) {
  return std::ranges::any_of(prediction.accesses,
                             [](const SourceAccess &source) { return source.total.usesContents; });
}

// Lanes that known data switches off leave gaps, which no change to the layout would close.
std::vector<Probe> predictProbes(const RuleInput &input, const std::vector<Launch> &launches) {
  std::vector<Probe> probes;
  const auto add = [&](const Launch &launch, Note note,
                       const std::shared_ptr<const Kernel> &kernel = nullptr) {
    CacheConditions conditions = input.conditions;
    if (note.kind == Note::Kind::NotIfDataDiffers && conditions.rescaling != nullptr)
      conditions.rescaling =
          std::make_shared<const Rescaling>(conditions.rescaling->ofFrequenciesAlone());
    probes.push_back({kernel, launch,
                      predict(kernel ? *kernel : input.kernel, launch, input.gpu, conditions),
                      conditions, std::move(note)});
  };
  for (const Launch &launch : launches) {
    std::vector<std::string> others = launch.assumptions;
    std::erase_if(others, [&](const std::string &assumption) {
      return std::ranges::count(input.launch.assumptions, assumption) != 0;
    });
    add(launch, {.kind = Note::Kind::NotIfAssumed,
                 .assumptions = others.empty() ? launch.assumptions : others});
  }
  if (usesContents(input.prediction))
    add(withoutContents(input.launch), {Note::Kind::NotIfDataDiffers});
  for (const unsigned registers : otherLikelyRegisters(input.kernel, input.launch, input.gpu)) {
    const auto kernel = std::make_shared<Kernel>(input.kernel);
    kernel->registers = registers;
    add(input.launch, {.kind = Note::Kind::NotIfRegisters, .count = registers}, kernel);
  }
  return probes;
}

} // namespace

std::vector<Finding> applyRules(const std::vector<const Rule *> &rules, const RuleInput &input,
                                const std::function<std::vector<Launch>()> &probes) {
  std::optional<std::vector<Probe>> predictedProbes;
  std::vector<Finding> kept;
  std::vector<Finding> verdicts;
  for (const Rule *rule : allRules()) {
    if (rule->check == nullptr || std::ranges::count(rules, rule) == 0)
      continue;
    std::vector<Finding> findings = findingsOf(*rule, input);
    if (rule->isAboutSpeed && std::ranges::any_of(findings, isWarning)) {
      if (!predictedProbes)
        predictedProbes = predictProbes(
            input, input.launch.assumptions.empty() ? std::vector<Launch>() : probes());
      demoteWhatProbesDoNotShow(findings, *rule, input, *predictedProbes);
    }
    // A remark gives way only to a warning that has another cause, and so saves more than it.
    std::erase_if(findings, [&](const Finding &finding) {
      return !rule->isAlternative && std::ranges::any_of(kept, [&](const Finding &earlier) {
        const bool isOutweighed = !isWarning(earlier) && isWarning(finding) && earlier.gain &&
                                  earlier.gain < input.leastGain();
        return shareAccess(earlier, finding) && !isOutweighed;
      });
    });
    if (rule->refine != nullptr)
      rule->refine(findings, input);
    addFindings(findings, *rule, input, verdicts);
    std::ranges::move(findings, std::back_inserter(kept));
  }
  std::ranges::sort(verdicts, {}, [](const Finding &finding) {
    const Access *access = finding.subject.access;
    return std::tuple(finding.location, finding.rule->name,
                      access != nullptr ? access->operation : Operation::Load,
                      access != nullptr ? access->objectName() : "", access);
  });
  return verdicts;
}

std::vector<RunFinding> applyRules(const std::vector<const Rule *> &rules, const RunInput &input) {
  std::vector<RunFinding> all;
  for (const Rule *rule : rules)
    for (RunFinding &finding :
         rule->checkRun != nullptr ? rule->checkRun(input) : std::vector<RunFinding>()) {
      finding.rule = rule;
      finding.severity = finding.isAssumed ? Severity::Remark : finding.severity;
      // One line may be reached by several calls.
      const auto same = std::ranges::find_if(all, [&](const RunFinding &other) {
        return other.kind == finding.kind && other.location == finding.location;
      });
      if (same == all.end()) {
        all.push_back(std::move(finding));
        continue;
      }
      same->count += finding.count;
      same->bytes += finding.kind == RunFinding::Kind::Fusible ? 0 : finding.bytes;
      same->savedNanoseconds =
          same->savedNanoseconds.value_or(0) + finding.savedNanoseconds.value_or(0);
    }
  return all;
}

} // namespace warplint
