// The variants of each launch in a sweep, fastest first: as a table, CSV, JSON and a plot.
#pragma once

#include "models/kernel/Launch.h"

#include <llvm/Support/raw_ostream.h>

namespace warplint {

// A value for each name that varies.
using Combination = std::vector<std::pair<std::string, std::string>>;

// Those of one site, problem, GPU and `sizes` are ranked together.
struct SweepRow {
  std::string kernel = {};
  Location site = {};
  size_t problem = 0; // counts the site's launches that do other work
  std::string gpu = {};
  Combination values = {};
  Combination sizes = {}; // those of the values that change the problem
  std::string numbersPassed = {};
  Dim3 block = {};
  Dim3 grid = {};
  bool isAsWritten = false; // its block
  double nanoseconds = 0;
  std::string bottleneck = {};
  std::optional<double> l1HitRate = {};
  std::optional<double> l2HitRate = {};
  double dramBytes = 0;
  std::string basis = {};
  std::string note = {}; // with one, it is no prediction, but says what was left out
};

// "n=1000 TILE=16"
std::string labelOf(const Combination &values);
// "scale (a.cu:12)"
std::string titleOf(const std::string &kernel, const SweepRow &row);

void printRanking(const std::vector<SweepRow> &rows, std::string_view format, size_t width,
                  llvm::raw_ostream &out);

} // namespace warplint
