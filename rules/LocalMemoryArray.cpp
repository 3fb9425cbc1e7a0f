// local-memory-array: a thread's array is indexed by a variable, so it lives in memory, not
// registers.
#include "models/expr/LinearForm.h"
#include "rules/Rule.h"

namespace warplint {
namespace {

// Where its own bounds hold a kernel back, looser ones are a smaller change than other code.
Finding findingOfSpills(Subject spills, const Object &slots, const RuleInput &input) {
  spills.access = linesByCost(spills.sources, input.kernel).front();
  Finding finding{spills, Symptom::Spills, cause::Usual(),
                  remedy::KeepOnChip{remedy::KeepOnChip::By::FewerValues}};
  const unsigned wanted =
      input.prediction.caches.occupancy.registersPerThread + slots.bytes.value_or(0) / BankBytes;
  if (wanted > mostRegistersOf(input.kernel, input.gpu) &&
      wanted <= input.gpu.limits.registersPerThread)
    finding.adviseIfBetter(remedy::AllowRegisters{wanted}, input.leastGain(), input);
  return finding;
}

std::vector<Finding> check(const RuleInput &input) {
  // Loads and stores of one array have one cause.
  std::vector<Subject> arrays;
  for (const Subject &subject : input.subjects([](const Access &access, const SourceAccess &) {
         return access.space == Space::Local && access.variable();
       })) {
    const auto array = std::ranges::find(arrays, subject.access->base,
                                         [](const Subject &other) { return other.access->base; });
    if (array == arrays.end()) {
      arrays.push_back(subject);
      continue;
    }
    array->sources.insert(array->sources.end(), subject.sources.begin(), subject.sources.end());
    array->total.add(subject.total);
  }

  std::vector<Finding> findings;
  for (Subject &array : arrays) {
    // The finding stands at the index that keeps the array out of registers.
    cause::VariableIndex variable;
    for (const SourceAccess *source : array.sources)
      if (LinearForm index = linearize(input.accessOf(*source).address, Overflow::Ignored);
          index.terms.size() > 1) {
        array.access = &input.accessOf(*source);
        if (index.terms.back().value.op() != Op::Object)
          variable.value = index.terms.back().value;
        break;
      }
    const Object &object = input.kernel.objects[array.access->variable().value_or(0)];
    using remedy::KeepOnChip;
    if (object.holdsSpills)
      findings.push_back(findingOfSpills(array, object, input));
    else if (object.copiesParameter)
      findings.push_back({array, Symptom::LocalArray, cause::CopiedParameter(),
                          KeepOnChip{KeepOnChip::By::GridConstant}});
    else if (object.copiesInitializer &&
             std::ranges::count_if(array.sources, [&](const SourceAccess *source) {
               return input.accessOf(*source).writes();
             }) == 1)
      findings.push_back({array, Symptom::LocalArray, cause::CopiedInitializer(),
                          KeepOnChip{KeepOnChip::By::Static}});
    else
      findings.push_back(
          {array, Symptom::LocalArray, variable, KeepOnChip{KeepOnChip::By::ConstantIndices}});
  }
  return findings;
}

} // namespace

const Rule LocalMemoryArray = {"local-memory-array", "a thread's array lives in local memory",
                               check};

} // namespace warplint
