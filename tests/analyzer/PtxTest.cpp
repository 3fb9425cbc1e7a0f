// Modules of PTX as inputs, with no toolkit. tests/integration/test_compiler.py runs ptxas and
// nvcc.
#include "analyzer/frontend/compiler/PtxFile.h"
#include "tests/models/Random.h"
#include "tests/support/Program.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

namespace warplint::test {
namespace {

using testing::HasSubstr;

std::string gather() { return contentsOf("test-inputs/ptx/strided.ptx"); }

Outcome run(const std::string &text, std::vector<std::string> words = {"check"}) {
  const ScratchFile file(text, "module.ptx");
  words.insert(words.end(), {file.path, "--grid=4096", "--assume=n=1048576"});
  return runBuiltIn(words);
}

// One warp. %d1 and %d2 point to its lanes' words of two arrays, %r9 is that word's offset, and %p1
// holds for the first 8 lanes.
llvm::json::Object metricsOf(const std::string &statements) {
  const ScratchFile file(R"(.version 8.0
.target sm_90
.address_size 64
.entry k(.param .u64 a, .param .u64 b) .reqntid 32 {
  .reg .b32 %r<10>; .reg .b64 %d<4>; .reg .pred %p<2>;
  ld.param.u64 %d1, [a]; ld.param.u64 %d2, [b]; mov.u32 %r1, %tid.x; shl.b32 %r9, %r1, 2;
  mad.wide.u32 %d1, %r1, 4, %d1; mad.wide.u32 %d2, %r1, 4, %d2; setp.lt.u32 %p1, %r1, 8;
)" + statements + "\nret; }",
                         "k.ptx");
  const Outcome outcome = runBuiltIn({"report", "--format=json", "--grid=1", file.path});
  const std::vector<llvm::json::Object> launches = objectsAt(outcome.json(), "launches");
  EXPECT_EQ(launches.size(), 1) << outcome.errors;
  return launches.empty() ? llvm::json::Object() : *launches[0].getObject("metrics");
}

double loadedSectors(const std::string &statements) {
  return metricsOf(statements)
      .getNumber("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum")
      .value_or(-1);
}

TEST(Ptx, FindingsAreAtTheLinesOfTheSourceWhetherItIsThereOrNot) {
  const Outcome without = run(gather());
  EXPECT_THAT(without.out, HasSubstr("gather.py:6:17: warning: load of 'in' is uncoalesced (32 "
                                     "sectors per request, ideal 4)"));
  EXPECT_EQ(without.status, 1);
  const ScratchFile file(gather(), "module.ptx");
  file.add("gather.py", "\n\n\n\n\n    x = tl.load(source + 32 * i)\n");
  EXPECT_THAT(runBuiltIn({file.path, "--grid=4096", "--assume=n=1048576"}).out,
              HasSubstr("6 |     x = tl.load(source + 32 * i)"));
}

TEST(Ptx, WithoutPlacesTheyAreAtItsOwnLines) {
  std::string text = gather();
  for (const char *line : {".loc 1 4 0", ".loc 1 6 17", ".loc 1 7 5"})
    text = replaced(text, line, "");
  EXPECT_THAT(run(text).out, HasSubstr("module.ptx:24:1: warning: load of 'in'"));
}

TEST(Ptx, AdviceOnTritonSpeaksOfItsBlocks) {
  const std::string advice = run(gather()).out;
  EXPECT_THAT(advice, HasSubstr("axis of stride 1"));
  EXPECT_THAT(advice, testing::Not(HasSubstr("threadIdx")));
  EXPECT_THAT(run(replaced(gather(), "gather.py", "gather.cu")).out, HasSubstr("threadIdx.x"));
}

TEST(Ptx, IsAnInputToEachCommand) {
  EXPECT_THAT(run(gather(), {"summary"}).out, HasSubstr("Fix first"));
  EXPECT_THAT(run(gather(), {"report"}).out, HasSubstr("grid 4096, block 256"));
  EXPECT_THAT(run(gather(), {"sweep", "--gpu=h100,a100"}).out, HasSubstr("a100"));
  const ScratchFile file(gather(), "module.ptx");
  EXPECT_THAT(runBuiltIn({"explain", file.path + ":6"}).out, HasSubstr("32 sectors"));
}

TEST(Ptx, WhatHasNoMeaningForItIsRefused) {
  EXPECT_THAT(run(gather(), {"sweep", "--vary-macro=BLOCK=1,2"}).errors,
              HasSubstr("PTX has no macros"));
}

TEST(Ptx, ItsTargetChoosesTheGpu) {
  EXPECT_THAT(run(replaced(gather(), "sm_90", "sm_80"), {"report"}).out, HasSubstr("on a100"));
}

TEST(Ptx, MayBeSavedInAnyUsualWay) {
  std::string crlf;
  for (const char letter : gather())
    crlf += letter == '\n' ? "\r\n" : std::string{letter};
  for (const std::string &text : {crlf, "\xEF\xBB\xBF" + gather(), gather() + '\0'})
    EXPECT_EQ(run(text).out, run(gather()).out);
}

TEST(Ptx, AFolderOfTritonsCacheGivesNamesAndSharedMemory) {
  const ScratchFile cache(gather(), "gather.ptx");
  cache.add("gather.json", R"({"num_warps": 8, "shared": 4096, "target": {"arch": 90}})");
  cache.add("gather.ttir", "  tt.func public @gather(%source: !tt.ptr<f32>, %target: "
                           "!tt.ptr<f32>, %count: i32) {\n");
  const std::string report =
      runBuiltIn({"report", cache.folder, "--grid=4096", "--assume=count=1000"}).out;
  EXPECT_THAT(report, HasSubstr("count = 1000, 4096 bytes of dynamic shared memory"));
  EXPECT_THAT(report, HasSubstr("load of 'source'"));
}

TEST(Ptx, AnInstructionThatWeDoNotKnowIsNamed) {
  const Outcome value = run(replaced(gather(), "mad.lo.s32 %r2,", "newmad.s32 %r2,"));
  EXPECT_THAT(value.errors, HasSubstr("newmad.s32"));
  const Outcome access = run(replaced(gather(), "st.global.b32", "newstore.global.b32"));
  EXPECT_THAT(access.errors, HasSubstr("newstore.global.b32"));
  EXPECT_THAT(access.errors, HasSubstr("unknown access"));
}

TEST(Ptx, DamageIsReportedAtItsLine) {
  for (const auto &[from, to, line] :
       {std::tuple("[%rd3];", "[%rd3;", 24), std::tuple("bra DONE", "bra GONE", 20),
        std::tuple("%r2, 128", "%r7, 128", 21), std::tuple(".u32 n)", ".u32 n", 7)}) {
    const Outcome outcome = run(replaced(gather(), from, to));
    EXPECT_THAT(outcome.errors, HasSubstr(fmt::format("module.ptx:{}:1: error: ", line))) << to;
    EXPECT_EQ(outcome.status, 2) << to;
  }
}

TEST(Ptx, RandomDamageEndsWithAMessageOrAResult) {
  const std::string whole = contentsOf("tests/fuzz/seeds/module").substr(1);
  const auto size = static_cast<int64_t>(whole.size());
  for (unsigned seed = 0; seed < 60; ++seed) {
    Random random(seed);
    std::string text = whole;
    const int64_t place = random.between(0, size - 1);
    const int64_t source = random.between(0, size - 1);
    text.replace(place, random.between(0, 6), whole.substr(source, random.between(0, 6)));
    const ScratchFile file(text, "module.ptx");
    const Outcome outcome = runBuiltIn({file.path});
    EXPECT_THAT(outcome.errors, testing::ContainsRegex("module.ptx:[0-9]+:1: error|1 launch"))
        << seed;
  }
}

TEST(Ptx, AModulePastTheLimitIsRefused) {
  const ScratchFile file(gather(), "module.ptx");
  std::filesystem::resize_file(file.path, MostPtxBytes + 1);
  const Outcome outcome = runBuiltIn({file.path});
  EXPECT_THAT(outcome.errors, HasSubstr("larger than the 64 MiB"));
  EXPECT_EQ(outcome.status, 2);
}

// The counts of loads are those in the machine code that ptxas 13.0 makes of each.
TEST(Ptxas, MergesRepeatedLoads) {
  const auto twice = [](const std::string &first, const std::string &between) {
    return loadedSectors("mov.b32 %r2, 0;" + first + " ld.global.b32 %r2, [%d1];" + between +
                         " ld.global.b32 %r3, [%d1]; add.u32 %r2, %r2, %r3;"
                         "st.global.b32 [%d2], %r2;");
  };
  EXPECT_EQ(twice("", ""), 4);
  EXPECT_EQ(twice("", "st.shared.b32 [%r9], %r2;"), 4);
  EXPECT_EQ(twice("", "bar.sync 0;"), 8);
  EXPECT_EQ(twice("", "st.global.b32 [%d2+128], %r2;"), 8);
  EXPECT_EQ(twice("@%p1", "mov.b32 %r3, 0; @%p1"), 2);
}

TEST(Ptxas, MovesALoadBehindTheLastPredicate) {
  const auto withBetween = [](const std::string &between) {
    return loadedSectors("ld.global.b32 %r2, [%d1];" + between + "@%p1 st.global.b32 [%d2], %r2;");
  };
  EXPECT_EQ(withBetween(""), 1);
  EXPECT_EQ(withBetween("bar.sync 0;"), 4);
}

TEST(Ptxas, DropsALoadThatNothingUses) {
  EXPECT_EQ(loadedSectors("ld.global.b32 %r2, [%d1]; st.global.b32 [%d2], %r1;"), 0);
  EXPECT_EQ(loadedSectors("ld.volatile.global.b32 %r2, [%d1]; st.global.b32 [%d2], %r1;"), 4);
}

// 256 sums cannot fit in 255 registers.
TEST(Registers, AKernelThatCannotFitIsSaidToSpillWithoutACompiler) {
  const ScratchFile file(contentsOf("test-inputs/local-memory-array/spills.cu"));
  const std::string report = runBuiltIn({"report", file.path}).out;
  EXPECT_THAT(report, HasSubstr("'outer<16>' spills registers"));
  EXPECT_THAT(report, testing::Not(HasSubstr("'outer<8>' spills")));
  EXPECT_THAT(report, HasSubstr("registers ~"));
}

} // namespace
} // namespace warplint::test
