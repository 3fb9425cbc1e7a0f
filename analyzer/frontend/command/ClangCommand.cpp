#include "analyzer/frontend/command/ClangCommand.h"

#include "analyzer/support/Installation.h"

#include <clang/Basic/OffloadArch.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/TargetParser/Triple.h>

namespace warplint {

namespace {

// The newest that Clang knows and that is no newer than the GPU. Its oldest is Fermi.
std::string architectureForClang(const Gpu &gpu) {
  for (unsigned number = gpu.computeCapability; number > 20; --number)
    if (std::string name = "sm_" + std::to_string(number);
        clang::IsNVIDIAOffloadArch(clang::StringToOffloadArch(name)))
      return name;
  return "sm_20";
}

// 90 for "90a".
int numberOf(llvm::StringRef architecture) {
  int number = 0;
  return architecture.consumeInteger(10, number) ? 0 : number;
}

// The macros that tell device code its target, as `nvcc --dryrun` shows them. A GPU that could load
// none of the flags' images gets its own.
std::vector<std::string> architectureMacros(const CompilerFlags &flags, const Gpu &gpu, Side side) {
  const std::optional<std::string> loaded = flags.virtualArchitectureFor(gpu.computeCapability);
  const std::string target = loaded.value_or(std::to_string(gpu.computeCapability));
  const std::string number = llvm::StringRef(target).take_while(llvm::isDigit).str();
  std::set<int> numbers = {numberOf(target)};
  for (const Target &image : loaded ? flags.targets : std::set<Target>())
    numbers.insert(numberOf(image.virtualArchitecture));
  const auto asMacroValue = [](int architecture) { return std::to_string(10 * architecture); };
  std::vector<std::string> macros = {"-D__CUDA_ARCH_LIST__=" +
                                     llvm::join(llvm::map_range(numbers, asMacroValue), ",")};
  if (side != Side::Device)
    return macros;
  macros.insert(macros.end(), {"-U__CUDA_ARCH__", "-D__CUDA_ARCH__=" + number + "0"});
  if (target != number)
    macros.push_back("-D__CUDA_ARCH_FAMILY_SPECIFIC__=" + number + "0");
  if (target.ends_with("a"))
    macros.insert(macros.end(), {"-D__CUDA_ARCH_SPECIFIC__=" + number + "0",
                                 "-D__CUDA_ARCH_FEAT_SM" + number + "_ALL"});
  return macros;
}

// One set of flags may be given for files of several languages.
bool suits(const std::string &flag, Side side) {
  if (flag.starts_with("-std="))
    return (flag.find("++") == std::string::npos) == (side == Side::PlainC);
  return flag != (side == Side::Device ? "-fopenmp" : "-fgpu-rdc");
}

// Where Clang's own headers are, and those of the C and C++ libraries.
std::vector<std::string> standardHeaders() {
#ifdef WARPLINT_CLANG_RESOURCE_DIR
  return {"-resource-dir", WARPLINT_CLANG_RESOURCE_DIR};
#else
  // The portable program brings all three. Other libraries are still the system's.
  const std::filesystem::path own = ownLibraryFolder() / "include";
  const std::string multiarch = llvm::Triple(LLVM_HOST_TRIPLE).getArchName().str() + "-linux-gnu";
  return {
      "-resource-dir",     own / "clang",        "--sysroot",         own,
      "-stdlib++-isystem", own / "c++",          "-stdlib++-isystem", own / "c++/backward",
      "-idirafter",        "/usr/local/include", "-idirafter",        "/usr/include/" + multiarch,
      "-idirafter",        "/usr/include"};
#endif
}

} // namespace

bool ClangCommand::isHostCompilerClang() const {
  return llvm::is_contained(options, std::string("-D") + ClangHostMacro);
}

ClangCommand clangCommand(const std::string &file, const CompilerFlags &flags,
                          const Toolkit &toolkit, const Gpu &gpu, Side side) {
  const std::string builtIn(BuiltInHeaderRoot);
  std::vector<std::string> command;
  const auto add = [&](std::initializer_list<std::string> words) {
    command.insert(command.end(), words);
  };
  const bool isCuda = side == Side::Device || side == Side::Host;
  add({"clang++", "-fsyntax-only"});
  llvm::append_range(command, standardHeaders());
  if (side == Side::PlainC)
    add({"-x", "c", "-Wno-implicit-function-declaration", "-Wno-implicit-int",
         "-Wno-int-conversion", "-Wno-incompatible-pointer-types"});
  else
    add({"-x", isCuda ? "cuda" : "c++", "-std=gnu++17"});
  if (isCuda) {
    add({side == Side::Device ? "--cuda-device-only" : "--cuda-host-only",
         "--cuda-gpu-arch=" + architectureForClang(gpu), "--cuda-feature=+ptx88"});
    llvm::append_range(command, architectureMacros(flags, gpu, side));
    // The driver's own search for a toolkit is off: it wants ptxas and libdevice, and we need
    // neither.
    add({"-nocudainc", "-nocudalib", "--no-cuda-version-check", "--cuda-path=" + builtIn});
    // Without a version, Clang would look for the launch function of CUDA 9.1.
    add({"-Xclang", "-target-sdk-version=12.9"});
  }
  // nvcc does not use types to tell pointers apart. Host code is interpreted as it is written.
  add({side == Side::Device ? "-O3" : "-O0", "-fno-strict-aliasing"});
  // nvcc only warns of a missing return or an unset argument, and keeps the code around them.
  add({"-fno-strict-return", "-Xclang", "-no-enable-noundef-analysis"});
  add({"-w", "-ferror-limit=0", "-fno-spell-checking", "-fno-caret-diagnostics"});
  // Errors to Clang that nvcc lets pass.
  add({"-Wno-c++11-narrowing", "-Wno-register", "-Wno-reserved-user-defined-literal"});
  if (side == Side::Device)
    add({"-fgpu-rdc"}); // for launches from device code
  if (flags.isHostCompilerClang)
    add({std::string("-D") + ClangHostMacro});
  if (toolkit.includeDirectory)
    add({"-DWARPLINT_HAS_TOOLKIT"});
  std::vector<std::string> forcedIncludes;
  for (auto flag = flags.forClang.begin(); flag != flags.forClang.end(); ++flag)
    if (*flag == "-include")
      forcedIncludes.push_back(*++flag);
    else if (suits(*flag, side))
      command.push_back(*flag);
  const std::string headers = toolkit.includeDirectory.value_or(builtIn + "/cuda");
  add({"-isystem", headers, "-isystem", headers + "/cccl", "-idirafter", builtIn + "/fallback"});
  return {side,
          isCuda ? "nvcc/prefix.h" : "host/prefix.h",
          command,
          forcedIncludes,
          flags.includeDirectories,
          file.starts_with('-') ? "./" + file : file,
          false,
          flags.lateMacros};
}

} // namespace warplint
