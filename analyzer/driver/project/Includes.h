// Who includes whom, from #include lines alone. Conditions are not followed.
#pragma once

#include "analyzer/frontend/command/Directives.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace warplint {

class IncludeGraph {
public:
  // Whether `source` includes `header`, directly or not. Both are canonical.
  bool reaches(const std::string &source, const std::string &header,
               const std::vector<std::string> &folders);

  // The names that `source` and its nearest headers include, and that are in none of the folders.
  std::set<std::string> missingFrom(const std::string &source,
                                    const std::vector<std::string> &folders);
  // For a file that is not on disk.
  void setText(const std::string &file, const std::string &text);

private:
  const std::vector<Directive> &includesIn(const std::string &file);
  // Those that are found, canonical.
  const std::vector<std::string> &headersOf(const std::string &file,
                                            const std::vector<std::string> &folders);

  std::map<std::string, std::vector<Directive>> includes;
  std::map<std::vector<std::string>, std::map<std::string, std::vector<std::string>>> headers;
};

} // namespace warplint
