#include "analyzer/host/EvaluateProgram.h"

#include "analyzer/host/Evaluation.h"
#include "analyzer/support/Dump.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/Path.h>

namespace warplint {
namespace {

using namespace host;

Unit runtimeIn(llvm::LLVMContext &context) {
  static const HostModule facts{.file = "runtime"};
  static const std::vector<uint8_t> bitcode = {
#include "Runtime.inc"
  };
  return {&facts,
          llvm::cantFail(llvm::parseBitcodeFile({llvm::toStringRef(bitcode), facts.file}, context)),
          /*isRuntime=*/true};
}

size_t sharedPathLength(const Unit &left, const Unit &right) {
  const llvm::StringRef folder = llvm::sys::path::parent_path(right.facts->file);
  return std::ranges::mismatch(left.facts->file, folder).in2 - folder.begin();
}

// A program has one main. Of two other definitions of a symbol, it takes the one that lies nearer.
std::vector<const Unit *> unitsLinkedWith(const Unit &main, const std::deque<Unit> &units) {
  std::multimap<size_t, const Unit *, std::greater<>> byNearness;
  for (const Unit &unit : units)
    if (!unit.definesMain())
      byNearness.emplace(sharedPathLength(main, unit), &unit);
  std::vector<const Unit *> linked = {&main};
  llvm::append_range(linked, llvm::make_second_range(byNearness));
  return linked;
}

// As a linker takes members from an archive: the first unit, and those that define what is missing.
std::vector<const Unit *> unitsNeeded(const std::vector<const Unit *> &candidates) {
  llvm::StringMap<const Unit *> definers;
  for (const Unit *unit : candidates)
    for (const llvm::GlobalValue &global : unit->module->global_values())
      if (!global.isDeclaration() && (global.hasExternalLinkage() || global.hasWeakLinkage()))
        definers.try_emplace(global.getName(), unit);
  llvm::SetVector<const Unit *> needed;
  needed.insert(candidates[0]);
  for (size_t index = 0; index < needed.size(); ++index)
    for (const llvm::GlobalValue &global : needed[index]->module->global_values())
      if (const Unit *definer =
              global.isDeclaration() ? definers.lookup(global.getName()) : nullptr)
        needed.insert(definer);
  return {needed.begin(), needed.end()};
}

using Arguments = std::optional<std::vector<std::string>>;

// All that some files launch, under one meaning of the given names.
class Survey {
public:
  Survey(const std::deque<Unit> &units, Program &whole, Surroundings surroundings)
      : units(units), whole(whole), surroundings(surroundings) {}

  // `failed` is a file whose code we do not have, and which so may call anything.
  Workload run(const Arguments &arguments, const HostModule *failed) && {
    const auto mains = llvm::count_if(units, std::mem_fn(&Unit::definesMain));
    workload.isWholeProgram = mains > 0 && failed == nullptr;
    for (const Unit &unit : units) {
      if (unit.definesMain() && mains == 1) {
        evaluateMain(whole, unit, arguments);
      } else if (unit.definesMain()) {
        Program program(unitsNeeded(unitsLinkedWith(unit, units)));
        const size_t first = workload.sites.size();
        const size_t firstCall = workload.calls.size();
        evaluateMain(program, unit, arguments);
        for (LaunchSite &site : llvm::drop_begin(workload.sites, first))
          site.program = unit.facts->file;
        for (CallSite &site : llvm::drop_begin(workload.calls, firstCall))
          site.call.program = unit.facts->file;
      }
    }
    if (failed != nullptr) {
      Gaps gaps(whole);
      gaps.allowCallsByName(llvm::sys::path::filename(failed->file).str() + " was not followed");
      gaps.addTo(coverage.unfollowed);
    }
    evaluateEntries(/*keepsInitializers=*/mains == 0, [&](Evaluation &evaluation) {
      evaluation.runEntries(coverage, /*isLibrary=*/mains == 0);
    });
    evaluateEntries(/*keepsInitializers=*/false, [&](Evaluation &evaluation) {
      evaluation.runCallbacks(coverage, /*isLibrary=*/mains == 0);
    });
    Evaluation alone(whole, surroundings, Budget::forEntries());
    alone.forgetLaunches();
    alone.runUnreached(coverage);
    alone.finish(workload, coverage);
    return std::move(workload);
  }

  Workload run(llvm::ArrayRef<BoundCall> calls) && {
    CallsMade made;
    const std::unique_ptr<Evaluation> evaluation =
        evaluateInRounds(whole, [&](Evaluation &round) { made = round.runCalls(calls); });
    workload.isWholeProgram = true;
    workload.callsMade = std::move(made);
    evaluation->finish(workload, coverage);
    return std::move(workload);
  }

private:
  // Long loops are skipped at first. Those that a launch turns out to depend on get more work.
  std::unique_ptr<Evaluation> evaluateInRounds(Program &program,
                                               llvm::function_ref<void(Evaluation &)> runIt) const {
    Budget budget = Budget::forMain();
    budget.turnOfData = surroundings.turnOfData;
    uint64_t spent = 0;
    for (unsigned round = 1;; ++round) {
      auto evaluation = std::make_unique<Evaluation>(program, surroundings, budget);
      runIt(*evaluation);
      spent += evaluation->work();
      const size_t favoured = budget.favouredLoops.size();
      budget.favouredLoops.merge(evaluation->loopsThatMatter());
      if (budget.favouredLoops.size() == favoured || !Budget::allowsRound(round, spent))
        return evaluation;
    }
  }

  // Without --args, every branch on argv is followed. If that passes the budget, the program is
  // taken to have no arguments.
  void evaluateMain(Program &program, const Unit &unit, Arguments arguments) {
    const llvm::Function &main = *unit.module->getFunction("main");
    const auto evaluateWith = [&](const Arguments &words) {
      return evaluateInRounds(program, [&](Evaluation &round) { round.runMain(main, words); });
    };
    std::unique_ptr<Evaluation> usual = evaluateWith(arguments);
    if (!arguments && usual->isSwamped())
      if (std::unique_ptr<Evaluation> bare = evaluateWith(Arguments(std::in_place));
          bare->siteCount() > 0 && bare->work() < usual->work()) {
        usual = std::move(bare);
        usual->markAsDefaults(main);
        arguments.emplace();
      }
    finish(*usual, [&](Evaluation &troubled) { troubled.runMain(main, arguments); });
  }

  void evaluateEntries(bool keepsInitializers, llvm::function_ref<void(Evaluation &)> runThem) {
    const auto run = [&](Evaluation &evaluation) {
      if (!keepsInitializers)
        evaluation.forgetLaunches();
      runThem(evaluation);
    };
    Evaluation usual(whole, surroundings, Budget::forEntries());
    run(usual);
    finish(usual, run);
  }

  void finish(Evaluation &usual, llvm::function_ref<void(Evaluation &)> runAgain) {
    const std::unique_ptr<Evaluation> troubled = usual.troubled();
    if (troubled != nullptr) {
      runAgain(*troubled);
      usual.compareWith(*troubled);
    }
    usual.finish(workload, coverage);
    if (troubled != nullptr)
      troubled->finish(workload, coverage);
  }

  const std::deque<Unit> &units;
  Program &whole;
  Surroundings surroundings;
  Workload workload;
  Coverage coverage;
};

DeclaredTypes typesOfWhatMayBeGiven(llvm::ArrayRef<const HostModule *> modules,
                                    const GivenValues &given) {
  std::set<std::string> wanted;
  for (const std::string &name : llvm::make_first_range(given))
    wanted.insert(lastNameIn(name).str());
  for (const HostModule *module : modules)
    for (const KernelSignature &kernel : llvm::make_second_range(module->kernels))
      for (const Parameter &parameter : kernel.parameters)
        wanted.insert(lastNameIn(parameter.name).str());
  DeclaredTypes declared;
  for (const HostModule *module : modules)
    declared.adopt(module->declared, wanted);
  return declared;
}

using Evaluate = llvm::function_ref<Workload(llvm::ArrayRef<BoundCall>)>;

Workload launchesOfCalls(llvm::ArrayRef<StatedCall> calls, const Program &program,
                         Evaluate evaluate) {
  std::vector<BoundCall> bound;
  for (const StatedCall &call : calls) {
    llvm::Expected<std::optional<BoundCall>> found = bindCall(call, program);
    if (!found)
      return {.callsMade = CallsMade{fmt::format("cannot call {}: {}", call.function,
                                                 llvm::toString(found.takeError()))}};
    if (std::optional<BoundCall> &one = *found)
      bound.push_back(*std::move(one));
  }
  Workload workload = bound.empty() ? Workload() : evaluate(bound);
  for (const BoundCall &call : bound)
    workload.givenNamesUsed.insert(call.name);
  return workload;
}

// No kernel may go unchecked without a word, and an error may be why a call finds none.
void explainCalls(llvm::ArrayRef<const HostModule *> modules, bool areConfigured,
                  const std::vector<LaunchSite> &sites, CallsMade &made) {
  if (sites.empty() && made.refusal.empty())
    made.refusal = llvm::join(llvm::reverse(made.notes), "; ");
  std::set<std::string_view> others;
  for (const HostModule *module : modules) {
    for (const KernelSignature &kernel : llvm::make_second_range(module->kernels))
      others.insert(kernel.identity);
    const std::optional<Problem> &error = module->firstError;
    if (error && made.filesWithErrors.insert(module->file).second &&
        made.filesWithErrors.size() == 1 && !made.refusal.empty())
      made.refusal += fmt::format("\n{}:{}: note: an error here may be why: {}",
                                  error->location.file, error->location.line, error->message);
  }
  for (const LaunchSite &site : sites)
    others.erase(site.identity);
  if (areConfigured && !others.empty())
    made.notes.insert(
        fmt::format("only what the calls launch is checked, which leaves out {} of the kernels",
                    others.size()));
}

} // namespace

Workload evaluateProgram(llvm::ArrayRef<const HostModule *> modules, const Gpu &gpu,
                         const ProgramInput &input) {
  const DeclaredTypes declared = typesOfWhatMayBeGiven(modules, input.given);
  GivenValues given = input.given;
  if (llvm::Error misfit = declared.settle(given)) {
    Workload refused;
    refused.misfits.insert(llvm::toString(std::move(misfit)));
    refused.givenNamesUsed.insert(llvm::make_first_range(given).begin(),
                                  llvm::make_first_range(given).end());
    return refused;
  }
  llvm::LLVMContext context;
  std::deque<Unit> units;
  const HostModule *failed = nullptr;
  for (const HostModule *facts : modules)
    if (auto module = llvm::expectedToOptional(
            llvm::parseBitcodeFile({facts->bitcode, facts->file}, context)))
      units.push_back({facts, *std::move(module)});
    else
      failed = facts;
  for (const Unit &unit : units)
    dump(DumpStep::HostIr, [&](llvm::raw_ostream &out) { out << *unit.module; });
  units.push_back(runtimeIn(context));
  std::vector<const Unit *> all;
  llvm::append_range(all, llvm::make_pointer_range(units));
  Program whole(all);
  Workload ofCalls = launchesOfCalls(input.calls, whole, [&](llvm::ArrayRef<BoundCall> calls) {
    return withOneMeaningEach(given, modules, [&](GivenNames &names) {
      return Survey(units, whole, {gpu, names, input.files, input.turnOfData}).run(calls);
    });
  });
  // Where a project's calls lead to none of these files' kernels, they are taken as usual.
  if (std::optional<CallsMade> &made = ofCalls.callsMade;
      made &&
      (!input.calls[0].mayBeElsewhere || !ofCalls.sites.empty() || !made->refusal.empty())) {
    explainCalls(modules, input.calls[0].mayBeElsewhere, ofCalls.sites, *made);
    ofCalls.declared = declared;
    return ofCalls;
  }
  Workload workload = withOneMeaningEach(given, modules, [&](GivenNames &names) {
    return Survey(units, whole, {gpu, names, input.files, input.turnOfData})
        .run(input.arguments, failed);
  });
  addMissingLaunches(modules, workload);
  workload.declared = declared;
  return workload;
}

} // namespace warplint
