// The summary, the gain that a warning needs, saved reports, and text that fits the terminal.
#include "analyzer/output/Terminal.h"
#include "analyzer/support/source/KernelName.h"
#include "tests/support/Program.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <random>

namespace warplint::test {
namespace {

using llvm::StringRef;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// The dense kernel takes some 25 us a run. The strided one could save some 20 us, once.
class TwoFiles : public testing::Test {
protected:
  void writeMain(int runs) const {
    strided.add("main.cu",
                R"(void once(float *);
template <int N> __global__ void dense(float *a) { a[blockIdx.x * 256 + threadIdx.x] = N; }
int main() { float *a; cudaMalloc(&a, 1 << 30); once(a);
  for (int i = 0; i < )" +
                    std::to_string(runs) +
                    R"(; ++i) { dense<1><<<32768, 256>>>(a); dense<2><<<32768, 256>>>(a); }
})");
  }

  std::vector<std::string> shards() const {
    std::vector<std::string> paths;
    for (const std::string shard : {"2", "1"})
      paths.push_back(strided.add(
          shard + ".json",
          runBuiltIn({"report", "--format=json", "--shard", shard + "/2", strided.folder}).out));
    return paths;
  }

  const ScratchFile strided{
      R"(__global__ void strided(float *a) { a[(blockIdx.x * 256 + threadIdx.x) * 32] = 0; }
void once(float *a) { strided<<<4096, 256>>>(a); })",
      "once.cu"};
};

TEST_F(TwoFiles, TheSummaryGroupsAndRanks) {
  writeMain(10);
  const Outcome outcome = runBuiltIn({"summary", strided.folder});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out,
              ContainsRegex(R"( 1\. .* us .*%  once.cu:1: store of 'a' is uncoalesced)"));
  EXPECT_THAT(outcome.out, ContainsRegex(R"( 20 .* dense<\.\.\.> \(2\).* 1 .* strided)"));
  EXPECT_THAT(outcome.out, HasSubstr("3 of 3 launches, 100% of the time"));
}

TEST_F(TwoFiles, AWarningNeedsAShareOfTheProgram) {
  writeMain(10);
  EXPECT_EQ(runBuiltIn({strided.folder}).status, 1);
  writeMain(1'000'000);
  const Outcome outcome = runBuiltIn({"--remarks", strided.folder});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("less than 0.1% of the program's time"));
  strided.add(".warplint.yaml", "version: 1\nthresholds: {program_percent: 0}\n");
  EXPECT_EQ(runBuiltIn({strided.folder}).status, 1);
}

TEST_F(TwoFiles, AWarningNeedsMicroseconds) {
  strided.add(".warplint.yaml", "version: 1\nthresholds: {gain_microseconds: 1000}\n");
  const Outcome outcome = runBuiltIn({"--remarks", strided.path});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("saves less than 1 ms"));
}

TEST_F(TwoFiles, ShardsGiveWhatOneRunDoes) {
  for (const int runs : {10, 1'000'000}) {
    writeMain(runs);
    const std::vector<std::string> saved = shards();
    const std::string merged =
        strided.add("all.json", runProgram({"report", "--format=json", saved[0], saved[1]}).out);
    for (const std::string command : {"check", "summary", "report"}) {
      const Outcome fresh = runBuiltIn({command, "--remarks", strided.folder});
      for (const Outcome &shown : {runProgram({command, "--remarks", saved[0], saved[1]}),
                                   runProgram({command, "--remarks", merged})})
        EXPECT_EQ(std::tie(shown.status, shown.out, shown.errors),
                  std::tie(fresh.status, fresh.out, fresh.errors));
    }
  }
}

TEST_F(TwoFiles, SavedReportsTakeThePolicyButNoAnalysis) {
  writeMain(10);
  const std::string saved = shards()[0];
  EXPECT_EQ(runProgram({saved}).status, 1);
  EXPECT_EQ(runProgram({"--checks=-uncoalesced-*", saved}).status, 0);
  EXPECT_THAT(runProgram({"--warnings-as-errors", saved}).out, HasSubstr("error: store"));
  EXPECT_THAT(runProgram({"--warnings-as-errors", saved}).errors, HasSubstr("treated as"));
  const std::string baseline = strided.folder + "/baseline.yaml";
  runBuiltIn({"--write-baseline", baseline, strided.folder});
  EXPECT_EQ(runProgram({"--baseline", baseline, saved}).status, 0);
  const Outcome twice = runProgram({"summary", saved, saved});
  EXPECT_EQ(twice.out, runProgram({"summary", saved}).out);
  EXPECT_THAT(twice.errors, HasSubstr("in several reports"));
  for (const auto &[words, why] : std::map<std::vector<std::string>, std::string>{
           {{"--gpu=a100", saved}, "--gpu needs the sources"},
           {{saved, strided.path}, "is no saved report"},
           {{strided.add("cut.json", contentsOf(saved).substr(0, 500))}, "is not JSON"},
           {{strided.add("other.json", "[]")}, "is not from `warplint report"},
           {{"report", "-o", saved, saved}, "would overwrite"}}) {
    const Outcome outcome = runProgram(words);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr(why));
  }
}

TEST(SavedReport, AFailureStaysAFailure) {
  const ScratchFile broken("__global__ void k(float *a) { a[0] = nothing; }");
  const std::string saved =
      broken.add("a.json", runBuiltIn({"report", "--format=json", broken.path}).out);
  for (const std::string command : {"check", "summary", "report"})
    EXPECT_EQ(runProgram({command, saved}).status, 2) << command;
  EXPECT_THAT(runProgram({"summary", saved}).out, HasSubstr("Nothing was checked"));
}

void expectFits(const Outcome &outcome, size_t width) {
  EXPECT_NE(outcome.out, "");
  for (const std::string &text : {outcome.out, outcome.errors})
    for (const StringRef line : llvm::split(text, '\n'))
      EXPECT_LE(columnsOf(line), width) << line.str();
}

TEST(Screen, TheSummaryOfALongReportFitsOne) {
  const std::string file = "test-inputs/measured/coalescing.cu";
  const Outcome summary = runBuiltIn({"summary", file});
  expectFits(summary, 100);
  EXPECT_LE(StringRef(summary.out + summary.errors).count('\n'), 38);
  EXPECT_THAT(runBuiltIn({"report", file}).out, testing::EndsWith(summary.out + "\n"));
  const std::string top = runBuiltIn({"summary", "--top=2", file}).out;
  EXPECT_THAT(top, HasSubstr("\n 2. "));
  EXPECT_THAT(top, Not(HasSubstr("\n 3. ")));
}

TEST(Screen, EveryCommandFitsTheColumns) {
  const std::string file = "test-inputs/examples/rows.cu";
  for (const size_t width : {60, 80, 120}) {
    setenv("COLUMNS", std::to_string(width).c_str(), 1);
    for (const std::vector<std::string> &words :
         std::vector<std::vector<std::string>>{{"--remarks", file},
                                               {"report", "--paths", file},
                                               {"report", "--gpu=p100,h100", file},
                                               {"summary", file},
                                               {"explain", file + ":9"},
                                               {"sweep", file},
                                               {"gpus"},
                                               {"help"}})
      expectFits(runBuiltIn(words), width);
  }
  unsetenv("COLUMNS");
}

TEST(Screen, WrappingLosesNothing) {
  std::mt19937 random(18); // NOLINT(bugprone-random-generator-seed): to be repeatable
  const auto withoutBlanks = [](std::string text) {
    std::erase_if(text, llvm::isSpace);
    return text;
  };
  for (int round = 0; round < 500; ++round) {
    std::string line;
    for (size_t left = random() % 200; left > 0; --left)
      line += std::array{"a", "b", "c", " ", "ä", "語"}[random() % 6];
    const size_t width = 10 + random() % 60;
    const std::string text = wrapped(line, width, random() % 20);
    EXPECT_EQ(withoutBlanks(text), withoutBlanks(line));
    expectFits({.status = 0, .out = text, .errors = ""}, width);
  }
}

TEST(Screen, LongNamesLoseWhatTellsLeast) {
  const StringRef name = "lib::(anonymous namespace)::gemm<lib::Tile<128, 64>, float, true>";
  EXPECT_EQ(shortName(name, 80), name);
  EXPECT_EQ(shortName(name, 40), "gemm<Tile<128, 64>, float, true>");
  EXPECT_EQ(shortName(name, 30), "gemm<Tile<...>, float, true>");
  EXPECT_EQ(shortName(name, 24), "gemm<Tile<...>, ...>");
  EXPECT_EQ(shortName(name, 10), "gemm<...>");
  EXPECT_EQ(shortName("lib::each<lambda 2 in advect>", 20), "lambda 2 in advect");
}

TEST(Screen, TheLaneHasItsName) {
  const ScratchFile file("__global__ void k(float *a) { a[threadIdx.x % 32] = 0; }");
  EXPECT_THAT(runBuiltIn({"report", "--block=64", file.path}).out, HasSubstr("a + 4*lane"));
  EXPECT_THAT(runBuiltIn({"report", "--block=48,2", file.path}).out, HasSubstr("threadIdx.x % 32"));
}

TEST(Summary, ManySmallFaultsAreNotClean) {
  // Each is a fiftieth of the program, under a threshold of a twentieth.
  std::string source;
  std::string launches;
  for (int index = 0; index < 50; ++index) {
    const std::string name = "spread" + std::to_string(index);
    source += "__global__ void " + name +
              "(float *a) { a[(blockIdx.x * 256 + threadIdx.x) * 32] = 0; }\n";
    launches += name + "<<<4096, 256>>>(a);\n";
  }
  const ScratchFile file(source + "int main() { float *a; cudaMalloc(&a, 1 << 28);\n" + launches +
                         "}\n");
  file.add(".warplint.yaml", "version: 1\nthresholds: {program_percent: 5}\n");
  EXPECT_THAT(runBuiltIn({file.path}).errors, HasSubstr("50 warnings"));
}

TEST(Summary, ALongNameDoesNotPushOutItsProblem) {
  const std::string name(80, 'a');
  const ScratchFile file("__global__ void mark(float *" + name + ") { " + name +
                         "[(blockIdx.x * 256 + threadIdx.x) * 32] = 0; }");
  EXPECT_THAT(runBuiltIn({"summary", file.path}).out, HasSubstr("a...' is uncoalesced"));
}

TEST(Summary, CountsAsCertainOnlyWhatIs) {
  const auto summaryWith = [](const std::string &from, const std::string &to) {
    return runBuiltIn({"summary", ScratchFile(replaced(Strided, from, to)).path}).out;
  };
  EXPECT_THAT(summaryWith("32);", "16);"), HasSubstr("unknown: 1 of 1 launch"));
  for (const auto &[from, to] :
       std::map<std::string, std::string>{{"copy<<<", "while (rand()) copy<<<"},
                                          {"* stride]", "* stride + (int)in[threadIdx.x]]"},
                                          {"int main()", "void run()"}})
    EXPECT_THAT(summaryWith(from, to), HasSubstr("unknown: 0 of 1 launch")) << to;
}

} // namespace
} // namespace warplint::test
