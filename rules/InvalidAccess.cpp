// invalid-access: an access is provably outside its allocation, or misaligned for its width.
#include "models/requests/Faults.h"
#include "rules/Rule.h"

namespace warplint {
namespace {

// --grid, --block or a given parameter replaces one value, and leaves the allocations as they were.
bool isWhatIf(const Launch &launch) {
  return launch.gridOrigin == Origin::User || launch.blockOrigin == Origin::User ||
         launch.sharedOrigin == Origin::User ||
         std::ranges::count(launch.arguments, Origin::User, &Argument::origin) > 0;
}

std::vector<Finding> check(const RuleInput &input) {
  if (input.launch.mayBeStale)
    return {};
  std::vector<Fault> faults = findFaults(input.kernel, input.launch, input.gpu);
  if (const std::optional<ExecutedLaunch> &executed = input.prediction.caches.executed)
    std::ranges::copy(executed->observation.faults, std::back_inserter(faults));
  std::ranges::sort(faults, {}, [](const Fault &fault) {
    return std::tuple(fault.block[2], fault.block[1], fault.block[0], fault.thread[2],
                      fault.thread[1], fault.thread[0], fault.access);
  });
  std::vector<Finding> findings;
  for (const SourceAccess &source : input.prediction.accesses) {
    const auto fault = std::ranges::find_if(faults, [&](const Fault &candidate) {
      return std::ranges::count(source.copies, candidate.access) > 0;
    });
    if (fault == faults.end())
      continue;
    const Subject subject{&input.kernel.accesses[fault->access], {&source}, source.total};
    const bool isOutside = fault->kind == Fault::Kind::Outside;
    Finding &finding = findings.emplace_back(
        subject, isOutside ? Symptom::Outside : Symptom::MisalignedForWidth,
        cause::FirstFault{fault->block, fault->thread, fault->offset,
                          isOutside ? std::optional(fault->allocationBytes) : std::nullopt},
        isOutside ? Remedy(remedy::GuardIndex()) : remedy::AlignOffset());
    if (isOutside && isWhatIf(input.launch)) {
      finding.severity = Severity::Remark;
      finding.notes.push_back({Note::Kind::ValueWasGiven});
    }
  }
  return findings;
}

} // namespace

const Rule InvalidAccess = {.name = "invalid-access",
                            .summary =
                                "an access is outside its allocation, or misaligned for its width",
                            .check = check,
                            .isAlternative = true,
                            .isAboutSpeed = false};

} // namespace warplint
