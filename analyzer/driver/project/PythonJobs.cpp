#include "analyzer/driver/project/Jobs.h"

#include "analyzer/frontend/python/Python.h"

#include <fmt/format.h>

namespace warplint {
namespace {

// Beside the Python file, so that its includes are looked for there.
void embed(const std::string &text, size_t number, Job &job) {
  Scope &scope = job.settings.scope;
  scope.embedded = fmt::format("{}.{}.cu", canonicalPath(job.file), number);
  scope.edited[*scope.embedded] = text;
}

llvm::Error adopt(const EmbeddedSource &source, Scope &scope) {
  llvm::Expected<CompilerFlags> flags = readCompilerFlags(source.flags);
  if (!flags)
    return flags.takeError();
  flags->append(scope.flags);
  scope.flags = std::move(*flags);
  for (const std::string &text : scope.calls.empty() ? source.calls : std::vector<std::string>())
    if (std::optional<StatedCall> call = llvm::expectedToOptional(parseCall(text)))
      scope.calls.emplace_back(*std::move(call)).mayBeElsewhere = true;
  return llvm::Error::success();
}

} // namespace

std::vector<Job> jobsOfStrings(const Job &ofFile) {
  std::vector<Job> jobs = {ofFile};
  PythonFile python;
  if (ofFile.settings.scope.usesNvcc)
    jobs[0].failure = "--nvcc needs a file that nvcc can read";
  else if (llvm::Error error = readPythonFile(ofFile.file).moveInto(python))
    jobs[0].failure = llvm::toString(std::move(error));
  if (python.sources.empty())
    python.sources.emplace_back();
  jobs.resize(python.sources.size(), ofFile);
  for (const auto [index, source, job] : llvm::enumerate(python.sources, jobs)) {
    embed(source.text, index + 1, job);
    if (llvm::Error error = adopt(source, job.settings.scope))
      job.failure = llvm::toString(std::move(error));
    // A function that the user has named is in one of the strings.
    for (StatedCall &call : job.settings.scope.calls)
      call.mayBeElsewhere |= jobs.size() > 1;
  }
  jobs[0].settings.scope.unchecked = std::move(python.unchecked);
  return jobs;
}

} // namespace warplint
