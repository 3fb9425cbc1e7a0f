#include "analyzer/driver/project/Jobs.h"

#include "analyzer/driver/project/Workers.h"

#include <llvm/Support/Path.h>

namespace warplint {

std::vector<Problem> evaluateWholeProgram(Plan &plan, unsigned atOnce, unsigned timeoutSeconds) {
  if (plan.sources.size() < 2 || plan.jobs.empty())
    return {};
  std::map<std::string, const Job *> jobOf;
  for (const Job &job : plan.jobs)
    jobOf[job.file] = &job;

  const auto program =
      std::make_shared<HostProgram>(plan.sources, std::vector<HostModule>(plan.sources.size()));
  runInWorkers(
      plan.sources.size(), atOnce, timeoutSeconds,
      [&](size_t index) {
        const ProgramSource &source = plan.sources[index];
        const auto job = jobOf.find(source.file);
        return save(compileSource(
            source, (job != jobOf.end() ? *job->second : plan.jobs[0]).settings.scope));
      },
      [&](size_t index, llvm::Expected<std::string> bytes) {
        HostModule &module = program->modules[index];
        if (llvm::Error error = received<HostModule>(std::move(bytes)).moveInto(module))
          module = {.file = canonicalPath(plan.sources[index].file),
                    .firstError =
                        Problem{{plan.sources[index].file}, llvm::toString(std::move(error))}};
      },
      [&](size_t index) {
        return "reading the host code of " +
               llvm::sys::path::filename(plan.sources[index].file).str();
      });
  if (plan.isWholeDatabase)
    rememberProgram(*program);

  // Files differ only if their configurations or their GPUs do. Further GPUs are left to the jobs.
  std::map<std::string, const Job *> byKey;
  for (const Job &job : plan.jobs)
    byKey.try_emplace(evaluationKey(job.settings.scope, job.file), &job);
  const std::vector<std::pair<std::string, const Job *>> evaluations(byKey.begin(), byKey.end());
  std::vector<const HostModule *> modules;
  llvm::append_range(modules, llvm::make_pointer_range(program->modules));
  std::vector<Problem> problems;
  runInWorkers(
      evaluations.size(), atOnce, timeoutSeconds,
      [&](size_t index) {
        return save(evaluateModules(modules, evaluations[index].second->settings.scope,
                                    evaluations[index].second->file));
      },
      [&](size_t index, llvm::Expected<std::string> bytes) {
        if (llvm::Expected<ProgramWorkload> workload = received<ProgramWorkload>(std::move(bytes)))
          program->workloads[evaluations[index].first] = std::move(*workload);
        else
          problems.push_back({{evaluations[index].second->file},
                              "each file is taken alone: " + llvm::toString(workload.takeError())});
      },
      [](size_t /*index*/) { return "following the program from main"; });
  for (Job &job : plan.jobs)
    job.settings.scope.program = problems.empty() ? program : std::make_shared<HostProgram>();

  for (const auto [source, module] : llvm::zip(program->sources, program->modules))
    if (module.firstError && !jobOf.contains(source.file))
      problems.push_back(*module.firstError);
  return problems;
}

} // namespace warplint
