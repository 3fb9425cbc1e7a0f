#include "analyzer/host/machine/Machine.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::host {
namespace {

// Each is one more choice in every address that reads the array.
constexpr size_t MostLayers = 96;
// Padding, which is taken to hold zeros.
constexpr int64_t WidestGap = 7;

// Where some cells lie in the object that is described, and whether they are there at all.
struct Placement {
  int64_t shift = 0;
  Range window = Everything;
  Expr condition = boolean(true);
};

// Single numbers that lie evenly apart, as on a diagonal or in one field of many structures.
struct Column {
  int64_t start = 0;
  int64_t stride = 0;
  int64_t count = 0;
  std::string bytes = {};

  bool goesOnAt(int64_t offset) const { return count < 2 || offset == start + count * stride; }

  void add(int64_t offset, const std::string &number) {
    start = count == 0 ? offset : start;
    stride = count++ == 1 ? offset - start : stride;
    bytes += number;
  }

  // A few stay plain bytes, which a load of any width can read.
  std::vector<LayerSite> layers() const {
    constexpr int64_t Few = 8;
    const int64_t width = std::ssize(bytes) / count;
    if (count > Few)
      return {{.start = constant(start, Int64),
               .elementBytes = static_cast<uint64_t>(width),
               .axes = {{constant(stride, Int64), constant(count, Int64)}},
               .formula =
                   stored(Bytes(bytes), iteration(0) * width, {static_cast<uint8_t>(8 * width)})}};
    std::vector<LayerSite> each;
    each.reserve(count);
    for (int64_t index = 0; index < count; ++index)
      each.push_back(
          LayerSite::of(Bytes(bytes.substr(index * width, width)), start + index * stride, width));
    return each;
  }
};

class Describer {
public:
  Describer(const Machine &machine, ObjectId object) : machine(machine), object(object) {}

  void add(const Cells &cells, const Placement &place) {
    // The pieces of one patch go first and as one, with what was stored between them on top.
    std::optional<Cell> patch;
    for (const Cell &cell : cells) {
      if (cell.kind != Cell::Kind::Unknown)
        continue;
      if (patch && patch->patch == cell.patch && patch->moved == cell.moved &&
          machine.historyOf(cell.patch) != nullptr) {
        patch->size = cell.end() - patch->offset;
        continue;
      }
      if (patch)
        addPatch(*patch, place);
      patch = cell;
    }
    if (patch)
      addPatch(*patch, place);
    addValues(cells, place);
  }

  ContentsSite take() {
    // The first iterations of a random fill were run, and say nothing beyond the rest.
    if (llvm::any_of(contents.layers, [](const LayerSite &layer) {
          return layer.formula && layer.formula->dependsOn(source::Random);
        }))
      contents.doubt = {};
    if (std::vector<LayerSite> &layers = contents.layers; layers.size() > MostLayers) {
      layers.erase(layers.begin(), layers.end() - MostLayers);
      layers[0] = LayerSite::unknown();
    }
    return std::move(contents);
  }

private:
  static Range within(Range window, Range part, int64_t shift) {
    return {std::max(window.from, part.from + shift), std::min(window.to, part.to + shift)};
  }

  void push(LayerSite layer, const Placement &place) {
    layer.start = layer.start + place.shift;
    layer.window = {place.window.from, place.window.to};
    layer.isWritten = both(place.condition, layer.isWritten);
    layer.forEachValue([&](Expr &value) { value = withSamples(value); });
    if (place.window.from < place.window.to)
      contents.layers.push_back(std::move(layer));
  }

  void push(const Column &column, const Placement &place) {
    for (LayerSite &layer : column.layers())
      push(std::move(layer), place);
  }

  void addPatch(const Cell &cell, const Placement &place) {
    const Range window = within(place.window, {cell.offset, cell.end()}, place.shift);
    if (window.from >= window.to)
      return;
    const History *history = machine.historyOf(cell.patch);
    const bool isCopy =
        history != nullptr && (history->owner != object || place.shift + cell.moved != 0);
    if (history == nullptr || (isCopy && history->isOfVariable) || ++visits > MostLayers)
      return push(LayerSite::unknown({window.from, window.to}), {0, window, place.condition});
    const Placement inner = {place.shift + cell.moved, window, place.condition};
    const Expr isUnder = negation(history->isOtherArm);
    add(history->under, {inner.shift, window, both(place.condition, isUnder)});
    add(history->otherArm, {inner.shift, window, both(place.condition, history->isOtherArm)});
    for (const LayerSite &fill : history->fills)
      push(fill, inner);
    // Whether a kernel has kept a pointer is known of the memory that is described, and not of that
    // which it was copied from.
    std::set<Visitor> visitors;
    for (Visitor visitor : history->visitors) {
      visitor.needsKeptPointer &= !isCopy;
      visitors.insert(std::move(visitor));
    }
    if (visitors.empty())
      return;
    LayerSite visited = LayerSite::visitedBy(std::move(visitors), {window.from, window.to});
    visited.isCopied = isCopy;
    push(std::move(visited), {0, window, place.condition});
  }

  // A random number that was drawn outside a summarized loop gets one of its possible values.
  Expr withSamples(const Expr &value) {
    if (!value.dependsOn(source::Parameter) || machine.draws.empty())
      return value;
    return Rewriter([&](const Expr &node, Rewriter &rewrite) -> std::optional<Expr> {
      if (node.op() == Op::Random && node.operands().empty())
        return constant(scramble(node.bits()), Int64);
      const auto drawn = machine.draws.find(node);
      if (drawn == machine.draws.end())
        return std::nullopt;
      contents.doubt = {Why::DataIsOneDraw};
      return rewrite(drawn->second);
    })(value);
  }

  void addValues(const Cells &cells, const Placement &place) {
    std::string run;
    int64_t runStart = 0;
    std::map<size_t, Column> columns; // by the width of their runs
    const auto endRun = [&] {
      const size_t length = run.size();
      if (length > sizeof(uint64_t) || (length > 0 && !std::has_single_bit(length))) {
        push(LayerSite::of(Bytes(run), runStart, length), place);
      } else if (length > 0) {
        if (!columns[length].goesOnAt(runStart))
          push(std::exchange(columns[length], {}), place);
        columns[length].add(runStart, run);
      }
      run.clear();
    };
    for (const Cell &cell : cells) {
      const bool isScalar = cell.kind == Cell::Kind::Scalar;
      const Value value = isScalar && cell.value.term && !cell.value.holdsPointer()
                              ? Value::of(withSamples(*cell.value.term))
                              : cell.value;
      if (!isScalar || !value.isNumber() || cell.offset - runStart - std::ssize(run) > WidestGap)
        endRun();
      if (cell.kind == Cell::Kind::Fill) {
        push(LayerSite::of(Bytes(std::string(1, static_cast<char>(value.bits))), cell.offset,
                           cell.size),
             place);
      } else if (isScalar && value.isNumber()) {
        runStart = run.empty() ? cell.offset : runStart;
        run.resize(cell.offset - runStart);
        for (int64_t byte = 0; byte < cell.size; ++byte)
          run += static_cast<char>(storedBits(value) >> 8 * byte);
      } else if (isScalar) {
        push({.start = constant(cell.offset, Int64),
              .elementBytes = static_cast<uint64_t>(cell.size),
              .formula = formulaOf(value)},
             place);
      }
    }
    endRun();
    for (const Column &column : llvm::make_second_range(columns))
      push(column, place);
  }

  const Machine &machine;
  ObjectId object;
  ContentsSite contents;
  size_t visits = 0;
};

} // namespace

ContentsSite describeContents(Machine &machine, ObjectId object, const Cells &cells) {
  const std::optional<Expr> &bytes = machine[object].bytes;
  Describer describer(machine, object);
  describer.add(cells, {.window = {0, bytes && bytes->isConstant()
                                          ? std::min(bytes->signedValue(), Everything.to)
                                          : Everything.to}});
  ContentsSite contents = describer.take();
  if (machine.hasDrawnSamples)
    contents.doubt = {Why::DataIsOneDraw};
  return contents;
}

} // namespace warplint::host
