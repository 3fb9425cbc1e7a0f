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

// Channels of halves, of unequal widths or in compressed blocks are not followed.
TexelFormat formatOf(LibraryCall &call, size_t argument, const std::string &format) {
  enum ChannelKind : uint8_t { Signed, Unsigned, Float }; // as in cudaChannelFormatKind
  const Value kind = fieldOf(call, argument, format + ".f");
  const Value bits = fieldOf(call, argument, format + ".x");
  const bool isPlain = kind.is(Float) ? bits.is(32)
                                      : (kind.is(Signed) || kind.is(Unsigned)) &&
                                            (bits.is(8) || bits.is(16) || bits.is(32));
  return {.channelBits =
              isPlain && texelBytesOf(call, argument, format).isConstant() ? bits.bits : 0,
          .isSigned = kind.is(Signed)};
}

// What an array holds is followed only if it is a plain one, without flags.
Answer createArray(LibraryCall &call) {
  const Value array = call.machine.allocate({.kind = Kind::Device});
  const bool isFlat = call.routine.name == "cudaMallocArray";
  call.library.arrays[array.object] = {
      .layout = TextureLayout::Array,
      .start = array.expr(),
      .texelBytes = texelBytesOf(call, 1, ""),
      .size = isFlat ? Shape{wide(call[2]), wide(call[3]), constant(1, Int64)}
                     : extentAt(call.machine, call[2]),
      .format = isFlat && call[4].is(0) ? formatOf(call, 1, "") : TexelFormat()};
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
  const Value start = resource(member + ".devPtr");
  TextureSite texture{.start = start.expr(),
                      .texelBytes = texelBytesOf(call, 1, member + ".desc"),
                      .format = start.isFixedPointer() ? formatOf(call, 1, member + ".desc")
                                                       : TexelFormat()};
  if (type.is(Pitched)) {
    texture.layout = TextureLayout::Pitched;
    texture.size = {resource(member + ".width").expr(), resource(member + ".height").expr(),
                    constant(1, Int64)};
    texture.pitchBytes = resource(member + ".pitchInBytes").expr();
  } else if (const Value bytes = resource(member + ".sizeInBytes");
             texture.format.channelBits > 0 && bytes.isNumber()) {
    texture.format.linearTexels = bytes.bits / std::max<uint64_t>(1, texture.texelBytes.bits());
  } else if (texture.format.channelBits > 0 && call.machine[start.object].bytes == bytes.expr()) {
    texture.format.linearTexels = ~uint32_t{0}; // what lies past the allocation is unknown anyway
  } else {
    texture.format = {};
  }
  return texture;
}

void addSampling(LibraryCall &call, TextureSite &texture) {
  enum AddressMode : uint8_t { Wrap, Clamp, Mirror }; // as in cudaTextureAddressMode
  const Value filter = fieldOf(call, 2, ".filterMode");
  const Value normalized = fieldOf(call, 2, ".normalizedCoords");
  const Value readMode = fieldOf(call, 2, ".readMode");
  texture.isFiltered = filter.is(1);
  texture.isNormalized = normalized.is(1);
  // Without normalized coordinates, the runtime clamps where it is told to wrap or to mirror.
  const auto clampsAlong = [&](int64_t axis) {
    const Value mode = call.machine.loadAt(call[2], 4 * axis, {Int32});
    return mode.is(Clamp) || (normalized.is(0) && (mode.is(Wrap) || mode.is(Mirror)));
  };
  texture.format.clamps = clampsAlong(0) && clampsAlong(1);
  texture.format.givesFractions = readMode.is(1) && texture.format.channelBits < 32;
  if (!filter.is(0) || !(normalized.is(0) || normalized.is(1)) || !readMode.isNumber() ||
      !fieldOf(call, 2, ".sRGB").is(0) || !call[3].is(0))
    texture.format = {};
}

Answer createHandle(LibraryCall &call, std::optional<TextureSite> texture) {
  call.machine.store(call[0],
                     call.machine.allocate({.kind = Kind::Device, .texture = std::move(texture)}));
  return call.result(0);
}

Answer createTexture(LibraryCall &call) {
  std::optional<TextureSite> texture = textureOf(call);
  if (texture)
    addSampling(call, *texture);
  return createHandle(call, std::move(texture));
}

// From now on any kernel may write to its array.
Answer createSurface(LibraryCall &call) {
  for (const ObjectId array : call.machine.targetsOf(fieldOf(call, 1, ".res.array.array")))
    if (const auto found = call.library.arrays.find(array); found != call.library.arrays.end()) {
      found->second.format = {};
      call.machine.forget(array, Everything, Likely::None);
    }
  return createHandle(call, textureOf(call));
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
  summaries["cudaCreateTextureObject"] = createTexture;
  summaries["cudaCreateSurfaceObject"] = createSurface;
  summaries["cudaCreateChannelDesc"] = ifBodiless<describeChannels>;
}

} // namespace warplint::host
