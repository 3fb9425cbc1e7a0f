#include "analyzer/tools/cli/CommandLine.h"

#include "analyzer/recording/DataFolder.h"
#include "analyzer/support/Dump.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/source/TextFile.h"
#include "analyzer/tools/cli/Commands.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Option/Option.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/Threading.h>

namespace warplint {
namespace {

using namespace llvm::opt;
using llvm::Error;
using llvm::StringRef;

enum OptionId : uint8_t {
  OPT_INVALID,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
};

#define OPTTABLE_STR_TABLE_CODE
#define OPTTABLE_PREFIXES_TABLE_CODE
#include "Options.inc"
#undef OPTTABLE_STR_TABLE_CODE
#undef OPTTABLE_PREFIXES_TABLE_CODE

constexpr auto Infos = std::to_array<OptTable::Info>({
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
});

struct Options : GenericOptTable {
  Options() : GenericOptTable(OptionStrTable, OptionPrefixesTable, Infos) {}
};

std::optional<std::string> valueOf(const InputArgList &options, OptionId id) {
  return options.hasArg(id) ? std::optional(options.getLastArgValue(id).str()) : std::nullopt;
}

Error readShape(const InputArgList &options, OptionId id, std::optional<Dim3> &shape) {
  const std::optional<std::string> text = valueOf(options, id);
  shape = text ? parseShape(*text) : shape;
  if (text && !shape)
    return failure("--{} needs one to three whole numbers, as in 32,8; got '{}'",
                   id == OPT_grid ? "grid" : "block", *text);
  return Error::success();
}

Error readLaunchOptions(const InputArgList &options, LaunchOptions &launch) {
  for (const std::string &assumption : options.getAllArgValues(OPT_assume)) {
    const auto [name, text] = StringRef(assumption).rsplit('=');
    // A report prints these as it prints any other assumption.
    if (const std::optional<Dim3> shape = parseShape(text);
        shape && (name.trim() == "grid" || name.trim() == "block") && text.contains(',')) {
      (name.trim() == "grid" ? launch.grid : launch.block) = shape;
      continue;
    }
    if (Error error = addGiven(launch.given, name.trim(), text)) {
      const std::string why = llvm::toString(std::move(error));
      return name.trim().ends_with("]") && !text.empty()
                 ? failure("cannot read --assume '{}': {}", assumption, why)
                 : failure("--assume needs NAME=NUMBER, as in n=4096; got '{}'", assumption);
    }
  }
  if (Error error = readShape(options, OPT_grid, launch.grid))
    return error;
  return readShape(options, OPT_block, launch.block);
}

Error readNumbers(const InputArgList &options, CommandLine &line) {
  line.jobs = llvm::hardware_concurrency().compute_thread_count();
  if (const auto text = valueOf(options, OPT_jobs);
      text && (!llvm::to_integer(*text, line.jobs, 10) || line.jobs == 0))
    return failure("-j needs a number from 1; got '{}'", *text);
  if (const auto text = valueOf(options, OPT_timeout);
      text && !llvm::to_integer(*text, line.timeoutSeconds, 10))
    return failure("--timeout needs a whole number of seconds; got '{}'", *text);
  if (const auto text = valueOf(options, OPT_execution_budget)) {
    uint32_t millions = 0;
    if (!llvm::to_integer(*text, millions, 10))
      return failure("--execution-budget needs a whole number of millions; got '{}'", *text);
    line.request.settings.scope.executionBudget = millions * uint64_t{1'000'000};
  }
  if (const auto text = valueOf(options, OPT_threshold);
      text && (!llvm::to_float(StringRef(*text).rtrim('%'), line.thresholdPercent) ||
               std::isnan(line.thresholdPercent) || line.thresholdPercent < 0))
    return failure("--threshold needs a percentage, as in 5; got '{}'", *text);
  if (const auto text = valueOf(options, OPT_data_limit);
      text && (!llvm::to_integer(*text, line.dataLimitMebibytes, 10) ||
               line.dataLimitMebibytes > MostDataBytes / MiB))
    return failure("--data-limit needs a whole number of MiB, up to {}; got '{}'",
                   MostDataBytes / MiB, *text);
  if (const auto text = valueOf(options, OPT_top);
      text && (!llvm::to_integer(*text, line.mostChanges.emplace(), 10) || line.mostChanges == 0 ||
               line.mostChanges > UINT32_MAX))
    return failure("--top needs a number from 1; got '{}'", *text);
  Request &request = line.request;
  const auto [shard, shards] = options.getLastArgValue(OPT_shard, "1/1").split('/');
  if (shard.getAsInteger(10, request.shard) || shards.getAsInteger(10, request.shards) ||
      request.shard == 0 || request.shard > request.shards)
    return failure("--shard needs I/N with I from 1 to N, as in 2/4; got '{}'",
                   options.getLastArgValue(OPT_shard).str());
  --request.shard;
  return Error::success();
}

// Those that CUDA 12 builds for, the measured one first.
std::vector<std::string> currentGpus() {
  constexpr unsigned Maxwell = 50;
  std::vector<std::string> names;
  for (const Gpu &gpu : llvm::reverse(knownGpus()))
    if (gpu.computeCapability >= Maxwell)
      names.insert(gpu.standing == Standing::Measured ? names.begin() : names.end(), gpu.name);
  return names;
}

Error readDumpedSteps(const InputArgList &options) {
  dumpedSteps.reset();
  for (const std::string &name : options.getAllArgValues(OPT_dump_step)) {
    const size_t step = llvm::find(DumpStepNames, name) - DumpStepNames.begin();
    if (step == DumpStepNames.size())
      return failure("--dump takes {}; got '{}'", fmt::join(DumpStepNames, ", "), name);
    dumpedSteps.set(step);
  }
  return Error::success();
}

Error readRequest(const InputArgList &options, Request &request) {
  request.database = valueOf(options, OPT_database);
  request.config = valueOf(options, OPT_config);
  request.workload = valueOf(options, OPT_workload);
  if (const std::optional<std::string> words = valueOf(options, OPT_args))
    request.settings.scope.arguments = splitAsShell(*words);
  request.cudaPath = options.getLastArgValue(OPT_cuda_path);
  for (const std::string &list : options.getAllArgValues(OPT_gpu))
    for (const StringRef name : llvm::split(list, llvm::sys::fs::exists(list) ? '\0' : ','))
      llvm::append_range(request.gpus,
                         name.trim() == "all" ? currentGpus() : std::vector{name.trim().str()});
  request.checks = options.getAllArgValues(OPT_checks);
  request.warningsAsErrors = options.getAllArgValues(OPT_errors);
  if (options.hasArg(OPT_all_errors))
    request.warningsAsErrors.insert(request.warningsAsErrors.begin(), "*");
  request.settings.scope.kernels = options.getAllArgValues(OPT_kernel);
  request.settings.scope.keepsL2Warm = options.hasArg(OPT_warm_l2);
  request.settings.scope.usesNvcc = options.hasArg(OPT_nvcc);
  request.settings.execution.findsFixes =
      options.hasArg(OPT_offer_fixes, OPT_fix, OPT_unsafe_fixes, OPT_diff);
  request.settings.execution.comparesPaths = options.hasArg(OPT_paths);
  for (const std::string &text : options.getAllArgValues(OPT_call))
    if (Error error = parseCall(text).moveInto(request.settings.scope.calls.emplace_back()))
      return failure("cannot read --call '{}': {}", text, llvm::toString(std::move(error)));
  if (options.hasArg(OPT_call) && request.workload)
    return failure("both --call and --workload say what is launched; give one");
  return readLaunchOptions(options, request.settings.scope.launch);
}

// The operand `-` becomes a file in the working directory that is not on disk.
Error readPipedSource(CommandLine &line) {
  pipedFiles.clear();
  const auto operand = llvm::find(line.operands, "-");
  if (operand == line.operands.end())
    return Error::success();
  Scope &scope = line.request.settings.scope;
  if (scope.usesNvcc || line.fixing == Fixing::Safe || line.fixing == Fixing::All)
    return failure("{} needs a file, and not standard input", scope.usesNvcc ? "--nvcc" : "a fix");
  const auto input = llvm::MemoryBuffer::getSTDIN();
  if (!input)
    return failure("cannot read standard input: {}", input.getError().message());
  const std::string text = decodedText((*input)->getBuffer());
  const bool isPtx = llvm::Regex("^\\.version [0-9]", llvm::Regex::Newline).match(text);
  *operand = isPtx ? "<stdin>.ptx" : "<stdin>.cu";
  scope.edited = pipedFiles = {{canonicalPath(*operand), text}};
  return Error::success();
}

Error readCommand(const InputArgList &options, CommandLine &line) {
  std::vector<std::string> &operands = line.operands;
  line.command = findCommand(options.hasArg(OPT_help)      ? "help"
                             : options.hasArg(OPT_version) ? "version"
                             : operands.empty()            ? ""
                                                           : operands[0]);
  if (options.hasArg(OPT_help, OPT_version))
    return Error::success();
  if (line.command != nullptr)
    operands.erase(operands.begin());
  else if (!operands.empty() && llvm::all_of(operands[0], llvm::isAlpha) &&
           !llvm::sys::fs::exists(operands[0]))
    return failure("'{}' is neither a file nor a command; --help lists the commands", operands[0]);
  else
    line.command = findCommand("check");
  const Command &command = *line.command;
  if (const std::string ending = llvm::sys::path::extension(line.output).substr(1).lower();
      !options.hasArg(OPT_format) && llvm::is_contained(command.formats, ending))
    line.format = ending;
  if (!llvm::is_contained(command.formats, line.format))
    return failure("unknown format '{}'; `{}` takes {}", line.format, command.name,
                   fmt::join(command.formats, ", "));
  if (options.hasArg(OPT_dump_step) && command.name == "lsp")
    return failure("--dump would break the language server's protocol; use it with `report`");
  for (const auto &[group, name] : {std::pair{OPT_Fixes, "check"},
                                    {OPT_Overview, "summary"},
                                    {OPT_Compare, "compare"},
                                    {OPT_Sweep, "sweep"},
                                    {OPT_Diff, "diff"},
                                    {OPT_Record, "record"}})
    if (const Arg *option = options.getLastArg(group); option != nullptr && command.name != name)
      return failure("{} is an option of `{}`", option->getSpelling().rtrim('=').str(), name);
  return Error::success();
}

// Our words end at `--` or, after `wrap` and `record`, at the program's name.
size_t countOwnWords(const Options &table, llvm::ArrayRef<const char *> words) {
  const auto ours = words.take_until([](const char *word) { return StringRef(word) == "--"; });
  unsigned missingAt = 0;
  unsigned missingCount = 0;
  const InputArgList options = table.ParseArgs(ours, missingAt, missingCount);
  const auto operands = llvm::to_vector(options.filtered(OPT_INPUT));
  return operands.size() > 1 &&
                 llvm::is_contained({"wrap", "record"}, StringRef(operands[0]->getValue()))
             ? operands[1]->getIndex()
             : ours.size();
}

Error unknownOption(const Options &table, const std::string &word) {
  constexpr unsigned MostTypos = 2;
  if (std::string nearest; table.findNearest(word, nearest) <= MostTypos)
    return failure("unknown option '{}'; did you mean '{}'?", word, nearest);
  return failure("unknown option '{}'; compiler flags go after '--', and --help lists ours", word);
}

} // namespace

llvm::Expected<CommandLine> readCommandLine(llvm::ArrayRef<const char *> words) {
  const Options table;
  const auto ours = words.take_front(countOwnWords(table, words));
  unsigned missingAt = 0;
  unsigned missingCount = 0;
  const InputArgList options = table.ParseArgs(ours, missingAt, missingCount);
  if (missingCount > 0)
    return failure("option '{}' needs a value", ours[missingAt]);
  if (const Arg *unknown = options.getLastArg(OPT_UNKNOWN))
    return unknownOption(table, unknown->getAsString(options));

  CommandLine line{.operands = options.getAllArgValues(OPT_INPUT),
                   .format = options.getLastArgValue(OPT_format, "text").str(),
                   .output = options.getLastArgValue(OPT_output, "-").str(),
                   .isStrict = options.hasArg(OPT_strict),
                   .remarks = options.hasArg(OPT_remarks) ? Remarks::Shown : Remarks::Hidden,
                   .fixing = options.hasArg(OPT_diff)           ? Fixing::Diff
                             : options.hasArg(OPT_unsafe_fixes) ? Fixing::All
                             : options.hasArg(OPT_fix)          ? Fixing::Safe
                                                                : Fixing::None,
                   .baseline = valueOf(options, OPT_baseline),
                   .newBaseline = valueOf(options, OPT_write_baseline),
                   .printsCommand = options.hasArg(OPT_print_command),
                   .blocks = valueOf(options, OPT_blocks),
                   .variedValues = options.getAllArgValues(OPT_vary),
                   .variedMacros = options.getAllArgValues(OPT_vary_macro),
                   .variedTemplateArguments = options.getAllArgValues(OPT_vary_template)};
  if (ours.size() < words.size())
    line.request.compilerFlags.emplace(
        words.begin() + ours.size() + (StringRef(words[ours.size()]) == "--" ? 1 : 0), words.end());
  if (const Arg *option = options.getLastArg(
          OPT_database, OPT_gpu, OPT_grid, OPT_block, OPT_assume, OPT_args, OPT_call, OPT_workload,
          OPT_warm_l2, OPT_execution_budget, OPT_nvcc, OPT_shard, OPT_paths, OPT_fix,
          OPT_unsafe_fixes, OPT_diff, OPT_offer_fixes, OPT_dump_step))
    line.analysisOption = option->getSpelling().rtrim('=');
  if (Error error = readCommand(options, line))
    return error;
  if (Error error = readNumbers(options, line))
    return error;
  if (Error error = readDumpedSteps(options))
    return error;
  if (Error error = readRequest(options, line.request))
    return error;
  if (Error error = readPipedSource(line))
    return error;
  return line;
}

void printOptions(llvm::raw_ostream &out) {
  Options().printHelp(out, "warplint [COMMAND] [OPTION...] FILE... [-- COMPILER-FLAG...]",
                      "predicts the memory traffic of CUDA kernels from their source");
}

} // namespace warplint
