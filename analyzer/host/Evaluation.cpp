#include "analyzer/host/Evaluation.h"

#include "analyzer/host/interpreter/Names.h"
#include "analyzer/host/library/Summaries.h"
#include "analyzer/host/machine/Arithmetic.h"

#include <fmt/format.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>

namespace warplint::host {
namespace {

// Those of llvm.global_ctors or llvm.global_dtors.
std::vector<const llvm::Function *> functionsListedIn(const Program &program,
                                                      llvm::StringRef name) {
  std::vector<const llvm::Function *> functions;
  for (const Unit *unit : program.units())
    if (const llvm::GlobalVariable *list = unit->module->getNamedGlobal(name))
      for (const llvm::Value *entry : list->getInitializer()->operand_values())
        if (const auto *function =
                llvm::dyn_cast<llvm::Function>(llvm::cast<llvm::User>(entry)->getOperand(1)))
          functions.push_back(function);
  return functions;
}

} // namespace

Evaluation::Evaluation(Program &program, Surroundings surroundings, Budget budget,
                       const Presumptions *doubted)
    : program(program), surroundings(surroundings), budget(std::move(budget)),
      machine(scratch, surroundings.given),
      library(program, machine, launches, surroundings.gpu, surroundings.files, summaryOf),
      interpreter(program, machine, library, launches, this->budget) {
  machine.presumptions.doubted = doubted;
  for (const llvm::Function *function : functionsListedIn(program, "llvm.global_dtors"))
    library.atExit(interpreter.addressOf(*function), Value());
  for (const llvm::Function *function : functionsListedIn(program, "llvm.global_ctors")) {
    State before = machine.state;
    if (!interpreter.call(program.routineOf(*function), {}).returns)
      machine.state = std::move(before);
  }
  initialized = machine.state;
}

std::unique_ptr<Evaluation> Evaluation::troubled() const {
  if (machine.presumptions.reliedOn().empty())
    return nullptr;
  return std::make_unique<Evaluation>(program, surroundings, budget, &machine.presumptions);
}

void Evaluation::runMain(const llvm::Function &main,
                         const std::optional<std::vector<std::string>> &arguments) {
  Value count = Value::number(1 + arguments.value_or(std::vector<std::string>()).size(), Int32);
  Value words = machine.allocate();
  if (arguments) {
    int64_t offset = 0;
    machine.store(words, machine.allocateText("./program"));
    for (const std::string &word : *arguments)
      machine.store(offsetBy(machine, words, offset += 8), machine.allocateText(word));
    machine.store(offsetBy(machine, words, offset + 8), Value());
  } else {
    // With no command line the program's own defaults apply.
    count = machine.unknowns.add(Int32, "argc", true, count.expr());
    words = machine.standIn({}, "argv");
  }
  started.push_back(&main);
  if (interpreter.call(program.routineOf(main), {count, words}).returns)
    library.runExitHandlers(interpreter);
}

CallsMade Evaluation::runCalls(llvm::ArrayRef<BoundCall> calls) {
  CallsMade made;
  interpreter.gaps.forgetAll(); // those of the initializers, which register the operators
  for (const BoundCall &call : calls) {
    Routine &routine = program.routineOf(*call.function);
    const llvm::SaveAndRestore<const std::string *> naming(machine.unknowns.scope, &routine.name);
    const StatedArguments stated(call, library, machine);
    std::vector<Value> arguments;
    for (const llvm::Argument &parameter : call.function->args()) {
      const std::optional<Value> value = stated(parameter);
      arguments.push_back(value ? *value : unknownArgument(parameter));
    }
    started.push_back(call.function);
    const size_t launchesBefore = library.launchesMade;
    if (!interpreter.call(routine, arguments).returns)
      return {fmt::format("the call of {} fails{}", call.name, whereItEnded())};
    if (library.launchesMade == launchesBefore)
      made.notes.insert(call.name + " launches no kernel with these arguments");
  }
  for (const std::string &cause : interpreter.gaps.causes())
    made.notes.insert("launches may be missing, as " + cause);
  return made;
}

std::string Evaluation::whereItEnded() const {
  const std::optional<Location> place = interpreter.lastEnd != nullptr
                                            ? locationOf(interpreter.lastEnd->getDebugLoc())
                                            : std::nullopt;
  return (place ? fmt::format(" at {}:{}", place->file, place->line) : "") +
         (!library.lastRefusal.empty() ? ", as " + library.lastRefusal
          : place                      ? ": " + normalizedLine(SourceText().lineAt(*place))
                                       : "");
}

// Other code may have run before an entry, any number of times.
std::span<LaunchSite> Evaluation::runEntry(const llvm::Function &function,
                                           const llvm::Instruction *launch) {
  budget.renewForEntry(machine.work);
  machine.state = initialized;
  machine.escaped.clear();
  library.passedToKernels.clear();
  interpreter.hasLeftOutUsersCode = true;
  interpreter.forgetGlobals(program.mutableGlobals());
  Routine &routine = program.routineOf(function);
  const llvm::SaveAndRestore sharing(surroundings.given.areInputsOne, true);
  const llvm::SaveAndRestore<const std::string *> naming(machine.unknowns.scope, &routine.name);
  std::vector<Value> arguments;
  for (const llvm::Argument &parameter : function.args())
    arguments.push_back(unknownArgument(parameter));
  launches.entryName = llvm::demangle(function.getName());
  const size_t first = launches.siteCount();
  const size_t firstCall = launches.calls.size();
  program.codeOf(routine); // which may split the launch's block
  if (launch != nullptr) {
    interpreter.callTowards(routine, arguments, *launch->getParent());
  } else {
    started.push_back(&function);
    interpreter.call(routine, arguments);
  }
  for (LaunchSite &site : launches.sitesFrom(first)) {
    site.count.reset();
    site.run.whyUncounted = {"", "no call of " + routine.name + " was followed"};
  }
  for (CallSite &site : llvm::drop_begin(launches.calls, firstCall))
    site.count.reset();
  return launches.sitesFrom(first);
}

void Evaluation::runEntries(const Coverage &coverage, bool isLibrary) {
  for (const llvm::Function *function : usersLaunchingFunctions()) {
    if (coverage.referenced.contains(function) || program.isReferenced(*function) ||
        function->getName() == "main")
      continue;
    const bool mayRun = isLibrary || coverage.unfollowed.contains(function);
    const llvm::SaveAndRestore choosing(launches.wantsCalls, mayRun);
    for (LaunchSite &site : runEntry(*function))
      site.run.isApart = !mayRun;
  }
}

void Evaluation::runCallbacks(const Coverage &coverage, bool isLibrary) {
  for (const llvm::Function *function : usersLaunchingFunctions())
    if (program.isAddressTaken(*function) &&
        (isLibrary || coverage.unfollowed.contains(function)) &&
        !coverage.entered.contains(function) && !interpreter.hasEntered(*function))
      runEntry(*function);
  if (!isLibrary)
    return;
  // Where the library calls one itself, those calls say best how it is used. Other callers matter
  // only for the launches that those do not reach.
  std::vector<const llvm::GlobalValue *> holders;
  llvm::copy_if(
      usersLaunchingFunctions(), std::back_inserter(holders),
      [&](const llvm::Function *function) { return !unreachedIn(*function, coverage).empty(); });
  const llvm::DenseSet<const llvm::GlobalValue *> leading =
      program.withTheirUsers(std::move(holders));
  for (const llvm::Function *function : usersLaunchingFunctions()) {
    if (!leading.contains(function) || !program.isReferenced(*function) ||
        (function->isDiscardableIfUnused() && !program.isAddressTaken(*function)))
      continue;
    const llvm::SaveAndRestore choosing(
        launches.isWanted, {[&, before = launches.reached](const llvm::Instruction *place) {
          return !coverage.reached.contains(place) && !before.contains(place);
        }});
    for (LaunchSite &site : runEntry(*function)) {
      site.hasLostItsCallers = true;
      site.caveat =
          "this launch runs, as other files may call " + program.routineOf(*function).name;
    }
  }
}

std::vector<const llvm::Instruction *> Evaluation::unreachedIn(const llvm::Function &function,
                                                               const Coverage &coverage) const {
  std::vector<const llvm::Instruction *> places;
  for (const llvm::Instruction &instruction : llvm::instructions(function))
    if (isLaunch(instruction) && !launches.reached.contains(&instruction) &&
        !coverage.reached.contains(&instruction))
      places.push_back(&instruction);
  return places;
}

void Evaluation::runUnreached(const Coverage &coverage) {
  for (const llvm::Function *function : usersLaunchingFunctions())
    for (const llvm::Instruction *place : unreachedIn(*function, coverage)) {
      launches.isWanted = [place](const llvm::Instruction *met) { return met == place; };
      const auto *gap = coverage.unfollowed.find(function);
      for (LaunchSite &site : runEntry(*function, place)) {
        site.conditions.clear();
        site.hasLostItsCallers = gap != coverage.unfollowed.end();
        if (site.hasLostItsCallers)
          site.caveat = "this launch runs, which is not certain: " + gap->second;
        else
          site.count = constant(0, Int64);
      }
    }
}

std::set<const llvm::BasicBlock *> Evaluation::loopsThatMatter() {
  std::set<const llvm::BasicBlock *> loops;
  for (const Expr &unknown : unknownsThatMatter())
    loops.insert(machine.unknowns.loopBehind(unknown.index()));
  loops.erase(nullptr);
  return loops;
}

bool Evaluation::isSwamped() {
  return !budget.allowsLoops(machine.work) ||
         (interpreter.hasGivenUp() && llvm::any_of(unknownsThatMatter(), [&](const Expr &unknown) {
            return !scratch.unknowns[unknown.index()].cause.empty();
          }));
}

void Evaluation::markAsDefaults(const llvm::Function &main) {
  interpreter.gaps.leaveOut(main, "only the empty command line was followed");
  for (LaunchSite &site : launches.sitesFrom(0))
    site.presumesNoArguments = true;
}

void Evaluation::compareWith(Evaluation &troubled) {
  // It takes two unusual answers to get there.
  for (const Presumptions::Presumption &further : troubled.machine.presumptions.reliedOn())
    for (const llvm::Function *function : started)
      interpreter.gaps.leaveOut(*function,
                                "what follows from " + further.name + " was not followed");
  launches.compareWith(troubled.launches, troubled.scratch.unknowns, machine);
}

void Evaluation::finish(Workload &workload, Coverage &coverage) {
  launches.finish(program, machine, scratch.unknowns, workload);
  workload.misfits.merge(scratch.misfits);
  workload.isWholeProgram &= !interpreter.gaps.mayCallByName();
  for (const Unknown &unknown : scratch.unknowns)
    workload.openNames.insert(unknown.name);
  coverage.reached.merge(launches.reached);
  interpreter.gaps.addTo(coverage.unfollowed);
  for (const llvm::Function *function : usersLaunchingFunctions()) {
    if (program.isReferenced(*function))
      coverage.referenced.insert(function);
    if (interpreter.hasEntered(*function))
      coverage.entered.insert(function);
  }
}

std::vector<Expr> Evaluation::unknownsThatMatter() {
  std::vector<Expr> values;
  for (LaunchSite &site : launches.sitesFrom(0))
    forEachValue(site, [&](Expr &value) {
      if (!value.type().isFloat)
        values.push_back(value);
    });
  return nodesOf(values, Op::Parameter);
}

std::vector<const llvm::Function *> Evaluation::usersLaunchingFunctions() {
  std::vector<const llvm::Function *> functions = program.launchingFunctions();
  std::erase_if(functions, [&](const llvm::Function *function) {
    return !program.routineOf(*function).isUser;
  });
  return functions;
}

Value Evaluation::unknownArgument(const llvm::Argument &parameter) {
  const auto [name, suffix] = parameter.getName().split('.');
  // A piece of a structure gets its name where it is read.
  if (suffix.starts_with("coerce"))
    return Value::packing({machine.unknownCell({0, 16})});
  if (name == "this" || parameter.getDereferenceableBytes() > 0 ||
      parameter.hasPointeeInMemoryValueAttr())
    return machine.allocateUnknown();
  return interpreter.unknownOf(*parameter.getType(), parameter.getParent()->getDataLayout(),
                               [&] { return name.str(); });
}

} // namespace warplint::host
