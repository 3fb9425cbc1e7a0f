// Interpreter: calls, and the ways out of them.
#include "analyzer/host/interpreter/Interpreter.h"
#include "analyzer/host/interpreter/Library.h"
#include "analyzer/host/interpreter/Names.h"
#include "analyzer/support/Dump.h"
#include "models/base/Assert.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint::host {
namespace {

using llvm::dyn_cast;

constexpr size_t MostFrames = 200;
// A trial costs a copy of the state, which is too much for a function that is called in a loop.
constexpr unsigned MostTrials = 4;

// The catch-all that Clang puts around a noexcept function ends the program.
bool catchesAt(const llvm::Instruction *instruction) {
  const auto *call = llvm::dyn_cast_or_null<llvm::InvokeInst>(instruction);
  return call != nullptr && call->getLandingPadInst()->getNumClauses() > 0 &&
         !call->getUnwindDest()->getName().starts_with("terminate");
}

// A C function throws nothing, though it is seldom declared so.
bool mayThrow(const Routine *routine, const llvm::CallBase *site) {
  return site != nullptr && !site->doesNotThrow() &&
         (routine == nullptr || routine->isUser ||
          routine->function->getName().starts_with("_Z")) &&
         (routine == nullptr || !llvm::StringRef(routine->name).starts_with("std::"));
}

} // namespace

std::vector<const llvm::Instruction *> Interpreter::callStack() const {
  std::vector<const llvm::Instruction *> calls;
  calls.reserve(frames.size());
  for (const Frame &frame : frames)
    calls.push_back(frame.current);
  return calls;
}

const llvm::Instruction *Interpreter::userCall() const {
  for (const Frame &frame : llvm::reverse(frames))
    if (frame.routine.isUser && frame.routine.kernel == nullptr)
      return frame.current;
  return nullptr;
}

std::string Interpreter::nameOfResult(const llvm::CallBase *site) const {
  for (const Frame &frame : llvm::reverse(frames))
    if (frame.routine.isUser && frame.current != nullptr)
      return nameOfValue(*frame.current, *frame.routine.unit->facts);
  return site != nullptr && !frames.empty() ? nameOfValue(*site, *frames.back().routine.unit->facts)
                                            : "";
}

std::string Interpreter::placeOfUserCall() const {
  return fileAndLineOf(userCall()).value_or("a library's code");
}

LaunchEvent Interpreter::eventHere() const {
  const llvm::Instruction *place = userCall();
  return {.site = {.location = place != nullptr ? locationOf(place->getDebugLoc()) : std::nullopt,
                   .run = around},
          .calls = callStack(),
          .place = place,
          .path = machine.state.path.steps()};
}

void Interpreter::noteCall(CallSite site, const Value &target) {
  LaunchEvent event = eventHere();
  site.call.site = event.site.location;
  site.call.loop = around.loop;
  event.call = std::move(site);
  event.target = target;
  machine.work += event.path.size() / 8;
  launches.add(std::move(event));
}

void Interpreter::trace(const llvm::Twine &event) const {
  dump(DumpStep::HostTrace, [&](llvm::raw_ostream &out) {
    out << llvm::formatv("{0,9} ", machine.work);
    out.indent(2 * llvm::count_if(frames, [](const Frame &frame) { return frame.routine.isUser; }));
    out << event << (userCall() != nullptr ? ", at " + placeOfUserCall() : "") << '\n';
  });
}

// Of the library's own handlers, only a future's keep an exception from going on.
bool Interpreter::mayBeCaught() const {
  return llvm::any_of(frames, [](const Frame &frame) {
    return (frame.routine.isUser || frame.routine.name.starts_with("std::__future_base")) &&
           catchesAt(frame.current);
  });
}

bool Interpreter::mayBeCaughtToAnyEffect() const {
  return mayBeCaught() && llvm::any_of(frames, [](const Frame &frame) {
           return catchesAt(frame.current) &&
                  (frame.routine.name != "main" ||
                   frame.code.mayLaunchFrom(
                       llvm::cast<llvm::InvokeInst>(frame.current)->getUnwindDest()));
         });
}

// It exits, or throws to no caller that goes on to launch. Counts are those of a run that does not.
bool Interpreter::endsRun(const Frame &frame, const llvm::BasicBlock *block) const {
  const auto resumes = [&](const Frame &caller) {
    return &caller != &frame && catchesAt(caller.current) &&
           caller.code.mayLaunchFrom(llvm::cast<llvm::InvokeInst>(caller.current)->getUnwindDest());
  };
  return frame.code.isDeadEnd(block) &&
         !(frame.routine.isUser && frame.code.mayThrowFrom(block) && llvm::any_of(frames, resumes));
}

void Interpreter::leaveOutTheRest(const std::string &why) {
  trace("leaves out the rest, as " + llvm::Twine(why));
  hasLeftOutUsersCode = true;
  for (const Frame &frame : frames)
    gaps.leaveOut(*frame.routine.function, why);
}

Value Interpreter::presume(const Value &usual, llvm::function_ref<std::string()> name) {
  const llvm::Instruction *place = userCall();
  if (!machine.presumptions.isOpen(place) &&
      !(machine.unknowns.hasGivenValues() && machine.unknowns.isGiven(name())))
    return machine.presumptions.presume(place, usual, name);
  const size_t index = machine.unknowns.count();
  Value open = machine.unknowns.add(usual.type, name(), true, usual.expr());
  if (open.term && unknownIn(*open.term) == index)
    machine.unknowns[index].isPresumed = true;
  return open;
}

Outcome Interpreter::orElseThrow(Outcome outcome, const std::string &callee) {
  if (!mayBeCaughtToAnyEffect())
    return outcome;
  const Value throws = presume(Value::number(0, Bool), [&] { return callee + "() throws"; });
  machine.presumptions.relyOn(throws);
  return inBothArms(
      throws.expr(), [&] { return library.throwUnknown(); }, [&] { return std::move(outcome); });
}

void Interpreter::markJumpTarget(const Value &buffer) {
  Frame &frame = frames.back();
  frame.jumpTargets.emplace_back(buffer, frame.current->getParent());
}

bool Interpreter::jumpTo(const Value &buffer) {
  for (Frame &frame : llvm::reverse(frames))
    for (const auto &[marked, block] : llvm::reverse(frame.jumpTargets))
      if (marked == buffer) {
        goTo(frame, block, machine.state);
        ++library.deliberateEnds;
        return true;
      }
  return false;
}

// A recursion is followed while it is cheap and its branches are known.
bool Interpreter::shouldEnter(Routine &routine) {
  if (routine.function->isDeclaration() || frames.size() >= MostFrames ||
      !budget.allowsCalls(machine.work) || givenUp.contains(&routine))
    return false;
  if (idleSummaries > 0 && !Budget::allowsCallsInSummary(machine.work - workAtSummary) &&
      !program.leadsToLaunch(*routine.function))
    return false;
  const auto outermost =
      llvm::find_if(frames, [&](const Frame &frame) { return &frame.routine == &routine; });
  if (outermost == frames.end())
    return true;
  const size_t unsure = machine.state.path.unsureFrom(outermost->pathAtEntry).size();
  const bool launchesKernels = program.leadsToLaunch(*routine.function);
  return unsure <= (launchesKernels ? 2U : 0U) &&
         Budget::allowsRecursion(machine.work - outermost->workAtEntry,
                                 launchesKernels || followsData());
}

Outcome Interpreter::call(Routine &routine, llvm::ArrayRef<Value> arguments,
                          const llvm::CallBase *site) {
  const bool endsItsWay = routine.function->doesNotReturn();
  library.deliberateEnds += endsItsWay && !llvm::StringRef(routine.name).contains("throw") ? 1 : 0;
  if (!routine.isUser || routine.function->isDeclaration())
    if (std::optional<Outcome> outcome = library.call(*this, routine, arguments, site))
      return *std::move(outcome);
  if (shouldEnter(routine))
    if (std::optional<Outcome> outcome = enterOnTrial(routine, arguments))
      return *std::move(outcome);
  if (endsItsWay && !routine.isUser && llvm::none_of(arguments, std::mem_fn(&Value::holdsPointer)))
    return {.returns = false};
  Outcome outcome{.returns = !endsItsWay, .value = callUnseen(&routine, arguments, site)};
  return mayThrow(&routine, site) ? orElseThrow(std::move(outcome), routine.name) : outcome;
}

Outcome Interpreter::inBothArms(const Expr &condition, llvm::function_ref<Outcome()> ifTrue,
                                llvm::function_ref<Outcome()> ifFalse) {
  const Expr holds = machine.decide(condition);
  if (holds.isConstant())
    return holds.is(1) ? ifTrue() : ifFalse();
  State other = machine.split(holds);
  Outcome first = ifTrue();
  std::swap(machine.state, other);
  Outcome second = ifFalse();
  if (first.thrown)
    machine.merge(second.thrown, *std::move(first.thrown));
  if (first.returns && second.returns) {
    second.value = machine.choose(machine.merge(machine.state, other), first.value, second.value);
  } else if (first.returns) {
    machine.state = std::move(other);
    second = {.value = first.value, .thrown = std::move(second.thrown)};
  }
  return second;
}

Outcome Interpreter::callThrough(const Value &pointer, llvm::ArrayRef<Value> arguments,
                                 const llvm::CallBase *site) {
  if (pointer.isPointerChoice()) {
    const Expr choice = pointer.offset();
    // A program that goes on did not call through a null pointer.
    const auto callArm = [&](const Expr &arm) {
      return arm.is(0) ? Outcome{.returns = false} : callThrough(Value::of(arm), arguments, site);
    };
    return inBothArms(
        choice[0], [&] { return callArm(choice[1]); }, [&] { return callArm(choice[2]); });
  }
  // One that is surely null is more likely a fault of ours than of the program.
  if (const auto *function = functionAt(machine, pointer))
    return call(program.routineOf(*function), arguments, site);
  Outcome outcome{.value = callUnseen(nullptr, arguments, site)};
  return mayThrow(nullptr, site) ? orElseThrow(std::move(outcome), nameOfResult(site)) : outcome;
}

void Interpreter::callTowards(Routine &routine, llvm::ArrayRef<Value> arguments,
                              const llvm::BasicBlock &target) {
  const llvm::SaveAndRestore steering(wayToTarget, program.codeOf(routine).blocksLeadingTo(target));
  enter(routine, arguments);
}

// A parser of unknown text could use up all the work, and tell nothing. A library's code may lose
// its way in state that we do not model, such as a locale. It is better to take the call back, and
// go on as if the function had not been followed.
std::optional<Outcome> Interpreter::enterOnTrial(Routine &routine,
                                                 llvm::ArrayRef<Value> arguments) {
  const bool leavesUsersCode = !routine.isUser && !frames.empty() && frames.back().routine.isUser;
  if (!routine.isUser && !leavesUsersCode)
    return enter(routine, arguments);
  const bool isOnTrial = summaries == 0 && trialsPassed.lookup(&routine) < MostTrials &&
                         !program.leadsToLaunch(*routine.function);
  std::optional<State> before = isOnTrial ? std::optional(machine.state) : std::nullopt;
  const uint64_t endsBefore = library.deliberateEnds;
  const uint64_t eventsBefore = launches.eventCount();
  const llvm::SaveAndRestore trying(trials, trials + (isOnTrial && routine.isUser ? 1 : 0));
  Outcome outcome = enter(routine, arguments);
  const bool hasLostItsWay = leavesUsersCode && !outcome.returns &&
                             library.deliberateEnds == endsBefore && !isGivingUp &&
                             !routine.function->doesNotReturn();
  const bool takesBack =
      before && (routine.isUser ? std::exchange(isGivingUp, false)
                                : hasLostItsWay && eventsBefore == launches.eventCount() &&
                                      !(outcome.thrown && mayBeCaught()));
  if (takesBack) {
    trace("takes back the call of " + llvm::Twine(routine.name));
    if (routine.isUser)
      givenUp.insert(&routine);
    machine.state = *std::move(before);
    return std::nullopt;
  }
  if (hasLostItsWay)
    leaveOutTheRest("the program was followed only as far as " + placeOfUserCall());
  trialsPassed[&routine] += isOnTrial ? 1 : 0;
  return outcome;
}

bool Interpreter::givesUp() {
  isGivingUp |=
      trials > 0 && idleSummaries > 0 && Budget::isSummaryHopeless(machine.work - workAtSummary);
  return isGivingUp;
}

Outcome Interpreter::enter(Routine &routine, llvm::ArrayRef<Value> arguments) {
  WARPLINT_ASSERT(!routine.function->isDeclaration());
  if (routine.isUser)
    trace((routine.kernel != nullptr ? "launches " : "enters ") + llvm::Twine(routine.name));
  const Code &code = program.codeOf(routine);
  const llvm::Function &function = *routine.function;
  const ObjectId oldTop = machine.stackTop();
  Frame &frame = frames.emplace_back(routine, code, std::vector<Value>(code.registerCount),
                                     machine.work, machine.state.path.steps().size());
  machine.work += 4 + code.registerCount / 16;
  const llvm::SaveAndRestore naming(machine.unknowns.scope,
                                    routine.isUser ? &routine.name : machine.unknowns.scope);
  if (routine.isUser)
    entered.insert(&function);
  for (const llvm::Argument &parameter : function.args()) {
    const unsigned index = parameter.getArgNo();
    Value &value = frame.registers[index];
    // C lets a call disagree with the definition.
    const bool fits =
        index < arguments.size() &&
        (arguments[index].packed || arguments[index].type == scalarTypeOf(*parameter.getType()));
    value = fits ? arguments[index]
                 : unknownOf(*parameter.getType(), function.getDataLayout(), nullptr);
    if (parameter.hasByValAttr()) {
      const Value original = std::exchange(value, machine.push());
      machine.copy(
          value, original,
          Value::number(parameter.getPassPointeeByValueCopySize(function.getDataLayout())));
    }
  }
  if (arguments.size() > function.arg_size())
    frame.variadicTargets = machine.targetsOf(arguments.drop_front(function.arg_size()));
  runBlock(frame, function.getEntryBlock());
  runBlocks(frame, nullptr);

  WARPLINT_ASSERT(&frame == &frames.back() && (frame.waiting.empty() || isGivingUp));
  Outcome outcome{frame.returned.has_value(), std::move(frame.result), std::move(frame.thrown)};
  if (frame.returned)
    machine.state = *std::move(frame.returned);
  machine.pop(oldTop, {&machine.state, outcome.thrown ? &*outcome.thrown : nullptr});
  frames.pop_back();
  return outcome;
}

// Returns whether the call returns.
bool Interpreter::runCall(Frame &frame, const llvm::CallBase &site) {
  llvm::SmallVector<Value, 6> arguments;
  for (const llvm::Value *argument : site.args())
    arguments.push_back(valueOf(frame, argument));
  frame.current = &site;
  Outcome outcome;
  if (site.getIntrinsicID() == llvm::Intrinsic::vastart) {
    constexpr int64_t ListBytes = 32;
    machine.store(arguments[0],
                  Value::packing({machine.unknownCell({0, ListBytes}, frame.variadicTargets)}),
                  ListBytes);
  } else if (const auto *callee = dyn_cast<llvm::Function>(site.getCalledOperand())) {
    Routine &routine = program.routineOf(*callee);
    if (frame.routine.isUser && library.threads.areRunning() && readsAtomically(routine))
      library.awaitOthers(*this);
    outcome = call(routine, arguments, &site);
    if (!outcome.returns && frame.routine.isUser && !routine.isUser)
      lastEnd = &site;
    if (outcome.returns && outcome.value.term && frame.routine.isUser && !routine.isUser)
      outcome.value = library.nameAnswer(*this, site, arguments, outcome.value);
  } else {
    outcome = site.isInlineAsm()
                  ? Outcome{.value = callUnseen(nullptr, arguments, &site)}
                  : callThrough(scalarOf(frame, site.getCalledOperand()), arguments, &site);
  }
  if (isGivingUp)
    return false;
  // Without a handler, an exception ends the program, and what its destructors do is of no use.
  if (outcome.thrown && mayBeCaught()) {
    if (const auto *guarded = dyn_cast<llvm::InvokeInst>(&site))
      goTo(frame, guarded->getUnwindDest(), *std::move(outcome.thrown));
    else
      machine.merge(frame.thrown, *std::move(outcome.thrown));
  }
  if (!outcome.returns || site.getType()->isVoidTy())
    return outcome.returns;
  const bool fits = outcome.value.packed || outcome.value.type == scalarTypeOf(*site.getType());
  frame.registers[frame.code.registerOf(&site)] =
      fits ? std::move(outcome.value) : unknownOf(*site.getType(), site.getDataLayout(), nullptr);
  return true;
}

} // namespace warplint::host
