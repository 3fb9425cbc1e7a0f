#include "analyzer/driver/project/Jobs.h"

#include "analyzer/driver/project/Database.h"
#include "analyzer/driver/project/Extension.h"
#include "analyzer/driver/project/GpuFile.h"
#include "analyzer/driver/project/Includes.h"
#include "analyzer/frontend/compiler/PtxFile.h"
#include "analyzer/recording/InputFiles.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/source/TextFile.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace warplint {
namespace {

namespace fs = std::filesystem;
using Database = std::vector<CompileCommand>;

bool isSource(const std::string &name) { return isCudaSource(name) || isHostSource(name); }

template <class Iterator>
std::vector<std::string>
sourcesIn(const fs::path &folder,
          llvm::function_ref<bool(const std::string &)> isWanted = isSource) {
  std::vector<std::string> sources;
  std::error_code error;
  for (Iterator entry(folder, fs::directory_options::skip_permission_denied, error);
       entry != Iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename();
    if constexpr (std::is_same_v<Iterator, fs::recursive_directory_iterator>)
      if (name.starts_with('.') || name == "CMakeFiles")
        entry.disable_recursion_pending();
    if (isWanted(name) && entry->is_regular_file(error))
      sources.push_back(entry->path().lexically_normal());
  }
  llvm::sort(sources);
  return sources;
}

std::optional<std::string> databaseOf(const std::string &file, const Request &request) {
  return request.database || request.compilerFlags
             ? request.database
             : findUpwards(file, {DatabaseName, "build/compile_commands.json"});
}

std::optional<std::string> configOf(const std::string &file, const Request &request) {
  return request.config ? request.config : findUpwards(file, {ConfigName, ".warplint.yml"});
}

// A macro that the file itself names is taken to be its own, and no setting of a system header.
void defineLate(const std::vector<std::string> &macros, const std::string &file, Scope &scope) {
  SourceText text(scope.edited);
  for (const std::string &macro : macros)
    if (const llvm::StringRef name = llvm::StringRef(macro).drop_front(2).split('=').first;
        text.contentsOf(file).contains(name) && !name.starts_with("_") && name != "NDEBUG") {
      std::erase(scope.flags.forClang, macro);
      scope.flags.lateMacros.push_back(macro);
    }
}

class Planner {
public:
  explicit Planner(const Request &request) : request(request) {}

  llvm::Expected<Plan> plan() {
    std::vector<std::string> files;
    if (llvm::Error error = listFiles().moveInto(files))
      return error;
    const bool hasCuda = !llvm::all_of(files, isHostSource);
    size_t candidates = 0;
    for (const std::string &file : files) {
      if (!seen.insert(canonicalPath(file)).second)
        continue;
      Job job{.file = file, .settings = request.settings};
      if (llvm::Error error = readConfigOf(job))
        return error;
      if (llvm::Error error = readCommandOf(job))
        return error;
      const Scope &scope = job.settings.scope;
      const bool isHostOnly = inFolders.contains(file) || (hasCuda && isPlainHostCode(job));
      if (!job.failure && !scope.includer && !isPtxFile(file) && !isPythonFile(file))
        result.sources.push_back(
            {file, isHostOnly ? plainSideOf(file) : Side::Host, scope.flags, scope.toolkit});
      if (isHostOnly || job.config.excluded.contains(file) ||
          candidates++ % request.shards != request.shard)
        continue;
      if (llvm::Error error = isPythonFile(file) ? addEachString(job) : addWithEachCommand(job))
        return error;
    }
    if (llvm::Error error = request.database || request.files.empty() ? addRestOfDatabase()
                                                                      : llvm::Error::success())
      return error;
    if (result.jobs.size() == 1 && !request.compiler) {
      Scope &scope = result.jobs[0].settings.scope;
      scope.fileInHand = canonicalPath(scope.includer.value_or(result.jobs[0].file));
    }
    result.missingPackage = extension.lack;
    return std::move(result);
  }

private:
  llvm::Error addEachString(const Job &ofFile) {
    for (Job &job : jobsOfStrings(ofFile)) {
      Scope &scope = job.settings.scope;
      const std::string source = scope.embedded.value_or(job.file);
      includes.setText(source, scope.edited[source]);
      extension.addTo(scope.flags, source, scope.toolkit);
      if (llvm::Error error = chooseGpus(job))
        return error;
      result.jobs.push_back(std::move(job));
    }
    return llvm::Error::success();
  }

  // A database may compile a file several times. Flags that change nothing do not count.
  llvm::Error addWithEachCommand(const Job &first) {
    llvm::Expected<const Database *> database = databaseFor(first.file);
    if (!database)
      return database.takeError();
    std::vector<Job> jobs = {first};
    const std::string path = canonicalPath(first.file);
    for (const CompileCommand &command : **database)
      if (const std::optional<CompilerFlags> flags =
              command.isCuda && command.file == path ? llvm::expectedToOptional(flagsOf(command))
                                                     : std::nullopt;
          flags && llvm::none_of(jobs, [&](const Job &job) {
            return job.settings.scope.flags.meansSameAs(*flags);
          }))
        jobs.emplace_back(first).settings.scope.flags = *flags;
    for (Job &job : jobs) {
      // With other flags, or those of another file, the object is of other code.
      if (Scope &scope = job.settings.scope;
          !request.compilerFlags && request.macros.empty() &&
          llvm::any_of(**database,
                       [&](const CompileCommand &command) { return command.file == path; }))
        scope.built.object = scope.flags.output;
      if (llvm::Error error = chooseGpus(job))
        return error;
      result.jobs.push_back(std::move(job));
    }
    return llvm::Error::success();
  }

  static Side plainSideOf(const std::string &file) {
    return file.ends_with(".c") ? Side::PlainC : Side::PlainCxx;
  }

  // A .cpp file that is named and has kernels is compiled as CUDA, whatever its flags say.
  bool isPlainHostCode(const Job &job) const {
    SourceText text;
    const llvm::StringRef contents = text.contentsOf(job.file);
    return isHostSource(job.file) && !request.files.empty() && !request.compiler &&
           !job.settings.scope.flags.isCuda && !contents.empty() &&
           !contents.contains("__global__") && !contents.contains("<<<");
  }

  llvm::Error addRestOfDatabase() {
    llvm::Expected<const Database *> database = databaseFor(".");
    if (!database)
      return database.takeError();
    // Flags from the command line are not those that the next run will have.
    result.isWholeDatabase = !request.compilerFlags && request.macros.empty();
    for (const CompileCommand &command : **database) {
      const std::optional<CompilerFlags> flags = seen.insert(command.file).second
                                                     ? llvm::expectedToOptional(flagsOf(command))
                                                     : std::nullopt;
      if (const std::optional<Toolkit> toolkit =
              flags ? llvm::expectedToOptional(findToolkit(request.cudaPath, flags->toolkitHints))
                    : std::nullopt;
          toolkit && flags)
        result.sources.push_back({shortPath(command.file),
                                  command.isCuda ? Side::Host : plainSideOf(command.file), *flags,
                                  *toolkit});
    }
    return llvm::Error::success();
  }

  llvm::Expected<const Database *> databaseFor(const std::string &file) {
    static const Database none;
    const std::optional<std::string> path = databaseOf(file, request);
    if (!path)
      return &none;
    if (!databases.contains(*path))
      if (llvm::Error error = readDatabase(*path).moveInto(databases[*path]))
        return error;
    return &databases[*path];
  }

  llvm::Expected<std::vector<std::string>> listFiles() {
    std::vector<std::string> files;
    for (const std::string &path : request.files) {
      std::vector<std::string> found = llvm::sys::fs::is_directory(path)
                                           ? sourcesIn<fs::recursive_directory_iterator>(path)
                                           : std::vector{path};
      if (llvm::sys::fs::is_directory(path)) {
        llvm::copy_if(found, std::inserter(inFolders, inFolders.end()), isHostSource);
        // Beside CUDA sources, PTX is what a build has left of them.
        if (llvm::all_of(found, isHostSource))
          found = sourcesIn<fs::recursive_directory_iterator>(path, isPtxFile);
        if (found.empty())
          return failure("there is no .cu file under '{}', and no .ptx", path);
      }
      llvm::append_range(files, found);
    }
    if (!files.empty())
      return files;
    llvm::Expected<const Database *> database = databaseFor(".");
    if (!database)
      return database.takeError();
    for (const CompileCommand &command : **database)
      if (command.isCuda)
        files.push_back(shortPath(command.file));
    if (files.empty())
      return request.database
                 ? failure("the compile database in '{}' has no CUDA file", *request.database)
                 : failure("no input file; try `warplint FILE.cu`, `warplint -p BUILD-FOLDER` or "
                           "`warplint --help`");
    llvm::sort(files);
    return files;
  }

  llvm::Error readConfigOf(Job &job) {
    if (const std::optional<std::string> path = configOf(job.file, request)) {
      if (!configs.contains(*path))
        if (llvm::Error error = readConfig(*path).moveInto(configs[*path]))
          return error;
      job.config = configs[*path];
    }
    Settings &settings = job.settings;
    settings.scope.configured = job.config.assumed;
    for (GivenValue &value : llvm::make_second_range(settings.scope.configured))
      value.isForEveryMatch = true;
    settings.scope.arguments =
        settings.scope.arguments ? settings.scope.arguments : job.config.arguments;
    // Of calls and a workload, the command line's choice stands.
    if (settings.scope.calls.empty() && !request.workload)
      settings.scope.calls = job.config.calls;
    if (llvm::Error error =
            settings.scope.calls.empty() ? readWorkloadOf(job) : llvm::Error::success())
      return error;
    return policyOf(job.config, request).moveInto(settings.policy);
  }

  llvm::Error readWorkloadOf(Job &job) {
    const std::optional<std::string> &path =
        request.workload ? request.workload : job.config.workload;
    if (!path)
      return llvm::Error::success();
    if (!recordings.contains(*path)) {
      llvm::Expected<Recording> recording = readRecording(*path);
      if (!recording)
        return recording.takeError();
      recordings[*path] = std::make_shared<const Recording>(std::move(*recording));
    }
    Scope &scope = job.settings.scope;
    scope.recording = recordings[*path];
    // The source still gives the places, and the launches that the run did not get to.
    if (const std::optional<RecordedRun> &run = scope.recording->run;
        run && !scope.arguments && !run->command.empty())
      scope.arguments.emplace(run->command.begin() + 1, run->command.end());
    for (const RecordedInput &input : scope.recording->run.value_or(RecordedRun()).inputs)
      if (std::optional<std::string> text = textOf(input, *scope.recording))
        scope.inputFiles.emplace(input.name, *std::move(text));
    return llvm::Error::success();
  }

  llvm::Expected<CompilerFlags> flagsOf(const CompileCommand &command) const {
    const fs::path compiler = request.compiler.value_or(command.compiler);
    llvm::Expected<CompilerFlags> flags =
        readCompilerFlags(command.flags, command.directory, compiler.native());
    llvm::Expected<CompilerFlags> extra = readCompilerFlags(
        request.compilerFlags.value_or(std::vector<std::string>()), ".", compiler.native());
    if (!flags || !extra)
      return llvm::joinErrors(flags.takeError(), extra.takeError());
    flags->append(*extra);
    llvm::append_range(flags->forClang, request.macros);
    flags->readFrom.insert(command.database.begin(), command.database.end());
    if (compiler.stem() == "nvcc" && compiler.has_parent_path())
      flags->toolkitHints.push_back(
          fs::path(canonicalPath(command.directory / compiler)).parent_path().parent_path());
    return flags;
  }

  const std::vector<std::string> &sourcesBeside(const fs::path &folder) {
    const auto [entry, isNew] = listings.try_emplace(folder);
    if (isNew)
      entry->second = sourcesIn<fs::directory_iterator>(folder);
    return entry->second;
  }

  // Its own; else its includer's, be that in the database or nearby; else that of the nearest file.
  CompileCommand commandOf(Job &job, const Database &database) {
    const fs::path file = canonicalPath(job.file);
    for (const bool wantsCuda : {true, false})
      for (const CompileCommand &command : database)
        if (command.file == file.native() && command.isCuda == wantsCuda)
          return command;
    Database candidates;
    llvm::copy_if(database, std::back_inserter(candidates), std::mem_fn(&CompileCommand::isCuda));
    llvm::sort(candidates, [&](const CompileCommand &left, const CompileCommand &right) {
      const auto distance = [&](const std::string &other) {
        return std::ranges::mismatch(file.native(), other).in1 - file.native().end();
      };
      return std::pair(-distance(left.file), left.file) <
             std::pair(-distance(right.file), right.file);
    });
    CompileCommand nearest = candidates.empty() ? CompileCommand() : candidates.front();
    if (inFolders.contains(job.file) || !llvm::sys::fs::exists(job.file)) // nothing includes those
      return nearest;
    for (const fs::path &folder : {file.parent_path(), file.parent_path().parent_path()})
      for (const std::string &source : sourcesBeside(folder))
        if (!isHostSource(source))
          candidates.emplace_back(nearest).file = source;
    // Neighbours share their command, and reading one takes longer than looking at their includes.
    std::map<std::pair<std::string, std::vector<std::string>>, std::optional<CompilerFlags>>
        flagsRead;
    for (const CompileCommand &candidate : candidates) {
      const auto [entry, isNew] = flagsRead.try_emplace({candidate.directory, candidate.flags});
      if (isNew)
        entry->second = llvm::expectedToOptional(flagsOf(candidate));
      const std::optional<CompilerFlags> &flags = entry->second;
      if (flags && includes.reaches(candidate.file, file, flags->includeDirectories)) {
        job.settings.scope.includer = shortPath(candidate.file);
        return candidate;
      }
    }
    return nearest;
  }

  llvm::Error readCommandOf(Job &job) {
    llvm::Expected<const Database *> database = databaseFor(job.file);
    if (!database)
      return database.takeError();
    const CompileCommand command =
        isPtxFile(job.file) ? CompileCommand{.flags = {"-arch=" + targetOfPtxFile(job.file)}}
                            : commandOf(job, **database);
    if (llvm::Error error = flagsOf(command).moveInto(job.settings.scope.flags))
      job.failure = llvm::toString(std::move(error));
    Scope &scope = job.settings.scope;
    if (llvm::Error error =
            findToolkit(request.cudaPath, scope.flags.toolkitHints).moveInto(scope.toolkit))
      return error;
    defineLate(request.macros, job.file, scope);
    if (const auto unsaved = scope.edited.find(canonicalPath(job.file));
        unsaved != scope.edited.end())
      includes.setText(unsaved->first, unsaved->second);
    if ((*database)->empty() && !request.compiler && !isPtxFile(job.file) &&
        !isPythonFile(job.file))
      extension.addTo(scope.flags, scope.includer.value_or(job.file), scope.toolkit);
    return llvm::Error::success();
  }

  llvm::Error chooseGpus(Job &job) const {
    const std::vector<std::string> &named = request.gpus.empty() ? job.config.gpus : request.gpus;
    for (const std::string &name :
         named.empty() ? std::vector{job.settings.scope.flags.architecture().value_or(DefaultGpu)}
                       : named) {
      Gpu gpu;
      if (llvm::Error error = gpuNamed(name).moveInto(gpu))
        return error;
      const LaunchOptions &launch = job.settings.scope.launch;
      if (const auto reason = whyImpossible({.grid = launch.grid.value_or(Dim3{1, 1, 1}),
                                             .block = launch.block.value_or(Dim3{1, 1, 1})},
                                            Kernel{}, gpu))
        return failure("{}", *reason);
      job.gpus.push_back(std::move(gpu));
    }
    job.settings.scope.gpu = job.gpus.front();
    job.isGpuInferred = named.empty();
    job.settings.scope.isGpuNamed = !named.empty();
    return llvm::Error::success();
  }

  const Request &request;
  std::map<std::string, Database> databases;
  std::map<std::string, Config> configs;
  std::map<std::string, std::shared_ptr<const Recording>> recordings;
  std::map<fs::path, std::vector<std::string>> listings;
  IncludeGraph includes;
  ExtensionFlags extension{includes};
  std::set<std::string> seen;
  std::set<std::string> inFolders; // the C and C++ files found there
  Plan result;
};

} // namespace

llvm::Expected<Plan> planJobs(const Request &request) { return Planner(request).plan(); }

llvm::Expected<Config> configFor(const std::string &file, const Request &request) {
  const std::optional<std::string> path = configOf(file, request);
  return path ? readConfig(*path) : Config();
}

llvm::Expected<Policy> policyOf(const Config &config, const Request &request) {
  Policy policy = request.settings.policy;
  policy.excluded = config.excluded;
  policy.thresholds = config.thresholds;
  llvm::cantFail(applyGlobs(config.rules, policy.rules));
  llvm::cantFail(applyGlobs(config.warningsAsErrors, policy.errorRules));
  if (llvm::Error error = llvm::joinErrors(applyGlobs(request.checks, policy.rules),
                                           applyGlobs(request.warningsAsErrors, policy.errorRules)))
    return error;
  return policy;
}

std::vector<std::string> filesThatPlan(const std::string &file, const Request &request) {
  const std::string database = databaseOf(file, request).value_or("");
  return {llvm::sys::fs::is_directory(database) ? database + "/" + DatabaseName : database,
          configOf(file, request).value_or("")};
}

std::vector<Analysis> analyzeJob(const Job &job) {
  std::vector<Analysis> analyses;
  Settings settings = job.settings;
  for (const Gpu &gpu : job.gpus) {
    settings.scope.gpu = gpu;
    analyses.push_back(job.failure ? failedAnalysis(job.file, gpu, *job.failure)
                                   : analyzeFile(job.file, settings));
  }
  // The flags' architecture, such as CMake's default, is only the oldest that the code runs on.
  if (const Gpu newer = llvm::cantFail(gpuNamed(DefaultGpu));
      job.isGpuInferred && analyses[0].impossibleLaunches > 0 &&
      job.gpus[0].computeCapability < newer.computeCapability) {
    settings.scope.gpu = newer;
    if (Analysis second = analyzeFile(job.file, settings);
        second.impossibleLaunches < analyses[0].impossibleLaunches)
      analyses[0] = std::move(second);
  }
  return analyses;
}

FileResult resultOrFailure(const Job &job, llvm::Expected<FileResult> sent) {
  FileResult result = sent ? std::move(*sent) : FileResult{job.file};
  if (!sent) {
    for (const Gpu &gpu : job.gpus)
      result.gpus.push_back(gpu.name);
    result.status = FileStatus::Failed;
    result.leftOut.errors = {{{job.file}, llvm::toString(sent.takeError())}};
  }
  result.leastProgramShare = job.settings.policy.thresholds.ofProgram;
  return result;
}

} // namespace warplint
