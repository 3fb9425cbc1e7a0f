#include "analyzer/recording/preload/FatBinary.h"

#include "analyzer/support/cubin/PlainBytes.h"

#include <charconv>
#include <map>
#include <set>

namespace warplint::preload {
namespace {

using Text = std::string_view;
using Words = std::vector<Text>;

Words split(Text text, Text separators) {
  Words words;
  for (size_t start = text.find_first_not_of(separators); start != Text::npos;) {
    const size_t end = text.find_first_of(separators, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

// Floats are written as their bits: 0f3F800000.
std::optional<uint64_t> numberIn(Text word) {
  const bool isHexadecimal =
      word.size() > 2 && word[0] == '0' && Text("xfd").find(word[1]) != Text::npos;
  const bool isNegative = word.starts_with('-');
  const Text digits = from(word, isHexadecimal ? 2 : isNegative ? 1 : 0);
  uint64_t number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number, isHexadecimal ? 16 : 10).ec !=
      std::errc())
    return std::nullopt;
  return isNegative ? -number : number;
}

// Of the first type in `.param .u64 .ptr .align 1 name` or in `ld.param.v2.u32`.
uint32_t bytesOfTypeIn(Text text) {
  for (const Text word : split(text, ". \t\n"))
    if (const std::optional<uint64_t> bits = numberIn(from(word, 1));
        bits && Text("bsuf").find(word[0]) != Text::npos)
      return *bits / 8;
  return 0;
}

// Follows the loads from a kernel's structures. A value that is only stored again, as in a copy of
// the whole structure, does not count as used.
class ArgumentUses {
public:
  // `.param .u32 name`, or `.param .align 8 .b8 name[24]`.
  void declare(Text declaration) {
    const Words words = split(declaration, " \t\n[]");
    const bool isStructure = declaration.find('[') != Text::npos;
    places[words[words.size() - (isStructure ? 2 : 1)]] = {kept.size(), 0};
    const uint64_t elements = isStructure ? numberIn(words.back()).value_or(0) : 1;
    kept.emplace_back(bytesOfTypeIn(declaration) * elements, !isStructure);
  }

  void read(Text line) {
    Words words = split(line.substr(0, line.find("//")), " \t,;{}[]+");
    if (!words.empty() && words[0].starts_with('@'))
      words.erase(words.begin());
    if (words.size() < 3)
      return;
    const Text opcode = words[0];
    if (opcode.starts_with("ld.") && readLoad(words))
      return;
    const auto source = places.find(words[2]);
    const std::optional<uint64_t> step = words.size() > 3 ? numberIn(words[3]) : 0;
    if (source != places.end() && step &&
        (opcode.starts_with("mov.") || opcode.starts_with("cvta.") || opcode.starts_with("add.")))
      places[words[1]] = {source->second.argument, source->second.offset + *step};
    // An argument of a call is stored too.
    const bool isCopy = opcode.starts_with("st.") && !opcode.starts_with("st.param");
    used.insert(words.begin() + (isCopy ? 1 : 2), isCopy ? words.begin() + 2 : words.end());
  }

  KeptBytes take() {
    for (const auto &[target, place, bytes] : loads)
      for (uint64_t byte = place.offset; used.contains(target) && byte < place.offset + bytes;
           ++byte)
        if (byte < kept[place.argument].size())
          kept[place.argument][byte] = true;
    return std::move(kept);
  }

private:
  struct Place {
    size_t argument = 0;
    uint64_t offset = 0;
  };
  struct Load {
    Text target;
    Place place;
    uint32_t bytes = 0;
  };

  // `ld.param.v2.u32 {%r1, %r2}, [name+8]`. Returns whether it is from an argument.
  bool readLoad(const Words &words) {
    const std::optional<uint64_t> offset = numberIn(words.back());
    const size_t address = words.size() - (offset ? 2 : 1);
    const auto source = places.find(words[address]);
    if (source == places.end())
      return false;
    const uint32_t bytes = bytesOfTypeIn(words[0]);
    for (size_t target = 1; target < address; ++target)
      loads.push_back({words[target],
                       {source->second.argument,
                        source->second.offset + offset.value_or(0) + (target - 1) * bytes},
                       bytes});
    return true;
  }

  KeptBytes kept;
  std::map<Text, Place> places; // the arguments, and the registers that point into them
  std::vector<Load> loads;
  std::set<Text> used;
};

} // namespace

std::optional<KeptBytes> argumentsInPtx(Text ptx, const std::string &symbol) {
  const size_t entry = ptx.find(".entry " + symbol + "(");
  if (entry == Text::npos)
    return std::nullopt;
  const Text kernel = ptx.substr(ptx.find('(', entry) + 1);
  ArgumentUses uses;
  for (const Text declaration : split(kernel.substr(0, kernel.find(')')), ","))
    if (declaration.find(".param") != Text::npos)
      uses.declare(declaration);
  const Text body = from(kernel, kernel.find('{'));
  const size_t end = std::min(body.find(".entry "), body.find("\n.func"));
  for (const Text line : split(body.substr(0, end), "\n"))
    uses.read(line);
  return uses.take();
}

// `.maxntid 128, 1, 1` stands between the arguments and the body.
std::optional<uint64_t> mostThreadsInPtx(Text ptx, const std::string &symbol) {
  const Text kernel = from(ptx, ptx.find(".entry " + symbol + "("));
  const Text head = kernel.substr(0, kernel.find('{'));
  const Text bounds = from(head, head.find(".maxntid"));
  std::optional<uint64_t> threads;
  for (const Text word : split(bounds.substr(0, bounds.find('\n')), " ,"))
    if (const std::optional<uint64_t> size = numberIn(word))
      threads = threads.value_or(1) * *size;
  return threads;
}

// `.global .align 4 .u32 name = 4096;`, or `.const .align 2 .b8 name[6] = {1, 0, 2};`
std::string initializerInPtx(Text ptx, const std::string &symbol) {
  for (const Text line : split(ptx, "\n")) {
    const size_t equals = line.find(" = ");
    const Words declaration =
        equals != Text::npos ? split(line.substr(0, equals), " \t[]") : Words();
    if (std::ranges::find(declaration, symbol) == declaration.end())
      continue;
    std::string bytes;
    const uint32_t width = bytesOfTypeIn(line);
    for (const Text word : split(line.substr(equals), " ={},;"))
      for (uint32_t byte = 0; byte < width; ++byte)
        bytes += static_cast<char>(numberIn(word).value_or(0) >> 8 * byte);
    return bytes;
  }
  return "";
}

} // namespace warplint::preload
