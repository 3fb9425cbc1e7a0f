#include "analyzer/recording/preload/Modules.h"

#include "analyzer/recording/preload/Device.h"

namespace warplint::preload {

namespace {

// The stand-in's memory for a variable.
void *memoryFor(const Variable &variable) {
  void *memory = reserveMemory(variable.bytes);
  if (memory != nullptr && variable.binary != nullptr)
    initializerOf(variable.binary, variable.symbol, computeCapability())
        .copy(static_cast<char *>(memory), variable.bytes);
  return memory;
}

} // namespace

const CompiledKernel *Function::code() {
  if (lookedUp)
    return *lookedUp ? &**lookedUp : nullptr;
  const std::optional<CompiledKernel> &found =
      lookedUp.emplace(codeOfKernel(module->binary, symbol, computeCapability()));
  if (found && !found->isLoadable && !session().setup.hasGpu)
    session().note("the program is built for sm_" + std::to_string(found->architecture) +
                   ", which the GPU that was stood in for could not run; add --gpu sm_" +
                   std::to_string(found->architecture));
  return found ? &*found : nullptr;
}

Function *Modules::functionAt(const void *key) {
  const auto found = byStub.find(key);
  return found != byStub.end() ? found->second : nullptr;
}

DeviceAllocation *Modules::memoryOf(const void *shadow) {
  const auto found = byShadow.find(shadow);
  if (found == byShadow.end())
    return nullptr;
  Variable &variable = *found->second;
  if (variable.address == nullptr) {
    const Real locate("cudaGetSymbolAddress");
    if (locate.isStandIn)
      variable.address = memoryFor(variable);
    if (locate(&variable.address, shadow) != Success || variable.address == nullptr)
      return nullptr;
    memory().add(variable.address, variable.bytes, DeviceAllocation::Kind::Variable);
  }
  return memory().find(variable.address);
}

namespace {

Variable &addVariable(Handle module, const void *shadow, const char *symbol, size_t bytes) {
  Variable &variable = modules().variables.emplace_back(symbol, bytes);
  modules().byShadow[shadow] = &variable;
  if (Module *owner = modules().byHandle[module]) {
    owner->variables.push_back(&variable);
    variable.binary = owner->binary;
  }
  return variable;
}

// nvcc's stub asks under the guard of a static variable, which would stay taken in a child that is
// forked meanwhile. So the stand-in answers at once, and waits for no lock.
Status findKernel(const char *name, const void *caller, const void **kernel, const void *stub) {
  if (!session().setup.hasGpu) {
    *kernel = stub;
    return Success;
  }
  enterFrom(caller);
  const Status status = Real(name)(kernel, stub);
  const Lock lock;
  if (Function *function = status == Success ? modules().functionAt(stub) : nullptr)
    modules().byStub[*kernel] = function;
  return status;
}

// As in cudaFuncCache: no preference, shared memory, L1, equal shares.
int32_t percentFor(unsigned preference) {
  constexpr std::array<int32_t, 4> Percents = {-1, 100, 0, 50};
  return Percents[preference % Percents.size()];
}

Status preferShared(const void *stub, int32_t percent, Status status) {
  const Lock lock;
  if (stub == nullptr)
    modules().sharedPercent = percent;
  else if (Function *function = modules().functionAt(stub))
    function->sharedPercent = percent;
  return status;
}

Status setAttribute(Status status, const void *stub, unsigned which, int value) {
  constexpr unsigned MostDynamicShared = 8; // as in cudaFuncAttribute
  constexpr unsigned PreferredCarveOut = 9;
  constexpr unsigned ClusterWidth = 11; // the height and the depth follow
  const Lock lock;
  Function *function = status == Success ? modules().functionAt(stub) : nullptr;
  if (function == nullptr)
    return status;
  if (which == MostDynamicShared && !session().setup.hasGpu &&
      value + staticSharedBytes(*function) > attribute(Attribute::SharedBytesOptedIn))
    return fail(InvalidValue);
  if (which == MostDynamicShared)
    function->optedInBytes = value;
  else if (which == PreferredCarveOut)
    function->sharedPercent = value;
  else if (which - ClusterWidth < function->cluster.size())
    function->cluster[which - ClusterWidth] = std::max(1, value);
  return status;
}

} // namespace

extern "C" Handle __cudaRegisterFatBinary(const void *binary) {
  WARPLINT_ENTER();
  auto *handle = real.returning<Handle>(binary);
  const Lock lock;
  Module &module = modules().all.emplace_back(binary);
  handle = real.isStandIn ? &module : handle;
  modules().byHandle[handle] = &module;
  return handle;
}

extern "C" void __cudaRegisterFunction(Handle module, const void *stub, Word name,
                                       const char *symbol, Word limit, Word thread, Word block,
                                       Word blockSize, Word gridSize, Word warpSize) {
  WARPLINT_ENTER();
  real(module, stub, name, symbol, limit, thread, block, blockSize, gridSize, warpSize);
  const Lock lock;
  if (Module *owner = modules().byHandle[module])
    modules().byStub[stub] = &modules().functions.emplace_back(owner, symbol);
}

extern "C" void __cudaRegisterVar(Handle module, const void *shadow, Word address,
                                  const char *symbol, int isExternal, size_t bytes, int isConstant,
                                  int isGlobal) {
  WARPLINT_ENTER();
  real(module, shadow, address, symbol, isExternal, bytes, isConstant, isGlobal);
  const Lock lock;
  addVariable(module, shadow, symbol, bytes);
}

// The host reaches a __managed__ variable through a pointer that the runtime sets.
extern "C" void __cudaRegisterManagedVar(Handle module, void **pointer, Word address,
                                         const char *symbol, int isExternal, size_t bytes,
                                         int isConstant, int isGlobal) {
  WARPLINT_ENTER();
  real(module, pointer, address, symbol, isExternal, bytes, isConstant, isGlobal);
  if (!real.isStandIn)
    return;
  const Lock lock;
  Variable &variable = addVariable(module, static_cast<const void *>(pointer), symbol, bytes);
  *pointer = variable.address = memoryFor(variable);
  modules().byShadow[*pointer] = &variable;
  memory().add(*pointer, bytes, DeviceAllocation::Kind::Managed);
}

extern "C" char __cudaInitModule(Handle module) {
  WARPLINT_ENTER();
  return real.isStandIn ? char{1} : real.returning<char>(module);
}

WARPLINT_ENTRY(__cudaRegisterFatBinaryEnd, (Handle module), real(module))
WARPLINT_ENTRY(__cudaUnregisterFatBinary, (Handle module), real(module))
extern "C" Status __cudaGetKernel(const void **kernel, const void *stub) {
  return findKernel(__func__, __builtin_return_address(0), kernel, stub);
}
extern "C" Status cudaGetKernel(const void **kernel, const void *stub) {
  return findKernel(__func__, __builtin_return_address(0), kernel, stub);
}
WARPLINT_ENTRY(cudaFuncSetCacheConfig, (const void *stub, unsigned preference),
               preferShared(stub, percentFor(preference), real(stub, preference)))
WARPLINT_ENTRY(cudaDeviceSetCacheConfig, (unsigned preference),
               preferShared(nullptr, percentFor(preference), real(preference)))
WARPLINT_ENTRY(cudaFuncSetAttribute, (const void *stub, unsigned which, int value),
               setAttribute(real(stub, which, value), stub, which, value))
// CUDA 11 has these two. Its own would be given the stand-in's handle of the module.
WARPLINT_ENTRY(__cudaRegisterTexture,
               (Handle module, Word a, Word b, Word c, Word d, Word e, Word f),
               real(module, a, b, c, d, e, f))
WARPLINT_ENTRY(__cudaRegisterSurface, (Handle module, Word a, Word b, Word c, Word d, Word e),
               real(module, a, b, c, d, e))

} // namespace warplint::preload
