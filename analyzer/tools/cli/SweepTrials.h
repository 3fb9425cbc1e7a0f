// The variants of a sweep that one parse can give: its values and its blocks.
#pragma once

#include "analyzer/driver/steps/AnalyzeFile.h"
#include "analyzer/output/Ranking.h"

namespace warplint {

struct Trials {
  std::vector<Combination> parameters = {{}};
  std::vector<Dim3> blocks = {};
  bool triesUsualBlocks = false;
};

// `ofSource` has the macros and template arguments that these analyses were made with.
std::vector<SweepRow> runTrials(const Trials &trials, const Combination &ofSource, Scope scope,
                                const std::vector<Analysis> &analyses);

} // namespace warplint
