// With scripts in place of compilers. tests/integration/test_builds.py runs real ones.
#include "tests/support/Program.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace warplint::test {
namespace {

using testing::HasSubstr;

Outcome wrap(const std::string &source, std::vector<std::string> flags,
             const std::string &script = "exit 0", const std::vector<std::string> &options = {},
             const std::string &name = "a.cu") {
  const ScratchFile file(source, name);
  const std::string compiler = file.add("cc", "#!/bin/sh\n" + script + "\n");
  std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
  flags.insert(flags.begin(), {compiler, file.path});
  flags.insert(flags.begin(), options.begin(), options.end());
  flags.insert(flags.begin(), "wrap");
  return runBuiltIn(flags);
}

std::string ptxas(const std::string &symbol, const std::string &frame) {
  return "echo \"ptxas info    : Compiling entry function '" + symbol + "' for 'sm_90'\n    " +
         frame + "\nptxas info    : Used 32 registers\" >&2";
}

TEST(Wrap, WarnsAndKeepsTheCompilersStatus) {
  const Outcome built = wrap(Strided, {"-c", "-o", "--help"});
  EXPECT_THAT(built.errors, HasSubstr("a.cu:2:21: warning: "));
  EXPECT_EQ(built.out, "");
  EXPECT_EQ(built.status, 0);
  const Outcome failed = wrap(Strided, {"-c"}, "exit 7");
  EXPECT_EQ(failed.errors, "");
  EXPECT_EQ(failed.status, 7);
  EXPECT_EQ(wrap(Strided, {"-c"}, "kill -9 $$").status, 137);
}

TEST(Wrap, ShowsAStackFrameThatItDidNotDerive) {
  const std::string frame = "944 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads";
  EXPECT_THAT(
      wrap(Strided, {"-c", "-Xptxas", "-v"}, ptxas("_Z4copyPKfPfi", frame), {"--remarks"}).errors,
      HasSubstr("is in local memory (944 bytes"));
}

TEST(Wrap, TakesOnlyWhatPtxasSaysOfTheGpusArchitecture) {
  const std::string forHopper =
      ptxas("_Z4copyPKfPfi", "944 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads");
  EXPECT_THAT(wrap(Strided, {"-c", "-Xptxas", "-v"}, forHopper, {"--remarks", "--gpu=a100"}).errors,
              testing::Not(HasSubstr("local memory")));
}

TEST(Wrap, PassesOtherWorkThrough) {
  for (const char *flag : {"-E", "-M", "--dryrun"})
    EXPECT_EQ(wrap(Strided, {flag}).errors, "") << flag;
  for (const char *name : {"a.o", "a.cpp", "CMakeCUDACompilerId.cu", "CMakeScratch/try/a.cu"})
    EXPECT_EQ(wrap(Strided, {}, "", {}, name).errors, "") << name;
  EXPECT_THAT(wrap(Strided, {"-x", "cu"}, "", {}, "a.cpp").errors, HasSubstr("warning"));
}

TEST(Wrap, OurFailureIsOneNoteUnlessErrorsAreAskedFor) {
  const std::string broken = replaced(Strided, "in[", "typo[");
  for (const Outcome &outcome : {wrap(broken, {}), wrap(Strided, {}, "", {"--gpu=none"})}) {
    EXPECT_THAT(outcome.errors, testing::MatchesRegex("warplint: note: [^\n]*\n"));
    EXPECT_EQ(outcome.status, 0);
  }
  EXPECT_EQ(wrap(broken, {}, "", {"--strict"}).status, 1);
  EXPECT_EQ(wrap(Strided, {}, "", {"--warnings-as-errors"}).status, 1);
}

TEST(Wrap, UsesWhatPtxasReports) {
  const std::string dense = replaced(Strided, "* stride", "");
  const Outcome spills =
      wrap(dense, {"-Xptxas=-v"},
           ptxas("_Z4copyPKfPfi",
                 "400 bytes stack frame, 400 bytes spill stores, 400 bytes spill loads"));
  EXPECT_THAT(spills.errors, testing::StartsWith("ptxas info"));
  // 32,768 warps, with 100 stores and 100 loads each.
  EXPECT_THAT(spills.errors,
              HasSubstr("spills registers to local memory (at least 6,553,600 requests"));

  const std::string array = R"(extern "C" __global__ void k(int *a) {
    int r[64];
    for (int i = 0; i < 64; ++i) r[i] = i * threadIdx.x;
    a[threadIdx.x] = r[a[0]]; })";
  EXPECT_THAT(wrap(array, {}, "", {"--remarks"}).errors, HasSubstr("local-memory-array"));
  EXPECT_THAT(wrap(array, {"-res-usage"},
                   ptxas("k", "0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads"),
                   {"--remarks"})
                  .errors,
              testing::Not(HasSubstr("local-memory-array")));
}

} // namespace
} // namespace warplint::test
