// The JSON of a finding and of its places, both ways. ResultJson.cpp has the rest of a report.
#pragma once

#include "analyzer/result/Result.h"
#include "analyzer/support/storage/JsonMapping.h"

namespace warplint {

template <> inline constexpr Basis LastOf<Basis> = Basis::Unknown;
template <> inline constexpr Severity LastOf<Severity> = Severity::Error;

void map(JsonMapping &json, Location &place);
void map(JsonMapping &json, Diagnostic &finding);
// The first `helpers` of them are those of a CallChain.
void mapCalls(JsonMapping &json, std::vector<Call> &calls, size_t &helpers);

} // namespace warplint
