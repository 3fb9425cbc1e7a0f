#include "analyzer/support/source/NearestNames.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

namespace warplint {

std::string nearestNames(llvm::StringRef wanted, const std::set<std::string> &known) {
  constexpr size_t MostNames = 3;
  // A slip of the pen comes first, and then a name of which only a part was remembered.
  const auto distance = [&](llvm::StringRef name) {
    constexpr unsigned MostSlips = 2;
    const llvm::StringRef plain = name.split('<').first;
    const llvm::StringRef last = plain.substr(plain.rfind(':') + 1);
    const unsigned edits =
        std::min(wanted.edit_distance_insensitive(name), wanted.edit_distance_insensitive(last));
    const bool isPart = name.contains_insensitive(wanted) || wanted.contains_insensitive(last);
    return std::tuple(edits > MostSlips, !isPart, edits);
  };
  std::vector<std::pair<std::tuple<bool, bool, unsigned>, std::string>> ranked;
  for (const std::string &name : known)
    if (!name.empty())
      ranked.emplace_back(distance(name), name);
  llvm::sort(ranked);
  ranked.resize(std::min(ranked.size(), MostNames));
  return ranked.empty() ? ""
                        : fmt::format("; the nearest {} '{}'", ranked.size() == 1 ? "is" : "are",
                                      fmt::join(llvm::make_second_range(ranked), "', '"));
}

} // namespace warplint
