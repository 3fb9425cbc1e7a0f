#include "analyzer/frontend/command/Compilation.h"

#include "analyzer/support/Failure.h"
#include "analyzer/support/source/SourceText.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace warplint {

namespace {

constexpr std::array EndingSignals = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
std::atomic<pid_t> runningCompiler = 0;

// The compiler gets the signal too, and the time to delete its temporary files.
void endWithCompiler(int signal) {
  if (const pid_t compiler = runningCompiler; compiler > 0 && kill(compiler, signal) == 0)
    waitpid(compiler, nullptr, 0);
  std::signal(signal, SIG_DFL);
  raise(signal);
}

// Only what is safe between fork and exec. A failure to run the program is written to `failures`.
[[noreturn]] void becomeCompiler(char **words, int errors, int failures) {
  prctl(PR_SET_PDEATHSIG, SIGTERM); // for the signal that we cannot catch
  if (errors >= 0)
    dup2(errors, STDERR_FILENO);
  execvp(words[0], words);
  const int error = errno;
  _exit(write(failures, &error, sizeof(error)) > 0 ? 127 : 126);
}

} // namespace

llvm::Expected<Compilation> Compilation::start(std::vector<std::string> command, bool readsErrors) {
  std::vector<char *> words(command.size() + 1);
  llvm::transform(command, words.begin(), [](std::string &word) { return word.data(); });
  std::array<int, 2> errors = {-1, -1};
  std::array<int, 2> failures = {-1, -1};
  Compilation compilation;
  if ((!readsErrors || pipe2(errors.data(), O_CLOEXEC) == 0) &&
      pipe2(failures.data(), O_CLOEXEC) == 0)
    compilation.process = fork();
  if (compilation.process == 0)
    becomeCompiler(words.data(), errors[1], failures[1]);
  int error = errno;
  close(errors[1]);
  close(failures[1]);
  const bool hasFailed = compilation.process < 0 || read(failures[0], &error, sizeof(error)) > 0;
  close(failures[0]);
  if (hasFailed)
    return failure("cannot run '{}': {}", command[0], std::strerror(error));
  compilation.errors = errors[0];
  runningCompiler = compilation.process;
  for (const int signal : EndingSignals)
    if (std::signal(signal, endWithCompiler) == SIG_IGN)
      std::signal(signal, SIG_IGN);
  // Whoever was to read our findings may have gone, and that is no failure of the compiler's.
  std::signal(SIGPIPE, SIG_IGN);
  return compilation;
}

std::string Compilation::relayErrors(llvm::raw_ostream &out) const {
  std::string all;
  std::array<char, 4096> piece = {};
  for (ssize_t size = read(errors, piece.data(), piece.size()); size > 0;
       size = read(errors, piece.data(), piece.size())) {
    out.write(piece.data(), size);
    all.append(piece.data(), size);
  }
  close(errors);
  return all;
}

int Compilation::watch() const {
  constexpr long PidfdOpen = 434; // on every architecture; the wheel's old headers lack its name
  const auto descriptor = static_cast<int>(syscall(PidfdOpen, process, 0));
  if (siginfo_t ending = {}; descriptor < 0)
    llvm::sys::RetryAfterSignal(-1,
                                [&] { return waitid(P_PID, process, &ending, WEXITED | WNOWAIT); });
  return descriptor;
}

int Compilation::wait() const {
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, [&] { return waitpid(process, &status, 0); });
  runningCompiler = 0;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

llvm::ArrayRef<std::string> withoutLaunchers(llvm::ArrayRef<std::string> command) {
  while (command.size() > 1 &&
         llvm::is_contained({"ccache", "sccache", "buildcache", "distcc", "icecc"},
                            llvm::sys::path::filename(command[0])))
    command = command.drop_front();
  return command;
}

bool compilesAllAsCuda(llvm::ArrayRef<std::string> command) {
  return llvm::any_of(command.take_front(2),
                      [](const std::string &word) {
                        return llvm::sys::path::filename(word) == "nvcc_wrapper";
                      }) &&
         !llvm::is_contained(command, "--host-only");
}

bool isProbe(const std::string &file) {
  const std::string path = canonicalPath(file);
  return llvm::any_of(
      std::array{"/CMakeCUDACompiler", "/CMakeScratch/", "/CMakeTmp/", "/meson-private/"},
      [&](const char *mark) { return llvm::StringRef(path).contains(mark); });
}

} // namespace warplint
