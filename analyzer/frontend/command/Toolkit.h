// Finds the headers of a CUDA toolkit.
#pragma once

#include <llvm/Support/Error.h>
#include <optional>
#include <string>

namespace warplint {

struct Toolkit {
  std::optional<std::string> includeDirectory; // null for the built-in headers
  std::string requested = {};
};

// $CUDA_PATH, $CUDA_HOME, the toolkit whose `program` is on the PATH, /usr/local/cuda and
// /opt/cuda.
std::vector<std::string> usualToolkitRoots(const std::string &program);

// `requested` is a toolkit's root, "none", or empty for the first of `hints` and the usual roots.
llvm::Expected<Toolkit> findToolkit(const std::string &requested,
                                    std::vector<std::string> hints = {});

} // namespace warplint
