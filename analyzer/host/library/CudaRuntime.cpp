// Summaries of the CUDA runtime: allocations and textures.
#include "analyzer/host/library/CudaFields.h"

namespace warplint::host {
namespace {

using Kind = HostObject::Kind;

// cudaMallocPitch rounds a row up to the texture alignment.
constexpr int64_t PitchAlignment = 512;

Answer allocateAt(LibraryCall &call, HostObject object) {
  const Value memory = call.machine.allocate(std::move(object));
  call.machine.store(call[0], memory);
  noteAllocation(call, memory);
  return call.result(0);
}

template <Kind Place, bool IsPinned = false> Answer allocate(LibraryCall &call) {
  return allocateAt(call, {.kind = Place, .bytes = wide(call[1]), .isPinned = IsPinned});
}

Expr pitchFor(const Expr &width) {
  return quotient(width + (PitchAlignment - 1), PitchAlignment) * PitchAlignment;
}

Answer allocatePitched(LibraryCall &call) {
  const Expr pitch = pitchFor(wide(call[2]));
  call.machine.store(call[1], Value::of(pitch));
  return allocateAt(call, {.kind = Kind::Device, .bytes = pitch * wide(call[3])});
}

Answer allocateVolume(LibraryCall &call) {
  Machine &machine = call.machine;
  const Shape size = extentAt(machine, call[1]);
  const Expr pitch = pitchFor(size[0]);
  allocateAt(call, {.kind = Kind::Device, .bytes = pitch * size[1] * size[2]});
  for (const auto [index, field] : llvm::enumerate(std::array{pitch, size[0], size[1]}))
    machine.store(offsetBy(machine, call[0], static_cast<int64_t>(8 * (index + 1))),
                  Value::of(field));
  return call.result(0);
}

Expr texelBytesOf(LibraryCall &call, size_t argument, const std::string &format) {
  Expr bits = constant(0, Int32);
  for (const char *channel : {".x", ".y", ".z", ".w"})
    bits = bits + fieldOf(call, argument, format + channel).expr();
  return quotient(bits, 8);
}

Answer createArray(LibraryCall &call) {
  const Value array = call.machine.allocate({.kind = Kind::Device});
  call.library.arrays[array.object] = {
      .layout = TextureLayout::Array,
      .start = array.expr(),
      .texelBytes = texelBytesOf(call, 1, ""),
      .size = call.routine.name == "cudaMallocArray"
                  ? Shape{wide(call[2]), wide(call[3]), constant(1, Int64)}
                  : extentAt(call.machine, call[2])};
  call.machine.store(call[0], array);
  return call.result(0);
}

std::optional<TextureSite> textureOf(LibraryCall &call) {
  enum ResourceType : uint8_t { Array = 0, Linear = 2, Pitched = 3 }; // as in cudaResourceType
  const auto resource = [&](const std::string &path) { return fieldOf(call, 1, path); };
  const Value type = resource(".resType");
  if (type.is(Array)) {
    const auto array = call.library.arrays.find(resource(".res.array.array").object);
    return array != call.library.arrays.end() ? std::optional(array->second) : std::nullopt;
  }
  if (!type.is(Linear) && !type.is(Pitched))
    return std::nullopt;
  const std::string member = type.is(Linear) ? ".res.linear" : ".res.pitch2D";
  TextureSite texture{.start = resource(member + ".devPtr").expr(),
                      .texelBytes = texelBytesOf(call, 1, member + ".desc")};
  if (type.is(Pitched)) {
    texture.layout = TextureLayout::Pitched;
    texture.size = {resource(member + ".width").expr(), resource(member + ".height").expr(),
                    constant(1, Int64)};
    texture.pitchBytes = resource(member + ".pitchInBytes").expr();
  } else if (const Value start = resource(member + ".devPtr"); start.isFixedPointer()) {
    texture.isPlainView =
        start.signedValue() == 0 && resource(member + ".desc.x").is(32) &&
        call.machine[start.object].bytes == resource(member + ".sizeInBytes").expr();
  }
  return texture;
}

Answer createTexture(LibraryCall &call) {
  std::optional<TextureSite> texture = textureOf(call);
  if (texture) {
    texture->isFiltered = fieldOf(call, 2, ".filterMode").is(1);
    texture->isNormalized = fieldOf(call, 2, ".normalizedCoords").is(1);
  }
  call.machine.store(call[0],
                     call.machine.allocate({.kind = Kind::Device, .texture = std::move(texture)}));
  return call.result(0);
}

// It is returned through a hidden first argument: four widths in bits, and their kind.
Answer describeChannels(LibraryCall &call) {
  for (int64_t index = 0; index < 5; ++index)
    call.machine.store(offsetBy(call.machine, call[0], 4 * index), call[index + 1]);
  return Value();
}

Answer registerMemory(LibraryCall &call) {
  forEachAlternative(call[0], [&](const Value &pointer) {
    if (pointer.object == NoObject)
      return;
    call.library.mapped.insert(pointer.object);
    call.machine[pointer.object].isPinned |= pointer.object >= Machine::stackEnd();
  });
  return call.result(0);
}

} // namespace

void addCudaRuntime(Summaries &summaries) {
  addAll(summaries, {"cudaMalloc", "cudaMallocAsync", "cudaMallocFromPoolAsync", "cuMemAlloc"},
         ifBodiless<allocate<Kind::Device>>);
  addAll(summaries, {"cudaMallocManaged", "cuMemAllocManaged"},
         ifBodiless<allocate<Kind::Unified>>);
  addAll(summaries, {"cudaMallocHost", "cudaHostAlloc", "cuMemAllocHost", "cuMemHostAlloc"},
         ifBodiless<allocate<Kind::Unified, true>>);
  summaries["cudaMallocPitch"] = ifBodiless<allocatePitched>;
  summaries["cudaMalloc3D"] = allocateVolume;
  summaries["cudaHostRegister"] = registerMemory;
  addAll(summaries, {"cudaHostGetDevicePointer", "cudaGetSymbolAddress"},
         [](LibraryCall &call) -> Answer {
           call.machine.store(call[0], call[1]);
           return call.result(0);
         });
  addAll(summaries, {"cudaFree", "cudaFreeAsync", "cudaFreeHost", "cudaDeviceReset", "cuMemFree"},
         noteRelease);
  addAll(summaries,
         {"cudaDeviceSynchronize", "cudaThreadSynchronize", "cudaStreamSynchronize",
          "cudaEventSynchronize", "cuCtxSynchronize", "cuStreamSynchronize"},
         noteWait);
  summaries["cudaMemPrefetchAsync"] = [](LibraryCall &call) -> Answer {
    noteMigration(call, call[0].object, /*isPrefetched=*/true);
    return call.result(0);
  };
  addAll(summaries,
         {"cudaMemAdvise", "cudaHostUnregister", "cudaGetLastError", "cudaPeekAtLastError",
          "cudaEventRecord"},
         returnOnly<0>);
  addAll(summaries, {"cudaMallocArray", "cudaMalloc3DArray"}, createArray);
  addAll(summaries, {"cudaCreateTextureObject", "cudaCreateSurfaceObject"}, createTexture);
  summaries["cudaCreateChannelDesc"] = ifBodiless<describeChannels>;
}

} // namespace warplint::host
