#include "analyzer/frontend/command/CompilerFlags.h"

#include "analyzer/support/Failure.h"
#include "analyzer/support/source/SourceText.h"
#include "analyzer/support/source/TextFile.h"
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/xxhash.h>

namespace warplint {
namespace {

using llvm::StringRef;

enum class Use : uint8_t {
  Macro,
  Folders,
  Header,
  Standard,
  Architecture, // the last one counts
  Target,       // these add up
  Registers,
  DefaultStream,
  HostFlags,
  AssemblerFlags,
  OptionsFiles,
  Language,
  Toolkit,
  Relocatable,
  Limit,
  HostCompiler,
  FloatOption,
  Output,
  Drop
};

struct FlagWithValue {
  StringRef name;
  Use use = Use::Drop;
  StringRef forClang = {};
};

// A flag must be listed if it takes a value, or the value would be read as a flag: `-Xptxas -O3`.
// clang-format off
constexpr std::array FlagsWithValues = std::to_array<FlagWithValue>({
    {"-I", Use::Folders, "-I"},             {"--include-path", Use::Folders, "-I"},
    {"-isystem", Use::Folders, "-isystem"}, {"--system-include", Use::Folders, "-isystem"},
    {"-iquote", Use::Folders, "-iquote"},   {"-idirafter", Use::Folders, "-idirafter"},
    {"-D", Use::Macro, "-D"},               {"--define-macro", Use::Macro, "-D"},
    {"-U", Use::Macro, "-U"},               {"--undefine-macro", Use::Macro, "-U"},
    {"-include", Use::Header, "-include"},  {"--pre-include", Use::Header, "-include"},
    {"-std", Use::Standard},                {"--std", Use::Standard},
    {"-arch", Use::Architecture},           {"--gpu-architecture", Use::Architecture},
    {"-code", Use::Target},                 {"--gpu-code", Use::Target},
    {"-gencode", Use::Target},              {"--generate-code", Use::Target},
    {"--cuda-gpu-arch", Use::Target},       {"--offload-arch", Use::Target},
    {"-maxrregcount", Use::Registers},      {"--maxrregcount", Use::Registers},
    {"-default-stream", Use::DefaultStream}, {"--default-stream", Use::DefaultStream},
    {"-Xcompiler", Use::HostFlags},         {"--compiler-options", Use::HostFlags},
    {"-Xptxas", Use::AssemblerFlags},       {"--ptxas-options", Use::AssemblerFlags},
    {"-Xcuda-ptxas", Use::AssemblerFlags},  {"--cuda-path", Use::Toolkit},
    {"-optf", Use::OptionsFiles},           {"--options-file", Use::OptionsFiles},
    {"-x", Use::Language},                  {"--x", Use::Language},
    {"-rdc", Use::Relocatable},             {"--relocatable-device-code", Use::Relocatable},
    {"-ccbin", Use::HostCompiler},          {"--compiler-bindir", Use::HostCompiler},
    {"-ftemplate-depth", Use::Limit},       {"--ftemplate-depth", Use::Limit},
    {"-fconstexpr-depth", Use::Limit},      {"-fconstexpr-steps", Use::Limit},
    {"-o", Use::Output},                    {"--output-file", Use::Output},
    {"-fmad", Use::FloatOption},            {"--fmad", Use::FloatOption},
    {"-ftz", Use::FloatOption},             {"--ftz", Use::FloatOption},
    {"-prec-div", Use::FloatOption},        {"--prec-div", Use::FloatOption},
    {"-prec-sqrt", Use::FloatOption},       {"--prec-sqrt", Use::FloatOption},
    {"-Xlinker"}, {"--linker-options"}, {"-Xnvlink"}, {"--nvlink-options"}, {"-Xarchive"},
    {"--archive-options"}, {"-Xfatbin"}, {"-Xcudafe"}, {"-Xcicc"}, {"-Xclang"}, {"-mllvm"},
    {"-odir"}, {"--output-directory"}, {"-keep-dir"}, {"--keep-dir"},
    {"-MF"}, {"-MT"}, {"-MQ"}, {"--dependency-output"}, {"--dependency-target-name"},
    {"-isysroot"}, {"-target"}, {"-L"}, {"-l"}, {"-t"},
    {"--threads"}, {"-cudart"}, {"--cudart"}, {"-diag-suppress"}, {"--diag-suppress"},
});
// clang-format on

// Flags that nvcc turns into macros, as `nvcc --dryrun` shows, and Clang's own that change what
// parses.
std::vector<std::string> translateSwitch(StringRef flag) {
  const auto isAny = [&](std::initializer_list<StringRef> names) {
    return llvm::is_contained(names, flag);
  };
  if (isAny({"-dc", "--device-c", "-fgpu-rdc", "-dlto", "--dlink-time-opt"}))
    return {"-fgpu-rdc", "-D__CUDACC_RDC__"};
  if (isAny({"-G", "--device-debug"}))
    return {"-D__CUDACC_DEBUG__"};
  if (isAny({"-ewp", "--extensible-whole-program"}))
    return {"-D__CUDACC_EWP__"};
  if (isAny({"-use_fast_math", "--use_fast_math", "-ffast-math"}))
    return {"-fapprox-func"};
  if (flag.split('=').first == "-fopenmp")
    return {"-fopenmp", "-U_OPENMP", "-D_OPENMP=201511"}; // OpenMP 4.5, as GCC has it
  if (flag.ends_with("-extended-lambda"))
    return {"-D__CUDACC_EXTENDED_LAMBDA__"};
  if (flag.ends_with("-expt-relaxed-constexpr"))
    return {"-D__CUDACC_RELAXED_CONSTEXPR__"};
  return isAny({"-funsigned-char", "-fms-extensions"}) ? std::vector{flag.str()}
                                                       : std::vector<std::string>();
}

// "90a" for each of sm_90a and compute_90a, in their order.
std::vector<StringRef> architecturesIn(StringRef text) {
  std::vector<StringRef> found;
  for (const StringRef part : llvm::drop_begin(llvm::split(text, '_')))
    if (const StringRef name = part.take_while(llvm::isAlnum);
        !name.empty() && llvm::isDigit(name[0]))
      found.push_back(name);
  return found;
}

unsigned numberOf(StringRef architecture) {
  unsigned number = 0;
  return architecture.consumeInteger(10, number) ? 0 : number;
}

// `arch=compute_80,code=[sm_80,sm_86,compute_80]` names the virtual architecture, and then the
// images. One name alone, as in -arch=sm_80, gives its PTX and, if it is a real one, its code.
void noteTargets(StringRef text, CompilerFlags &result) {
  const std::vector<StringRef> names = architecturesIn(text);
  for (const StringRef name : llvm::drop_begin(names, names.size() > 1 ? 1 : 0)) {
    const bool isReal = text.take_front(name.begin() - text.begin()).ends_with("sm_");
    result.targets.insert({names[0].str(), isReal ? name.str() : ""});
  }
  if (names.size() == 1)
    result.targets.insert({names[0].str()});
}

// Code runs on the later GPUs of its major version, and PTX on all later ones. With `f` either
// stays within the family, and with `a` on that very architecture.
bool runsOn(const Target &target, unsigned computeCapability) {
  const StringRef name =
      target.realArchitecture.empty() ? target.virtualArchitecture : target.realArchitecture;
  const unsigned number = numberOf(name);
  const bool isSameMajor = number / 10 == computeCapability / 10;
  if (name.ends_with("a"))
    return number == computeCapability;
  return number <= computeCapability &&
         (isSameMajor || (target.realArchitecture.empty() && !name.ends_with("f")));
}

bool namesClang(StringRef path) { return llvm::sys::path::filename(path).contains("clang"); }

// nvcc_wrapper escapes the commas that it passes on.
bool takesCommasAsTheyAre(StringRef compiler) {
  const StringRef name = llvm::sys::path::filename(compiler);
  return name == "cc" || llvm::any_of(std::array{"clang", "gcc", "g++", "c++", "nvcc_wrapper"},
                                      [&](const char *part) { return name.contains(part); });
}

bool areClangs(llvm::ArrayRef<std::string> flags) {
  return llvm::any_of(flags, [](StringRef flag) {
    return flag.starts_with("--cuda-gpu-arch") || flag.starts_with("--offload-arch");
  });
}

void readAssemblerFlags(const std::vector<std::string> &words, CompilerFlags &result) {
  if (words.empty())
    return;
  for (const auto [word, value] : llvm::zip(words, llvm::drop_begin(words)))
    if (llvm::is_contained({"-dlcm", "--def-load-cache", "-flcm", "--force-load-cache"}, word))
      result.loadHint = value == "cg" || value == "cv" ? CacheHint::L2Only
                        : value == "ca"                ? CacheHint::ThroughL1
                                                       : CacheHint::Streaming;
    else if (word.ends_with("-maxrregcount") && numberOf(value) > 0)
      result.maxRegisters = numberOf(value);
  result.reportsResources |=
      llvm::is_contained(words, "-v") || llvm::is_contained(words, "--verbose");
}

// nvcc takes lists with commas. Those in quotes or after a backslash do not count, and for Clang's
// sake nor do those in brackets. `<<` and `->` are no brackets.
std::vector<std::string> splitList(StringRef text, StringRef separators = ",") {
  const bool hasAngles = text.count('<') == text.count('>') && !text.contains("<<");
  const StringRef opening = hasAngles ? "([{<" : "([{";
  const StringRef closing = hasAngles ? ")]}>" : ")]}";
  std::vector<std::string> items(1);
  int depth = 0;
  bool isQuoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    at += text.substr(at).starts_with("\\,") ? 1 : 0;
    const bool isEscaped = at > 0 && text[at - 1] == '\\';
    isQuoted = isQuoted != (text[at] == '"');
    depth += (opening.contains(text[at]) ? 1 : 0) - (closing.contains(text[at]) ? 1 : 0);
    if (separators.contains(text[at]) && depth <= 0 && !isQuoted && !isEscaped)
      items.emplace_back();
    else
      items.back() += text[at];
  }
  std::erase(items, "");
  return items;
}

class Reader {
public:
  Reader(std::string directory, StringRef compiler)
      : directory(std::move(directory)), splitsAtCommas(!takesCommasAsTheyAre(compiler)) {
    result.isHostCompilerClang = namesClang(compiler);
  }

  llvm::Error read(llvm::ArrayRef<std::string> flags) {
    for (size_t index = 0; index < flags.size(); ++index) {
      const StringRef flag = flags[index];
      const auto *known = llvm::find_if(FlagsWithValues, [&](const FlagWithValue &entry) {
        const bool mayJoin = entry.name.size() == 2
                                 ? !entry.forClang.empty() || entry.use == Use::Language
                                 : entry.name == "-isystem";
        return flag.split('=').first == entry.name || (mayJoin && flag.starts_with(entry.name));
      });
      if (known == FlagsWithValues.end()) {
        if (llvm::Error error = readSwitch(flag))
          return error;
        continue;
      }
      StringRef value = flag.drop_front(known->name.size());
      if (value.empty() && index + 1 == flags.size())
        return failure("the compiler flag '{}' needs a value", flag.str());
      if (value.empty())
        value = flags[++index];
      else
        value.consume_front("=");
      if (llvm::Error error = readValue(*known, value))
        return error;
    }
    return llvm::Error::success();
  }

  CompilerFlags finish() {
    readAssemblerFlags(assemblerFlags, result);
    noteTargets(architecture + "," + code, result);
    result.wantsNativeArchitecture = architecture == "native";
    return std::move(result);
  }

private:
  llvm::Error readSwitch(StringRef flag) {
    if (flag.consume_front("@"))
      return readFile(flag.str());
    result.compiles &= !llvm::is_contained({"-E", "--preprocess", "-M", "--generate-dependencies",
                                            "-MM", "--generate-nonsystem-dependencies", "-dryrun",
                                            "--dryrun", "-###", "--version"},
                                           flag);
    result.reportsResources |= flag == "-res-usage" || flag == "--resource-usage";
    result.arePointersRestrict |= flag == "-restrict" || flag == "--restrict";
    llvm::append_range(result.forClang, translateSwitch(flag));
    if (!flag.starts_with("-"))
      result.inputs.push_back(flag.str());
    return llvm::Error::success();
  }

  llvm::Error readFile(const std::string &name) {
    constexpr unsigned MostFiles = 64;
    const std::string path = shortPath(name, directory);
    if (++filesRead > MostFiles)
      return failure("the options file '{}' includes itself", path);
    const auto file = readTextFile(path);
    if (!file)
      return failure("cannot read the options file '{}': {}", path, file.getError().message());
    result.readFrom[canonicalPath(path)] = llvm::xxh3_64bits(*file);
    return read(splitAsShell(*file));
  }

  std::vector<std::string> itemsOf(StringRef value) const {
    return splitsAtCommas ? splitList(value) : std::vector{value.str()};
  }

  void addFolder(StringRef flag, const std::string &name) {
    const std::string folder = shortPath(name, directory);
    // A toolkit's headers are added by us, and those of two toolkits must not mix.
    if (llvm::sys::fs::exists(folder + "/crt/host_defines.h")) {
      result.toolkitHints.push_back(folder + "/..");
      return;
    }
    result.includeDirectories.push_back(folder);
    result.forClang.insert(result.forClang.end(), {flag.str(), folder});
  }

  llvm::Error readValue(const FlagWithValue &flag, StringRef value) {
    switch (flag.use) {
    case Use::Macro:
      for (const std::string &macro : itemsOf(value))
        result.forClang.insert(result.forClang.end(), {flag.forClang.str(), macro});
      break;
    case Use::Folders:
      for (const std::string &folder : llvm::sys::fs::exists(shortPath(value.str(), directory))
                                           ? std::vector{value.str()}
                                           : itemsOf(value))
        addFolder(flag.forClang, folder);
      break;
    case Use::Header:
      for (const std::string &header : itemsOf(value)) {
        const std::string path = shortPath(header, directory);
        result.forClang.insert(result.forClang.end(),
                               {"-include", llvm::sys::fs::exists(path) ? path : header});
      }
      break;
    case Use::Standard: result.forClang.push_back("-std=" + value.str()); break;
    case Use::Architecture: architecture = value; break;
    case Use::Target:
      if (flag.name == "-code" || flag.name == "--gpu-code")
        code += "," + value.str();
      else
        noteTargets(value, result);
      break;
    case Use::Registers:
      assemblerFlags.insert(assemblerFlags.end(), {"-maxrregcount", value.str()});
      break;
    case Use::DefaultStream:
      if (value == "per-thread")
        result.forClang.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
      break;
    case Use::AssemblerFlags: llvm::append_range(assemblerFlags, splitList(value, ", =")); break;
    case Use::Language: result.isCuda = value == "cu" || value == "cuda"; break;
    case Use::Toolkit: result.toolkitHints.push_back(shortPath(value.str(), directory)); break;
    case Use::Relocatable: return readSwitch(value == "true" ? "-dc" : "-");
    case Use::Limit:
      result.forClang.push_back("-" + flag.name.ltrim('-').str() + "=" + value.str());
      break;
    case Use::HostCompiler: result.isHostCompilerClang = namesClang(value); break;
    case Use::FloatOption:
      if (value == "true" || value == "false")
        result.floatOptions.push_back("-" + flag.name.ltrim('-').str() + "=" + value.str());
      break;
    case Use::Output: result.output = shortPath(value.str(), directory); break;
    case Use::HostFlags: return readHostFlags(value);
    case Use::OptionsFiles:
      for (const std::string &file : splitList(value))
        if (llvm::Error error = readFile(file))
          return error;
      break;
    case Use::Drop: break;
    }
    return llvm::Error::success();
  }

  // A host flag and its value may come in two -Xcompiler, and quotes may be left from a shell.
  llvm::Error readHostFlags(StringRef value) {
    for (const std::string &word : splitList(value, ", "))
      hostFlags.push_back(word.starts_with('"') || word.starts_with('\'')
                              ? StringRef(word).trim("\"'").str()
                              : word);
    if (!hostFlags.empty() && llvm::any_of(FlagsWithValues, [&](const FlagWithValue &entry) {
          return entry.name == hostFlags.back();
        }))
      return llvm::Error::success();
    const llvm::SaveAndRestore keepsInputs(result.inputs);
    const llvm::SaveAndRestore splitAlready(splitsAtCommas, false);
    return read(std::exchange(hostFlags, {}));
  }

  CompilerFlags result;
  std::string directory;
  bool splitsAtCommas; // as only nvcc does
  std::string architecture;
  std::string code;
  std::vector<std::string> assemblerFlags; // a flag and its value may come in two -Xptxas
  std::vector<std::string> hostFlags;
  unsigned filesRead = 0;
};

} // namespace

std::vector<std::string> splitAsShell(StringRef text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

llvm::Expected<CompilerFlags> readCompilerFlags(llvm::ArrayRef<std::string> flags,
                                                const std::string &directory, StringRef compiler) {
  Reader reader(directory, compiler.empty() && areClangs(flags) ? "clang" : compiler);
  if (llvm::Error error = reader.read(flags))
    return error;
  return reader.finish();
}

void CompilerFlags::append(const CompilerFlags &later) {
  llvm::append_range(forClang, later.forClang);
  llvm::append_range(lateMacros, later.lateMacros);
  llvm::append_range(includeDirectories, later.includeDirectories);
  llvm::append_range(toolkitHints, later.toolkitHints);
  llvm::append_range(floatOptions, later.floatOptions);
  isCuda |= later.isCuda;
  arePointersRestrict |= later.arePointersRestrict;
  maxRegisters = later.maxRegisters ? later.maxRegisters : maxRegisters;
  loadHint = later.loadHint != CacheHint::None ? later.loadHint : loadHint;
  wantsNativeArchitecture |= later.wantsNativeArchitecture;
  isHostCompilerClang |= later.isHostCompilerClang;
  readFrom.insert(later.readFrom.begin(), later.readFrom.end());
  targets = later.targets.empty() ? targets : later.targets;
}

std::optional<std::string> CompilerFlags::architecture() const {
  unsigned newest = 0;
  for (const Target &target : targets)
    newest =
        std::max({newest, numberOf(target.virtualArchitecture), numberOf(target.realArchitecture)});
  return targets.empty() ? std::nullopt : std::optional("sm_" + std::to_string(newest));
}

// The driver takes code before PTX, and then the newest and most specific.
std::optional<std::string> CompilerFlags::virtualArchitectureFor(unsigned computeCapability) const {
  std::vector<Target> fitting;
  llvm::copy_if(targets, std::back_inserter(fitting),
                [&](const Target &target) { return runsOn(target, computeCapability); });
  if (fitting.empty())
    return std::nullopt;
  const auto rank = [](const Target &target) {
    const StringRef name = target.virtualArchitecture;
    return std::tuple(numberOf(target.realArchitecture), numberOf(name), name.ends_with("a"),
                      name.ends_with("f"));
  };
  return std::ranges::max(fitting, {}, rank).virtualArchitecture;
}

bool CompilerFlags::meansSameAs(const CompilerFlags &other) const {
  const auto meaning = [](const CompilerFlags &flags) {
    return std::tie(flags.forClang, flags.loadHint, flags.targets, flags.isHostCompilerClang,
                    flags.maxRegisters, flags.arePointersRestrict);
  };
  return meaning(*this) == meaning(other);
}

} // namespace warplint
