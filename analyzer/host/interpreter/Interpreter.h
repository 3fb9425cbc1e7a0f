// Runs the host side's IR on a Machine.
//
// The blocks of a function run in an order in which all ways into one have arrived before it
// starts, so the arms of a branch on an unknown merge where they meet. It is one class in five
// files: calls, blocks, instructions, loops, and calls that are not followed.
#pragma once

#include "analyzer/host/interpreter/Budget.h"
#include "analyzer/host/interpreter/Gaps.h"
#include "analyzer/host/interpreter/LaunchLog.h"
#include "analyzer/host/machine/LoopSummary.h"
#include "analyzer/semantics/Semantics.h"

#include <llvm/IR/Constants.h>

namespace warplint::host {

class Library;

struct Outcome {
  bool returns = true; // else it exits or throws, and the machine's state means nothing
  Value value = {};
  std::optional<State> thrown = {};
};

class Interpreter {
public:
  Interpreter(Program &program, Machine &machine, Library &library, LaunchLog &launches,
              const Budget &budget);

  Outcome call(Routine &routine, llvm::ArrayRef<Value> arguments,
               const llvm::CallBase *site = nullptr);
  Outcome callThrough(const Value &pointer, llvm::ArrayRef<Value> arguments,
                      const llvm::CallBase *site = nullptr);
  // Runs `ifTrue` where the condition holds and `ifFalse` where it does not, and merges the two.
  Outcome inBothArms(const Expr &condition, llvm::function_ref<Outcome()> ifTrue,
                     llvm::function_ref<Outcome()> ifFalse);
  // Where a branch is sure to lead away from `target`, the other arm is taken.
  void callTowards(Routine &routine, llvm::ArrayRef<Value> arguments,
                   const llvm::BasicBlock &target);
  // What may come of a call that is not followed.
  Value callUnseen(const Routine *routine, llvm::ArrayRef<Value> arguments,
                   const llvm::CallBase *site);
  void forgetGlobals(llvm::ArrayRef<const llvm::GlobalVariable *> variables);
  // What may come of the functions that code out of sight was handed, such as a signal's handler.
  void forgetWhatCallbacksWrite();

  // The environment's answer to the user's call: the usual one, unless this run leaves it open.
  Value presume(const Value &usual, llvm::function_ref<std::string()> name);
  // The outcome of a call that the environment may make throw.
  Outcome orElseThrow(Outcome outcome, const std::string &callee);
  // The functions under way may have run further than they were followed.
  void leaveOutTheRest(const std::string &why);
  // For setjmp and longjmp. The second returns whether it has found the place.
  void markJumpTarget(const Value &buffer);
  bool jumpTo(const Value &buffer);

  Value addressOf(const llvm::GlobalValue &reference);
  Value unknownOf(llvm::Type &type, const llvm::DataLayout &layout,
                  llvm::function_ref<std::string()> name, std::vector<ObjectId> targets = {});
  // The calls under way, outermost first, and the innermost of them that the user wrote.
  std::vector<const llvm::Instruction *> callStack() const;
  const llvm::Instruction *userCall() const;
  std::string nameOfResult(const llvm::CallBase *site) const;

  // With its place in the user's code, the way there and the loops around it.
  LaunchEvent eventHere() const;
  void noteCall(CallSite site, const Value &target = {});
  bool isInLoop() const { return loopsUnderWay > 0; }
  bool isSummarizing() const { return summaries > 0; }
  bool followsData() const {
    return !isSummarizing() && budget.followsDataAt(launches.latestTurn());
  }
  bool hasGivenUp() const { return !givenUp.empty(); }

  bool hasEntered(const llvm::Function &function) const { return entered.contains(&function); }

  Gaps gaps;
  // The user's latest call of a library that did not return.
  const llvm::Instruction *lastEnd = nullptr;
  bool hasLeftOutUsersCode = false;

private:
  struct Frame {
    Routine &routine;
    const Code &code;
    std::vector<Value> registers;
    uint64_t workAtEntry = 0;
    size_t pathAtEntry = 0;
    const llvm::Instruction *current = nullptr; // the call that it waits for
    std::vector<ObjectId> variadicTargets = {};
    std::map<unsigned, State> waiting = {}; // by the order of the block
    std::optional<State> returned = {};
    Value result = {};
    std::optional<State> thrown = {};
    // Between the two sides of the last test that could have left a loop, if both were known.
    std::map<const llvm::Loop *, int64_t> exitGaps = {};
    std::vector<std::pair<Value, const llvm::BasicBlock *>> jumpTargets = {}; // by jmp_buf
  };

  // Calls.cpp
  Outcome enter(Routine &routine, llvm::ArrayRef<Value> arguments);
  std::optional<Outcome> enterOnTrial(Routine &routine, llvm::ArrayRef<Value> arguments);
  bool givesUp();
  bool shouldEnter(Routine &routine);
  bool runCall(Frame &frame, const llvm::CallBase &site);
  bool mayBeCaught() const;
  bool mayBeCaughtToAnyEffect() const;
  bool endsRun(const Frame &frame, const llvm::BasicBlock *block) const;
  std::string placeOfUserCall() const;
  // A line of `--dump host-trace`.
  void trace(const llvm::Twine &event) const;

  // Interpreter.cpp
  void runBlocks(Frame &frame, const llvm::Loop *within);
  void runBlock(Frame &frame, const llvm::BasicBlock &block);
  void runTerminator(Frame &frame, const llvm::Instruction &terminator);
  // Returns whether any state is left for the other arms, which is then the current one.
  bool branch(Frame &frame, const Value &condition, const llvm::BasicBlock *target,
              const llvm::BasicBlock *otherwise);
  // Whether no launch could come of going there, and no value that a launch gets.
  bool isOfNoEffect(const Frame &frame, const llvm::BasicBlock *block) const;
  void goTo(Frame &frame, const llvm::BasicBlock *block, State state);

  // Instructions.cpp
  Value valueOf(Frame &frame, const llvm::Value *operand);
  Value scalarOf(Frame &frame, const llvm::Value *operand);
  Value valueOfConstant(const llvm::Constant &constant, const llvm::DataLayout &layout);
  void addCells(const llvm::Constant &constant, int64_t offset, const llvm::DataLayout &layout,
                Cells &cells);
  Value evaluate(Frame &frame, const llvm::Instruction &instruction);
  Value load(Frame &frame, const llvm::LoadInst &instruction);
  void store(Frame &frame, const llvm::StoreInst &instruction);
  Value elementAddress(Frame &frame, const llvm::GetElementPtrInst &instruction);

  void noteSharedAccess(Frame &frame, const llvm::Instruction &access);
  Value evaluateAtomic(Frame &frame, const llvm::Instruction &instruction);
  Value evaluatePart(Frame &frame, const llvm::Instruction &instruction);
  const std::string &nameOf(Frame &frame, const llvm::Value &address);

  // Loops.cpp
  void runLoop(Frame &frame, const llvm::Loop &loop);
  uint64_t news() const;
  std::optional<State> runIteration(Frame &frame, const llvm::Loop &loop);
  std::string nameOfLoop(const Frame &frame, const llvm::Loop &loop) const;
  void noteExitTest(Frame &frame, const llvm::BranchInst &test);
  std::optional<uint64_t> enterUsersLoop(const Location &place);
  void addRepeats(const Frame &frame, const llvm::Loop &loop, std::vector<LaunchEvent> events,
                  const Repetition &repetition);
  uint64_t allowanceOf(const llvm::Loop &loop, bool hasDoubts, bool hasLaunched, uint64_t wasted,
                       bool isShort) const;
  void runGivenLoop(Frame &frame, const llvm::Loop &loop, uint64_t iterations);
  void summarizeLoop(Frame &frame, const llvm::Loop &loop, bool hasLaunched, const WhyOpen &cause,
                     std::optional<uint64_t> given = {});

  // UnseenCalls.cpp
  void shareWithLibraries(const Routine &routine, const llvm::CallBase *site,
                          llvm::ArrayRef<Value> arguments, std::vector<ObjectId> &reachable);
  void forgetArgument(const Routine *routine, const llvm::CallBase *site, unsigned index,
                      const Value &argument, std::vector<ObjectId> &reachable);
  void allowCallbacks(llvm::ArrayRef<Value> arguments, const std::string &callee, bool mayKeepThem);

  Program &program;
  Machine &machine;
  Library &library;
  LaunchLog &launches;
  const Budget &budget;

  std::deque<Frame> frames;
  llvm::DenseMap<const llvm::GlobalValue *, ObjectId> globals;
  std::unordered_map<const llvm::Value *, std::string> names;
  llvm::DenseSet<const llvm::BasicBlock *> wayToTarget; // in the outermost frame
  std::set<ObjectId> keptByLibraries;
  unsigned loopsUnderWay = 0;
  PlaceInRun around;          // what the user's loops that are under way say of an event
  unsigned idleSummaries = 0; // under way, of loops that have launched nothing
  // What an inner loop changed when it was last summarized: a good first guess for the next time.
  std::map<const llvm::Loop *, LoopSummary> earlierSummaries;
  unsigned summaries = 0;
  uint64_t workAtSummary = 0; // when the outermost began
  llvm::DenseMap<const llvm::Loop *, uint64_t> wastedWork;

  unsigned trials = 0;     // calls under way that can be taken back
  bool isGivingUp = false; // the innermost of them
  llvm::DenseMap<const Routine *, unsigned> trialsPassed;
  llvm::DenseSet<const Routine *> givenUp;
  std::map<const llvm::Argument *, std::vector<Range>> touchedParts;
  llvm::DenseSet<const llvm::Function *> entered;
  llvm::SetVector<const llvm::Function *> callbacks;
};

} // namespace warplint::host
