#include "analyzer/driver/project/Extension.h"

#include "analyzer/driver/project/Config.h"
#include "analyzer/frontend/command/ClangCommand.h"

#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace warplint {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

// By the start of a header's name. PyTorch brings its own pybind11.
constexpr auto Packages = std::to_array<std::pair<StringRef, StringRef>>({
    {"torch/", "torch"},
    {"ATen/", "torch"},
    {"c10/", "torch"},
    {"pybind11/", "pybind11"},
    {"Python.h", "python"},
    {"tvm/ffi/", "tvm_ffi"},
    {"cupy/", "cupy"},
});

bool isInstalled(const std::string &header, const Toolkit &toolkit) {
  return !StringRef(header).contains('.') ||
         llvm::any_of(std::array<std::string, 3>{"/usr/include", "/usr/local/include",
                                                 toolkit.includeDirectory.value_or("/usr/include")},
                      [&](const std::string &folder) {
                        return llvm::sys::fs::exists(folder + "/" + header);
                      });
}

// The nearest folder up to the project's root, or `include` in one, that has the header.
std::optional<std::string> folderWith(const std::string &header, const fs::path &file,
                                      const fs::path &root) {
  for (fs::path folder = file; folder != root && folder.has_relative_path();) {
    folder = folder.parent_path();
    for (const fs::path &candidate : {folder, folder / "include"})
      if (llvm::sys::fs::is_regular_file((candidate / header).native()))
        return candidate;
  }
  return std::nullopt;
}

// Those of torch.utils.cpp_extension. Without a setup.py that uses it, nothing says that the
// operators of half were turned off.
void addFlagsOfTorch(StringRef setup, std::vector<std::string> &words) {
  words.insert(words.end(), {"-DTORCH_EXTENSION_NAME=extension", "-DTORCH_API_INCLUDE_EXTENSION_H",
                             // A build of PyTorch for the CPU lacks that file.
                             "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE"});
  if (!setup.contains("CUDAExtension"))
    return;
  for (const std::string macro :
       {"__CUDA_NO_HALF_OPERATORS__", "__CUDA_NO_HALF_CONVERSIONS__",
        "__CUDA_NO_BFLOAT16_CONVERSIONS__", "__CUDA_NO_HALF2_OPERATORS__"})
    if (!setup.contains("-U" + macro))
      words.push_back("-D" + macro);
  if (setup.contains("-use_fast_math"))
    words.emplace_back("--use_fast_math");
}

} // namespace

std::vector<std::string> ExtensionFlags::foldersOf(const std::string &package,
                                                   const std::string &header) {
  if (!environment)
    if (llvm::Error error = askPython().moveInto(environment)) {
      lack = fmt::format("{} is not found: {}", header, llvm::toString(std::move(error)));
      environment.emplace();
    }
  const PythonEnvironment python = environment.value_or(PythonEnvironment());
  if (const auto found = python.includeFolders.find(package); found != python.includeFolders.end())
    return found->second;
  if (!lack)
    lack = fmt::format("{} is not found, as {} has no {}; activate the environment that does, name "
                       "its Python in $WARPLINT_PYTHON, or give the folder with -- -I",
                       header, python.interpreter,
                       package == "python" ? "headers" : "package " + package);
  return {};
}

void ExtensionFlags::addTo(CompilerFlags &flags, const std::string &file, const Toolkit &toolkit) {
  const std::string path = canonicalPath(file);
  const std::optional<std::string> project = findUpwards(path, {"setup.py", "pyproject.toml"});
  const fs::path root = fs::path(canonicalPath(project.value_or(path))).parent_path();
  std::vector<std::string> folders = flags.includeDirectories;
  std::vector<std::string> words;
  std::set<std::string> missing;
  for (size_t known = SIZE_MAX; std::exchange(known, folders.size()) != folders.size();) {
    missing = includes.missingFrom(path, folders);
    std::erase_if(missing, [&](const std::string &name) { return isInstalled(name, toolkit); });
    for (const std::string &header : missing)
      if (const std::optional<std::string> folder =
              project ? folderWith(header, path, root) : std::nullopt;
          folder && !llvm::is_contained(folders, *folder))
        words.insert(words.end(), {"-I", folders.emplace_back(*folder)});
  }
  std::set<StringRef> used;
  for (const auto &[start, package] : Packages) {
    const auto header = missing.lower_bound(start.str());
    if (header == missing.end() || !StringRef(*header).starts_with(start) || used.contains(package))
      continue;
    for (const std::string &folder : foldersOf(package.str(), *header)) {
      words.insert(words.end(), {"-isystem", folder});
      used.insert(package);
    }
  }
  if (used.contains("torch")) {
    words.push_back(environment.value_or(PythonEnvironment()).standardOfTorch);
    addFlagsOfTorch(SourceText().contentsOf(root / "setup.py"), words);
  }
  if (words.empty())
    return;
  CompilerFlags usual = llvm::cantFail(readCompilerFlags(words));
  if (used.contains("torch"))
    usual.forClang.insert(usual.forClang.end(),
                          {"-idirafter", std::string(BuiltInHeaderRoot) + "/pytorch"});
  flags.forClang.insert(flags.forClang.begin(), usual.forClang.begin(), usual.forClang.end());
  llvm::append_range(flags.includeDirectories, usual.includeDirectories);
  llvm::append_range(flags.floatOptions, usual.floatOptions);
}

} // namespace warplint
