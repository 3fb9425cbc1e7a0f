#include "analyzer/support/storage/ScratchFolder.h"

#include "analyzer/support/Failure.h"
#include "analyzer/support/source/Edit.h"
#include "analyzer/support/source/TextFile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <filesystem>

namespace warplint {

using llvm::StringRef;

ScratchFolder::ScratchFolder() { error = llvm::sys::fs::createUniqueDirectory("warplint", path); }
ScratchFolder::~ScratchFolder() { std::filesystem::remove_all(path.c_str(), error); }

llvm::Expected<std::string> ScratchFolder::run(const std::vector<std::string> &command,
                                               const std::map<std::string, StringRef> &inputs,
                                               const std::string &output) const {
  if (error)
    return failure("cannot make a temporary folder: {}", error.message());
  for (const auto &[file, text] : inputs)
    if (llvm::Error unwritten = writeWhole(file, [&](llvm::raw_ostream &out) { out << text; }))
      return unwritten;
  const std::string log = *this / "log";
  const int status =
      llvm::sys::ExecuteAndWait(command[0], std::vector<StringRef>(command.begin(), command.end()),
                                std::nullopt, {StringRef(), StringRef(log), StringRef(log)});
  if (const auto made = llvm::MemoryBuffer::getFile(output); made && status == 0)
    return (*made)->getBuffer().str();
  const llvm::ErrorOr<std::string> printed = readTextFile(log);
  for (const StringRef line : llvm::split(printed ? *printed : StringRef(), '\n'))
    if (line.contains("error") || line.contains("fatal") || line.contains("Error:"))
      return failure("{}", llvm::join(llvm::split(normalizedLine(line), (path + "/").str()), ""));
  return failure("{} ended with status {}", command[0], status);
}

} // namespace warplint
