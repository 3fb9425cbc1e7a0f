// The memory of the host program: its objects, and what reading, writing and losing sight of them
// do to the current State.
//
// No value is ever stale. Whatever code that we do not follow may have written becomes a patch of
// unknown bytes, and a pointer read from one is a stand-in for all that it may point to.
#pragma once

#include "analyzer/host/machine/FillLog.h"
#include "analyzer/host/machine/Presumptions.h"
#include "analyzer/host/machine/Unknowns.h"

#include <deque>
#include <llvm/ADT/ArrayRef.h>

namespace warplint::host {

struct HostObject {
  enum class Kind : uint8_t {
    Variable, // on the stack, on the heap or global
    Constant, // a function, too
    Foreign,  // allocated out of our sight
    Device,
    Unified, // managed or pinned: a kernel may write it
  };

  Kind kind = Kind::Variable;
  Cells initial = {};
  std::optional<Expr> bytes = {};
  const llvm::GlobalValue *global = nullptr;
  std::vector<ObjectId> aliases = {}; // of a foreign object: those that it may really be
  std::string name = {};              // of a foreign object: its pointer's
  std::optional<TextureSite> texture = {};
  TensorMapSites tensorMaps = {};
  bool isVirtualTable = false;
  bool isLibraryState = false; // like a global, it is there before its first use
  bool isPinned = false;
  bool mayBeKept = false; // as in a ContentsSite

  // Not a variable, which a kernel can also reach by its name.
  bool isAllocationForKernels() const {
    return (kind == Kind::Device || kind == Kind::Unified) && global == nullptr;
  }
};

// How to read a scalar. The name is asked for only if the value is unknown.
struct Reading {
  Type type = Int64;
  bool isPointer = false;
  llvm::function_ref<std::string()> name = nullptr;
};

enum class Likely : uint8_t { None, Unchanged };

// How the bytes of a patch came about, where that tells a kernel more than it tells the host.
struct History {
  Cells under = {};
  std::vector<LayerSite> fills = {}; // on top of those
  std::set<Visitor> visitors = {};
  // Where two arms of a branch have met.
  Cells otherArm = {};
  Expr isOtherArm = boolean(false);
  // The memory that it began in, if it says what kernels could do there. A copy elsewhere keeps it.
  ObjectId owner = NoObject;
  bool isOfVariable = false; // so its initializer, and the kernels that name it, have a say too
};

class Machine {
public:
  Machine(Workload &workload, GivenNames &given) : unknowns(workload, given) {}

  ObjectId add(HostObject object);
  Value allocate(HostObject object = {}) { return Value::pointer(add(std::move(object))); }
  Value allocateUnknown() { return allocate({.initial = {unknownCell(Everything)}}); }
  HostObject &operator[](ObjectId object) {
    return object < StackObjects ? onStack : objects[object - StackObjects];
  }
  // Objects from this one on do not exist yet.
  ObjectId nextObject() const { return StackObjects + objects.size(); }
  bool exists(ObjectId object) const { return object < top || object >= StackObjects; }
  static ObjectId stackEnd() { return StackObjects; }
  ObjectId stackTop() const { return top; }
  bool hasStackFor(size_t variables) const { return top + variables < StackObjects; }
  Value push() { return hasStackFor(1) ? Value::pointer(top++) : allocate(); }
  // Frees the stack from `oldTop` on, in each of the states that outlive it.
  void pop(ObjectId oldTop, llvm::ArrayRef<State *> states);

  const Cells &cellsOf(ObjectId object, const State &in);
  Value unknown(const Reading &reading);
  // A pointer that may lead to any of these objects, or to what they point to.
  Value standIn(std::vector<ObjectId> targets, std::string name = {});
  Value choose(const Expr &condition, const Value &ifTrue, const Value &ifFalse);
  Cells choose(const Expr &condition, const Cells &ifTrue, const Cells &ifFalse);

  Value load(const Value &address, const Reading &reading);
  Value loadAt(const Value &base, int64_t offset, const Reading &reading = {});
  Value loadPointer(const Value &base, int64_t offset = 0) {
    return loadAt(base, offset, {.isPointer = true});
  }
  Value loadPacked(const Value &address, int64_t bytes);
  // A scalar for what may be packed.
  Value unpack(const Value &value, const Reading &reading, int64_t offset = 0);
  // `bytes` is needed for what is packed.
  void store(const Value &address, const Value &value, int64_t bytes = 0);
  void copy(const Value &to, const Value &from, const Value &bytes);
  void fill(const Value &to, const Value &byte, const Value &bytes);
  static constexpr size_t LongestText = 1 << 16;
  // The characters up to a 0, or the first `most`. Null if one of them is unknown.
  std::optional<std::string> textAt(const Value &address, size_t most = std::string::npos);
  void storeText(const Value &address, llvm::StringRef characters);
  Value allocateText(const std::string &text);

  // Unknown bytes, in which pointers may lead to `targets`.
  Cell unknownCell(Range range, std::vector<ObjectId> targets = {});
  // From `address` on; to the end of its object if `bytes` is no number.
  void forget(const Value &address, const Value &bytes, Likely likely = Likely::None,
              const std::vector<ObjectId> &newTargets = {});
  void forget(ObjectId object, Range range, Likely likely, std::vector<ObjectId> newTargets = {});
  // The objects that can be written to, and that these values lead to through any number of
  // pointers.
  std::vector<ObjectId> reachableFrom(std::vector<ObjectId> objects);
  // The functions among all that they lead to.
  std::vector<const llvm::Function *> functionsReachableFrom(std::vector<ObjectId> objects);
  void addTargets(const Value &value, std::vector<ObjectId> &targets);
  void addTargets(const Cells &cells, std::vector<ObjectId> &targets);
  std::vector<ObjectId> targetsOf(llvm::ArrayRef<Value> values);
  std::vector<ObjectId> targetsIn(const Cells &cells);

  // Uploads.cpp. A loop has filled the object, which was as in `before`.
  void keepFills(ObjectId object, const std::vector<Fill> &all, const State &before);
  // Kernels may change it from here on.
  void passToKernel(ObjectId object, const std::set<Visitor> &visitors);
  // Of a variable on the device: unknown to the host, and no layer over its initializer.
  Cell untouchedCell(ObjectId variable);
  const History *historyOf(PatchId patch) const { return patches[patch].history.get(); }

  // `condition` as a constant, if the path settles it.
  Expr decide(const Expr &condition);
  // Leaves the current state in the arm in which `condition` holds, and returns the other.
  State split(const Expr &condition);
  // The same, where the other arm can only end the program.
  State splitOffDeadEnd(const Expr &condition);
  // Returns a condition that holds in `other` alone.
  Expr merge(State &into, const State &other);
  void merge(std::optional<State> &into, State other);

  // Grows with each unknown value and each branch on one.
  uint64_t doubts() const { return splits + unknowns.count(); }

  State state;
  Unknowns unknowns;
  Presumptions presumptions;
  FillLog fills;
  Draws draws;
  bool hasDrawnSamples = false; // as numbers, which only a run for the sake of contents does
  // Code out of our sight has had a pointer to these, and may have kept it.
  std::set<ObjectId> escaped;
  uint64_t work = 0; // in instructions and cells: a measure of time that is the same everywhere
  uint64_t splits = 0;
  uint64_t inputsRead = 0; // calls that got on in a known file
  // To questions that have an unknown answer, but the same one each time.
  ExprMap<Value> answers;

private:
  static constexpr ObjectId StackObjects = 8192;

  struct Patch {
    Cells before; // if that is still likely
    std::vector<ObjectId> targets;
    WhyOpen cause;
    std::shared_ptr<const History> history = nullptr;
  };

  std::vector<ObjectId> closureOf(std::vector<ObjectId> objects);
  Cells &edit(ObjectId object) { return state.memory.edit(object, (*this)[object].initial, work); }
  Value read(const Cells &cells, int64_t offset, const Reading &reading, int depthLeft = 8);
  Value standInFor(const Patch &patch, const std::string &name);
  Value readUnknown(const Cell &cell, int64_t offset, const Reading &reading, int depthLeft);
  Value readAnywhere(const Value &address, const Reading &reading);
  Value decided(const Value &value);
  uint64_t workOfCopy() const;
  void write(const Value &address, int64_t bytes, const Cells &cells);
  void noteFill(const Value &address, int64_t bytes, const Cells &cells);
  // Forgets the range, but keeps its history.
  void remember(ObjectId object, Range range, Likely likely, History history);
  // The cells start at 0, and an open number of their bytes is written.
  void writeUpTo(const Value &to, const Value &bytes, const Cells &cells);
  Cells mergeCells(const Expr &isOther, Range range, const Cells &here, const Cells &other);

  std::deque<HostObject> objects;
  HostObject onStack;
  ObjectId top = 1;
  std::deque<Patch> patches = {{}};
  std::map<std::tuple<PatchId, int64_t, Expr::Fingerprint>, Value> patchValues;
};

// Layers.cpp. Turns an object's cells, and the histories of its patches, into layers of contents.
//
// It has no layers if nothing is known.
ContentsSite describeContents(Machine &machine, ObjectId object, const Cells &cells);

} // namespace warplint::host
