// The user's text, cut into the functions that can be edited alone, and the rest.
//
//   constexpr int Tile = 32;                  the rest
//   __device__ int row() {                    the rest, as a signature may change what a call means
//     return blockIdx.x * Tile;               a part
//   }                                         the rest
//   __global__ void copy(float *out) {...}    a part
//
// A kernel depends on the rest, and on the parts whose functions it reaches. Blank lines and lines
// of comment are in neither, so a line is known by its number within a part, wherever that moves.
#pragma once

#include "analyzer/frontend/Inputs.h"
#include "analyzer/frontend/SourceMarks.h"
#include "analyzer/support/storage/Archive.h"

namespace warplint {

struct LineInPart {
  Digest part = {};
  unsigned index = 0;
};

class TextParts {
public:
  // Precompiled headers are all part of the rest.
  TextParts(const clang::ASTContext &context, const SourceMarks &marks, const InputLog &inputs);

  const Digest &rest() const { return restDigest; }
  bool has(const Digest &part) const { return linesOfParts.contains(part); }
  // The one that holds the body of this function.
  const Digest &partOf(const clang::FunctionDecl &function) const;

  // Whether its lines can move while the rest stays.
  bool isCut(const std::string &file) const { return places.contains(file); }
  // Null for a line that is in no part.
  std::optional<LineInPart> find(const Location &location) const;
  unsigned lineNumberOf(const LineInPart &line) const;

private:
  std::map<std::string, std::vector<std::optional<LineInPart>>> places; // by file and line
  std::map<Digest, std::vector<unsigned>> linesOfParts;
  Digest restDigest = {};
};

} // namespace warplint
