// The kernels that earlier runs have derived from a file, each with the text that it depends on.
// One whose text is unchanged is neither instantiated nor derived, wherever its lines have moved.
#pragma once

#include "analyzer/frontend/Inventory.h"
#include "analyzer/support/storage/Archive.h"

namespace warplint {

class KnownKernels {
public:
  // The key stands for all else that a kernel depends on, such as the flags.
  explicit KnownKernels(std::string key);

  bool has(const clang::FunctionDecl &kernel, const TextParts &text) const;
  // Returns whether it has filled `parsed` in.
  bool recall(const clang::FunctionDecl &kernel, const TextParts &text, ParsedKernel &parsed) const;
  // `reached` are the functions whose code is part of the kernel's.
  void remember(const clang::FunctionDecl &kernel,
                llvm::ArrayRef<const clang::FunctionDecl *> reached, const TextParts &text,
                const ParsedKernel &parsed);
  // It forgets the kernels that the file no longer has.
  void store(const Parse &parse);

private:
  struct Entry {
    Digest ownPart;
    std::set<Digest> parts;
    std::string packed;
  };
  const Entry *find(const clang::FunctionDecl &kernel, const TextParts &text) const;

  std::string key;
  std::map<std::string, Entry> entries; // by symbol
  bool hasNews = false;
};

} // namespace warplint
