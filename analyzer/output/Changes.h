// What differs between two results. Lines play no part in matching, as they move.
#pragma once

#include "analyzer/result/Result.h"

namespace warplint {

enum class Direction : uint8_t { Worse, Better, Neither };

struct Change {
  Direction direction = Direction::Neither;
  std::string launch;
  std::string place;
  std::string subject;
  std::string before;
  std::string after;

  auto operator<=>(const Change &) const = default;
};

// `threshold` is the least change that counts, as a share.
llvm::Expected<std::vector<Change>> changesBetween(Result old, Result now, double threshold);

} // namespace warplint
