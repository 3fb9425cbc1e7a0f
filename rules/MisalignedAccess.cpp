// misaligned-access: consecutive elements start off a boundary, and spill into one more
// transaction.
#include "models/expr/LinearForm.h"
#include "models/requests/LaneGroups.h"
#include "rules/Diagnosis.h"
#include "rules/Rule.h"

namespace warplint {
namespace {

constexpr double WastefulRatio = 1.15;

// A stencil reads its array at several offsets, and they cannot all be aligned.
bool hasShiftedTwin(const RuleInput &input, const Access &access) {
  const LinearForm address = linearize(access.address, Overflow::Ignored);
  return std::ranges::any_of(input.kernel.accesses, [&](const Access &other) {
    if (other.base != access.base)
      return false;
    const LinearForm form = linearize(other.address, Overflow::Ignored);
    return form.variablePart() == address.variablePart() &&
           (form.offset - address.offset) % SectorBytes != 0;
  });
}

bool slidesAlongLoop(const Access &access) {
  for (unsigned depth = 0; depth < MaxLoopDepth; ++depth)
    if (access.address.variesWithLoop(depth) &&
        stridePerIteration(access.address, depth).value_or(0) % SectorBytes != 0)
      return true;
  return false;
}

std::vector<Finding> check(const RuleInput &input) {
  const auto isMisaligned = [&](const Access &access, const SourceAccess &source) {
    const RequestCost &cost = source.total.cost;
    return access.space == Space::Global && !source.total.dependsOnData && !source.total.bounds &&
           cost.transactions - cost.conflicts >= WastefulRatio * cost.ideal &&
           diagnoseGlobal(input, source).isDueTo<cause::Dense>() &&
           !hasShiftedTwin(input, access) && !slidesAlongLoop(access);
  };
  const unsigned boundary = input.gpu.l1.countsSectors ? SectorBytes : LineBytes;
  std::vector<Finding> findings;
  for (const Subject &subject : input.subjects(isMisaligned)) {
    const SortedAddresses lanes(subject.sources[0]->total.example, AllLanes);
    if (*lanes.begin() % boundary != 0)
      findings.push_back({subject, Symptom::OffBoundary,
                          cause::StartsPastBoundary{*lanes.begin() % boundary, boundary},
                          remedy::AlignRows{boundary}});
  }
  return findings;
}

} // namespace

const Rule MisalignedAccess = {"misaligned-access", "a dense access starts off a boundary", check};

} // namespace warplint
