// Where a launch's time goes, in words:
//
//   floor 12.1 us; DRAM 2,100 GB/s (63% of peak), 5,100 G operations/s (15%); 32 lanes active
//   parts: DRAM 11.9 us, L2 4.1 us, latency 2.9 us
#pragma once

#include "analyzer/result/Result.h"

namespace warplint {

// `mark` goes before each estimate.
std::string ratesText(const TimeAccount &account, std::string_view mark = "");
std::string partsText(const TimeAccount &account, std::string_view mark = "");

// Then no change to how it moves its bytes or orders its operations can gain much.
bool isNearFloor(const LaunchResult &launch);

// "takes 5.2 times its floor of 60 us: its warps wait ..."
std::string distanceFromFloor(const LaunchResult &launch);

} // namespace warplint
