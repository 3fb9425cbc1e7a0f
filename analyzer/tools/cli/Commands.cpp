#include "analyzer/tools/cli/Commands.h"

#include "analyzer/driver/project/GpuFile.h"
#include "analyzer/output/Formats.h"
#include "analyzer/output/Table.h"
#include "analyzer/support/Dump.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/Figures.h"
#include "analyzer/support/Parallel.h"
#include "analyzer/support/source/TextFile.h"
#include "analyzer/tools/lsp/Server.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>

namespace warplint {
namespace {

const std::vector<Command> &allCommands();

llvm::Expected<int> printText(const Invocation &call, std::string_view text) {
  if (llvm::Error error = call.write([&](llvm::raw_ostream &out) { out << text; }))
    return error;
  return Clean;
}

llvm::Expected<int> listGpus(Invocation &call) {
  std::vector<Gpu> gpus;
  for (const std::string &name :
       llvm::concat<std::string>(call.line.operands, call.line.request.gpus))
    if (llvm::Error error = gpuNamed(name).moveInto(gpus.emplace_back()))
      return error;
  Table table("<<>>>");
  table.add({"gpu", "", "SMs", "L2", "GB/s", "standing"});
  for (const Gpu &gpu : gpus.empty() ? knownGpus() : gpus)
    table.add({gpu.name, fmt::format("sm_{}", gpu.computeCapability),
               std::to_string(gpu.multiprocessors), bytesText(static_cast<double>(gpu.l2Bytes)),
               groupedCount(gpu.dramBytesPerNanosecond), std::string(nameOf(gpu.standing))});
  return printText(call, table.text("", Terminal(call.out).width()));
}

llvm::Expected<int> listRules(Invocation &call) {
  std::string pages;
  for (const std::string &name : call.line.operands) {
    if (pageOfRule(name).empty())
      return failure("there is no rule '{}'; `warplint rules` lists them", name);
    pages += pageOfRule(name);
  }
  Table table("<");
  for (const Rule *rule : allRules())
    table.add({std::string(rule->name), std::string(rule->summary)});
  return printText(call, pages.empty() ? table.text("", Terminal(call.out).width()) : pages);
}

llvm::Expected<int> runServer(Invocation &call) {
  const CommandLine &line = call.line;
  if (!line.operands.empty())
    return failure("`lsp` takes no files; the editor opens them");
  return serve({line.request, line.remarks, line.baseline, line.jobs, line.timeoutSeconds},
               call.out);
}

llvm::Expected<int> printHelp(Invocation &call) {
  Table table("<");
  for (const Command &command : allCommands())
    table.add(
        {fmt::format("{} {}", command.name, command.operands),
         std::string(command.summary) +
             (command.formats.size() > 1 ? fmt::format(" [{}]", fmt::join(command.formats, ", "))
                                         : "")});
  std::string text;
  llvm::raw_string_ostream out(text);
  printOptions(out);
  out << "\nCOMMANDS:\n"
      << table.text("  ", Terminal(call.out).width()) << R"(
EXAMPLES:
  warplint transpose.cu -- -I include
  warplint summary -p build
  warplint summary csrc --call 'rms_norm(input=bf16[4096,8192], weight=bf16[8192], eps=1e-6)'
  warplint summary shard1.json shard2.json
  warplint -p build --format sarif -o warplint.sarif
  warplint report --kernel softmax --block 256 --assume n=4096 softmax.cu
  warplint report --gpu p100 --gpu h100 stencil.cu
  warplint explain transpose.cu:14
  warplint report --format html -o report.html -p build
  warplint compare profile.csv stencil.cu
  warplint sweep --kernel blur --blocks auto --vary n=1000,1024 blur.cu
  warplint wrap nvcc -O3 -c transpose.cu
  warplint record -o app.workload -- ./app input.txt

EXIT STATUS:
  0 no warnings; 1 warnings (check) or a regression (diff); 2 a wrong call, or a file or kernel that failed
)";
  Terminal(call.out).print(text);
  return Clean;
}

llvm::Expected<int> printVersion(Invocation &call) {
  return printText(call, "warplint " WARPLINT_VERSION " (LLVM " LLVM_VERSION_STRING ")\n");
}

const std::vector<Command> &allCommands() {
  static const std::vector<Command> commands = {
      {"check",
       "FILE...",
       "Print findings as a compiler would (the default)",
       {"text", "json", "sarif"},
       runCheck},
      {"summary",
       "FILE...",
       "Print on one screen where a program's time goes, and what to fix first",
       {"text", "json"},
       runSummary},
      {"report",
       "FILE...",
       "Print the predicted profile of every launch, access by access",
       {"text", "json", "html"},
       runReport},
      {"explain",
       "FILE:LINE",
       "Draw the lanes of one line's accesses, and say why they cost what they do",
       {"text"},
       runExplain},
      {"compare",
       "PROFILE.csv FILE...",
       "Print predictions beside a profiler's measurements",
       {"text", "json"},
       runCompare},
      {"sweep",
       "FILE",
       "Rank a launch's blocks, macros and template arguments by predicted time",
       {"text", "csv", "svg", "json"},
       runSweep},
      {"diff",
       "OLD NEW",
       "Say what got better or worse between two JSON reports, sources or folders",
       {"text", "markdown"},
       runDiff},
      {"wrap",
       "COMPILER ARG...",
       "Compile, and print findings as the compiler's warnings",
       {"text"},
       runWrap},
      {"record",
       "PROGRAM ARG...",
       "Run a program, with or without a GPU, and write its launches and data to -o",
       {"text"},
       runRecord},
      {"lsp", "", "Serve an editor on standard input and output", {"text"}, runServer},
      {"gpus", "[NAME]", "List the GPUs", {"text"}, listGpus},
      {"rules", "[NAME]", "List the rules, or print the page of one", {"text"}, listRules},
      {"help", "", "Print this help", {"text"}, printHelp},
      {"version", "", "Print the version", {"text"}, printVersion},
  };
  return commands;
}

} // namespace

const Command *findCommand(std::string_view name) {
  const auto command = std::ranges::find(allCommands(), name, &Command::name);
  return command == allCommands().end() ? nullptr : &*command;
}

llvm::Error Invocation::checkIsNotOutput(const std::string &input) const {
  if (llvm::sys::fs::equivalent(input, line.output))
    return failure("-o would overwrite the input '{}'", input);
  return llvm::Error::success();
}

void Invocation::note(const std::string &text) const {
  Terminal(errors).print("warplint: note: " + text);
}

int run(llvm::ArrayRef<const char *> words, llvm::raw_ostream &out, llvm::raw_ostream &errors) {
  int status = Failure;
  onLargeStack([&] {
    Invocation call{{}, out, errors};
    llvm::Error error = readCommandLine(words).moveInto(call.line);
    if (!error)
      error = call.line.command->run(call).moveInto(status);
    if (error)
      Terminal(errors).print("warplint: error: " + llvm::toString(std::move(error)), Style::Error,
                             "error:");
  });
  return status;
}

llvm::Error Invocation::write(llvm::function_ref<void(llvm::raw_ostream &)> print) const {
  // Names come from users' files. JSON and HTML escape them, text with colours has been through a
  // Terminal already, and a patch must stay as it is.
  const auto printSafely = [&](llvm::raw_ostream &stream) {
    if (llvm::is_contained({"check", "summary", "report", "explain"},
                           llvm::StringRef(line.command->name)) ||
        line.format == "json")
      return print(stream);
    std::string text;
    llvm::raw_string_ostream buffer(text);
    print(buffer);
    if (line.format == "text")
      Terminal(stream).print(text);
    else
      stream << printable(text);
  };
  if (line.output != "-") {
    if (llvm::Error error = checkMayReplace(line.output, line.format))
      return error;
    return writeWhole(line.output, printSafely);
  }
  if (dumpedSteps.none())
    printSafely(out);
  out.flush();
  return llvm::Error::success();
}

} // namespace warplint
