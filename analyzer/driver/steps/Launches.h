// From kernels and a Workload to launches that have a number for everything.
#pragma once

#include "analyzer/driver/analysis/Analysis.h"
#include "analyzer/driver/steps/Settings.h"
#include "analyzer/frontend/Inventory.h"

namespace warplint {

// Gives one launch under other plausible assumptions. It refers to the Analysis and the Workload.
using Probes = std::function<std::vector<Launch>()>;

// The kernels, and the errors that concern the analysis' file.
void addKernels(const Inventory &inventory, const Scope &scope, Analysis &analysis);
// Leaves the sites of the kernels of `source` that are analyzed, and makes up one for each that the
// program does not launch.
Workload workloadOfFile(const Inventory &inventory, const std::string &source,
                        const ProgramWorkload &program);
// Of a library's own kernels, only what the run launches is shown; as unpriced if it is not
// analyzed.
void keepLibraryLaunchesOfRun(const Inventory &inventory, const ProgramWorkload &program,
                              Workload &workload);
void forgetOverwrittenContents(const Inventory &inventory, const std::string &source,
                               const ProgramWorkload &program, const Analysis &analysis,
                               Workload &workload);
// Gives a site of its own to each of a few iterations that differ.
void splitIterations(const Analysis &analysis, Workload &workload);

// Adds the launches, each once, and returns the probes of each.
std::vector<Probes> resolveLaunches(const Workload &workload, const Scope &scope,
                                    Analysis &analysis);
llvm::Expected<Launch> resolveAgain(size_t site, const Scope &scope, const Analysis &analysis);

} // namespace warplint
