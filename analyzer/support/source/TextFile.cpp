#include "analyzer/support/source/TextFile.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/MemoryBuffer.h>

namespace warplint {
namespace {

// The last two ranges embed, override or isolate a direction of writing.
bool isControl(llvm::UTF32 code) {
  return (code < ' ' && code != '\t' && code != '\n' && code != '\r') ||
         (code >= 0x7f && code <= 0x9f) || (code >= 0x202a && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

} // namespace

std::string decodedText(llvm::StringRef bytes) {
  std::string converted;
  if (const llvm::ArrayRef<char> all(bytes.data(), bytes.size());
      llvm::hasUTF16ByteOrderMark(all) && llvm::convertUTF16ToUTF8String(all, converted))
    return converted;
  bytes.consume_front("\xef\xbb\xbf");
  return bytes.str();
}

llvm::ErrorOr<std::string> readTextFile(const std::string &path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return file.getError();
  return decodedText((*file)->getBuffer());
}

bool isCudaSource(llvm::StringRef path) { return path.ends_with_insensitive(".cu"); }
bool isPtxFile(llvm::StringRef path) { return path.ends_with_insensitive(".ptx"); }

std::string printable(llvm::StringRef text) {
  std::string shown;
  const auto *const end = reinterpret_cast<const llvm::UTF8 *>(text.end());
  for (const auto *next = reinterpret_cast<const llvm::UTF8 *>(text.begin()); next != end;) {
    const llvm::UTF8 *const start = next;
    llvm::UTF32 code = 0;
    if (llvm::convertUTF8Sequence(&next, end, &code, llvm::strictConversion) !=
        llvm::conversionOK) {
      code = *start;
      next = start + 1;
    }
    if (isControl(code))
      shown += '?';
    else
      shown.append(start, next);
  }
  return shown;
}

} // namespace warplint
