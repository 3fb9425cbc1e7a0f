#include "analyzer/host/workload/StatedCall.h"

#include "analyzer/support/Failure.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warplint {
namespace {

using llvm::StringRef;
using Kind = StatedValue::Kind;

// No GPU has that much memory, and no product of its sizes overflows.
constexpr uint64_t MostElements = uint64_t{1} << 48;

class Reader {
public:
  explicit Reader(StringRef text) : rest(text) {}

  // Up to and with the closing bracket.
  std::vector<StatedValue> items(StringRef closing) {
    constexpr int DeepestList = 8;
    std::vector<StatedValue> all;
    if (++depth > DeepestList)
      fail("its lists are nested too deeply");
    while (mistake.empty() && !take(closing)) {
      const StringRef start = rest;
      StringRef name = word();
      if (!take("="))
        std::tie(name, rest) = std::pair("", start);
      all.emplace_back(value()).name = name;
      if (!take(",") && !rest.starts_with(closing))
        expected(fmt::format("',' or '{}'", closing.str()));
    }
    --depth;
    return all;
  }

  StatedValue value() {
    const StringRef start = rest.ltrim();
    for (const StringRef quote : {"\"", "'"})
      if (take(quote)) {
        const StringRef text = rest.take_front(rest.find(quote));
        rest = rest.drop_front(text.size());
        if (!take(quote))
          expected("a closing quote");
        return {.kind = Kind::Text, .text = text.str()};
      }
    StatedValue read = take("[")   ? StatedValue{.kind = Kind::List, .items = items("]")}
                       : take("(") ? StatedValue{.kind = Kind::List, .items = items(")")}
                       : take("{") ? StatedValue{.kind = Kind::List, .items = items("}")}
                                   : plainValue();
    read.text = start.drop_back(rest.size()).rtrim();
    return read;
  }

  llvm::Error finish() {
    if (!rest.trim().empty())
      expected("the end");
    return mistake.empty() ? llvm::Error::success() : failure("{}", mistake);
  }

private:
  bool take(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  StringRef word() {
    const StringRef found = (rest = rest.ltrim()).take_while([](char letter) {
      return llvm::isAlnum(letter) || StringRef("_.:+-").contains(letter);
    });
    rest = rest.drop_front(found.size());
    return found;
  }

  void fail(std::string why) { mistake = mistake.empty() ? std::move(why) : mistake; }
  void expected(const std::string &what) {
    fail(fmt::format("expected {} {}", what,
                     rest.trim().empty() ? "at the end"
                                         : "before '" + rest.trim().take_front(20).str() + "'"));
  }

  StatedValue plainValue() {
    const StringRef first = word();
    StatedValue read;
    if (first.empty()) {
      expected("a value");
    } else if (llvm::to_integer(first, read.integer, first.starts_with("0x") ? 0 : 10)) {
      for (int64_t factor = 0; mistake.empty() && take("*");)
        if (!llvm::to_integer(word(), factor, 10) ||
            llvm::MulOverflow(read.integer, factor, read.integer) != 0)
          fail("a product needs whole numbers, and must fit 64 bits");
      read.kind = Kind::Integer;
      read.real = static_cast<double>(read.integer);
    } else if (llvm::to_float(first, read.real)) {
      read.kind = Kind::Real;
    } else if (first.equals_insensitive("true") || first.equals_insensitive("false")) {
      read.kind = Kind::Integer;
      read.real = static_cast<double>(read.integer = first.equals_insensitive("true") ? 1 : 0);
    } else if (take("[")) {
      read = {.kind = Kind::Tensor, .tensor = tensorOf(first)};
    } else if (first != "None" && first != "nullptr") {
      read.kind = Kind::Word;
    }
    return read;
  }

  std::vector<int64_t> extents() {
    std::vector<int64_t> numbers;
    for (const StatedValue &item : items("]")) {
      if (item.kind != Kind::Integer || item.integer < 0)
        fail("a size or a stride is a whole number from 0; got '" + item.text + "'");
      numbers.push_back(item.integer);
    }
    if (std::ssize(numbers) > MostTensorAxes)
      fail(fmt::format("a tensor may have {} axes", MostTensorAxes));
    return numbers;
  }

  StatedTensor tensorOf(StringRef typeName) {
    const ElementType *type = elementTypeNamed(typeName);
    if (type == nullptr) {
      fail(fmt::format("'{}' is no type of tensor; these are {}", typeName.str(),
                       llvm::join(llvm::map_range(ElementTypes,
                                                  [](const ElementType &known) {
                                                    return StringRef(known.name);
                                                  }),
                                  ", ")));
      return {};
    }
    StatedTensor tensor{static_cast<size_t>(type - ElementTypes.data()), extents()};
    tensor.strides.resize(tensor.sizes.size());
    uint64_t elements = 1;
    for (const auto [size, stride] : llvm::reverse(llvm::zip(tensor.sizes, tensor.strides))) {
      stride = static_cast<int64_t>(elements);
      elements = llvm::SaturatingMultiply<uint64_t>(elements, std::max<int64_t>(size, 1));
    }
    if (take("["))
      tensor.strides = extents();
    if (tensor.strides.size() != tensor.sizes.size())
      fail("a tensor needs as many strides as sizes");
    for (const auto [size, stride] : llvm::zip(tensor.sizes, tensor.strides))
      elements = std::max(elements, llvm::SaturatingMultiply<uint64_t>(size, stride));
    if (elements > MostElements)
      fail("a tensor may span 2^48 elements");
    const StringRef device = word();
    tensor.isOnDevice = device != "cpu";
    if (tensor.isOnDevice && !device.empty() && device.split(':').first != "cuda")
      fail("a tensor is on 'cuda' or 'cpu'; got '" + device.str() + "'");
    return tensor;
  }

  StringRef rest;
  std::string mistake;
  int depth = 0;
};

} // namespace

llvm::Expected<StatedCall> parseCall(StringRef text) {
  const auto [function, arguments] = text.split('(');
  if (function.trim().empty() || !text.contains('('))
    return failure("expected a function and its arguments, as in scale(x=f32[4096,512], by=2)");
  Reader reader(arguments);
  StatedCall call{function.trim().str(), reader.items(")")};
  if (llvm::Error error = reader.finish())
    return error;
  return call;
}

llvm::Expected<StatedValue> parseStatedValue(StringRef text) {
  Reader reader(text);
  StatedValue value = reader.value();
  if (llvm::Error error = reader.finish())
    return error;
  return value;
}

} // namespace warplint
