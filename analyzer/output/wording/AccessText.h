// The words for an access: what it is in the terms of the source, and why it costs what it does.
#pragma once

#include "analyzer/driver/analysis/Analysis.h"

namespace warplint {

// Gives each of the prediction's accesses its address, guard and loops. The block's and the grid's
// sizes are filled in, and a guard that every lane passes stays empty.
void describeAccesses(const LaunchView &view, std::vector<AccessResult> &results);

// Reasons.cpp. A sentence for each, joined by semicolons.
std::string textOf(const std::vector<Reason> &reasons, const Kernel &kernel);

// Explanations.cpp
std::vector<std::string> explanationOf(const SourceAccess &source, const LaunchView &view,
                                       const Gpu &gpu);
// Its requests, and what becomes of them in each cache: a term, and its figures.
using Levels = std::vector<std::pair<std::string, std::string>>;
Levels levelsOf(const SourceAccess &source, const LaunchView &view, const Gpu &gpu);
// The access with the cache hint that the GPU gives it.
Access accessAsRun(const SourceAccess &source, const LaunchView &view);

// LaneDrawing.cpp. One request's lanes, drawn on the memory that they touch. Lanes are 0 to 9, then
// a to v.
//
//   +0    0.1.2.3. 4.5.6.7. 8.9.a.b. c.d.e.f.      every other float: two lines, half unused
//   +128  g.h.i.j. k.l.m.n. o.p.q.r. s.t.u.v.
//
// It has no rows if no lane is active. Where the access's figure, in `total`, counts other things
// than those that are drawn, the caption leads from the one to the other.
Drawing drawLanes(const Access &access, const LaneAddresses &lanes, const RequestCost &total,
                  const RequestRules &rules);

} // namespace warplint
