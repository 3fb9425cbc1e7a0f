// The run on one GPU, in the order in which the host makes its launches and calls:
//
//   allocate   copy   [ advance x1,000   wait x1,000 ]   copy back
//
// A step stands where it is first made, and holds all its runs. Steps in brackets are interleaved.
#pragma once

#include "analyzer/result/Result.h"

namespace warplint {

struct Timeline {
  struct Step {
    const LaunchResult *launch = nullptr; // it is this or a call
    const CallResult *call = nullptr;
    size_t file = 0;
    std::optional<Location> site = {};
    RunSpan span = {};
    std::optional<uint64_t> count = {};
    double nanoseconds = 0;
    std::vector<const Diagnostic *> runFindings = {};
  };
  // Steps whose order is known among themselves, but not against any other's.
  struct Track {
    std::string program = {};
    std::string entry = {};
    bool isRecorded = false;
    bool isOrdered = true; // if not, it holds all that is left over, with the slowest first
    std::vector<Step> steps = {};
    std::vector<std::pair<size_t, size_t>> interleaved = {}; // the first and the last step of each
    double nanoseconds = 0;
  };

  std::vector<Track> tracks = {}; // programs before other entries, and then the slowest first
  std::vector<const LaunchResult *> absent = {}; // that are no part of the run
  bool areCallsKnown = true;
};

// It points into the result.
Timeline timelineOf(const Result &result, const std::string &gpu);

} // namespace warplint
