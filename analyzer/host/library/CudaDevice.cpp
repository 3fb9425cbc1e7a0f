// Summaries of the CUDA runtime: what a program asks of the GPU, and how it configures it.
#include "analyzer/host/library/CudaFields.h"
#include "analyzer/host/workload/DeviceProperties.h"

namespace warplint::host {
namespace {

using llvm::StringRef;

// Only the device side knows it, and puts it in.
Expr staticSharedBytes(LibraryCall &call, const Value &kernel) {
  const llvm::Function *stub = functionAt(call.machine, kernel);
  const KernelSignature *signature =
      stub != nullptr ? call.library.program.routineOf(*stub).kernel : nullptr;
  const size_t index = call.machine.unknowns.count();
  const Value bytes =
      call.machine.unknowns.add(Int64, "a kernel's static shared memory", true, constant(0, Int64));
  if (signature != nullptr && unknownIn(bytes.expr()) == index)
    call.machine.unknowns[index].sharedBytesOf = signature->identity;
  return bytes.expr();
}

void storeProperties(LibraryCall &call, const Value &to, const std::vector<FieldPlace> &fields) {
  Machine &machine = call.machine;
  for (const FieldPlace &field : fields) {
    const StringRef name = StringRef(field.path).drop_front();
    // A kernel's own limit depends on its registers.
    const bool isKernels =
        call.routine.name == "cudaFuncGetAttributes" && name == "maxThreadsPerBlock";
    const std::optional<uint64_t> known = deviceProperty(name, call.library.gpu);
    const std::optional<uint64_t> likely =
        isKernels ? known : likelyProperty(name, call.library.gpu);
    if (name == "sharedSizeBytes")
      machine.store(
          offsetBy(machine, to, field.offset),
          machine.unknowns.add(Int64, name.str(), true, staticSharedBytes(call, call[1])));
    else if (likely || known)
      machine.store(
          offsetBy(machine, to, field.offset),
          likely ? machine.unknowns.add(field.type, name.str(), true, constant(*likely, field.type))
                 : Value::number(known.value_or(0), field.type));
  }
}

Answer describeDevice(LibraryCall &call) {
  call.interpreter.callUnseen(&call.routine, call.arguments.take_front(1), call.site);
  storeProperties(call, call[0], parameterOf(call, 0).pointee);
  return call.result(0);
}

Answer describeDeviceForTorch(LibraryCall &call) {
  if (call.routine.facts == nullptr)
    return std::nullopt;
  const Value properties = call.machine.allocateUnknown();
  storeProperties(call, properties, call.routine.facts->properties);
  return properties;
}

Answer readAttribute(LibraryCall &call) {
  const auto &names = parameterOf(call, 1).enumerators;
  const auto named = call[1].isNumber() ? names.find(call[1].signedValue()) : names.end();
  const StringRef name = named != names.end()
                             ? StringRef(named->second).drop_front(StringRef("cudaDevAttr").size())
                             : "";
  if (const std::optional<uint64_t> value = deviceProperty(name, call.library.gpu))
    call.machine.store(call[0], Value::number(*value, Int32));
  else if (const std::optional<uint64_t> likely = likelyProperty(name, call.library.gpu))
    call.storeUnknown(0, Int32, constant(*likely, Int32));
  else
    call.storeUnknown(0, Int32, std::nullopt);
  return call.result(0);
}

// The answer depends on registers, which ptxas decides. It is assumed that they set no limit.
Expr blocksPerSm(const Gpu &gpu, const Expr &threads, const Expr &sharedBytes) {
  const auto fitting = [](uint64_t room, const Expr &share) {
    return binary(Op::UDiv, constant(room, Int32),
                  binary(Op::UMax, resize(share, Int32, Op::ZExt), constant(1, Int32)));
  };
  const auto unit = static_cast<int64_t>(gpu.limits.sharedUnitBytes);
  const Expr taken = sharedBytes + static_cast<int64_t>(gpu.limits.reservedSharedBytes);
  return binary(Op::UMin,
                binary(Op::UMin, constant(gpu.maxBlocksPerSm, Int32),
                       fitting(gpu.maxWarpsPerSm, quotient(threads + (WarpSize - 1), WarpSize))),
                fitting(gpu.carveOuts.back(), quotient(taken + (unit - 1), unit) * unit));
}

// As cuda_runtime.h does it: the largest block among those that give an SM the most threads. A
// block that needs more shared memory than it may have fits no SM.
Answer suggestBlock(LibraryCall &call, const Value &limit,
                    llvm::function_ref<Expr(unsigned)> dynamicBytes) {
  constexpr uint64_t BytesWithoutOptingIn = 48 * KiB;
  const Gpu &gpu = call.library.gpu;
  const Expr staticBytes = staticSharedBytes(call, call[2]);
  const Expr most = select(binary(Op::Eq, limit.expr(), constant(0, Int32)),
                           constant(gpu.limits.threadsPerBlock, Int32), limit.expr());
  const uint64_t optedIn =
      call.library.settings[call[2].object].optedInBytes.value_or(gpu.maxSharedBytesPerBlock());
  const Expr allowed = optedIn > 0 ? staticBytes + static_cast<int64_t>(optedIn)
                                   : constant(BytesWithoutOptingIn, Int64);
  Expr bestBlock = constant(0, Int32);
  Expr bestBlocks = constant(0, Int32);
  for (unsigned warps = gpu.limits.threadsPerBlock / WarpSize; warps > 0; --warps) {
    const Expr block = binary(Op::UMin, constant(uint64_t{warps} * WarpSize, Int32), most);
    const Expr bytes = staticBytes + dynamicBytes(warps);
    const Expr blocks =
        select(binary(Op::ULt, allowed, bytes), constant(0, Int32), blocksPerSm(gpu, block, bytes));
    const Expr isBetter = binary(Op::ULt, bestBlock * bestBlocks, block * blocks);
    bestBlock = select(isBetter, block, bestBlock);
    bestBlocks = select(isBetter, blocks, bestBlocks);
  }
  call.storeUnknown(1, Int32, bestBlock);
  call.storeUnknown(0, Int32, bestBlocks * gpu.multiprocessors);
  return call.result(0);
}

// The device's settings stand where a kernel has none.
KernelSettings &settingsFor(LibraryCall &call) {
  return call.library
      .settings[call.routine.name.starts_with("cudaFunc") ? call[0].object : NoObject];
}

Answer setAttribute(LibraryCall &call) {
  constexpr uint64_t MostDynamicShared = 8; // as in cudaFuncAttribute
  constexpr uint64_t PreferredCarveOut = 9;
  constexpr uint64_t ClusterWidth = 11; // the height and the depth follow
  KernelSettings &settings = settingsFor(call);
  const Value value = call[2];
  if (call[1].is(PreferredCarveOut) && value.isNumber())
    settings.preferences.sharedPercent =
        value.bits <= 100 ? std::optional<unsigned>(value.bits) : std::nullopt;
  for (size_t axis = 0; axis < settings.cluster.size(); ++axis)
    if (call[1].is(ClusterWidth + axis))
      settings.cluster[axis] = value.expr();
  if (call[1].isNumber() && !call[1].is(MostDynamicShared))
    return call.result(0);
  // Ways are not told apart here, so the most that any has asked for counts.
  if (functionAt(call.machine, call[0]) == nullptr)
    call.library.settings[NoObject].optedInBytes.reset();
  else if (std::optional<uint64_t> &bytes = settings.optedInBytes; bytes)
    bytes = call[1].isNumber() && value.isNumber() ? std::optional(std::max(*bytes, value.bits))
                                                   : std::nullopt;
  return call.result(0);
}

Answer preferCache(LibraryCall &call) {
  // As in cudaFuncCache: no preference, shared memory, L1, equal shares.
  constexpr std::array<std::optional<unsigned>, 4> Percents = {std::nullopt, 100, 0, 50};
  if (const Value choice = call[call.arguments.size() - 1];
      choice.isNumber() && choice.bits < Percents.size())
    settingsFor(call).preferences.sharedPercent = Percents[choice.bits];
  return call.result(0);
}

} // namespace

void addCudaDevice(Summaries &summaries) {
  addAll(summaries, {"cudaGetDeviceProperties", "cudaFuncGetAttributes"},
         ifBodiless<describeDevice>);
  addAll(summaries, {"at::cuda::getCurrentDeviceProperties", "at::cuda::getDeviceProperties"},
         describeDeviceForTorch);
  summaries["at::cuda::warp_size"] = returnOnly<WarpSize>;
  summaries["cudaDeviceGetAttribute"] = readAttribute;
  // Usually there is the one GPU that is being predicted. Any others are taken to be like it.
  summaries["cudaGetDeviceCount"] = [](LibraryCall &call) -> Answer {
    call.machine.store(call[0], call.interpreter.presume(Value::number(1, Int32), [&] {
      const std::string name = call.nameOfArgument(0);
      return name.empty() ? "the number of GPUs" : name;
    }));
    return call.result(0);
  };
  summaries["cudaSetDevice"] = [](LibraryCall &call) -> Answer {
    call.machine.store(call.library.hiddenVariable("device"), call[0]);
    return noteRelease(call);
  };
  summaries["cudaGetDevice"] = [](LibraryCall &call) -> Answer {
    call.machine.store(call[0], call.machine.load(call.library.hiddenVariable("device"), {Int32}));
    return call.result(0);
  };
  summaries["cudaMemGetInfo"] = [](LibraryCall &call) -> Answer {
    for (const size_t index : {0, 1})
      call.storeUnknown(index, Int64, constant(call.library.gpu.memoryBytes, Int64));
    return call.result(0);
  };
  addAll(summaries,
         {"cudaOccupancyMaxActiveBlocksPerMultiprocessor",
          "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags"},
         [](LibraryCall &call) -> Answer {
           call.storeUnknown(0, Int32,
                             blocksPerSm(call.library.gpu, call[2].expr(),
                                         staticSharedBytes(call, call[1]) + wide(call[3])));
           return call.result(0);
         });
  addAll(summaries,
         {"cudaOccupancyMaxPotentialBlockSize", "cudaOccupancyMaxPotentialBlockSizeWithFlags"},
         [](LibraryCall &call) {
           return suggestBlock(call, call[4], [&](unsigned) { return wide(call[3]); });
         });
  // nvcc_additions.h has asked the user's function for the bytes of each size of block.
  summaries["warplint_detail::suggestBlock"] = [](LibraryCall &call) {
    return suggestBlock(call, call[4], [&](unsigned warps) {
      return call.machine.loadAt(call[3], 8 * (int64_t{warps} - 1)).expr();
    });
  };
  addAll(summaries,
         {"cudaFuncSetCacheConfig", "cudaDeviceSetCacheConfig", "cudaThreadSetCacheConfig"},
         preferCache);
  addAll(summaries, {"cudaFuncSetSharedMemConfig", "cudaDeviceSetSharedMemConfig"},
         [](LibraryCall &call) -> Answer {
           constexpr uint64_t EightByteBanks = 2; // as in cudaSharedMemConfig
           settingsFor(call).preferences.hasEightByteBanks =
               call[call.arguments.size() - 1].is(EightByteBanks);
           return call.result(0);
         });
  summaries["cudaFuncSetAttribute"] = setAttribute;
}

} // namespace warplint::host
