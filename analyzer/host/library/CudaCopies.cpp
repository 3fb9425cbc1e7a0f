// Summaries of the CUDA runtime: copies and fills.
#include "analyzer/host/library/CudaFields.h"

namespace warplint::host {
namespace {

using Kind = HostObject::Kind;

// Each row that is moved apart is a layer of the contents.
constexpr uint64_t MostRows = 32;

bool isOfKind(Machine &machine, const Value &pointer, Kind kind) {
  return pointer.object != NoObject && machine[pointer.object].kind == kind;
}

// A pointer that we have lost track of may stand for host memory, but not where the call says that
// it is the device's.
void forgetOnDevice(LibraryCall &call, const Value &foreign) {
  Machine &machine = call.machine;
  for (const ObjectId alias : machine[foreign.object].aliases)
    if (machine[alias].kind == Kind::Device || machine[alias].kind == Kind::Unified ||
        call.library.mapped.contains(alias))
      machine.forget(alias, Everything, Likely::None);
}

void copy(LibraryCall &call, const Value &to, const Value &from, const Value &bytes,
          const Value &direction) {
  constexpr uint64_t HostToDevice = 1; // as in cudaMemcpyKind
  constexpr uint64_t DeviceToDevice = 3;
  Machine &machine = call.machine;
  if (isOfKind(machine, to, Kind::Device))
    noteUploadedMaps(machine, to, from, bytes);
  if (isOfKind(machine, to, Kind::Foreign) &&
      (direction.is(HostToDevice) || direction.is(DeviceToDevice)))
    forgetOnDevice(call, to);
  else if (isOfKind(machine, from, Kind::Foreign))
    machine.forget(to, bytes);
  else
    machine.copy(to, from, bytes);
}

void fill(LibraryCall &call, const Value &to, const Value &byte, const Value &bytes) {
  if (isOfKind(call.machine, to, Kind::Foreign))
    forgetOnDevice(call, to);
  else
    call.machine.fill(to, byte, bytes);
}

// Rows of bytes, in slices.
struct Pitched {
  Value start;
  Expr pitch;
  Expr rowsInSlice;

  Value at(Machine &machine, const Shape &place) const {
    return apply(machine, Op::Add, start,
                 Value::of(place[0] + (place[1] + place[2] * rowsInSlice) * pitch));
  }
  bool isDense(const Shape &extent) const {
    return (pitch == extent[0] || (extent[1].is(1) && extent[2].is(1))) &&
           (rowsInSlice == extent[1] || extent[2].is(1));
  }
};

// Calls `move` for each stretch of a box that is in one piece on both sides. If there are too many,
// all that the box may cover becomes unknown.
void moveBox(LibraryCall &call, const Pitched &to, const Pitched &from, const Shape &extent,
             llvm::function_ref<void(const Value &, const Value &, const Value &)> move) {
  Machine &machine = call.machine;
  const Expr rows = extent[1] * extent[2];
  if (to.isDense(extent) && from.isDense(extent))
    return move(to.start, from.start, Value::of(extent[0] * rows));
  if (!rows.isConstant() || rows.bits() > MostRows)
    return fill(call, to.start, machine.unknown({Int8}),
                Value::of(((extent[2] + -1) * to.rowsInSlice + extent[1]) * to.pitch));
  for (uint64_t row = 0; row < rows.bits(); ++row) {
    const Shape place = {constant(0, Int64), constant(row % extent[1].bits(), Int64),
                         constant(row / extent[1].bits(), Int64)};
    move(to.at(machine, place), from.at(machine, place), Value::of(extent[0]));
  }
}

Answer copyBox(LibraryCall &call, const Pitched &to, const Pitched &from, const Shape &extent,
               const Value &direction) {
  noteCopy(call, to.start, from.start, extent[0] * extent[1] * extent[2], direction, [&] {
    moveBox(call, to, from, extent,
            [&](const Value &target, const Value &source, const Value &bytes) {
              copy(call, target, source, bytes, direction);
            });
  });
  return call.result(0);
}

Answer fillBox(LibraryCall &call, const Pitched &to, const Value &byte, const Shape &extent) {
  noteFill(call, to.start, extent[0] * extent[1] * extent[2], [&] {
    moveBox(call, to, to, extent, [&](const Value &target, const Value &, const Value &bytes) {
      fill(call, target, byte, bytes);
    });
  });
  return call.result(0);
}

// cudaMemcpy2D(to, pitch, from, pitch, width, height, kind)
Answer copyRows(LibraryCall &call) {
  const Expr height = wide(call[5]);
  return copyBox(call, {call[0], wide(call[1]), height}, {call[2], wide(call[3]), height},
                 {wide(call[4]), height, constant(1, Int64)}, call[6]);
}

// A copy to or from a CUDA array, whose bytes are not followed.
Answer copyArray(LibraryCall &call, const Value &to, const Value &from, const Expr &bytes,
                 const Value &direction) {
  noteCopy(call, to, from, bytes, direction,
           [&] { call.machine.forget(to, call.machine.unknown({})); });
  return call.result(0);
}

// Both calls begin with the array, a column in bytes, a row and the source. Its rows are kept
// dense.
Answer copyRowsToArray(LibraryCall &call, const Expr &pitch, const Expr &width, const Expr &height,
                       const Value &direction) {
  const auto array = call.library.arrays.find(call[0].object);
  if (array == call.library.arrays.end() || array->second.format.channelBits == 0)
    return copyArray(call, call[0], call[3], width * height, direction);
  const TextureSite &texels = array->second;
  Pitched to{call[0], texels.size[0] * resize(texels.texelBytes, Int64, Op::ZExt), height};
  to.start = to.at(call.machine, {wide(call[1]), wide(call[2]), constant(0, Int64)});
  return copyBox(call, to, {call[3], pitch, height}, {width, height, constant(1, Int64)},
                 direction);
}

// A cudaPitchedPtr is passed in memory: its pointer, its pitch, a width and the rows of a slice.
Answer fillVolume(LibraryCall &call) {
  Machine &machine = call.machine;
  const Shape sizes = extentAt(machine, offsetBy(machine, call[0], PointerBytes));
  return fillBox(call, {machine.loadPointer(call[0]), sizes[0], sizes[2]}, call[1],
                 extentAt(machine, call[2]));
}

void addWithAsync(Summaries &summaries, const std::string &name, Summary summary) {
  summaries[name] = summaries[name + "Async"] = summary;
}

} // namespace

Answer copyBytes(LibraryCall &call, const Value &to, const Value &from, const Value &bytes,
                 const Value &direction) {
  noteCopy(call, to, from, wide(bytes), direction, [&] { copy(call, to, from, bytes, direction); });
  return call.result(0);
}

Answer fillBytes(LibraryCall &call, const Value &to, const Value &byte, const Value &bytes) {
  noteFill(call, to, wide(bytes), [&] { fill(call, to, byte, bytes); });
  return call.result(0);
}

Answer copyVolume(LibraryCall &call, size_t argument) {
  const auto field = [&](const std::string &path) { return fieldOf(call, argument, path); };
  const auto side = [&](const std::string &name) {
    Pitched pitched{field(name + "Ptr.ptr"), wide(field(name + "Ptr.pitch")),
                    wide(field(name + "Ptr.ysize"))};
    pitched.start =
        pitched.at(call.machine, {wide(field(name + "Pos.x")), wide(field(name + "Pos.y")),
                                  wide(field(name + "Pos.z"))});
    return pitched;
  };
  if (field(".dstPtr.ptr").type != Int64)
    return std::nullopt;
  const Shape extent = {wide(field(".extent.width")), wide(field(".extent.height")),
                        wide(field(".extent.depth"))};
  const bool isFromArray = !field(".srcArray").is(0);
  const bool isToArray = field(".dstPtr.ptr").is(0);
  if (!isFromArray && !isToArray)
    return copyBox(call, side(".dst"), side(".src"), extent, field(".kind"));
  // An array's width is in texels.
  const auto array =
      call.library.arrays.find(field(isFromArray ? ".srcArray" : ".dstArray").object);
  const Expr texelBytes = array != call.library.arrays.end()
                              ? resize(array->second.texelBytes, Int64, Op::ZExt)
                              : call.machine.unknown({}).expr();
  return copyArray(call, field(isToArray ? ".dstArray" : ".dstPtr.ptr"),
                   field(isFromArray ? ".srcArray" : ".srcPtr.ptr"),
                   texelBytes * extent[0] * extent[1] * extent[2], field(".kind"));
}

void addCudaCopies(Summaries &summaries) {
  addWithAsync(summaries, "cudaMemcpy", [](LibraryCall &call) {
    return copyBytes(call, call[0], call[1], call[2], call[3]);
  });
  addWithAsync(summaries, "cudaMemcpy2D", copyRows);
  addWithAsync(summaries, "cudaMemcpy3D", [](LibraryCall &call) { return copyVolume(call, 0); });
  addWithAsync(summaries, "cudaMemcpyToArray", [](LibraryCall &call) {
    return copyRowsToArray(call, wide(call[4]), wide(call[4]), constant(1, Int64), call[5]);
  });
  addWithAsync(summaries, "cudaMemcpy2DToArray", [](LibraryCall &call) {
    return copyRowsToArray(call, wide(call[4]), wide(call[5]), wide(call[6]), call[7]);
  });
  addWithAsync(summaries, "cudaMemcpyFromArray", [](LibraryCall &call) {
    return copyArray(call, call[0], call[1], wide(call[4]), call[5]);
  });
  addWithAsync(summaries, "cudaMemcpy2DFromArray", [](LibraryCall &call) {
    return copyArray(call, call[0], call[2], wide(call[5]) * wide(call[6]), call[7]);
  });
  addWithAsync(summaries, "cudaMemcpyToSymbol", [](LibraryCall &call) -> Answer {
    const Value to = apply(call.machine, Op::Add, call[0], call[3]);
    noteCopy(call, to, call[1], wide(call[2]), call[4],
             [&] { call.machine.copy(to, call[1], call[2]); });
    return call.result(0);
  });
  addWithAsync(summaries, "cudaMemcpyFromSymbol", [](LibraryCall &call) -> Answer {
    noteCopy(call, call[0], call[1], wide(call[2]), call[4],
             [&] { call.machine.forget(call[0], call[2]); });
    return call.result(0);
  });
  addWithAsync(summaries, "cudaMemset",
               [](LibraryCall &call) { return fillBytes(call, call[0], call[1], call[2]); });
  addWithAsync(summaries, "cudaMemset2D", [](LibraryCall &call) {
    return fillBox(call, {call[0], wide(call[1]), wide(call[4])}, call[2],
                   {wide(call[3]), wide(call[4]), constant(1, Int64)});
  });
  addWithAsync(summaries, "cudaMemset3D", fillVolume);
}

} // namespace warplint::host
