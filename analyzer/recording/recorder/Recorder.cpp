#include "analyzer/recording/recorder/Recorder.h"

#include "analyzer/recording/InputFiles.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/Installation.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>

namespace warplint {
namespace {

namespace fs = std::filesystem;

constexpr const char *HowToLink =
    "link it with -cudart=shared; in CMake, set CMAKE_CUDA_RUNTIME_LIBRARY to Shared";

// LD_PRELOAD cannot hold a path with a blank or a colon, as ours may be. So it gets links.
llvm::Expected<std::string> librariesToPreload(bool hasGpu, const fs::path &folder) {

  std::string list;
  for (const std::string name : {"libwarplint-record.so", "libwarplint-no-driver.so"}) {
    const fs::path library = ownLibraryFolder() / name;
    std::error_code error;
    if (fs::exists(library, error))
      fs::create_symlink(library, folder / name, error);
    else
      return failure("the installation lacks {}", library.string());
    if (error || folder.native().find_first_of(" :") != std::string::npos)
      return failure("cannot use the temporary folder '{}'; set TMPDIR to a plain path",
                     folder.string());
    list += (folder / name).string() + ":";
    if (hasGpu)
      break;
  }
  return list + llvm::sys::Process::GetEnv("LD_PRELOAD").value_or("");
}

llvm::Error writeSetup(const RecordOptions &options, bool hasGpu, const fs::path &folder) {
  journal::Setup setup = standInFor(options.gpu);
  setup.hasGpu = hasGpu;
  setup.dataLimitBytes = options.dataLimitBytes;
  std::ofstream file(folder / "setup");
  file.write(reinterpret_cast<const char *>(&setup), sizeof(setup));
  // The library knows kernels by their symbols, in which a bare name stands as it is.
  for (const llvm::StringRef name : options.kernels) {
    const llvm::StringRef qualified = name.split('<').first;
    file << qualified.substr(qualified.rfind(':') + 1).str() << '\n';
  }
  const journal::SharedState state;
  std::ofstream shared(folder / "state");
  shared.write(reinterpret_cast<const char *>(&state), sizeof(state));
  return file.flush() && shared.flush() ? llvm::Error::success()
                                        : failure("cannot write to '{}'", folder.string());
}

// Why the counts are not those of a whole run; empty if they are. Without a GPU a program that
// checks its results fails at its end, which is no sign that it stopped early.
std::string whyIncomplete(const Ending &ending, const journal::SharedState &state) {
  if (state.writeError != 0)
    return fmt::format("went on after the recording had failed ({})",
                       std::strerror(state.writeError));
  if (state.hasTooManyLaunches)
    return fmt::format("went on past the {} different launches that are kept",
                       journal::MostLaunches);
  return ending.stopped.empty() && ending.status != 0 && !state.mayMissResults
             ? RecordedRun::failedWith(ending.status)
             : ending.stopped;
}

std::vector<RecordedCalls> callsIn(const journal::SharedState &state) {
  std::vector<RecordedCalls> calls;
  for (const auto [kind, tallies] : llvm::enumerate(state.calls))
    for (const auto [isPageable, tally] : llvm::enumerate(tallies))
      if (tally.count > 0)
        calls.push_back({static_cast<CallKind>(kind), isPageable != 0, tally.count, tally.bytes});
  return calls;
}

// The system's libraries read files too. The user's are named by the command or by a relative path,
// or lie in the working folder. One that changed during the run was no mere input.
std::vector<RecordedInput> inputsIn(const fs::path &folder, const RecordOptions &options) {
  constexpr size_t MostInputs = 16;
  std::error_code error;
  const fs::file_time_type start = fs::last_write_time(folder / "setup", error);
  const std::string here = (fs::current_path(error) / "").native();
  std::map<std::string, std::set<std::string>> paths;
  std::ifstream list(folder / "inputs");
  for (std::string name, path; std::getline(list, name, '\0') && std::getline(list, path, '\0');)
    paths[name].insert(path);
  std::vector<RecordedInput> inputs;
  for (const auto &[name, meanings] : paths) {
    const std::string &path = *meanings.begin();
    const bool isUsers =
        fs::path(name).is_relative() || (here != "/" && path.starts_with(here)) ||
        llvm::any_of(options.command, [&](const auto &word) { return word.ends_with(name); });
    if (isUsers && meanings.size() == 1 && inputs.size() < MostInputs &&
        fs::last_write_time(path, error) <= start)
      if (std::optional<RecordedInput> input = describeInput(name, path, options.workload))
        inputs.push_back(*std::move(input));
  }
  return inputs;
}

// It has device code, and yet imports nothing to register that with.
bool linksRuntimeStatically(const std::string &program) {
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(program);
  const auto file =
      llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(path ? *path : program));
  const auto *elf =
      file ? llvm::dyn_cast<llvm::object::ELFObjectFileBase>(file->getBinary()) : nullptr;
  const auto named = [](const char *wanted) {
    return [wanted](const auto &entry) {
      return llvm::expectedToOptional(entry.getName()) == llvm::StringRef(wanted);
    };
  };
  return elf != nullptr && llvm::any_of(elf->sections(), named(".nv_fatbin")) &&
         llvm::none_of(elf->getDynamicSymbolIterators(), named("__cudaRegisterFatBinary"));
}

} // namespace

llvm::Expected<Recorded> record(const RecordOptions &options) {
  llvm::SmallString<128> made;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("warplint", made))
    return failure("cannot make a temporary folder: {}", error.message());
  const llvm::scope_exit removal([&] { std::ignore = llvm::sys::fs::remove_directories(made); });
  const fs::path folder = fs::absolute(made.str().str());
  const bool hasGpu = machineHasGpu();
  llvm::Expected<std::string> libraries = librariesToPreload(hasGpu, folder);
  if (!libraries)
    return libraries.takeError();
  if (llvm::Error error = writeSetup(options, hasGpu, folder))
    return error;
  llvm::Expected<Ending> ending =
      runProgram(options.command, {{"LD_PRELOAD", *libraries}, {journal::FolderVariable, folder}},
                 options.timeoutSeconds);
  if (!ending)
    return ending.takeError();

  journal::SharedState state;
  std::ifstream(folder / "state").read(reinterpret_cast<char *>(&state), sizeof(state));
  const std::string stopped = whyIncomplete(*ending, state);
  Recorded recorded{{RecordedRun{options.command, hasGpu ? "" : options.gpu.name, stopped,
                                 ending->status, inputsIn(folder, options)}},
                    ending->status};
  addJournals(folder, recorded.recording, recorded.notes);
  recorded.recording.calls = callsIn(state);
  const std::string &program = options.command[0];
  if (linksRuntimeStatically(program))
    recorded.notes = {fmt::format(
        "'{}' holds its own copy of the CUDA runtime, whose calls cannot be recorded; {}", program,
        HowToLink)};
  else if (recorded.recording.launches.empty() && stopped.empty())
    recorded.notes.push_back(
        fmt::format("no launch was seen. If '{}' starts another program that has some, {}", program,
                    HowToLink));
  if (!stopped.empty())
    recorded.notes.push_back(
        fmt::format("the program {}; its launches until then are kept", stopped));
  return recorded;
}

} // namespace warplint
