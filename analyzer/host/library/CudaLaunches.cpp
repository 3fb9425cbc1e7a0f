// Summaries of the CUDA runtime: launches.
#include "analyzer/host/interpreter/Names.h"
#include "analyzer/host/library/CudaFields.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace warplint::host {
namespace {

using Kind = HostObject::Kind;

// A dim3 comes as 8 and 4 bytes on x86-64, and as one argument elsewhere. Returns the next
// argument.
size_t storeConfiguration(LibraryCall &call, const Value &to, size_t first) {
  for (const int64_t shape : {int64_t{0}, Dim3Bytes}) {
    const bool isSplit = call.site->getArgOperand(first)->getType()->isIntegerTy(64);
    call.machine.store(offsetBy(call.machine, to, shape), call.arguments[first++],
                       isSplit ? 8 : Dim3Bytes);
    if (isSplit)
      call.machine.store(offsetBy(call.machine, to, shape + 8), call.arguments[first++], 4);
  }
  return first;
}

// The arguments are evaluated between this and the launch, and may hold launches themselves.
Answer pushConfiguration(LibraryCall &call) {
  const Value configuration = call.library.hiddenVariable("configuration");
  call.machine.store(offsetBy(call.machine, configuration, SharedBytesAt),
                     call[storeConfiguration(call, configuration, 0)]);
  call.library.chevrons = call.interpreter.userCall();
  return call.result(0);
}

Answer popConfiguration(LibraryCall &call) {
  Machine &machine = call.machine;
  const Value configuration = call.library.hiddenVariable("configuration");
  machine.copy(call[0], configuration, Value::number(Dim3Bytes));
  machine.copy(call[1], offsetBy(machine, configuration, Dim3Bytes), Value::number(Dim3Bytes));
  machine.copy(call[2], offsetBy(machine, configuration, SharedBytesAt),
               Value::number(PointerBytes));
  machine.store(call[3], Value());
  return call.result(0);
}

DevicePreferences preferencesOf(Library &library, ObjectId kernel) {
  const DevicePreferences &own = library.settings[kernel].preferences;
  const DevicePreferences &device = library.settings[NoObject].preferences;
  return {own.sharedPercent ? own.sharedPercent : device.sharedPercent,
          library.gpu.canWidenBanks() && (own.hasEightByteBanks || device.hasEightByteBanks)};
}

// From the attributes of cudaLaunchKernelEx, each an id and then a value of 64 bytes.
void readAttributes(LibraryCall &call, LaunchSite &site) {
  constexpr uint64_t ClusterDimension = 4; // as in cudaLaunchAttributeID
  constexpr uint64_t PreferredCarveOut = 14;
  constexpr int64_t ValueAt = 8;
  constexpr int64_t AttributeBytes = ValueAt + 64;
  constexpr int64_t MostAttributes = 32;
  const Value count = fieldOf(call, 0, ".numAttrs");
  for (int64_t index = 0; count.isNumber() && index < std::min(count.signedValue(), MostAttributes);
       ++index) {
    const auto word = [&](int64_t offset) {
      return call.machine.loadAt(fieldOf(call, 0, ".attrs"), index * AttributeBytes + offset,
                                 {Int32, false, [] { return std::string("clusterDim"); }});
    };
    if (word(0).is(ClusterDimension))
      site.cluster = {word(ValueAt).expr(), word(ValueAt + 4).expr(), word(ValueAt + 8).expr()};
    if (word(0).is(PreferredCarveOut) && word(ValueAt).isNumber() && word(ValueAt).bits <= 100)
      site.preferences.sharedPercent = word(ValueAt).bits;
  }
}

struct PassedPointer {
  Value pointer;
  Visitor visitor;
  // Where the system lets a GPU at all of the host's memory, a kernel may be passed any. A pointer
  // of the host's within a structure is more likely just along for the ride.
  bool isWholeArgument = false;
};

// Lets a kernel at the memory that it is passed, or finds through pointers. Returns what was there.
std::map<ObjectId, Cells> handOver(LibraryCall &call, const std::vector<PassedPointer> &passed,
                                   const std::string &kernel) {
  Machine &machine = call.machine;
  Library &library = call.library;
  constexpr size_t MostBehindPointers = 64; // whose contents are kept
  std::map<ObjectId, std::set<Visitor>> visitors;
  std::map<ObjectId, Cells> before;
  for (const auto &[pointer, visitor, isWholeArgument] : passed)
    for (const ObjectId target : machine.targetsOf(pointer)) {
      before[target] = machine.cellsOf(target, machine.state);
      visitors[target].insert(visitor);
      machine[target].mayBeKept |= library.symbols.contains(target);
      for (const ObjectId alias : machine[target].aliases)
        visitors[alias].insert(visitor);
      if (isWholeArgument && machine[target].kind == Kind::Variable)
        library.mapped.insert(target);
    }
  for (const ObjectId symbol : library.symbols)
    before[symbol] = machine.cellsOf(symbol, machine.state);
  std::vector<ObjectId> pointedTo;
  for (const Cells &cells : llvm::make_second_range(before))
    machine.addTargets(cells, pointedTo);
  std::vector<ObjectId> behindPointers = machine.reachableFrom(std::move(pointedTo));
  for (const ObjectId object : behindPointers) {
    visitors[object].insert({kernel});
    machine[object].mayBeKept = true;
  }
  for (const ObjectId object : llvm::make_first_range(before))
    if (const std::optional<TextureSite> &texture = machine[object].texture;
        texture && texture->format.channelBits > 0)
      behindPointers.insert(behindPointers.begin(), Value::of(texture->start).object);
  for (const ObjectId object : llvm::ArrayRef(behindPointers).take_front(MostBehindPointers))
    if (machine.exists(object) && machine[object].isAllocationForKernels())
      before[object] = machine.cellsOf(object, machine.state);
  for (const ObjectId object :
       llvm::concat<const ObjectId>(library.symbols, library.passedToKernels))
    visitors[object].insert({.kernel = kernel, .needsKeptPointer = true});
  machine.work += visitors.size();
  for (const auto &[object, kernels] : visitors)
    if (const Kind kind = machine[object].kind;
        machine.exists(object) &&
        (kind == Kind::Unified || kind == Kind::Device || library.mapped.contains(object))) {
      machine.passToKernel(object, kernels);
      // The stack's places are used again.
      if (object >= Machine::stackEnd())
        library.passedToKernels.insert(object);
    }
  return before;
}

void record(LibraryCall &call, const Routine &stub, ObjectId kernel, const Value &configuration,
            const Value &arguments) {
  Machine &machine = call.machine;
  const auto read = [&](const Value &address, int64_t offset, Type type, bool isPointer,
                        const std::string &name) {
    const Value value = machine.loadAt(address, offset, {type, isPointer, [&] { return name; }});
    if (!isPointer)
      machine.presumptions.relyOn(value);
    return value.expr();
  };
  LaunchEvent event = call.interpreter.eventHere();
  LaunchSite &site = event.site;
  site.identity = stub.kernel->identity;
  site.file = stub.unit->facts->file;
  site.preferences = preferencesOf(call.library, kernel);
  if (isStub(*call.site->getFunction()) && call.library.chevrons != nullptr) {
    event.place = call.library.chevrons;
    site.location = locationOf(event.place->getDebugLoc());
  }
  for (int64_t axis = 0; axis < 3; ++axis) {
    site.grid[axis] =
        read(configuration, 4 * axis, Int32, false, std::string("gridDim.") + "xyz"[axis]);
    site.block[axis] = read(configuration, Dim3Bytes + 4 * axis, Int32, false,
                            std::string("blockDim.") + "xyz"[axis]);
  }
  site.cluster = call.library.settings[kernel].cluster;
  readAttributes(call, site);
  // Code that was not followed may have opted in for it.
  if (!call.interpreter.hasLeftOutUsersCode && call.library.settings[NoObject].optedInBytes)
    site.optedInBytes = call.library.settings[kernel].optedInBytes;
  site.sharedBytes = read(configuration, SharedBytesAt, Int64, false, "shared");
  for (const Parameter &parameter : stub.kernel->parameters) {
    const Value argument = machine.loadPointer(arguments, PointerBytes * parameter.argument);
    // A bool lies in a byte.
    const Type stored = parameter.type == Bool ? Int8 : parameter.type;
    const Expr value =
        read(argument, parameter.offset, stored, parameter.isPointer, parameter.name);
    site.arguments.push_back(
        stored == parameter.type ? value : cast(machine, Op::Trunc, Value::of(value), Bool).expr());
  }
  runLaunch(call, std::move(event), *stub.kernel);
}

// As a profiler has it: DeviceReduceKernel.
std::string libraryKernelName(const llvm::Function &stub) {
  const std::string name = plainNameOf(stub.getName());
  llvm::StringRef bare = llvm::StringRef(name).substr(name.rfind(':') + 1);
  bare.consume_front("__device_stub__");
  return bare.str();
}

Answer launchKernel(LibraryCall &call) {
  if (call.site == nullptr)
    return std::nullopt;
  const Value configuration = call.library.hiddenVariable("launch");
  const size_t next = storeConfiguration(call, configuration, 1);
  call.machine.store(offsetBy(call.machine, configuration, SharedBytesAt), call[next + 1]);
  launch(call, call[0], configuration, call[next]);
  return call.result(0);
}

} // namespace

void launch(LibraryCall &call, const Value &kernel, const Value &configuration,
            const Value &arguments) {
  if (kernel.isPointerChoice()) {
    const Expr choice = kernel.offset();
    const auto launchArm = [&](const Expr &arm) {
      launch(call, Value::of(arm), configuration, arguments);
      return Outcome();
    };
    call.interpreter.inBothArms(
        choice[0], [&] { return launchArm(choice[1]); }, [&] { return launchArm(choice[2]); });
    return;
  }
  const llvm::Function *function = functionAt(call.machine, kernel);
  if (const Routine *stub =
          function != nullptr ? &call.library.program.routineOf(*function) : nullptr;
      stub != nullptr && stub->kernel != nullptr)
    return record(call, *stub, kernel.object, configuration, arguments);
  // One of a library's own, or one that we have lost track of.
  if (const llvm::Instruction *place = function == nullptr ? call.interpreter.userCall() : nullptr)
    call.interpreter.gaps.leaveOut(*place->getFunction(),
                                   "which kernel it starts was not followed");
  call.interpreter.noteCall(
      {{.kind = CallKind::Unpriced,
        .name = function != nullptr ? libraryKernelName(*function) : "a kernel behind a pointer"}});
  handOver(call, {{arguments, {}}}, "");
}

void runLaunch(LibraryCall &call, LaunchEvent event, const KernelSignature &kernel) {
  ++call.library.launchesMade;
  const LaunchSite &site = event.site;
  std::vector<PassedPointer> passed;
  for (const auto [index, argument, parameter] : llvm::enumerate(site.arguments, kernel.parameters))
    if (argument.dependsOn(source::Allocation))
      passed.push_back({Value::of(argument),
                        {site.identity, index},
                        parameter.name.find('.') == std::string::npos});
  event.kernel = &kernel;
  if (!call.library.launches.isCapturing()) {
    for (const PassedPointer &argument : passed)
      noteMigration(call, argument.pointer.object, /*isPrefetched=*/false);
    event.memory = handOver(call, passed, site.identity);
  }
  call.machine.work += 16 + site.arguments.size() + event.path.size();
  call.library.launches.add(std::move(event));
}

void addCudaLaunches(Summaries &summaries) {
  summaries["__cudaPushCallConfiguration"] = pushConfiguration;
  summaries["__cudaPopCallConfiguration"] = popConfiguration;
  addAll(summaries, {"cudaLaunchKernel", "cudaLaunchCooperativeKernel"}, ifBodiless<launchKernel>);
  // cudaLaunchConfig_t begins as our configuration does.
  summaries["cudaLaunchKernelExC"] = [](LibraryCall &call) -> Answer {
    launch(call, call[1], call[0], call[2]);
    return call.result(0);
  };
}

} // namespace warplint::host
