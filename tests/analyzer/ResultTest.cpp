// A result says the same when it is fresh, sent by a worker, or saved as JSON and read back.
#include "analyzer/driver/steps/AnalyzeFile.h"
#include "analyzer/output/Formats.h"
#include "analyzer/output/wording/ResultOf.h"
#include "analyzer/result/ResultJson.h"
#include "analyzer/support/Parallel.h"
#include "analyzer/support/storage/Archive.h"
#include "tests/support/Program.h"

#include <filesystem>
#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint::test {
namespace {

using testing::HasSubstr;

std::string printed(llvm::function_ref<void(llvm::raw_ostream &)> print) {
  std::string text;
  llvm::raw_string_ostream out(text);
  print(out);
  return text;
}

std::string jsonOf(const Result &result) {
  return printed([&](auto &out) { printJsonReport(result, out); });
}

std::map<std::string, std::string> everyFormatOf(const Result &result) {
  const Totals totals(result);
  return {{"check", printed([&](auto &out) { printFindings(totals, Remarks::Shown, out); })},
          {"problems", printed([&](auto &out) { printProblems(result, totals, out); })},
          {"sarif", printed([&](auto &out) { printSarif(result, totals, Remarks::Shown, out); })},
          {"page", printed([&](auto &out) { printHtmlReport(result, out); })},
          {"text", printed([&](auto &stream) {
             Terminal out(stream);
             printTextReport(result, Tables::ForEachLaunch, out);
             printSideBySide(result[0], out);
             printOverviews(result, UsualChanges, out);
           })}};
}

// Each folder is a test. Only the small files pay for paths.
class Results : public testing::TestWithParam<std::string> {};

TEST_P(Results, AreTheSameInEveryFormatWhenReadBack) {
  const Settings settings{.scope = {.gpu = findGpu("h100").value_or(Gpu{})},
                          .execution = {.comparesPaths = GetParam() == "examples"}};
  size_t launches = 0;
  for (const auto &entry : std::filesystem::directory_iterator("test-inputs/" + GetParam()))
    if (entry.path().extension() == ".cu")
      onLargeStack([&] {
        SCOPED_TRACE(entry.path().string());
        std::vector<Analysis> analyses;
        analyses.push_back(analyzeFile(entry.path(), settings));
        const Result fresh = {resultOf(analyses, Detail::Drawings)};
        launches += fresh[0].launches.size();
        const std::string json = jsonOf(fresh);
        EXPECT_EQ(jsonOf(llvm::cantFail(load<Result>(save(fresh)))), json);
        const Result read = llvm::cantFail(parseReport(json, "a.json"));
        EXPECT_TRUE(llvm::cantFail(llvm::json::parse(jsonOf(read))) ==
                    llvm::cantFail(llvm::json::parse(json)));
        EXPECT_EQ(everyFormatOf(read), everyFormatOf(fresh));
      });
  EXPECT_GT(launches, 0);
}

std::set<std::string> foldersOfInputs() {
  std::set<std::string> folders;
  for (const auto &entry : std::filesystem::recursive_directory_iterator("test-inputs"))
    if (entry.path().extension() == ".cu")
      folders.insert(entry.path().parent_path().lexically_relative("test-inputs"));
  folders.erase("public/tensor");           // these drivers include other projects' kernels
  folders.erase("examples/extension/csrc"); // it needs PyTorch
  return folders;
}

INSTANTIATE_TEST_SUITE_P(Inputs, Results, testing::ValuesIn(foldersOfInputs()),
                         [](const auto &info) {
                           std::string name = info.param;
                           std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '_');
                           return name;
                         });

TEST(SavedReport, IsRefusedWithThePlaceOfAKeyThatIsMissingOrWrong) {
  const std::string json =
      runBuiltIn({"report", "--format", "json", "test-inputs/examples/rows.cu"}).out;
  const auto whyRefused = [&](llvm::StringRef from, llvm::StringRef to) {
    return llvm::toString(parseReport(replaced(json, from, to), "a.json").takeError());
  };
  EXPECT_THAT(whyRefused("\"requests\"", "\"other\""),
              HasSubstr("missing value at report.launches[0].accesses[0].requests"));
  EXPECT_THAT(whyRefused("\"global\"", "\"nowhere\""),
              HasSubstr("unknown name at report.launches[0].accesses[0].space"));
  EXPECT_THAT(whyRefused("\"file_index\": 0", "\"file_index\": 1"), HasSubstr("of no file"));
  EXPECT_EQ(whyRefused("\"schema\"", "\"later\": 1, \"schema\""), "");
}

} // namespace
} // namespace warplint::test
