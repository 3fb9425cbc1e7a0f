#include "tests/support/Program.h"

#include <gmock/gmock.h>

namespace warplint::test {
namespace {

using testing::HasSubstr;

Outcome diff(const std::string &before, const std::string &after,
             const std::string &option = "--threshold=5") {
  const ScratchFile file(before);
  const std::string old =
      file.add("old.json", runBuiltIn({"report", "--format=json", file.path}).out);
  file.add("kernel.cu", after);
  return runProgram(
      {"diff", option, old,
       file.add("new.json",
                "\xef\xbb\xbf" + runBuiltIn({"report", "--format=json", file.path}).out)});
}

const std::string Dense = replaced(Strided, "* stride", "+ stride");

TEST(Diff, MovedLinesAreNoChange) {
  const Outcome outcome = diff(Strided, "\n\n// moved\n" + Strided);
  EXPECT_EQ(outcome.out, "0 worse and 0 better by more than 5%\n");
  EXPECT_EQ(outcome.status, 0);
}

TEST(Diff, FailsOnlyForWhatGotWorseBeyondTheThreshold) {
  const Outcome worse = diff(Dense, "\n" + Strided);
  EXPECT_THAT(
      worse.out,
      testing::ContainsRegex(
          "worse .*kernel.cu:3 +global load of 'in' +4 per request, ideal 4 -> 32 per request"));
  EXPECT_EQ(worse.status, 1);
  EXPECT_EQ(diff(Strided, Dense).status, 0);
  EXPECT_EQ(diff(Dense, Strided, "--threshold=5000").status, 0);
}

TEST(Diff, AnAccessOfTwoLaunchesHasOneRow) {
  const std::string source = R"(__global__ void mark(float *a) { a[threadIdx.x * 1] = 0; }
    void run(float *a) { mark<<<1, 32>>>(a);
                         mark<<<2, 32>>>(a); })";
  const std::string out = diff(source, replaced(source, "* 1", "* 32")).out;
  EXPECT_EQ(llvm::StringRef(out).count("global store of 'a'"), 1) << out;
}

TEST(Diff, NewNamesAreNoChangeButANewWastefulKernelIs) {
  EXPECT_EQ(
      diff(Strided, replaced(replaced(Strided, "copy", "move"), "*in, float *out, int stride) {",
                             "*source, float *out, int stride) { auto in = source;"))
          .status,
      0);
  EXPECT_EQ(diff(Dense, Dense + replaced(replaced(Strided, "copy", "move"), "main", "run")).status,
            1);
}

TEST(Diff, AKernelThatNoLongerParsesIsWorse) {
  EXPECT_EQ(diff(Dense, replaced(Dense, "in[", "typo[")).status, 1);
}

TEST(Diff, NamesStayTextInMarkdown) {
  const auto templated = [](const std::string &text) {
    return "template <class T> " + replaced(text, "copy<<<", "copy<int><<<");
  };
  EXPECT_THAT(diff(templated(Dense), templated(Strided), "--format=markdown").out,
              HasSubstr("| **worse** | copy\\<int\\> on h100 |"));
}

TEST(Diff, RefusesOtherFiles) {
  for (const std::string &text :
       {std::string("{}"), std::string("text"), std::string(100'000, '[')}) {
    const ScratchFile file(text, "a.json");
    EXPECT_EQ(runProgram({"diff", file.path, file.path}).status, 2);
  }
}

} // namespace
} // namespace warplint::test
