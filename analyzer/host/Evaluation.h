// One evaluation of one program: from its main, from its entries, or of launches one by one.
#pragma once

#include "analyzer/host/StatedCalls.h"

namespace warplint::host {

// What the evaluations so far have seen of all programs.
struct Coverage {
  std::set<const llvm::Instruction *> reached = {};
  llvm::DenseSet<const llvm::Function *> referenced = {};
  llvm::DenseSet<const llvm::Function *> entered = {};
  UnfollowedFunctions unfollowed = {};
};

// What all evaluations of the same files share.
struct Surroundings {
  const Gpu &gpu;
  GivenNames &given;
  const InputFiles &files;
  uint64_t turnOfData = 0; // as in ProgramInput
};

class Evaluation {
public:
  // Runs the program's initializers. `doubted` is for a second run.
  Evaluation(Program &program, Surroundings surroundings, Budget budget,
             const Presumptions *doubted = nullptr);
  // The same again, with the answers open that this one has relied on. Null if there are none.
  std::unique_ptr<Evaluation> troubled() const;

  // Those of the initializers have been met before.
  void forgetLaunches() { launches = {}; }
  // `arguments` are without the program's name.
  void runMain(const llvm::Function &main,
               const std::optional<std::vector<std::string>> &arguments);
  // One after the other, up to the first that fails.
  CallsMade runCalls(llvm::ArrayRef<BoundCall> calls);
  // The launching functions that nothing refers to.
  void runEntries(const Coverage &coverage, bool isLibrary);
  // Those that only code out of sight would call: through their addresses or, in a library, by
  // name.
  void runCallbacks(const Coverage &coverage, bool isLibrary);
  void runUnreached(const Coverage &coverage);

  // The loops that were cut short and that a launch depends on.
  std::set<const llvm::BasicBlock *> loopsThatMatter();
  // Whether launches, or values that they need, were lost for want of work.
  bool isSwamped();
  // What was found holds for one command line only.
  void markAsDefaults(const llvm::Function &main);
  void compareWith(Evaluation &troubled);

  size_t siteCount() const { return launches.siteCount(); }
  uint64_t work() const { return machine.work; }
  void finish(Workload &workload, Coverage &coverage);

private:
  std::span<LaunchSite> runEntry(const llvm::Function &function,
                                 const llvm::Instruction *launch = nullptr);
  Value unknownArgument(const llvm::Argument &parameter);
  std::string whereItEnded() const;
  std::vector<Expr> unknownsThatMatter();
  std::vector<const llvm::Function *> usersLaunchingFunctions();
  std::vector<const llvm::Instruction *> unreachedIn(const llvm::Function &function,
                                                     const Coverage &coverage) const;

  Program &program;
  Surroundings surroundings;
  Budget budget;
  Workload scratch; // for all unknowns, of which few reach a launch
  Machine machine;
  LaunchLog launches;
  Library library;
  Interpreter interpreter;
  State initialized;
  std::vector<const llvm::Function *> started; // main, or the entries
};

// Meanings.cpp. Gives each name in --assume one meaning.
//
// Of the variables that it fits, only those count that a launch depends on. Those that the source
// leaves open come first, as a report asks for them by this name. If several are left, the name is
// refused. If none is, it is a kernel's parameter.
//
// It calls `evaluate` once, unless a name has to be tried in each of its meanings.
Workload withOneMeaningEach(const GivenValues &given, llvm::ArrayRef<const HostModule *> modules,
                            llvm::function_ref<Workload(GivenNames &)> evaluate);

// WrittenLaunches.cpp. Checks what evaluation has found against the launches in the AST, so that
// none can vanish.
//
// Gives a site to each launch that has none. All is open there that is no constant in its own text.
void addMissingLaunches(llvm::ArrayRef<const HostModule *> modules, Workload &workload);

} // namespace warplint::host
