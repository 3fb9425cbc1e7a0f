// The runtime's functions that leave nothing to record. The stand-in answers them for the GPU that
// the user has named, and has nothing to wait for.
#include "analyzer/recording/preload/Device.h"
#include "analyzer/recording/preload/HandleTable.h"
#include "analyzer/recording/preload/LaunchEntries.h"

#include <dlfcn.h>
#include <execinfo.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace warplint::preload {
namespace {

constexpr int HighestPriority = -5; // of a stream, on an H200

template <class Value> Status give(Value *result, std::type_identity_t<Value> value) {
  if (result != nullptr)
    *result = value;
  return Success;
}

// There is one GPU.
Status checkDevice(int device) { return device == 0 ? Success : fail(InvalidDevice); }

Status readAttribute(int *value, unsigned which, int device) {
  const auto &all = session().setup.attributes;
  const std::optional<int32_t> known = which < all.size() ? all[which] : std::nullopt;
  const Lock lock;
  if (!known)
    session().note("cudaDeviceGetAttribute was asked for attribute " + std::to_string(which) +
                   ", which is not known without a GPU, and answered 0");
  return device == 0 ? give(value, known.value_or(0)) : fail(InvalidDevice);
}

// By cudaLimit, as an H200 has them at first.
std::array<size_t, 7> &limits() {
  static std::array<size_t, 7> all = {1024, 8650752, 8388608, 0, 2048, 64, 0};
  return all;
}

Status readLimit(size_t *value, unsigned which) {
  return which < limits().size() ? give(value, limits()[which]) : fail(InvalidValue);
}

Status setLimit(unsigned which, size_t value) {
  return which < limits().size() ? give(&limits()[which], value) : fail(InvalidValue);
}

struct StreamFacts {
  unsigned flags = 0;
  int priority = 0;
};

StreamFacts &factsOf(Handle stream) {
  const Lock lock;
  return lasting<std::map<Handle, StreamFacts>>()[stream];
}

Status createStream(Handle *stream, StreamFacts facts) {
  factsOf(*stream = newHandle()) = facts;
  return Success;
}

Status destroyStream(Handle stream) {
  const Lock lock;
  lasting<std::map<Handle, StreamFacts>>().erase(stream);
  return Success;
}

Status describeDevice(char *properties, int device) {
  if (device != 0)
    return fail(InvalidDevice);
  constexpr size_t BytesBefore12 = 728;
  const journal::Setup &setup = session().setup;
  const int version = runtimeVersion() / 1000;
  if (version >= 13)
    std::ranges::copy(setup.properties, properties);
  else
    std::memcpy(properties, setup.propertiesBefore13.data(),
                version == 12 ? setup.propertiesBefore13.size() : BytesBefore12);
  return Success;
}

// As the start of cudaFuncAttributes.
struct KernelAttributes {
  size_t sharedBytes, constantBytes, localBytes;
  int mostThreads, registers, ptxVersion, binaryVersion, cachesInL1, mostDynamicSharedBytes;
};

Status describeFunction(KernelAttributes *facts, const void *kernel) {
  constexpr unsigned UsualRegisters = 32;
  const Lock lock;
  Function *function = modules().functionAt(kernel);
  const CompiledKernel *code = function != nullptr ? function->code() : nullptr;
  if (code == nullptr) {
    session().note("cudaFuncGetAttributes failed for a kernel that the program does not hold");
    return fail(InvalidValue);
  }
  uint64_t threads = code->mostThreads.value_or(attribute(Attribute::ThreadsPerBlock));
  while (code->registers && threads > 32 && residentBlocks(kernel, threads, 0) == 0)
    threads -= 32;
  return give(facts,
              {code->sharedBytes, 0, 0, static_cast<int>(threads),
               static_cast<int>(code->registers.value_or(UsualRegisters)),
               static_cast<int>(code->virtualArchitecture), static_cast<int>(code->architecture), 0,
               static_cast<int>(mostDynamicSharedBytes(*function))});
}

Status countResidentBlocks(int *blocks, const void *kernel, int threads, size_t sharedBytes) {
  return give(blocks, static_cast<int>(residentBlocks(kernel, threads, sharedBytes)));
}

Status countResidentClusters(int *clusters, const void *kernel, const Configuration &given) {
  const LaunchCall call = given.callOf(kernel, nullptr);
  const RuntimeDim3 &cluster = call.cluster;
  const Lock lock;
  session().note(
      "cudaOccupancyMaxActiveClusters was answered as if a cluster could take any SMs; a "
      "GPU may hold a few less");
  const uint64_t blocks = residentBlocks(kernel, call.block.volume(), call.sharedBytes) *
                          attribute(Attribute::Multiprocessors);
  return give(clusters, static_cast<int>(blocks / std::max(1U, cluster.x * cluster.y * cluster.z)));
}

Status waited(Status status) {
  countCall(status, CallKind::Wait);
  return status;
}

Status callBackNow(void (*callback)(Handle, Status, void *), Handle stream, void *argument) {
  callback(stream, Success, argument);
  return Success;
}

// The runtime gives these without a driver.
const char *textBy(const char *name, Status error) {
  auto *describe = reinterpret_cast<const char *(*)(Status)>(functionOf(name));
  return describe != nullptr ? describe(error) : "unknown error";
}

} // namespace

// A call has come to the library that stands where the driver would be. If another library of
// NVIDIA's made it, the outermost function of theirs on the stack is the one that the program
// called.
extern "C" void warplintRefuse(const char *name, bool isOfRuntime) {
  std::array<void *, 64> frames = {};
  std::string called = name;
  for (const void *frame : std::span(frames).first(backtrace(frames.data(), frames.size())))
    if (Dl_info place = {}; dladdr(frame, &place) != 0 && place.dli_sname != nullptr &&
                            std::string_view(place.dli_sname).starts_with("cu") &&
                            std::strstr(place.dli_fname, "warplint") == nullptr)
      called = place.dli_sname;
  // The runtime looks for a driver before it names an error, and does so without one.
  if (called.starts_with("cudaGetError"))
    return;
  if (isOfRuntime)
    fail(NotSupported);
  const Lock lock;
  session().note(called + " is not supported without a GPU, and failed; record where there is one");
}

extern "C" const char *cudaGetErrorString(Status error) {
  WARPLINT_ENTER();
  return real.isStandIn && error == NotSupported
             ? "not supported by `warplint record` without a GPU"
             : textBy(__func__, error);
}

// `answer` is the stand-in's.
#define WARPLINT_QUERY(name, parameters, arguments, answer)                                        \
  WARPLINT_ENTRY(name, parameters, real.isStandIn ? (answer) : real arguments)

WARPLINT_QUERY(cudaGetLastError, (), (), std::exchange(lastError(), Success))
WARPLINT_QUERY(cudaPeekAtLastError, (), (), lastError())
WARPLINT_QUERY(cudaGetDeviceCount, (int *count), (count), give(count, 1))
WARPLINT_QUERY(cudaGetDevice, (int *device), (device), give(device, 0))
WARPLINT_QUERY(cudaDriverGetVersion, (int *version), (version), give(version, runtimeVersion()))
WARPLINT_QUERY(cudaRuntimeGetVersion, (int *version), (version), give(version, runtimeVersion()))
WARPLINT_QUERY(cudaGetDeviceProperties, (char *properties, int device), (properties, device),
               describeDevice(properties, device))
WARPLINT_QUERY(cudaGetDeviceProperties_v2, (char *properties, int device), (properties, device),
               describeDevice(properties, device))
WARPLINT_QUERY(cudaDeviceGetAttribute, (int *value, unsigned which, int device),
               (value, which, device), readAttribute(value, which, device))
WARPLINT_QUERY(cudaSetDevice, (int device), (device), checkDevice(device))
WARPLINT_QUERY(cudaDeviceGetLimit, (size_t *value, unsigned which), (value, which),
               readLimit(value, which))
WARPLINT_QUERY(cudaDeviceSetLimit, (unsigned which, size_t value), (which, value),
               setLimit(which, value))
WARPLINT_QUERY(cudaDeviceCanAccessPeer, (int *can, int device, int peer), (can, device, peer),
               device == peer ? give(can, 0) : fail(InvalidDevice))
WARPLINT_QUERY(cudaStreamCreate, (Handle * stream), (stream), createStream(stream, {}))
WARPLINT_QUERY(cudaStreamCreateWithFlags, (Handle * stream, unsigned flags), (stream, flags),
               createStream(stream, {flags}))
WARPLINT_QUERY(cudaStreamCreateWithPriority, (Handle * stream, unsigned flags, int priority),
               (stream, flags, priority), createStream(stream, {flags, priority}))
WARPLINT_QUERY(cudaStreamDestroy, (Handle stream), (stream), destroyStream(stream))
WARPLINT_ENTRIES(cudaStreamGetFlags, _ptsz, (Handle stream, unsigned *flags),
                 real.isStandIn ? give(flags, factsOf(stream).flags) : real(stream, flags))
WARPLINT_ENTRIES(cudaStreamGetPriority, _ptsz, (Handle stream, int *priority),
                 real.isStandIn ? give(priority, factsOf(stream).priority) : real(stream, priority))
WARPLINT_QUERY(cudaDeviceGetStreamPriorityRange, (int *least, int *greatest), (least, greatest),
               give(least, 0) + give(greatest, HighestPriority))
WARPLINT_QUERY(cudaMemGetInfo, (size_t *free, size_t *total), (free, total),
               give(free, session().setup.memoryBytes - memory().deviceBytes) +
                   give(total, session().setup.memoryBytes))
WARPLINT_QUERY(cudaFuncGetAttributes, (KernelAttributes * facts, const void *kernel),
               (facts, kernel), describeFunction(facts, kernel))
WARPLINT_QUERY(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
               (int *blocks, const void *kernel, int threads, size_t shared),
               (blocks, kernel, threads, shared),
               countResidentBlocks(blocks, kernel, threads, shared))
WARPLINT_QUERY(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
               (int *blocks, const void *kernel, int threads, size_t shared, unsigned flags),
               (blocks, kernel, threads, shared, flags),
               countResidentBlocks(blocks, kernel, threads, shared))
WARPLINT_QUERY(cudaOccupancyMaxActiveClusters,
               (int *clusters, const void *kernel, const Configuration *given),
               (clusters, kernel, given), countResidentClusters(clusters, kernel, *given))
// Programs divide by it.
WARPLINT_QUERY(cudaEventElapsedTime, (float *milliseconds, Word start, Word end),
               (milliseconds, start, end), give(milliseconds, 1))
WARPLINT_QUERY(cudaEventElapsedTime_v2, (float *milliseconds, Word start, Word end),
               (milliseconds, start, end), give(milliseconds, 1))
WARPLINT_ENTRIES(cudaStreamAddCallback, _ptsz,
                 (Handle stream, void (*callback)(Handle, Status, void *), void *argument,
                  unsigned flags),
                 real.isStandIn ? callBackNow(callback, stream, argument)
                                : real(stream, callback, argument, flags))

WARPLINT_ENTRY(cudaDeviceSynchronize, (), waited(real()))
WARPLINT_ENTRY(cudaThreadSynchronize, (), waited(real()))
WARPLINT_ENTRY(cudaEventSynchronize, (Handle event), waited(real(event)))
WARPLINT_ENTRIES(cudaStreamSynchronize, _ptsz, (Handle stream), waited(real(stream)))

// None of the rest has more than nine arguments, or any that is not an integer or a pointer. To
// pass on more than there are does no harm.
#define WARPLINT_MAKES_HANDLE(name)                                                                \
  WARPLINT_QUERY(name, (Handle * made, Word a, Word b), (made, a, b), give(made, newHandle()))
#define WARPLINT_IDLE(name)                                                                        \
  WARPLINT_ENTRY(name, (Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i),   \
                 real(a, b, c, d, e, f, g, h, i))
#define WARPLINT_IDLE_TWINS(name, suffix) WARPLINT_IDLE(name) WARPLINT_IDLE(name##suffix)

WARPLINT_MAKES_HANDLE(cudaEventCreate)
WARPLINT_MAKES_HANDLE(cudaEventCreateWithFlags)
WARPLINT_MAKES_HANDLE(cudaDeviceGetDefaultMemPool)
WARPLINT_MAKES_HANDLE(cudaDeviceGetMemPool)
WARPLINT_MAKES_HANDLE(cudaMemPoolCreate)

WARPLINT_IDLE(cudaSetDeviceFlags)
WARPLINT_IDLE(cudaInitDevice)
WARPLINT_IDLE(cudaDeviceReset)
WARPLINT_IDLE(cudaDeviceSetSharedMemConfig)
WARPLINT_IDLE(cudaFuncSetSharedMemConfig)
WARPLINT_IDLE(cudaEventDestroy)
WARPLINT_IDLE(cudaEventQuery)
WARPLINT_IDLE(cudaProfilerStart)
WARPLINT_IDLE(cudaProfilerStop)
WARPLINT_IDLE(cudaMemAdvise)
WARPLINT_IDLE(cudaMemAdvise_v2)
WARPLINT_IDLE(cudaMemPoolSetAttribute)
WARPLINT_IDLE(cudaMemPoolTrimTo)
WARPLINT_IDLE(cudaMemPoolDestroy)
WARPLINT_IDLE(cudaCtxResetPersistingL2Cache)
WARPLINT_IDLE_TWINS(cudaStreamQuery, _ptsz)
WARPLINT_IDLE_TWINS(cudaStreamWaitEvent, _ptsz)
WARPLINT_IDLE_TWINS(cudaStreamSetAttribute, _ptsz)
WARPLINT_IDLE_TWINS(cudaStreamAttachMemAsync, _ptsz)
WARPLINT_IDLE_TWINS(cudaEventRecord, _ptsz)
WARPLINT_IDLE_TWINS(cudaEventRecordWithFlags, _ptsz)
WARPLINT_IDLE_TWINS(cudaMemPrefetchAsync, _ptsz)
WARPLINT_IDLE_TWINS(cudaMemPrefetchAsync_v2, _ptsz)

} // namespace warplint::preload
