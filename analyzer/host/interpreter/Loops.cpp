// Interpreter: loops. One is run while that is cheap or brings new launches, and then summarized.
#include "analyzer/host/interpreter/Interpreter.h"
#include "analyzer/host/interpreter/Names.h"
#include "models/expr/TripCount.h"
#include <fmt/format.h>
#include <llvm/Support/Path.h>

namespace warplint::host {
namespace {

constexpr unsigned MostDoublings = 34;
constexpr uint64_t FewIterations = 16;
constexpr unsigned MostPasses = 64;

// How far a loop that is being run has come, and how far it has to go.
struct Progress {
  bool isGeometric = false;
  uint64_t done = 0;
  uint64_t unsure = 0; // iterations in which it may have ended
  std::optional<int64_t> gap = {};
  bool isClosing = false;
  double left = 0; // 0 if that cannot be told

  // A gap that shrinks by the same step each time tells how many iterations are left.
  void add(std::optional<int64_t> newGap) {
    const double width = std::abs(static_cast<double>(newGap.value_or(0)));
    const double step = gap && newGap ? std::abs(static_cast<double>(*gap)) - width : 0;
    gap = newGap;
    isClosing = step > 0;
    left = ++done >= MostDoublings || !isGeometric ? (isClosing ? width / step : 0) : 0;
  }

  bool isShort(uint64_t most) const {
    return done <= most && (done == 1 || isClosing) && left <= static_cast<double>(most);
  }

  // `while (size < n) size *= 2` is worth following under an unknown n, and so are a few counted
  // iterations with an early exit. Counting up to n is not.
  bool goesOnUnsure(bool hasLaunched, uint64_t iterationWork) {
    return gap ? ++unsure < FewIterations && left <= FewIterations
               : isGeometric && done < MostDoublings && !hasLaunched &&
                     Budget::allowsIdleLoop(iterationWork * MostDoublings);
  }
};

// The first value of `counter` for which `continues` fails, as a formula.
std::optional<Expr> lastIterationOf(const Expr &continues, const Expr &counter, Machine &machine) {
  const Expr last = solvedLastIteration(substitute(continues, {{counter, iteration(0)}}), 0);
  if (last.op() == Op::LastIteration)
    return std::nullopt;
  // It falls back on a search if the counter wraps around.
  ExprMap<Expr> searches;
  for (const Expr &search : nodesOf(last, Op::LastIteration))
    searches.emplace(search,
                     machine.unknowns.addCounter("the iterations of a loop that wraps around"));
  return substitute(last, searches);
}

void substituteIn(State &state, const State &unchanged, Rewriter &rewrite, Machine &machine) {
  for (const ObjectId object : state.memory.differingFrom(unchanged.memory))
    for (Cell &cell : state.memory.edit(object, machine[object].initial, machine.work))
      if (cell.value.term) {
        const Value old = std::exchange(cell.value, Value::of(rewrite(*cell.value.term)));
        cell.value.object = old.object != NoObject ? old.object : cell.value.object;
      }
}

// "iterations(solver.cu:21)", by which the user can give its count.
std::string inputFor(const Location &loop) {
  return fmt::format("iterations({}:{})", llvm::sys::path::filename(loop.file).str(), loop.line);
}

OpenInput openCountOf(const Location &loop, bool endsOnResults) {
  return {inputFor(loop),
          fmt::format("the loop at {}:{} ends on {}", llvm::sys::path::filename(loop.file).str(),
                      loop.line, endsOnResults ? "a kernel's results" : "what is not known")};
}

WhyOpen blamedFor(const std::vector<Expr> &tests, Machine &machine) {
  WhyOpen cause = machine.unknowns.cause;
  if (cause.inputs.empty())
    cause.inputs = machine.unknowns.inputsBehind(tests);
  machine.unknowns.blame(cause.inputs);
  return cause;
}

// The states that leave the loop, but for those that only end the program.
std::vector<State *> exitsOf(auto &frame, const llvm::Loop &loop, const State &first) {
  std::vector<State *> exits;
  for (auto &[order, state] : frame.waiting)
    if (const llvm::BasicBlock *block = &frame.code.blockAt(order);
        (!frame.code.isDeadEnd(block) || frame.code.isDeadEnd(loop.getHeader())) &&
        !(state.path.isAside() && !first.path.isAside() && frame.code.returnsFailure(block)))
      exits.push_back(&state);
  return exits;
}

} // namespace

// A library's loop goes by the user's call.
std::string Interpreter::nameOfLoop(const Frame &frame, const llvm::Loop &loop) const {
  const std::optional<std::string> place =
      fileAndLineOf(frame.routine.isUser ? loop.getHeader()->getTerminator() : userCall());
  return place ? "the loop at " + *place : "a loop";
}

void Interpreter::noteExitTest(Frame &frame, const llvm::BranchInst &test) {
  const llvm::Loop *loop = frame.code.loops.getLoopFor(test.getParent());
  const auto *comparison = llvm::dyn_cast<llvm::ICmpInst>(test.getCondition());
  if (loop == nullptr || comparison == nullptr || frame.exitGaps.contains(loop) ||
      (loop->contains(test.getSuccessor(0)) && loop->contains(test.getSuccessor(1))) ||
      frame.code.isDeadEnd(test.getSuccessor(0)) != frame.code.isDeadEnd(test.getSuccessor(1)))
    return;
  const Value left = valueOf(frame, comparison->getOperand(0));
  const Value right = valueOf(frame, comparison->getOperand(1));
  if (!left.term && !right.term && !left.packed && !right.packed && left.object == right.object)
    frame.exitGaps[loop] = signExtend(left.bits - right.bits, left.type.bits);
}

// Returns the state that comes round to the header again.
std::optional<State> Interpreter::runIteration(Frame &frame, const llvm::Loop &loop) {
  frame.exitGaps.erase(&loop);
  runBlock(frame, *loop.getHeader());
  runBlocks(frame, &loop);
  auto again = frame.waiting.extract(frame.code.orderOf(loop.getHeader()));
  return again && !isGivingUp ? std::optional(std::move(again.mapped())) : std::nullopt;
}

// Returns its count, if the user has given one.
std::optional<uint64_t> Interpreter::enterUsersLoop(const Location &place) {
  around.loop = place;
  around.outermostLoop = around.outermostLoop.value_or(place);
  if (!machine.unknowns.hasGivenValues())
    return std::nullopt;
  const GivenNames::Variable input{inputFor(place), "", false};
  if (!machine.unknowns.isGiven(input))
    return std::nullopt;
  const Value given = machine.unknowns.overridden(Value::number(UINT64_MAX), input);
  return given.isNumber() ? std::optional(given.bits) : std::nullopt;
}

// A loop is worth following while this grows.
uint64_t Interpreter::news() const {
  return launches.news() + std::min(machine.inputsRead, Budget::MostInputsRead);
}

void Interpreter::runLoop(Frame &frame, const llvm::Loop &loop) {
  const llvm::SaveAndRestore entering(loopsUnderWay, loopsUnderWay + 1);
  const llvm::SaveAndRestore placing(around);
  const std::optional<Location> place =
      frame.routine.isUser ? locationOf(loop.getStartLoc()) : std::nullopt;
  if (const std::optional<uint64_t> given = place ? enterUsersLoop(*place) : std::nullopt)
    return runGivenLoop(frame, loop, *given);
  const bool isFavoured = budget.favouredLoops.contains(loop.getHeader());
  const auto tooLong = [&](bool mayBeFavoured) {
    return WhyOpen{nameOfLoop(frame, loop) + " takes too long to follow",
                   mayBeFavoured && !isFavoured ? loop.getHeader() : nullptr};
  };
  if (idleSummaries > 0 || !budget.allowsLoops(machine.work))
    return summarizeLoop(frame, loop, false,
                         summaries > 0 ? machine.unknowns.cause : tooLong(false));

  const uint64_t wastedBefore = wastedWork.lookup(&loop);
  const uint64_t eventsBefore = launches.eventCount();
  const uint64_t doubtsBefore = machine.doubts();
  uint64_t workAtNews = machine.work;
  Progress progress{frame.code.isGeometric(loop)};
  for (;;) {
    const uint64_t newsBefore = news();
    const uint64_t workBefore = machine.work;
    const size_t pathBefore = machine.state.path.steps().size();
    const size_t unknownsBefore = machine.unknowns.count();
    const uint64_t readbacksBefore = launches.readbackCount();
    std::optional<State> again = runIteration(frame, loop);
    const uint64_t iterationWork = machine.work - workBefore;
    const bool hasDoubts = machine.doubts() != doubtsBefore;
    wastedWork[&loop] += hasDoubts ? iterationWork : 0;
    if (!again)
      return;
    machine.state = *std::move(again);
    const bool hasLaunched = launches.eventCount() > eventsBefore;
    const auto gap = frame.exitGaps.find(&loop);
    progress.add(gap != frame.exitGaps.end() ? std::optional(gap->second) : std::nullopt);

    const std::vector<Expr> tests = machine.state.path.unsureFrom(pathBefore);
    if (place && launches.readbackCount() > readbacksBefore &&
        llvm::any_of(tests,
                     [&](const Expr &test) { return usesUnknownsFrom(test, unknownsBefore); })) {
      around.endsOnResults = true;
      around.whyUncounted = openCountOf(*place, true);
    }
    if (!tests.empty() && !progress.goesOnUnsure(hasLaunched, iterationWork))
      return summarizeLoop(frame, loop, hasLaunched, blamedFor(tests, machine));
    workAtNews = news() != newsBefore ? machine.work : workAtNews;
    // A few iterations may each have another launch in store.
    if (workAtNews == machine.work ||
        (hasLaunched && progress.isShort(FewIterations) && budget.allowsLoops(machine.work)))
      continue;
    const double cost = static_cast<double>(machine.work - workAtNews) +
                        progress.left * static_cast<double>(iterationWork);
    const uint64_t allowance = allowanceOf(loop, hasDoubts, hasLaunched, wastedBefore,
                                           progress.isShort(4 * FewIterations));
    if (cost > static_cast<double>(allowance) || !budget.allowsLoops(machine.work)) {
      wastedWork[&loop] += machine.work - workAtNews;
      return summarizeLoop(frame, loop, hasLaunched, tooLong(Budget::wouldAllowIfFavoured(cost)));
    }
  }
}

uint64_t Interpreter::allowanceOf(const llvm::Loop &loop, bool hasDoubts, bool hasLaunched,
                                  uint64_t wasted, bool isShort) const {
  if (followsData() && !hasDoubts && !hasLaunched)
    return Budget::allowanceForData();
  return budget.allowanceOf(loop.getHeader(), hasLaunched ? 0 : wasted, !hasDoubts && isShort);
}

// The first iteration is run for its values, and no test ends the loop there.
void Interpreter::runGivenLoop(Frame &frame, const llvm::Loop &loop, uint64_t iterations) {
  around.isCountGiven = true;
  const size_t pathBefore = machine.state.path.steps().size();
  const uint64_t eventsBefore = launches.eventCount();
  std::map<unsigned, State> waiting = frame.waiting;
  launches.hold();
  std::optional<State> again = runIteration(frame, loop);
  const std::vector<Expr> tests = again ? again->path.unsureFrom(pathBefore) : std::vector<Expr>();
  for (LaunchEvent &event : launches.release()) {
    std::erase_if(event.path, [&](const PathCondition::Step &step) {
      return llvm::is_contained(tests, step.condition);
    });
    if (iterations > 0)
      launches.add(std::move(event));
  }
  if (!again)
    return;
  frame.waiting = std::move(waiting);
  machine.state = *std::move(again);
  machine.state.path.rewind(pathBefore);
  summarizeLoop(frame, loop, launches.eventCount() > eventsBefore, machine.unknowns.cause,
                std::max<uint64_t>(iterations, 1) - 1);
}

void Interpreter::addRepeats(const Frame &frame, const llvm::Loop &loop,
                             std::vector<LaunchEvent> events, const Repetition &repetition) {
  for (LaunchEvent &event : events) {
    if (OpenInput &why = event.site.run.whyUncounted;
        !repetition.pass.last && !repetition.given && why.cause.empty())
      why = frame.routine.isUser && around.loop
                ? openCountOf(*around.loop, false)
                : OpenInput{"", nameOfLoop(frame, loop) + " ends on what is not known"};
    // Advice speaks of the loop that repeats an event, and not of a short one within that.
    if (frame.routine.isUser && event.times && event.times->isConstant() &&
        event.times->bits() < FewIterations)
      (event.call ? event.call->call.loop : event.site.run.loop) = around.loop;
    for (LaunchEvent &part : repeated(std::move(event), repetition, machine.work))
      if (!part.times || !part.times->is(0))
        launches.add(std::move(part));
  }
}

void Interpreter::summarizeLoop(Frame &frame, const llvm::Loop &loop, bool hasLaunched,
                                const WhyOpen &cause, std::optional<uint64_t> given) {
  trace("summarizes " + nameOfLoop(frame, loop) + (cause.text.empty() ? "" : ": " + cause.text));
  const llvm::SaveAndRestore blaming(machine.unknowns.cause, cause);
  const llvm::SaveAndRestore nesting(summaries, summaries + 1);
  const llvm::SaveAndRestore idling(idleSummaries, idleSummaries + (hasLaunched ? 0 : 1));
  if (summaries == 1)
    earlierSummaries.clear();
  if (idleSummaries == 1 && !hasLaunched)
    workAtSummary = machine.work;
  // In a loop that launches, values are worth more than the time that a good first guess saves.
  LoopSummary summary = idleSummaries > 1 ? earlierSummaries[&loop] : LoopSummary();
  const State first = machine.state;
  const ObjectId firstNew = machine.nextObject();
  std::map<unsigned, State> waiting = std::exchange(frame.waiting, {});
  std::optional<State> thrown = std::exchange(frame.thrown, {});

  Pass pass{.counter = boolean(false),
            .pathLength = first.path.steps().size(),
            .firstOwnObject = machine.nextObject()};
  std::optional<State> again;
  std::vector<LaunchEvent> events;
  machine.fills.open();
  for (unsigned passes = 1;; ++passes) {
    frame.waiting.clear();
    frame.thrown.reset();
    machine.state = first;
    pass.counter = machine.unknowns.addCounter("the iterations of " + nameOfLoop(frame, loop));
    summary.applyTo(machine, pass.counter);
    machine.fills.restart();
    const State start = machine.state;
    launches.hold();
    again = runIteration(frame, loop);
    events = launches.release();
    if (!again)
      break;
    machine.state = *again;
    if (summary.revise(machine, start, firstNew))
      break;
    // Each pass weakens the guess, so this takes a chain of as many variables.
    if (passes == MostPasses) {
      leaveOutTheRest(nameOfLoop(frame, loop) + " takes too long to follow");
      frame.waiting.clear();
      break;
    }
  }
  earlierSummaries[&loop] = summary;

  const std::vector<State *> exits = exitsOf(frame, loop, first);
  const std::vector<Expr> tests =
      again ? again->path.unsureFrom(pass.pathLength) : std::vector<Expr>();
  if (!again) {
    pass.last = constant(0, Int64);
  } else if (exits.size() == 1 && tests.size() == 1 &&
             !usesUnknownsFrom(tests[0], pass.counter.index() + 1)) {
    pass.continues = tests[0];
    pass.last = lastIterationOf(tests[0], pass.counter, machine);
  }
  if (pass.last) {
    const ExprMap<Expr> atLast = {{pass.counter, *pass.last}};
    Rewriter rewrite = substitution(atLast);
    for (State *exit : exits)
      substituteIn(*exit, first, rewrite, machine);
  }
  for (const auto &[object, fills] : machine.fills.close(pass, machine.draws))
    if (exits.size() == 1 && machine.exists(object)) {
      std::swap(machine.state, *exits[0]);
      machine.keepFills(object, fills, first);
      std::swap(machine.state, *exits[0]);
    }
  if (again && exits.size() == 1)
    exits[0]->path.rewind(pass.pathLength);
  else if (again && !exits.empty())
    exits[0]->path.absorb(again->path);

  addRepeats(frame, loop, std::move(events), {pass, tests, given});
  for (auto &[order, state] : std::exchange(frame.waiting, std::move(waiting)))
    goTo(frame, &frame.code.blockAt(order), std::move(state));
  if (thrown)
    machine.merge(frame.thrown, *std::move(thrown));
}

} // namespace warplint::host
