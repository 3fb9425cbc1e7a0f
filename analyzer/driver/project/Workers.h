// Runs work in child processes, so that a crash, a hang or a lack of memory costs that work alone,
// and so that a project of any size takes no more memory than its largest file.
//
// No other thread of the calling process may be at work.
#pragma once

#include "analyzer/support/storage/Archive.h"

#include <sys/types.h>

namespace warplint {

class Worker {
public:
  Worker(const std::function<std::string()> &work, unsigned timeoutSeconds);
  Worker(const Worker &) = delete;
  Worker &operator=(const Worker &) = delete;
  ~Worker(); // stops it, if it still runs

  // For poll: it becomes readable when the work has ended.
  int descriptor() const { return ended; }
  // Waits for what the work returned.
  llvm::Expected<std::string> result();

private:
  unsigned timeoutSeconds;
  pid_t child = -1;
  int ended = -1; // a pipe that only the child holds open; the result comes through it
};

// The value that the work has given to `save`.
template <class Value> llvm::Expected<Value> received(llvm::Expected<std::string> result) {
  return result ? load<Value>(*result) : result.takeError();
}

// Calls `done` for each index in the order in which the work ends. If that takes long, a terminal
// shows how far it has come, and what `describe` says of the oldest work.
void runInWorkers(size_t count, unsigned atOnce, unsigned timeoutSeconds,
                  const std::function<std::string(size_t)> &work,
                  const std::function<void(size_t, llvm::Expected<std::string>)> &done,
                  const std::function<std::string(size_t)> &describe = nullptr);

} // namespace warplint
