#include "analyzer/recording/preload/Device.h"

#include <algorithm>

namespace warplint::preload {
namespace {

constexpr uint64_t WarpSize = 32;

uint64_t roundedUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

// As in cuda_occupancy.h, each of an SM's four parts gives whole warps their registers, in units of
// 256.
uint64_t warpsByRegisters(unsigned registers) {
  constexpr uint64_t Parts = 4;
  constexpr uint64_t Unit = 256;
  return attribute(Attribute::RegistersPerSm) / Parts /
         roundedUp(std::max(1U, registers) * WarpSize, Unit) * Parts;
}

} // namespace

uint64_t attribute(Attribute which, size_t axis) {
  return session().setup.attributes[static_cast<size_t>(which) + axis].value_or(0);
}

unsigned computeCapability() {
  int major = static_cast<int>(attribute(Attribute::Major));
  int minor = static_cast<int>(attribute(Attribute::Minor));
  int device = 0;
  const Real ask("cudaDeviceGetAttribute");
  Real("cudaGetDevice")(&device);
  ask(&major, static_cast<int>(Attribute::Major), device);
  ask(&minor, static_cast<int>(Attribute::Minor), device);
  return 10 * major + minor;
}

uint64_t staticSharedBytes(Function &function) {
  const CompiledKernel *code = function.code();
  return code != nullptr ? code->sharedBytes : 0;
}

uint64_t mostDynamicSharedBytes(Function &function) {
  const uint64_t usual = attribute(Attribute::SharedBytesPerBlock);
  return std::max(function.optedInBytes.value_or(0),
                  usual - std::min(usual, staticSharedBytes(function)));
}

Status checkLaunch(const LaunchCall &call) {
  constexpr int Cuda13 = 13000;
  const uint64_t threads = call.block.volume();
  bool fits = threads <= attribute(Attribute::ThreadsPerBlock);
  for (size_t axis = 0; axis < 3; ++axis)
    fits &= call.block.sizes()[axis] - 1 < attribute(Attribute::BlockX, axis) &&
            call.grid.sizes()[axis] - 1 < attribute(Attribute::GridX, axis);
  if (!fits)
    return runtimeVersion() >= Cuda13 ? InvalidValue : InvalidConfiguration;
  const Lock lock;
  Function *function = modules().functionAt(call.kernel);
  const CompiledKernel *code = function != nullptr ? function->code() : nullptr;
  if (code == nullptr)
    return Success;
  if (call.sharedBytes > mostDynamicSharedBytes(*function) ||
      threads > code->mostThreads.value_or(threads))
    return InvalidValue;
  if (code->registers && threads > WarpSize * warpsByRegisters(*code->registers))
    return OutOfResources;
  if (call.isCooperative &&
      call.grid.volume() > attribute(Attribute::Multiprocessors) *
                               residentBlocks(call.kernel, threads, call.sharedBytes))
    return CooperativeLaunchTooLarge;
  return Success;
}

uint64_t residentBlocks(const void *kernel, uint64_t threads, uint64_t dynamicSharedBytes) {
  const Lock lock;
  Function *function = modules().functionAt(kernel);
  const CompiledKernel *code = function != nullptr ? function->code() : nullptr;
  const uint64_t warps = std::max<uint64_t>(1, roundedUp(threads, WarpSize) / WarpSize);
  uint64_t mostWarps = attribute(Attribute::ThreadsPerSm) / WarpSize;
  if (code != nullptr && code->registers)
    mostWarps = std::min(mostWarps, warpsByRegisters(*code->registers));
  else
    session().note("the program asked for the occupancy of a kernel that it has only as PTX, whose "
                   "registers and static shared memory are taken to set no limit");
  if (function != nullptr && dynamicSharedBytes > mostDynamicSharedBytes(*function))
    return 0;
  const uint64_t shared = roundedUp(dynamicSharedBytes + (code != nullptr ? code->sharedBytes : 0) +
                                        attribute(Attribute::ReservedSharedBytes),
                                    session().setup.sharedUnitBytes);
  return std::min({attribute(Attribute::BlocksPerSm), mostWarps / warps,
                   attribute(Attribute::SharedBytesPerSm) / std::max<uint64_t>(1, shared)});
}

} // namespace warplint::preload
