#include "analyzer/driver/project/Workers.h"

#include "analyzer/support/Failure.h"
#include "analyzer/support/Parallel.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <chrono>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace warplint {
namespace {

constexpr int MillisecondsToRedraw = 500;

// `[3/40] analyzing stencil.cu, 12 s`, from the first second on.
class ProgressLine {
public:
  explicit ProgressLine(size_t count) : count(count) {}

  void show(size_t done, const std::string &work) {
    const auto seconds = (std::chrono::steady_clock::now() - start) / std::chrono::seconds(1);
    if (seconds == 0 || !llvm::errs().is_displayed())
      return;
    // A line that wraps could not be erased, so wrapping is off meanwhile.
    llvm::errs() << fmt::format("\r\033[K\033[?7l{}{}, {} s\033[?7h",
                                count > 1 ? fmt::format("[{}/{}] ", done, count) : "", work,
                                seconds);
    isShown = true;
  }

  void erase() {
    if (std::exchange(isShown, false))
      llvm::errs() << "\r\033[K";
  }

private:
  size_t count;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  bool isShown = false;
};

[[noreturn]] void runChild(const std::function<std::string()> &work, unsigned timeoutSeconds,
                           int output) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int signal : {SIGALRM, SIGSEGV, SIGABRT, SIGHUP, SIGINT, SIGQUIT, SIGTERM})
    std::signal(signal, SIG_DFL);
  alarm(timeoutSeconds);
  std::string result;
  onLargeStack([&] { result = work(); });
  alarm(0);
  llvm::raw_fd_ostream out(output, /*shouldClose=*/false);
  out << result;
  out.flush();
  // Nothing of the parent's may be flushed or destroyed here.
  _exit(out.has_error() ? 1 : 0);
}

} // namespace

Worker::Worker(const std::function<std::string()> &work, unsigned timeoutSeconds)
    : timeoutSeconds(timeoutSeconds) {
  std::array<int, 2> ends = {};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return;
  child = fork();
  if (child == 0)
    runChild(work, timeoutSeconds, ends[1]);
  close(ends[1]);
  ended = ends[0];
}

Worker::~Worker() {
  if (child > 0) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
  }
  close(ended);
}

llvm::Expected<std::string> Worker::result() {
  if (child < 0)
    return failure("cannot start a process for it");
  llvm::SmallString<0> bytes;
  llvm::Error error = llvm::sys::fs::readNativeFileToEOF(ended, bytes);
  int status = 0;
  waitpid(std::exchange(child, -1), &status, 0);
  if (error)
    return error;
  if (status == 0)
    return bytes.str().str();
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (signal == SIGALRM)
    return failure("timed out after {} s; --timeout allows more, and --kernel asks for less",
                   timeoutSeconds);
  return failure("{}", signal == SIGKILL ? "its analysis was killed, perhaps for lack of memory"
                                         : "warplint crashed on this file; please report it");
}

void runInWorkers(size_t count, unsigned atOnce, unsigned timeoutSeconds,
                  const std::function<std::string(size_t)> &work,
                  const std::function<void(size_t, llvm::Expected<std::string>)> &done,
                  const std::function<std::string(size_t)> &describe) {
  ProgressLine progress(count);
  std::map<size_t, Worker> running;
  for (size_t next = 0; next < count || !running.empty();) {
    for (; next < count && running.size() < atOnce; ++next)
      running.try_emplace(next, [&] { return work(next); }, timeoutSeconds);
    std::vector<pollfd> watched;
    watched.reserve(running.size());
    for (const auto &[index, worker] : running)
      watched.push_back({worker.descriptor(), POLLIN, 0});
    const auto hasEnded = [](const pollfd &pipe) { return pipe.fd < 0 || pipe.revents != 0; };
    while (std::ranges::none_of(watched, hasEnded)) {
      if (describe)
        progress.show(next - running.size(), describe(running.begin()->first));
      poll(watched.data(), watched.size(), MillisecondsToRedraw);
    }
    progress.erase();
    const auto ended =
        std::next(running.begin(), std::ranges::find_if(watched, hasEnded) - watched.begin());
    done(ended->first, ended->second.result());
    running.erase(ended);
  }
}

} // namespace warplint
