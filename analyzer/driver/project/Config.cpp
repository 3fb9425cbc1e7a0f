#include "analyzer/driver/project/Config.h"

#include "analyzer/driver/project/GpuFile.h"
#include "analyzer/frontend/command/CompilerFlags.h"
#include "analyzer/host/workload/LaunchOptions.h"
#include "analyzer/support/storage/Yaml.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

#include <filesystem>

namespace warplint {
namespace {

using llvm::StringRef;

StringRef checkRules(const std::string &list) {
  std::vector<const Rule *> rules;
  return llvm::errorToBool(applyGlobs({list}, rules))
             ? "no rule matches; `warplint rules` lists them"
             : "";
}
StringRef checkGpu(const std::string &name) {
  return isGpuFile(name) || findGpu(name) ? "" : "no such GPU; `warplint gpus` lists them";
}
StringRef checkPercent(const double &percent) {
  return percent >= 0 && percent <= 100 ? "" : "it must be from 0 to 100";
}
StringRef checkTime(const double &time) { return time >= 0 ? "" : "it must be 0 or more"; }
StringRef checkGlob(const std::string &glob) {
  return llvm::errorToBool(llvm::GlobPattern::create(glob).takeError()) ? "it is no valid glob"
                                                                        : "";
}

StringRef checkCall(const std::string &text) {
  thread_local std::string mistake;
  return mistake = llvm::toString(parseCall(text).takeError());
}

// What the value may be depends on its key.
struct Assumption {
  StringRef name;
  GivenValues *given;
};

struct Assumptions {
  GivenValues given;
};

struct GivenThresholds {
  std::optional<Checked<double, checkPercent>> gain;
  std::optional<Checked<double, checkTime>> microseconds;
  std::optional<Checked<double, checkPercent>> ofProgram;
};

struct ConfigFile {
  FormatVersion version;
  std::vector<Checked<std::string, checkRules>> rules;
  std::vector<Checked<std::string, checkRules>> warningsAsErrors;
  std::vector<Checked<std::string, checkGpu>> gpus;
  GivenThresholds thresholds;
  Assumptions assume;
  std::optional<std::string> args;
  std::vector<Checked<std::string, checkGlob>> exclude;
  std::optional<std::string> baseline;
  std::optional<std::string> workload;
  std::vector<Checked<std::string, checkCall>> calls;
};

template <class Item> std::vector<std::string> valuesOf(const std::vector<Item> &items) {
  std::vector<std::string> values;
  std::ranges::transform(items, std::back_inserter(values), &Item::value);
  return values;
}

} // namespace
} // namespace warplint

template <> struct llvm::yaml::ScalarTraits<warplint::Assumption> {
  static void output(const warplint::Assumption & /*assumption*/, void * /*context*/,
                     raw_ostream & /*out*/) {}
  static StringRef input(StringRef text, void * /*context*/, warplint::Assumption &assumption) {
    thread_local std::string mistake;
    return mistake = toString(warplint::addGiven(*assumption.given, assumption.name, text));
  }
  static QuotingType mustQuote(StringRef /*text*/) { return QuotingType::None; }
};

template <> struct llvm::yaml::CustomMappingTraits<warplint::Assumptions> {
  static void inputOne(IO &io, StringRef name, warplint::Assumptions &all) {
    warplint::Assumption assumption{name, &all.given};
    io.mapRequired(name, assumption);
  }
  static void output(IO & /*io*/, warplint::Assumptions & /*all*/) {}
};

template <> struct llvm::yaml::MappingTraits<warplint::GivenThresholds> {
  static void mapping(IO &io, warplint::GivenThresholds &thresholds) {
    io.mapOptional("gain_percent", thresholds.gain);
    io.mapOptional("gain_microseconds", thresholds.microseconds);
    io.mapOptional("program_percent", thresholds.ofProgram);
  }
};

template <> struct llvm::yaml::MappingTraits<warplint::ConfigFile> {
  static void mapping(IO &io, warplint::ConfigFile &file) {
    io.mapRequired("version", file.version);
    io.mapOptional("rules", file.rules);
    io.mapOptional("warnings_as_errors", file.warningsAsErrors);
    io.mapOptional("gpus", file.gpus);
    io.mapOptional("thresholds", file.thresholds);
    io.mapOptional("assume", file.assume);
    io.mapOptional("args", file.args);
    io.mapOptional("exclude", file.exclude);
    io.mapOptional("baseline", file.baseline);
    io.mapOptional("workload", file.workload);
    io.mapOptional("calls", file.calls);
  }
};

namespace warplint {

llvm::Expected<Config> readConfig(const std::string &path) {
  ConfigFile file;
  if (llvm::Error error = readYaml(path, file))
    return error;
  const std::string folder = std::filesystem::path(canonicalPath(path)).parent_path();
  Config config{.rules = valuesOf(file.rules),
                .warningsAsErrors = valuesOf(file.warningsAsErrors),
                .gpus = valuesOf(file.gpus),
                .excluded = {folder, valuesOf(file.exclude)}};
  for (std::string &gpu : config.gpus)
    gpu = isGpuFile(gpu) ? shortPath(gpu, folder) : gpu;
  if (file.thresholds.gain)
    config.thresholds.ofLaunch = file.thresholds.gain->value / 100;
  if (file.thresholds.microseconds)
    config.thresholds.nanoseconds = file.thresholds.microseconds->value * 1000;
  if (file.thresholds.ofProgram)
    config.thresholds.ofProgram = file.thresholds.ofProgram->value / 100;
  config.assumed = file.assume.given;
  if (file.args)
    config.arguments = splitAsShell(*file.args);
  if (file.baseline)
    config.baseline = shortPath(*file.baseline, folder);
  if (file.workload)
    config.workload = shortPath(*file.workload, folder);
  if (file.workload && !file.calls.empty())
    return failure("{}: both `calls` and `workload` say what is launched; keep one", path);
  for (const std::string &text : valuesOf(file.calls))
    config.calls.emplace_back(llvm::cantFail(parseCall(text))).mayBeElsewhere = true;
  return config;
}

std::optional<std::string> findUpwards(const std::string &start,
                                       std::initializer_list<const char *> names) {
  for (std::filesystem::path folder = canonicalPath(start);; folder = folder.parent_path()) {
    for (const char *name : names)
      if (std::error_code error; std::filesystem::is_regular_file(folder / name, error))
        return shortPath(folder / name);
    if (!folder.has_relative_path())
      return std::nullopt;
  }
}

llvm::Error applyGlobs(const std::vector<std::string> &lists, std::vector<const Rule *> &rules) {
  for (const std::string &list : lists)
    for (StringRef glob : llvm::split(list, ',')) {
      glob = glob.trim();
      const bool turnsOff = glob.consume_front("-");
      const std::optional<llvm::GlobPattern> pattern =
          llvm::expectedToOptional(llvm::GlobPattern::create(glob));
      const auto matches = [&](const Rule *rule) { return pattern && pattern->match(rule->name); };
      if (llvm::none_of(allRules(), matches))
        return failure("no rule matches '{}'; `warplint rules` lists them", glob.str());
      std::erase_if(rules, matches);
      if (!turnsOff)
        llvm::copy_if(allRules(), std::back_inserter(rules), matches);
    }
  return llvm::Error::success();
}

} // namespace warplint
