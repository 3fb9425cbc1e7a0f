// Makes one precompiled header.
#pragma once

#include "analyzer/frontend/BuiltInHeaders.h"
#include "analyzer/support/source/Suppression.h"

namespace warplint {

// What the preprocessor saw of the user's files, and the precompiled header does not tell.
struct HeaderFacts {
  std::set<std::string> userFiles = {};
  MacroUses macroUses = {};
  // Each with the place of its #include, which names no file if it is the one that is parsed.
  std::vector<std::pair<Location, std::string>> missingHeaders = {};
};

struct Precompiled {
  std::string
      bytes; // empty if the headers have other errors, which the file's own parse then meets
  size_t soundBytes = 0; // then, those of the source before the line that has led to the first
  HeaderFacts facts = {};
};

// With a side, the source is a preamble, and is read as the parse of that side would read it.
Precompiled precompile(std::vector<std::string> words, const std::string &source,
                       const ClangFiles &files, std::optional<Side> side);

} // namespace warplint
