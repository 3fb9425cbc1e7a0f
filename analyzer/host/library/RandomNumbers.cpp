// Summaries of rand() and of <random>. A number that cannot be told is an unknown with a
// distribution, which is enough for the contents of an array.
#include "analyzer/host/library/Summaries.h"
#include "analyzer/host/machine/Arithmetic.h"

#include <cstdlib>
#include <numbers>

namespace warplint::host {
namespace {

Expr freshBits(const LibraryCall &call, unsigned number = 0) {
  return randomBits({}, scramble(call.machine.unknowns.count()) + number);
}

Value drawn(LibraryCall &call, const Expr &distribution) {
  if (call.interpreter.followsData()) {
    const Expr sample = Rewriter([&](const Expr &node, Rewriter &) {
      return node.op() == Op::Random
                 ? std::optional(constant(scramble(node.bits() + call.machine.work), Int64))
                 : std::nullopt;
    })(distribution);
    const Type type = call.resultType();
    call.machine.hasDrawnSamples = true;
    return Value::of(type.isFloat ? convert(Op::FloatToFloat, sample, type)
                                  : resize(sample, type, Op::ZExt));
  }
  const Value value = call.unknownResult();
  if (value.term)
    call.machine.draws.emplace(
        *value.term, value.type.isFloat ? convert(Op::FloatToFloat, distribution, value.type)
                                        : resize(distribution, value.type, Op::ZExt));
  return value;
}

// As glibc has it, which is where CUDA programs run. Its state here is the seed and the number of
// draws, so that it can be merged and forgotten like a variable.
Answer drawRandom(LibraryCall &call) {
  constexpr uint64_t MostDraws = 1 << 20;
  Machine &machine = call.machine;
  const Value state = call.library.hiddenVariable("rand");
  const Value seed = machine.load(state, {});
  const Value draws = machine.loadAt(state, 8);
  machine.store(offsetBy(machine, state, 8), apply(machine, Op::Add, draws, Value::number(1)));
  if (!seed.isNumber() || !draws.isNumber() || draws.bits > MostDraws)
    return drawn(call, remainder(freshBits(call), uint64_t{RAND_MAX} + 1));
  struct Generator {
    random_data data = {};
    std::array<char, 128> table = {};
    std::vector<int32_t> drawn;
  };
  thread_local std::map<uint64_t, Generator> generators;
  const auto [entry, isNew] = generators.try_emplace(seed.bits);
  Generator &generator = entry->second;
  if (isNew)
    initstate_r(seed.bits, generator.table.data(), generator.table.size(), &generator.data);
  while (generator.drawn.size() <= draws.bits)
    random_r(&generator.data, &generator.drawn.emplace_back());
  return call.result(generator.drawn[draws.bits]);
}

Answer seedRandom(LibraryCall &call) {
  const Value state = call.library.hiddenVariable("rand");
  call.machine.store(state, cast(call.machine, Op::ZExt, call[0], Int64));
  call.machine.store(offsetBy(call.machine, state, 8), Value::number(0));
  return Value();
}

// An engine is run outside loops, where its exact numbers may size a launch. Within one it would
// take long, and the distribution is what matters. For an array's sake it is run while it is known.
bool skipsEngine(LibraryCall &call, unsigned engine) {
  if (!call.interpreter.isInLoop() || call.arguments.size() != engine + 1)
    return false;
  const uint64_t bytes = call.routine.function->getParamDereferenceableBytes(engine);
  if (call.interpreter.followsData()) {
    const Cell *last = call[engine].isFixedPointer()
                           ? cellAt(call.machine.cellsOf(call[engine].object, call.machine.state),
                                    call[engine].signedValue() + static_cast<int64_t>(bytes) - 1)
                           : nullptr;
    return last == nullptr || last->kind == Cell::Kind::Unknown || !last->value.isNumber();
  }
  call.machine.forget(call[engine], Value::number(bytes));
  return true;
}

// Each of these distributions begins with two numbers of the type that it gives.
std::array<Expr, 2> parametersOf(LibraryCall &call) {
  const Type type = call.resultType();
  const auto at = [&](int64_t offset) {
    const Expr value = call.machine.loadAt(call[0], offset, {type}).expr();
    return type.isFloat ? convert(Op::FloatToFloat, value, Float64) : value;
  };
  return {at(0), at(bytesOf(type))};
}

Answer drawInteger(LibraryCall &call) {
  if (!skipsEngine(call, 1))
    return std::nullopt;
  const auto [low, high] = parametersOf(call);
  const Expr count = resize(high - low, Int64, Op::ZExt) + 1; // 0 for all of 64 bits
  const Expr bits = freshBits(call);
  return drawn(call,
               resize(low, Int64, Op::ZExt) + select(binary(Op::Eq, count, constant(0, Int64)),
                                                     bits, binary(Op::URem, bits, count)));
}

Answer drawReal(LibraryCall &call) {
  if (!skipsEngine(call, 1))
    return std::nullopt;
  const auto [low, high] = parametersOf(call);
  return drawn(call,
               binary(Op::FAdd, low,
                      binary(Op::FMul, binary(Op::FSub, high, low), fractionOf(freshBits(call)))));
}

// Four uniform numbers add up to nearly a normal one, with mean 2 and variance 4/12.
Answer drawNormal(LibraryCall &call) {
  if (!skipsEngine(call, 1))
    return std::nullopt;
  const auto [mean, deviation] = parametersOf(call);
  Expr sum = floatConstant(-2, Float64);
  for (unsigned term = 0; term < 4; ++term)
    sum = binary(Op::FAdd, sum, fractionOf(freshBits(call, term)));
  const Expr standard = binary(Op::FMul, sum, floatConstant(std::numbers::sqrt3, Float64));
  return drawn(call, binary(Op::FAdd, mean, binary(Op::FMul, deviation, standard)));
}

// The width of its numbers is the engine's second template argument.
Answer drawFromTwister(LibraryCall &call) {
  if (!skipsEngine(call, 0))
    return std::nullopt;
  const bool isWide = call.routine.function->getName().contains("engineImLm64E");
  return drawn(call, resize(freshBits(call), isWide ? Int64 : Int32, Op::ZExt));
}

} // namespace

void addRandomNumbers(Summaries &summaries) {
  addAll(summaries, {"rand", "random"}, drawRandom);
  addAll(summaries, {"srand", "srandom"}, seedRandom);
  summaries["drand48"] = [](LibraryCall &call) -> Answer {
    return drawn(call, fractionOf(freshBits(call)));
  };
  summaries["std::uniform_int_distribution::operator()"] = drawInteger;
  summaries["std::uniform_real_distribution::operator()"] = drawReal;
  summaries["std::normal_distribution::operator()"] = drawNormal;
  summaries["std::mersenne_twister_engine::operator()"] = drawFromTwister;
}

} // namespace warplint::host
