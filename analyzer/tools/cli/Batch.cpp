#include "analyzer/tools/cli/Batch.h"

#include "analyzer/driver/project/Baseline.h"
#include "analyzer/recording/DataFolder.h"
#include "analyzer/recording/InputFiles.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/source/NearestNames.h"

#include <llvm/Support/Path.h>

namespace warplint {
namespace {

llvm::Error whyNotAssumed(llvm::StringRef name, const std::string &nearest) {
  if (name.starts_with("iterations("))
    return failure("--assume: '{}' is no loop of host code that a launch depends on; `warplint "
                   "summary` names those whose counts are open",
                   name.str());
  const bool isElement = name.ends_with("]") && !name.ends_with("[]");
  return failure("--assume: no kernel parameter or host variable is named '{}'{}", name.str(),
                 isElement ? fmt::format("; to give every element one value, write '{}[]=VALUE'",
                                         name.rsplit('[').first.str())
                           : nearest);
}

// A name that matches nothing is a slip of the pen, and the figures would not be those asked for.
// A shard or a compiler launcher sees only a part of the project.
llvm::Error checkNamesMatched(const Request &request, const Result &result) {
  const auto isMatched = [&](const std::string &name) {
    return request.shards > 1 || request.compiler ||
           llvm::any_of(result, [&](const FileResult &file) {
             return llvm::is_contained(file.inputs.namesMatched, name) ||
                    file.status == FileStatus::Failed;
           });
  };
  const auto nearest = [&](const std::string &name, std::set<std::string> FileInputs::*names) {
    std::set<std::string> known;
    for (const FileResult &file : result)
      known.insert((file.inputs.*names).begin(), (file.inputs.*names).end());
    return nearestNames(name, known);
  };
  for (const FileResult &file : result)
    if (!file.inputs.refusal.empty())
      return failure("{}", file.inputs.refusal);
  for (const StatedCall &call : request.settings.scope.calls)
    if (!isMatched(call.function))
      return failure("cannot call {}: no host function or binding has this name", call.function);
  for (const std::string &name : request.settings.scope.kernels)
    if (!isMatched(name))
      return failure("--kernel: there is no kernel named '{}'{}", name,
                     nearest(name, &FileInputs::kernelNames));
  for (const auto &[name, value] : request.settings.scope.launch.given)
    if (!isMatched(name))
      return whyNotAssumed(name, nearest(name, &FileInputs::valueNames));
  return llvm::Error::success();
}

// What was not taken as it was meant, but stops nothing. A configuration may be for other files
// too.
void printNotes(const Invocation &call, const std::vector<Job> &jobs, const Result &result) {
  std::set<std::string> unmatched;
  for (const Job &job : jobs)
    llvm::copy(llvm::make_first_range(job.config.assumed),
               std::inserter(unmatched, unmatched.end()));
  for (const FileResult &file : result)
    for (const std::string &name : file.inputs.namesMatched)
      unmatched.erase(name);
  if (!unmatched.empty() && call.line.request.shards == 1)
    call.note(fmt::format("the configuration assumes '{}', which nothing here is named",
                          fmt::join(unmatched, "', '")));
  for (const StatedCall &stated :
       jobs.empty() ? std::vector<StatedCall>() : jobs[0].settings.scope.calls)
    if (call.line.request.shards == 1 && llvm::none_of(result, [&](const FileResult &file) {
          return file.inputs.namesMatched.contains(stated.function);
        }))
      call.note(fmt::format("the call of {} is not made, as these files lack it or its kernels",
                            stated.function));
  const auto native = llvm::find_if(jobs, [](const Job &job) {
    return job.isGpuInferred && job.settings.scope.flags.wantsNativeArchitecture;
  });
  if (native != jobs.end())
    call.note(fmt::format("-arch=native names no GPU, so {} is taken; --gpu names another",
                          native->gpus[0].name));
}

// Without a GPU, the program has decided what to launch on results that no kernel wrote.
bool mayLackLaunches(const Recording &recording, const Result &result) {
  return recording.run && !recording.run->gpu.empty() &&
         llvm::any_of(recording.calls.value_or(std::vector<RecordedCalls>()),
                      [](const RecordedCalls &calls) { return calls.kind == CallKind::ToHost; }) &&
         llvm::any_of(launchesOf(result), [](const LaunchResult *launch) {
           return launch->facts.isReached() && !launch->isInRun() && launch->whyUncounted;
         });
}

// A file that is checked alone has only some of a workload's kernels, and a library's are in none.
// So what is worth a word is a workload of which nothing is used.
void printWorkloadNotes(const Invocation &call, const std::vector<Job> &jobs,
                        const Result &result) {
  std::map<std::string, std::pair<const Recording *, bool>> used;
  for (const auto [job, file] : llvm::zip(jobs, result))
    if (const Recording *recording = job.settings.scope.recording.get())
      used.try_emplace(recording->path, recording, false).first->second.second |=
          !file.inputs.recordedKernels.empty();
  for (const auto &[path, use] : used) {
    const auto &[recording, isUsed] = use;
    if (!isUsed && call.line.request.shards == 1)
      call.note(path + " launches none of the kernels here");
    if (isUsed && recording->run && !recording->run->stopped.empty())
      call.note(path + " is not of a whole run, as the program " + recording->run->stopped);
    for (const RecordedInput &input : recording->run.value_or(RecordedRun()).inputs)
      if (isUsed && !textOf(input, *recording))
        call.note(fmt::format("'{}' is missing or has changed since {} was recorded, so what the "
                              "program reads from it is unknown",
                              input.name, path));
    if (isUsed && mayLackLaunches(*recording, result))
      call.note(path + " was recorded without a GPU, so it lacks any launch that only a kernel's "
                       "results lead to");
    if (isUsed && recording->lacksData)
      call.note("there is no " + dataFolderOf(path) + ", so the workload's data is unknown");
  }
}

llvm::Error checkOutputIsNotRead(const Invocation &call, const Job &job) {
  if (call.line.output == "-")
    return llvm::Error::success();
  std::vector<std::string> inputs = filesThatPlan(job.file, call.line.request);
  inputs.push_back(job.file);
  llvm::append_range(inputs, llvm::make_first_range(job.settings.scope.flags.readFrom));
  if (const Recording *recording = job.settings.scope.recording.get())
    inputs.push_back(recording->path);
  for (const std::string &input : inputs)
    if (llvm::Error error = call.checkIsNotOutput(input))
      return error;
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Batch>
runJobs(const Invocation &call, llvm::function_ref<std::string(const Job &)> work,
        llvm::function_ref<FileResult(size_t, const Job &, llvm::Expected<std::string>)> receive) {
  const CommandLine &line = call.line;
  Plan plan;
  if (llvm::Error error = planJobs(line.request).moveInto(plan))
    return error;
  if (plan.missingPackage && !line.request.settings.scope.calls.empty())
    return failure("{}", *plan.missingPackage);
  if (plan.missingPackage)
    call.note(*plan.missingPackage);
  std::vector<Job> &jobs = plan.jobs;
  Batch batch{Result(jobs.size()), {}};
  for (Job &job : jobs) {
    job.settings.execution.threads = std::max<size_t>(1, line.jobs / jobs.size());
    if (llvm::Error error = checkOutputIsNotRead(call, job))
      return error;
    if (const std::optional<std::string> &baseline =
            line.baseline ? line.baseline : job.config.baseline)
      batch.baselines.insert(*baseline);
  }
  printHostProblems(evaluateWholeProgram(plan, line.jobs, line.timeoutSeconds), call.errors);
  // A build has its own account of progress, and many runs of ours on one terminal.
  const std::function<std::string(size_t)> describe = [&](size_t index) {
    return "analyzing " + llvm::sys::path::filename(jobs[index].file).str();
  };
  runInWorkers(
      jobs.size(), line.jobs, line.timeoutSeconds, [&](size_t index) { return work(jobs[index]); },
      [&](size_t index, llvm::Expected<std::string> bytes) {
        batch.result[index] = receive(index, jobs[index], std::move(bytes));
      },
      line.request.compiler ? nullptr : describe);
  for (FileResult &file : batch.result)
    for (const std::string &header : std::exchange(file.inputs.userFiles, {}))
      if (llvm::Error error = call.checkIsNotOutput(header))
        return error;
  if (llvm::Error error = checkNamesMatched(line.request, batch.result))
    return error;
  if (!line.request.compiler) {
    printNotes(call, jobs, batch.result);
    printWorkloadNotes(call, jobs, batch.result);
  }
  shareInstantiations(batch.result);
  return batch;
}

llvm::Expected<Batch> analyzeAll(const Invocation &call, Detail detail) {
  llvm::Expected<Batch> batch = runJobs(
      call, [&](const Job &job) { return save(resultOf(analyzeJob(job), detail)); },
      [](size_t /*index*/, const Job &job, llvm::Expected<std::string> bytes) {
        return resultOrFailure(job, received<FileResult>(std::move(bytes)));
      });
  if (batch)
    demoteNegligible(batch->result);
  return batch;
}

llvm::Expected<Totals> totalsBeyondBaselines(Batch &batch) {
  size_t accepted = 0;
  for (const std::string &baseline : batch.baselines) {
    llvm::Expected<size_t> count = applyBaseline(baseline, batch.result);
    if (!count)
      return count.takeError();
    accepted += *count;
  }
  Totals totals(batch.result);
  totals.inBaseline = accepted;
  return totals;
}

ExitStatus statusOf(const Invocation &call, const Totals &totals) {
  return totals.errors > 0 || (call.line.isStrict && totals.hasGaps()) ? Failure : Clean;
}

ExitStatus closeBatch(const Invocation &call, const Batch &batch, const Totals &totals) {
  printProblems(batch.result, totals, call.errors);
  return statusOf(call, totals);
}

ExitStatus closeWithoutFindings(const Invocation &call, const Batch &batch) {
  const Totals totals(batch.result);
  return totals.errors > 0 || totals.hasGaps() || totals.notes > 0 || totals.launches == 0
             ? closeBatch(call, batch, totals)
             : Clean;
}

} // namespace warplint
