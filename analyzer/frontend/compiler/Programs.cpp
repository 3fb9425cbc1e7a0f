#include "analyzer/frontend/compiler/Programs.h"

#include "analyzer/support/Failure.h"

#include "analyzer/support/source/SourceText.h"
#include "analyzer/support/source/TextFile.h"
#include "analyzer/support/storage/DiskCache.h"
#include "analyzer/support/storage/ScratchFolder.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <filesystem>

namespace warplint {
namespace {

using llvm::StringRef;

// nvcc hands its arguments to a shell, which would expand a `$(...)` in a macro or a path. So those
// go to the preprocessor in a file, in which a backslash makes any character plain.
std::string asResponseFile(const std::vector<std::string> &words) {
  std::string text;
  for (const std::string &word : words) {
    for (const char letter : word)
      text += llvm::isAlnum(letter) ? std::string{letter} : std::string{'\\', letter};
    text += '\n';
  }
  return text;
}

} // namespace

std::optional<ToolkitProgram> findProgram(const std::string &name, const Toolkit &toolkit) {
  if (toolkit.requested == "none")
    return std::nullopt;
  for (const std::string &root :
       toolkit.requested.empty() ? usualToolkitRoots(name) : std::vector{toolkit.requested}) {
    const std::string path = llvm::join_items("/", root, "bin", name);
    if (llvm::sys::fs::file_status status;
        llvm::sys::fs::can_execute(path) && !llvm::sys::fs::status(path, status))
      return ToolkitProgram{
          path, fmt::format("{} {} {}", canonicalPath(path), status.getSize(),
                            status.getLastModificationTime().time_since_epoch().count())};
  }
  return std::nullopt;
}

NvccCommand nvccCommand(const std::string &file, const CompilerFlags &flags, const Gpu &gpu) {
  const std::string architecture = flags.virtualArchitectureFor(gpu.computeCapability)
                                       .value_or(std::to_string(gpu.computeCapability));
  // The last two only let more programs compile.
  NvccCommand command{
      canonicalPath(file),
      {"-arch=compute_" + architecture, "--expt-relaxed-constexpr", "--extended-lambda"}};
  llvm::append_range(command.forNvcc, flags.floatOptions);
  llvm::append_range(command.forPreprocessor, flags.lateMacros);
  if (flags.arePointersRestrict)
    command.forNvcc.emplace_back("--restrict");

  std::string standard = "17";
  // As one word, so that no value can be taken for a flag or for another file of flags.
  const auto joined = [](auto &flag, const std::string &value) { return *flag++ + value; };
  for (auto flag = flags.forClang.begin(); flag != flags.forClang.end(); ++flag)
    if (*flag == "-include")
      command.forcedIncludes.push_back(llvm::sys::fs::exists(*++flag) ? canonicalPath(*flag)
                                                                      : *flag);
    else if (*flag == "-D" || *flag == "-U")
      command.forPreprocessor.push_back(joined(flag, *std::next(flag)));
    else if (llvm::is_contained({"-I", "-isystem", "-iquote", "-idirafter"}, StringRef(*flag)))
      command.forPreprocessor.push_back(joined(flag, canonicalPath(*std::next(flag))));
    else if (StringRef(*flag).starts_with("-D") && !StringRef(*flag).starts_with("-D__CUDACC"))
      command.forPreprocessor.push_back(*flag);
    else if (*flag == "-fgpu-rdc" || *flag == "-fapprox-func")
      command.forNvcc.emplace_back(*flag == "-fgpu-rdc" ? "-rdc=true" : "--use_fast_math");
    else if (const StringRef year = StringRef(*flag).split("++").second;
             flag->starts_with("-std=") && llvm::is_contained({"11", "14", "17", "20"}, year))
      standard = year;
  command.forNvcc.push_back("-std=c++" + standard);
  return command;
}

llvm::Expected<std::string> compileToPtx(const ToolkitProgram &nvcc, const NvccCommand &command) {
  std::string unit;
  for (const std::string &path :
       llvm::concat<const std::string>(command.forcedIncludes, llvm::ArrayRef(command.file))) {
    if (path.find_first_of("\"\n\r") != std::string::npos)
      return failure("a path with a quote or a line break cannot be included");
    unit += "#include \"" + path + "\"\n";
  }
  const ScratchFolder folder;
  const std::string flags = asResponseFile(command.forPreprocessor);
  std::vector<std::string> words = {
      nvcc.path,          "-ptx", "-lineinfo",        "-w", "-Xcompiler", "@" + folder / "flags",
      folder / "unit.cu", "-o",   folder / "unit.ptx"};
  llvm::append_range(words, command.forNvcc);
  return folder.run(words, {{folder / "unit.cu", unit}, {folder / "flags", flags}},
                    folder / "unit.ptx");
}

llvm::Expected<std::string> assemble(const ToolkitProgram &ptxas, StringRef ptx, StringRef target,
                                     const CompilerFlags &flags, const Gpu &gpu) {
  const std::string own = fmt::format("sm_{}", gpu.computeCapability);
  std::vector<std::string> words = {
      ptxas.path, "-lineinfo",
      "-arch=" + (target == own + "a" || target == own + "f" ? target.str() : own)};
  if (flags.maxRegisters)
    words.push_back(fmt::format("-maxrregcount={}", *flags.maxRegisters));
  if (llvm::is_contained(flags.forClang, "-fgpu-rdc"))
    words.emplace_back("-c");
  if (llvm::is_contained(flags.floatOptions, "-fmad=false"))
    words.emplace_back("-fmad=false");

  const std::optional<DiskCache> cache = DiskCache::open();
  const std::string key = "cubin " + ptxas.stamp + save(words) + save(digestOf(ptx.str()));
  if (std::optional<std::string> known = cached<std::string>(cache, key))
    return *std::move(known);
  const ScratchFolder folder;
  words.insert(words.end(), {folder / "module.ptx", "-o", folder / "module.cubin"});
  llvm::Expected<std::string> cubin =
      folder.run(words, {{folder / "module.ptx", ptx}}, folder / "module.cubin");
  if (cubin && cache)
    cache->store(key, save(*cubin));
  return cubin;
}

} // namespace warplint
