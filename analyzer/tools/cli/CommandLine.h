// Reads and checks the command line. docs/usage.md describes it.
#pragma once

#include "analyzer/driver/project/Jobs.h"
#include "analyzer/output/Diagnostics.h"

namespace warplint {

struct Command;

enum class Fixing : uint8_t { None, Safe, All, Diff };

struct CommandLine {
  const Command *command = nullptr;
  std::vector<std::string> operands = {};
  Request request = {}; // without its files, which the command takes from the operands
  std::string format = "text";
  std::string output = "-";
  unsigned jobs = 1;
  unsigned timeoutSeconds = 300;
  bool isStrict = false;
  Remarks remarks = Remarks::Hidden;
  Fixing fixing = Fixing::None;
  std::optional<std::string> baseline = {};
  std::optional<std::string> newBaseline = {};
  bool printsCommand = false;
  std::optional<std::string> blocks = {};
  std::vector<std::string> variedValues = {};
  std::vector<std::string> variedMacros = {};
  std::vector<std::string> variedTemplateArguments = {};
  double thresholdPercent = 100 * UsualLeastChange;
  std::optional<size_t> mostChanges = {};
  std::optional<std::string> analysisOption = {}; // one that a saved report cannot follow
  uint64_t dataLimitMebibytes = 128;
};

// `words` is without the program's name.
llvm::Expected<CommandLine> readCommandLine(llvm::ArrayRef<const char *> words);
void printOptions(llvm::raw_ostream &out);

} // namespace warplint
