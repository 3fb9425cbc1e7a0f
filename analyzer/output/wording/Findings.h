// The words for a finding: its symptom, its cause, its remedy and its notes.
#pragma once

#include "analyzer/driver/analysis/Analysis.h"
#include "analyzer/support/Figures.h"

namespace warplint {

// What the words are about.
struct WordingContext {
  const LaunchView &view;
  const Gpu &gpu;
  const Subject &subject;

  std::string nameOfLoop(size_t index) const;
  std::string array() const { return subject.access->objectName(); }
};

// Remedies.cpp
std::string textOf(const Remedy &remedy, const WordingContext &context);
// Causes.cpp. Empty for cause::Usual, which goes with its symptom.
std::string textOf(const Cause &cause, const WordingContext &context);

// TritonAdvice.cpp. Its author has no threads, but strides, block sizes, warps and stages.
std::string textForTriton(const Remedy &remedy, const WordingContext &context);
std::string textForTriton(const Cause &cause, const WordingContext &context);

Diagnostic diagnosticOf(const Finding &finding, const LaunchView &view, const Gpu &gpu);
// RunFindings.cpp. Its gain is set once the whole run is known.
Diagnostic diagnosticOf(const RunFinding &finding, const Gpu &gpu);

inline std::string subjectName(const Access &access) {
  return subjectName(nameOf(access.operation), access.objectName());
}
// "32 sectors per request, ideal 4"
std::string actualAndIdeal(const RequestCost &cost, Space space, const Gpu &gpu);
// "thread (31,0,0) of block (3,0,0) is at byte 4096 of 4096"
std::string textOf(const cause::FirstFault &fault);

} // namespace warplint
