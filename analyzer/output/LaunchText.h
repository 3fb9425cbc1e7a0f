// What the text formats say alike of a launch, its paths and its findings.
#pragma once

#include "analyzer/output/Terminal.h"
#include "analyzer/result/Result.h"

namespace warplint {

// "grid 64x64, block 32x8, n = 2048; runs 10 times"
std::string sizesOf(const LaunchFacts &launch);
// "transpose  (a.cu:12)  " and its sizes, and a line of what was assumed.
std::string headingOf(const LaunchFacts &launch);
// A row for each way that the loads from an array could take.
std::string pathTable(const PathsResult &array, size_t width);

// "global load of 'in'"
std::string titleOf(const AccessResult &access);
// "copies to the device"
std::string_view pluralOf(CallKind kind);
// "a.cu:4"
std::string shortPlaceText(const Location &place);
// "4", or "helpers.h:4" in another file than the kernel's.
std::string lineText(const Location &place, const Location &kernel);
// "warning at line 4: ... [rule]"
std::string findingLine(const Diagnostic &finding, const Location &kernel);
Style styleOf(Severity severity);

} // namespace warplint
