#include "rules/Verdict.h"

namespace warplint {
namespace {

double gainOf(const std::vector<Finding> &findings, const RuleInput &input,
              const std::function<bool(const Finding &)> &isFixed) {
  LaunchDemand work = input.prediction.caches.demand;
  for (const Finding &finding : findings)
    if (isFixed(finding))
      estimate(finding.remedy, {input, finding.subject, work});
  return input.gainIfItTakes(durationOf(work, input.gpu).nanoseconds);
}

bool hasEstimate(const Remedy &remedy) {
  return std::visit([]<class Kind>(const Kind &) { return requires { &Kind::estimate; }; }, remedy);
}

// Each array has a layout and a qualifier of its own.
bool isOfOneArray(const Remedy &remedy) {
  return std::visit([]<class Kind>(const Kind &) { return requires { Kind::IsOfOneArray; }; },
                    remedy);
}

bool haveSameAdvice(const Finding &left, const Finding &right) {
  return left.subject.access != nullptr && right.subject.access != nullptr &&
         left.symptom == right.symptom && left.cause == right.cause && left.remedy == right.remedy;
}

bool areOnOneArray(const Finding &left, const Finding &right) {
  return left.subject.access->objectName() == right.subject.access->objectName();
}

void settleSeverity(Finding &finding, const RuleInput &input) {
  const double gain = finding.gain.value_or(0);
  if (gain >= input.leastGain())
    return;
  if (finding.severity == Severity::Warning && gain >= input.thresholds.ofLaunch)
    finding.notes.push_back({Note::Kind::SavesLittle, input.thresholds.nanoseconds});
  finding.severity = Severity::Remark;
}

} // namespace

bool isSameLine(const Location &left, const Location &right) {
  return left.line == right.line && left.file == right.file;
}

bool isSameFault(const Finding &left, const Finding &right) {
  if (&left == &right || !haveSameAdvice(left, right))
    return &left == &right;
  const Access &one = *left.subject.access;
  const Access &other = *right.subject.access;
  if (isSameLine(one.place(), other.place()))
    return areOnOneArray(left, right) || !isOfOneArray(left.remedy);
  return areOnOneArray(left, right) && one.operation == other.operation;
}

bool shareRemedy(const Finding &left, const Finding &right) {
  return isSameFault(left, right) ||
         (left.isOfChunks() && right.isOfChunks() && left.remedy == right.remedy) ||
         (haveSameAdvice(left, right) &&
          (left.advises<remedy::WidenBlock>() || areOnOneArray(left, right)));
}

// The findings of one rule can hide each other: a load may hold up L1 as long as a store holds up
// L2. So each is priced alone and as the last one left, and if none stands out, all together.
//
//   alone = gain of this fix;  last = gain of all fixes - gain of all others
void price(std::vector<Finding> &findings, const RuleInput &input) {
  const double ofAll = gainOf(findings, input, [](const Finding &) { return true; });
  double greatest = 0;
  for (Finding &finding : findings)
    if (hasEstimate(finding.remedy)) {
      const auto isThis = [&](const Finding &other) { return isSameFault(finding, other); };
      finding.gain = std::max({0.0, gainOf(findings, input, isThis),
                               ofAll - gainOf(findings, input, std::not_fn(isThis))});
      greatest = std::max(greatest, *finding.gain);
    }
  const auto isPeer = [&](const Finding &finding) {
    return finding.severity == Severity::Warning && finding.gain > greatest / 2;
  };
  const auto peers = std::ranges::count_if(findings, isPeer);
  const double together = greatest < input.leastGain() ? gainOf(findings, input, isPeer) : 0;
  for (Finding &finding : findings) {
    if (together >= input.leastGain() && isPeer(finding)) {
      finding.gain = together;
      finding.notes.push_back(
          {.kind = Note::Kind::GainIsOfAll, .count = static_cast<uint64_t>(peers)});
    }
    settleSeverity(finding, input);
    // An access earns its warning alone, but the edit gains all that it cures.
    if (finding.severity == Severity::Warning)
      finding.gain =
          std::max(finding.gain.value_or(0), gainOf(findings, input, [&](const Finding &other) {
                     return shareRemedy(finding, other);
                   }));
  }
}

// Of 30 rewrites that were timed (docs/accuracy.md), 21 were faster by between the root and the
// square of the predicted speed-up 1 / (1 - gain). No fix saves the launch's overhead.
std::array<double, 2> rangeAround(double gain, const Duration &duration) {
  const double left = 1 - gain;
  return {1 - std::sqrt(left), std::max(gain, std::min(1 - left * left, duration.workNanoseconds /
                                                                            duration.nanoseconds))};
}

} // namespace warplint
