#include "analyzer/frontend/command/Toolkit.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
#include <vector>

namespace warplint {
namespace {

// conda and cross toolkits keep their headers under targets/.
std::optional<std::string> headersUnder(const std::string &root) {
  for (const char *folder : {"/include", "/targets/x86_64-linux/include",
                             "/targets/sbsa-linux/include", "/targets/aarch64-linux/include"})
    if (llvm::sys::fs::exists(root + folder + "/cuda_runtime.h") &&
        llvm::sys::fs::exists(root + folder + "/crt/host_defines.h"))
      return root + folder;
  return std::nullopt;
}

} // namespace

std::vector<std::string> usualToolkitRoots(const std::string &program) {
  std::vector<std::string> roots;
  for (const char *variable : {"CUDA_PATH", "CUDA_HOME"})
    if (const std::optional<std::string> root = llvm::sys::Process::GetEnv(variable);
        root && !root->empty())
      roots.push_back(*root);
  llvm::SmallString<128> path;
  if (const llvm::ErrorOr<std::string> link = llvm::sys::findProgramByName(program);
      link && !llvm::sys::fs::real_path(*link, path))
    roots.push_back(llvm::sys::path::parent_path(llvm::sys::path::parent_path(path)).str());
  roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda"});
  return roots;
}

llvm::Expected<Toolkit> findToolkit(const std::string &requested, std::vector<std::string> hints) {
  if (requested == "none")
    return Toolkit{std::nullopt, requested};
  llvm::append_range(hints, usualToolkitRoots("nvcc"));
  for (const std::string &root : requested.empty() ? hints : std::vector{requested})
    if (std::optional<std::string> headers = headersUnder(root))
      return Toolkit{std::move(headers), requested};
  if (requested.empty())
    return Toolkit{};
  return llvm::createStringError(
      "no CUDA toolkit in '" + requested +
      "': it has no include/cuda_runtime.h (--cuda-path none uses the built-in headers)");
}

} // namespace warplint
