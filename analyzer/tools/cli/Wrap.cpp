// warplint wrap: a compiler launcher. The analysis runs while the compiler does.
#include "analyzer/frontend/command/Compilation.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/source/TextFile.h"
#include "analyzer/tools/cli/Batch.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace warplint {
namespace {

std::vector<std::string> argumentsOf(llvm::ArrayRef<std::string> command) {
  const auto fromEnvironment = [&](const char *name) {
    const std::string text = llvm::sys::path::stem(command[0]) == "nvcc"
                                 ? llvm::sys::Process::GetEnv(name).value_or("")
                                 : "";
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(text, words);
    return std::vector<std::string>(words.begin(), words.end());
  };
  std::vector<std::string> arguments = fromEnvironment("NVCC_PREPEND_FLAGS");
  llvm::append_range(arguments, command.drop_front());
  llvm::append_range(arguments, fromEnvironment("NVCC_APPEND_FLAGS"));
  return arguments;
}

// Empty for a link, a preprocessing run or a probe. Flags that we cannot read are the compiler's to
// refuse.
CompilerFlags whatIsCompiled(llvm::ArrayRef<std::string> arguments, bool isAllCuda) {
  CompilerFlags flags =
      llvm::expectedToOptional(readCompilerFlags(arguments)).value_or(CompilerFlags());
  std::erase_if(flags.inputs, [&](const std::string &file) {
    const auto isNamed = [&](const char *ending) { return file.ends_with(ending); };
    return !flags.compiles || isProbe(file) ||
           !(isCudaSource(file) ||
             ((flags.isCuda || isAllCuda) &&
              llvm::any_of(std::array{".c", ".cc", ".cpp", ".cxx", ".cuh"}, isNamed)));
  });
  return flags;
}

// Of several sources, only a program that is linked from them has the code of all.
std::string outputOf(const CompilerFlags &flags, llvm::ArrayRef<std::string> arguments) {
  if (!flags.output.empty())
    return flags.output;
  const bool links = llvm::none_of(arguments, [](llvm::StringRef word) {
    return llvm::is_contained({"-c", "--compile", "-dc", "--device-c", "-ptx", "--ptx", "-cubin",
                               "--cubin", "-fatbin", "--fatbin", "-S"},
                              word);
  });
  return links                      ? "a.out"
         : flags.inputs.size() == 1 ? llvm::sys::path::stem(flags.inputs[0]).str() + ".o"
                                    : "";
}

// Returns whether the user has asked that what was found, or what went wrong, fail the build.
bool printFindingsOf(llvm::Expected<Batch> batch, const Invocation &call) {
  const CommandLine &line = call.line;
  llvm::Expected<Totals> totals = batch ? totalsBeyondBaselines(*batch) : batch.takeError();
  const bool failureIsError = line.isStrict || !line.request.warningsAsErrors.empty();
  const auto printFailure = [&](const std::string &why) {
    Terminal(call.errors)
        .print(fmt::format("warplint: {}: {}", failureIsError ? "error" : "note", why));
  };
  if (!totals) {
    printFailure("not checked: " + llvm::toString(totals.takeError()));
    return failureIsError;
  }
  printFindings(*totals, line.remarks, call.errors);
  const auto failed = llvm::find_if(
      batch->result, [](const FileResult &file) { return !file.leftOut.errors.empty(); });
  if (line.isStrict && totals->hasGaps())
    printProblems(batch->result, *totals, call.errors);
  else if (failed != batch->result.end())
    printFailure(fmt::format("{} is not fully checked: {}", failed->file, failed->reason()));
  return (failureIsError && totals->errors > 0) || (line.isStrict && totals->hasGaps()) ||
         std::ranges::count(totals->findings, Severity::Error, &Diagnostic::severity) > 0;
}

} // namespace

llvm::Expected<int> runWrap(Invocation &call) {
  Request &request = call.line.request;
  const std::vector<std::string> command =
      request.compilerFlags.value_or(std::vector<std::string>());
  if (command.empty())
    return failure("`wrap` needs a compiler's command, as in `warplint wrap nvcc -c a.cu`");
  const llvm::ArrayRef<std::string> compiler = withoutLaunchers(command);
  const std::vector<std::string> arguments = argumentsOf(compiler);
  const CompilerFlags flags = whatIsCompiled(arguments, compilesAllAsCuda(compiler));
  const bool waitsForPtxas = flags.reportsResources && !flags.inputs.empty();
  llvm::Expected<Compilation> compilation = Compilation::start(command, waitsForPtxas);
  if (!compilation)
    return compilation.takeError();
  if (flags.inputs.empty())
    return compilation->wait();

  request.files = flags.inputs;
  request.compiler = compiler[0];
  request.compilerFlags = arguments;
  Built &built = request.settings.scope.built;
  built.object = outputOf(flags, arguments);
  if (waitsForPtxas)
    built.ptxasReport = compilation->relayErrors(call.errors);
  built.compiler = compilation->watch();
  llvm::Expected<Batch> batch = analyzeAll(call, Detail::Findings);
  if (const int status = compilation->wait(); status != 0) {
    llvm::consumeError(batch.takeError());
    return status;
  }
  return printFindingsOf(std::move(batch), call) ? Warnings : Clean;
}

} // namespace warplint
