// Calls of the functions that have no body, or one that is not worth running. A summary stands in
// for each: host/library/ has most of them, and this folder those that change the flow of control.
//
// A summary that cannot do its job returns null, and the call is then run or is left unseen.
#pragma once

#include "analyzer/host/interpreter/Interpreter.h"
#include "analyzer/host/interpreter/Threads.h"
#include "analyzer/host/workload/InputFiles.h"

namespace warplint::host {

struct LibraryCall {
  Interpreter &interpreter;
  Library &library;
  Machine &machine;
  const Routine &routine;
  llvm::ArrayRef<Value> arguments;
  const llvm::CallBase *site;
  bool returns = true;
  std::optional<State> thrown = {};

  // A missing argument is null.
  Value operator[](size_t index) const;
  std::optional<std::string> text(size_t index) const { return machine.textAt((*this)[index]); }
  Type resultType() const;
  Value result(uint64_t number) const { return Value::number(number, resultType()); }
  // Makes the outcome of another call this one's.
  Value endAs(Outcome outcome);
  // Does what may come of the call if it is not followed.
  Value leaveUnseen() const { return interpreter.callUnseen(&routine, arguments, site); }
  // Named after the call.
  Value unknownResult(std::optional<Expr> likely = {}) const;
  // The same each time that the function is asked about `subject`.
  Value answerAbout(const Expr &subject) const;
  // Of the variable that a pointer argument leads to, as the user has written the call.
  std::string nameOfArgument(size_t index) const;
  // Stores an unknown through a pointer argument. It is named after the variable.
  void storeUnknown(size_t index, Type type, std::optional<Expr> likely) const;
};

using Answer = std::optional<Value>;
using Summary = Answer (*)(LibraryCall &);
using Summaries = llvm::StringMap<Summary>;

// Null for a function that is to be run, or else left unseen.
using FindSummary = Summary (*)(const Routine &);

void addExceptions(Summaries &summaries);
void addExits(Summaries &summaries);
void addThreads(Summaries &summaries);
void addAll(Summaries &summaries, std::initializer_list<const char *> names, Summary summary);

inline Answer doNothing(LibraryCall & /*call*/) { return Value(); }
template <uint64_t Number> Answer returnOnly(LibraryCall &call) { return call.result(Number); }

// A library's templates go on to its plain functions, and only those have a summary.
template <Summary Plain> Answer ifBodiless(LibraryCall &call) {
  return call.routine.function->isDeclaration() ? Plain(call) : std::nullopt;
}

inline constexpr int64_t PointerBytes = 8;

// Whether it is a function of CUDA or its libraries that returns an error code.
bool givesStatus(const Routine &routine);
// Null if the pointer is to no known function.
const llvm::Function *functionAt(Machine &machine, const Value &pointer);
// Whether an allocation is large enough to fail, on a system that overcommits its memory.
bool mayBeTooLarge(const Value &bytes);

// What host code has asked for one kernel, or for the whole device.
struct KernelSettings {
  DevicePreferences preferences = {};
  Shape cluster = unitShape();
  std::optional<uint64_t> optedInBytes = 0; // as in a LaunchSite
};

struct ExitHandler {
  Value function;
  Value argument;
  Value isRegistered; // points to a flag, as a way that has not registered it must not run it
};

// Element [i, j, ...] of a tensor lies at offset + i * strides[0] + j * strides[1] + ...
struct TensorLayout {
  std::vector<Expr> sizes = {};
  std::vector<Expr> strides = {};
  Expr offset = {};
};

// One of PyTorch's.
struct Tensor {
  TensorLayout layout = {}; // unless its shape is sure, with more axes than it may have
  Expr axes = {};
  bool isShapeSure = true;
  Value type = {}; // a c10::ScalarType
  Expr elementBytes = {};
  std::optional<bool> isOnDevice = {};
  Value storage = {};
  std::string name = {}; // if its sizes are open under that
};

// What the summaries of CUDA keep of the run. It is not told apart by the ways through the program.
struct RunState {
  struct Copy {
    Value device, host, bytes;
    CallKind kind = CallKind::ToDevice;
    Cells onDevice, onHost; // just after it
  };
  std::map<ObjectId, Copy> lastCopies = {}; // by their memory on the device

  std::map<ObjectId, std::vector<LaunchEvent>> graphs = {}; // and their instances
  std::map<ObjectId, std::pair<ObjectId, size_t>> nodes = {};
  std::set<ObjectId> unmigrated = {}; // managed memory that the GPU has not touched

  std::map<ObjectId, uint64_t> held = {}; // allocations that are sure to be on the GPU
  uint64_t heldBytes = 0;
};

class Library {
public:
  Library(Program &program, Machine &machine, LaunchLog &launches, const Gpu &gpu,
          const InputFiles &files, FindSummary findSummary);

  std::optional<Outcome> call(Interpreter &interpreter, const Routine &routine,
                              llvm::ArrayRef<Value> arguments, const llvm::CallBase *site);
  // Gives `v.size()` of an unknown vector that name, in place of the pointers behind it.
  Value nameAnswer(Interpreter &interpreter, const llvm::CallBase &site,
                   llvm::ArrayRef<Value> arguments, const Value &result);
  // The exception that is under way, and the number of the handler that takes it.
  Value land(Interpreter &interpreter, const llvm::LandingPadInst &pad);
  // Memory for what a library keeps between calls. It begins as zeros, and merges like any other.
  Value hiddenVariable(llvm::StringRef name);
  // Null if the program does not name it.
  std::optional<Value> addressOfGlobal(Interpreter &interpreter, llvm::StringRef symbol) const;
  void forgetErrno();

  // Exceptions.cpp
  Outcome throwUnknown();

  // Exits.cpp
  bool launchesAtExit() const { return isLaunchAtExit; }
  void atExit(const Value &function, const Value &argument);
  void runExitHandlers(Interpreter &interpreter);

  // Threads.cpp. Where a thread may see what others have done, all that they share is open.
  void awaitOthers(Interpreter &interpreter);
  // Runs it to its end, and gives its result.
  Value runThread(Interpreter &interpreter, size_t thread, const Value &function,
                  llvm::ArrayRef<Value> arguments);

  Program &program;
  LaunchLog &launches;
  const Gpu &gpu;
  const InputFiles &files;
  // The __constant__ and __device__ variables that the host has touched. Their stand-ins on the
  // host hold what it copied to them.
  std::set<ObjectId> symbols;
  std::map<ObjectId, KernelSettings> settings; // by kernel; NoObject stands for the device
  std::set<ObjectId> mapped;                   // host memory that is registered with the runtime
  std::set<ObjectId> passedToKernels;          // any of which may have kept a pointer to it
  std::set<ObjectId> openedFiles;              // among the input files
  Threads threads;
  RunState run;
  size_t launchesMade = 0;
  std::map<ObjectId, TextureSite> arrays;
  std::map<ObjectId, Tensor> tensors; // by their implementations
  uint64_t deliberateEnds = 0; // refusals, and calls of functions that never return, such as exit
  std::string lastRefusal;     // why PyTorch has thrown, as its summary says
  const llvm::Instruction *chevrons = nullptr; // the user's call that gave the last <<<...>>>

private:
  Machine &machine;
  FindSummary findSummary;
  llvm::DenseMap<const Routine *, Summary> found;
  llvm::StringMap<Value> hidden;
  std::vector<ExitHandler> exitHandlers;
  bool isLaunchAtExit = false;
  bool isExiting = false;
};

// TypeInfo.cpp. Reads the std::type_info objects of the Itanium C++ ABI, for casts and for
// handlers.
//
// The part of `object`, whose class is `type`, that has the class `base`. It is a null pointer if
// there is none, and nothing if that cannot be told.
std::optional<Value> findBase(Machine &machine, const Value &object, const Value &type,
                              const Value &base);

} // namespace warplint::host
