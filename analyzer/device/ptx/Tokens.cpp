#include "analyzer/device/ptx/Tokens.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

using llvm::StringRef;

bool continuesName(char letter) { return llvm::isAlnum(letter) || letter == '_' || letter == '$'; }
bool startsName(char letter) {
  return (continuesName(letter) && !llvm::isDigit(letter)) || letter == '%';
}

bool startsNumber(StringRef text) {
  text.consume_front(".");
  return !text.empty() && llvm::isDigit(text[0]);
}

// An opcode is one token, as in `ld.shared::cta.b32`. A directive ends at the next dot.
size_t lengthOfName(StringRef text) {
  size_t length = 1;
  for (; length < text.size(); ++length)
    if (text.substr(length).starts_with("::"))
      ++length;
    else if (!continuesName(text[length]) && (text[length] != '.' || text[0] == '.'))
      break;
  return length;
}

size_t lengthOfNumber(StringRef text) {
  const bool isDecimal = text.size() < 2 || text[0] != '0' || !llvm::isAlpha(text[1]);
  size_t length = 1;
  while (length < text.size() && (llvm::isAlnum(text[length]) || text[length] == '.' ||
                                  (isDecimal && llvm::toLower(text[length - 1]) == 'e' &&
                                   StringRef("+-").contains(text[length]))))
    ++length;
  return length;
}

size_t lengthOfString(StringRef text) {
  size_t length = 1;
  while (length < text.size() && text[length] != '"' && text[length] != '\n')
    length += text[length] == '\\' ? 2 : 1;
  return length + 1;
}

} // namespace

PtxTokens::PtxTokens(StringRef text) : rest(text) { take(); }

bool PtxTokens::isAtName() const { return !token.empty() && startsName(token[0]) && token != "%"; }
bool PtxTokens::isAtNumber() const { return startsNumber(token); }

void PtxTokens::skipBlanks() {
  const StringRef before = rest;
  for (rest = rest.ltrim(); rest.starts_with("//") || rest.starts_with("/*"); rest = rest.ltrim())
    rest = rest[1] == '/' ? rest.substr(rest.find_first_of("\r\n"))
                          : rest.drop_front(2).split("*/").second;
  // The end of the text counts to the line of its last token.
  if (!rest.empty())
    tokenLine += before.drop_back(rest.size()).count('\n');
}

size_t PtxTokens::lengthOfNext() const {
  if (rest.empty())
    return 0;
  if (startsNumber(rest))
    return lengthOfNumber(rest);
  if (startsName(rest[0]) || rest[0] == '.')
    return lengthOfName(rest);
  if (rest[0] == '"')
    return lengthOfString(rest);
  return llvm::is_contained({"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"}, rest.take_front(2))
             ? 2
             : 1;
}

StringRef PtxTokens::take() {
  const StringRef taken = token;
  skipBlanks();
  token = rest.take_front(lengthOfNext());
  rest = rest.drop_front(token.size());
  return taken;
}

bool PtxTokens::takes(StringRef wanted) { return token == wanted && !take().empty(); }

void PtxTokens::expect(StringRef wanted) {
  if (!takes(wanted))
    failExpecting("'" + wanted.str() + "'");
}

StringRef PtxTokens::takeName() {
  if (!isAtName())
    failExpecting("a name");
  return take();
}

// Hexadecimal, octal, binary or decimal, with an optional U.
uint64_t PtxTokens::takeInteger() {
  uint64_t number = 0;
  if (StringRef(token.ends_with_insensitive("U") ? token.drop_back() : token)
          .getAsInteger(0, number))
    failExpecting("a whole number");
  take();
  return number;
}

// A byte outside ASCII is written as a backslash and three octal digits.
std::string PtxTokens::takeString() {
  if (token.size() < 2 || token.front() != '"' || token.back() != '"') {
    failExpecting("a string");
    return "";
  }
  std::string text;
  for (StringRef left = take().drop_front().drop_back(); !left.empty();) {
    uint8_t byte = 0;
    const bool isOctal = left.consume_front("\\") && !left.take_front(3).getAsInteger(8, byte);
    text += isOctal ? std::string(1, static_cast<char>(byte)) : left.take_front().str();
    left = left.substr(isOctal ? 3 : 1);
  }
  return text;
}

void PtxTokens::fail(std::string message) {
  if (!error)
    error = {tokenLine, std::move(message)};
  token = rest = "";
}

void PtxTokens::failExpecting(StringRef what) {
  constexpr size_t LongestShown = 40;
  const StringRef shown = token.take_front(LongestShown);
  fail(fmt::format("expected {}, and {}", what.str(),
                   token.empty()                        ? "the text ends"
                   : llvm::all_of(shown, llvm::isPrint) ? "found '" + shown.str() + "'"
                                                        : "found bytes that are no text"));
}

} // namespace warplint
