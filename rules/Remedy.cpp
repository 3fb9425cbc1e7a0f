#include "rules/Remedy.h"

#include "rules/Rewrites.h"

namespace warplint {
namespace {

auto unknownAccessesIn(const Prediction &prediction) {
  return std::ranges::count(prediction.accesses, Basis::Unknown,
                            [](const SourceAccess &source) { return source.total.basis; });
}

// What all lanes of a warp read alike counts once, as more warps may well each read it.
double globalBytesOf(const Prediction &prediction, const Kernel &kernel) {
  double bytes = 0;
  for (const SourceAccess &source : prediction.accesses)
    if (const Access &access = kernel.accesses[source.copies[0]]; access.space == Space::Global)
      bytes += std::min(source.total.cost.lanes * access.bytes, source.total.cost.bytesMoved);
  return bytes;
}

} // namespace

namespace remedy {

bool LayOut::apply(Remedied &remedied, const Subject & /*subject*/) const {
  Kernel &kernel = remedied.kernel;
  for (const size_t index : accesses) {
    Access &access = kernel.accesses[index];
    if (const std::optional<Expr> base = access.base; base && access.tile() == nullptr)
      access.address = *base + layout.placeOf(access.address - *base);
  }
  Object &array = kernel.objects[object];
  uint64_t &bytes = array.bytes ? *array.bytes : remedied.launch.dynamicSharedBytes;
  const uint64_t rows = ceilDiv(isWholeArray ? bytes : extent, layout.rowBytes);
  const uint64_t growth =
      layout.isSwizzle() ? 0 : std::max(bytes, rows * (layout.rowBytes + layout.padBytes)) - bytes;
  bytes += growth;
  for (Object &later : kernel.objects)
    if (later.space == Space::Shared && later.address > array.address)
      later.address += ceilDiv(growth, LineBytes) * LineBytes;
  return fitsStatically(kernel);
}

bool AllowRegisters::apply(Remedied &remedied, const Subject &subject) const {
  for (const SourceAccess *source : subject.sources)
    for (const size_t copy : source->copies)
      remedied.kernel.accesses[copy].guard = boolean(false);
  remedied.kernel.registers = registers;
  return true;
}

bool LimitRegisters::apply(Remedied &remedied, const Subject & /*subject*/) const {
  remedied.kernel.registers = registers;
  return true;
}

bool TakeReadOnlyPath::apply(Remedied &remedied, const Subject &subject) {
  for (const SourceAccess *source : subject.sources)
    for (const size_t copy : source->copies)
      remedied.conditions.hints.forced[copy] = CacheHint::ReadOnly;
  return true;
}

} // namespace remedy

void estimate(const Remedy &remedy, Estimate work) {
  std::visit(
      [&]<class Kind>(const Kind &kind) {
        if constexpr (requires { &Kind::estimate; })
          kind.estimate(work);
      },
      remedy);
}

double estimatedGain(const Remedy &remedy, const Subject &subject, const RuleInput &input) {
  LaunchDemand work = input.prediction.caches.demand;
  estimate(remedy, {input, subject, work});
  return input.gainIfItTakes(durationOf(work, input.gpu).nanoseconds);
}

std::optional<double> predictedGain(const Remedy &remedy, const Subject &subject,
                                    const RuleInput &input) {
  constexpr double SameWork = 0.05;
  Remedied after{input.kernel, input.launch, input.conditions, input.gpu};
  const auto applies = [&]<class Kind>(const Kind &kind) {
    if constexpr (requires { &Kind::apply; })
      return kind.apply(after, subject);
    return false;
  };
  if (!std::visit(applies, remedy) || whyImpossible(after.launch, after.kernel, input.gpu))
    return std::nullopt;
  const Prediction remedied = predict(after.kernel, after.launch, input.gpu, after.conditions);
  // What cannot be counted would look free.
  if (unknownAccessesIn(remedied) > unknownAccessesIn(input.prediction))
    return std::nullopt;
  if (const double before = globalBytesOf(input.prediction, input.kernel);
      std::visit([]<class Kind>(const Kind &) { return requires { Kind::MayChangeWork; }; },
                 remedy) &&
      std::abs(globalBytesOf(remedied, after.kernel) - before) > SameWork * before)
    return std::nullopt;
  return input.gainIfItTakes(remedied.caches.duration.nanoseconds);
}

} // namespace warplint
