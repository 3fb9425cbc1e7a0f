// The steps that AnalyzeFile.cpp takes, beside the host's. Each has a file of its own.
#pragma once

#include "analyzer/driver/steps/Launches.h"

namespace warplint {

// DeviceSide.cpp. A file's kernels in symbolic form: from the cache if nothing that it includes has
// changed, and else from a parse. Clang's AST lives only that long; all after it is plain values.
// If `program` is that of stated calls, the kernels that they do not launch are left out.
llvm::Expected<Inventory> deriveDeviceSide(const std::string &source, const Settings &settings,
                                           const ProgramWorkload &program);

bool isSelected(const Kernel &kernel, const Scope &scope);
// Those of the --kernel names that name one, and the names to offer for one that does not.
void matchKernelNames(const Inventory &inventory, const Scope &scope, FileInputs &inputs);

// PtxSide.cpp. The same for a module of PTX, with ptxas's registers and spills if there is a ptxas.
llvm::Expected<Inventory> derivePtxFile(const std::string &file, const Settings &settings);

// An Analysis with the launches of these kernels resolved, and not yet predicted.
using LaunchesOf = std::function<Analysis(const Inventory &)>;

// CompilersWord.cpp. Corrects Clang's kernels by what the real compiler makes of them: by nvcc's
// PTX if that is asked for, and else by the registers and spills of an object file that is up to
// date. Returns whether any kernel has changed.
llvm::Expected<bool> takeCompilersWord(const std::string &source, const Settings &settings,
                                       const LaunchesOf &launchesOf, Inventory &inventory);
// TwoReadings.cpp. Takes each kernel of `ofNvcc` whose counts differ from those of Clang's.
void takeBetterReadings(Inventory ofNvcc, const LaunchesOf &launchesOf, unsigned threads,
                        Inventory &inventory);

// OtherWriters.cpp. Adds the kernels that --kernel has left out, if a chosen one may be steered by
// data that they write. Their launches are not reported.
llvm::Error addOtherWriters(const std::string &source, Settings settings,
                            const ProgramWorkload &program, Inventory &inventory);

// HostData.cpp. The same program, with more of the contents that steer this file's kernels.
std::shared_ptr<const ProgramWorkload> withHostData(std::shared_ptr<const ProgramWorkload> program,
                                                    const Inventory &inventory,
                                                    const std::string &source, Scope scope);

// RecordedLaunches.cpp. Puts a workload file's launches in place of those that the source has
// given.
//
// The workload has the sites of the analyzed kernels. One that the recording does not launch keeps
// its own. A mismatch becomes an error in the analysis.
void adoptRecording(const Recording &recording, const HostProgram &program,
                    const Inventory &inventory, Workload &workload, Analysis &analysis);

// Predictions.cpp. Runs the models and then the rules on each launch of an Analysis, several
// launches at once.
void predictLaunches(const Settings &settings, ResultMemory &memory, Analysis &analysis);
// Keeps the findings that the policy wants and no comment silences.
void judgeLaunches(const std::vector<Probes> &probes, const MacroUses &macroUses,
                   const Settings &settings, ResultMemory &memory, Analysis &analysis);

// Predicts the launches in their order, each with what those before it have left in L2.
void predictInSequence(ResultMemory &memory, Analysis &analysis,
                       llvm::function_ref<void(AnalyzedLaunch &, Prediction)> take);

// Run.cpp. Sums up the run: its calls beside the launches, which launches are part of it, and what
// the rules find in the whole.
void addCalls(const Workload &workload, const ProgramWorkload &program, const Scope &scope,
              Analysis &analysis);
void timeRun(const Workload &workload, const Settings &settings, ResultMemory &memory,
             Analysis &analysis);
void judgeRun(const MacroUses &macroUses, const Settings &settings, Analysis &analysis);

// Dumps.cpp. `--dump` of the workload, the kernels, the launches and the predictions.
void dumpSteps(const Analysis &analysis);

} // namespace warplint
