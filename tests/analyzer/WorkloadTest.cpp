// Workload files, as `record` or a person writes them. Recording itself needs a toolkit, and is
// tested in integration/test_record.py.
#include "analyzer/recording/ArgumentText.h"
#include "tests/support/Program.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <random>

namespace warplint::test {
namespace {

using testing::HasSubstr;

const std::string Gather = "test-inputs/examples/gather.cu";
// Recorded from gather.cu on the input 0, 2, 4, ... 8190.
const std::string Recorded = "test-inputs/workloads/version-1.workload";
const std::string ByHand = R"(version: 1
allocations: {index: 4096, in: 1048576, out: 4096}
launches:
  - kernel: gather
    grid: [4]
    block: [256]
    count: 7
    arguments: [index, in+4, out, 1000]
    contents: [{of: index, values: 8*i}]
)";

llvm::json::Object onlyLaunch(const Outcome &outcome) {
  const std::vector<llvm::json::Object> launches = objectsAt(outcome.json(), "launches");
  EXPECT_EQ(launches.size(), 1U) << outcome.errors;
  return launches.empty() ? llvm::json::Object() : launches[0];
}

llvm::json::Object loadOf(const llvm::json::Object &launch, llvm::StringRef array) {
  for (const llvm::json::Object &access : objectsAt(launch, "accesses"))
    if (access.getString("object") == array)
      return access;
  return {};
}

Outcome reportWith(const std::string &workload, const std::string &source = Gather) {
  return runBuiltIn({"report", "--format=json", "--workload", workload, source});
}

std::string copyOfRecorded(const ScratchFile &scratch) {
  std::filesystem::copy(Recorded + ".data", scratch.folder + "/w.data");
  return scratch.add("w", contentsOf(Recorded));
}

TEST(Workload, OfVersion1GivesLaunchesCountsAndData) {
  const llvm::json::Object launch = onlyLaunch(reportWith(Recorded));
  EXPECT_EQ(launch.getBoolean("recorded"), true);
  EXPECT_EQ(launch.getInteger("count"), 10);
  EXPECT_EQ(*launch.getArray("grid"), llvm::json::Array({16, 1, 1}));
  EXPECT_EQ(launch.getObject("site")->getInteger("line"), 21);
  EXPECT_EQ(loadOf(launch, "in").getNumber("transactions_per_request"), 8);
}

TEST(Workload, CanBeWrittenByHandAndSavedOnWindows) {
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : ByHand)
    windows += c == '\n' ? "\r\n" : std::string(1, c);
  for (const std::string &text : {ByHand, windows}) {
    const ScratchFile workload(text, "by hand.yaml");
    const llvm::json::Object launch = onlyLaunch(reportWith(workload.path));
    EXPECT_EQ(launch.getInteger("count"), 7);
    EXPECT_EQ(loadOf(launch, "in").getNumber("transactions"), 1000);
    EXPECT_EQ(loadOf(launch, "in").getString("basis"), "exact");
  }
}

TEST(Workload, ComesFromTheConfigurationAndGivesWayToAssumptions) {
  const ScratchFile source(contentsOf(Gather));
  source.add("w", ByHand);
  source.add(".warplint.yaml", "version: 1\nworkload: w\nassume:\n  index[i]: i / 8\n");
  const llvm::json::Object launch =
      onlyLaunch(runBuiltIn({"report", "--format=json", source.path}));
  EXPECT_EQ(launch.getInteger("count"), 7);
  EXPECT_LT(loadOf(launch, "in").getNumber("transactions_per_request"), 2);
}

TEST(Workload, SurvivesEditsThatKeepTheArgumentsSizes) {
  const ScratchFile source(replaced(replaced(contentsOf(Gather), "int n) {", "unsigned size) {"),
                                    "i < n", "i < size / 2"));
  EXPECT_EQ(loadOf(onlyLaunch(reportWith(Recorded, source.path)), "in").getNumber("requests"), 64);
}

TEST(Workload, AMemberThatItLacksComesFromTheSourceIfThatHasOnlyOneValue) {
  const auto accessAfter = [](const std::string &launches) {
    const ScratchFile source(R"(struct Steps { int size, step; };
      __global__ void mark(float *out, Steps steps) { out[threadIdx.x * steps.step] = 0; }
      int main() { float *out; cudaMalloc(&out, 4096); )" +
                             launches + "}");
    const std::string workload = source.add("w", R"(version: 1
allocations: {out: 4096}
launches: [{kernel: mark, grid: [1], block: [32], arguments: [out, 'i32:9 ?*4']}])");
    return loadOf(onlyLaunch(reportWith(workload, source.path)), "out");
  };
  const llvm::json::Object fixed = accessAfter("mark<<<1, 32>>>(out, {9, 2});");
  EXPECT_EQ(fixed.getNumber("sectors"), 8);
  EXPECT_EQ(fixed.getString("basis"), "exact");
  EXPECT_EQ(
      accessAfter("for (int i = 2; i < 5; ++i) mark<<<1, 32>>>(out, {9, i});").getString("basis"),
      "assumed");
}

// The writer adds 2 * lane in each run, and the reader first runs after one of them.
TEST(Workload, TheSourceTellsThatTwoRepeatedLaunchesTakeTurns) {
  const ScratchFile source(R"(
    __global__ void spread(int *index) { index[threadIdx.x] += 2 * threadIdx.x; }
    __global__ void mark(const int *index, float *out) { out[index[threadIdx.x]] = 0; }
    int main() { int *index; float *out; cudaMalloc(&index, 128); cudaMalloc(&out, 4096);
      for (int i = 0; i < 3; ++i) { spread<<<1, 32>>>(index); mark<<<1, 32>>>(index, out); } })");
  const std::string workload = source.add("w", R"(version: 1
allocations: {index: 128, out: 4096}
launches:
  - {kernel: spread, grid: [1], block: [32], count: 3, arguments: [index],
     contents: [{of: index, values: 0}]}
  - {kernel: mark, grid: [1], block: [32], count: 3, arguments: [index, out],
     contents: [{of: index, values: 0, skipped: [{kernel: spread, argument: 1}]}]})");
  const auto launches = objectsAt(reportWith(workload, source.path).json(), "launches");
  EXPECT_EQ(loadOf(launches.at(1), "out").getNumber("sectors"), 8);
}

TEST(Workload, AMismatchIsNamed) {
  for (const auto &[parameter, message] :
       {std::pair{"long n) {", "argument 4 (n) has 8 bytes, and 4 in the workload"},
        {"int n, int m = 0) {", "it has 5 arguments, and 4 in the workload"}}) {
    const ScratchFile source(replaced(contentsOf(Gather), "int n) {", parameter));
    const Outcome outcome = runBuiltIn({"--workload", Recorded, source.path});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr(message));
  }
}

TEST(Workload, AKernelThatItLacksSaysSo) {
  const ScratchFile source(Strided);
  const Outcome outcome = runBuiltIn({"report", "--workload", Recorded, source.path});
  EXPECT_THAT(outcome.out, HasSubstr("the workload has none for it"));
  EXPECT_THAT(outcome.errors, HasSubstr("launches none of the kernels here"));
}

TEST(Workload, WorksWithoutItsData) {
  const ScratchFile workload(contentsOf(Recorded), "w");
  const Outcome outcome = reportWith(workload.path);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.errors, HasSubstr("the workload's data is unknown"));
  EXPECT_EQ(*loadOf(onlyLaunch(outcome), "in").getArray("needs_contents"),
            llvm::json::Array({"index"}));
}

TEST(Workload, DamagedDataIsRefused) {
  const ScratchFile scratch("");
  const std::string workload = copyOfRecorded(scratch);
  const std::filesystem::path data = *std::filesystem::directory_iterator(workload + ".data");
  std::filesystem::resize_file(data, 100);
  EXPECT_THAT(reportWith(workload).errors, HasSubstr("it is damaged"));
  std::filesystem::remove(data);
  EXPECT_THAT(reportWith(workload).errors, HasSubstr("cannot read it"));
}

TEST(Workload, NoPrefixOfARecordedFileIsTaken) {
  const ScratchFile scratch("");
  copyOfRecorded(scratch); // for its data file
  const std::string whole = contentsOf(Recorded);
  for (size_t length = 0; length + 1 < whole.size(); ++length)
    EXPECT_TRUE(
        llvm::errorToBool(readRecording(scratch.add("w", whole.substr(0, length))).takeError()))
        << length;
}

TEST(Workload, MistakesAreNamed) {
  for (const auto &[from, to, message] :
       {std::tuple{"version: 1", "version: 2", "reads version 1"},
        {"grid: [4]", "grid: [0]", "launch 1, of 'gather': its grid needs"},
        {"in+4", "inn", "'inn' is neither an allocation nor a number"},
        {"8*i", "8*j", "'j' is not the name between the brackets"},
        {"count: 7", "cuont: 7", "unknown key 'cuont'"}}) {
    const ScratchFile workload(replaced(ByHand, from, to), "w");
    const Outcome outcome = reportWith(workload.path);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr(message));
  }
}

TEST(Workload, AnArgumentsTextHasTheBytesThatAreKeptAndNoOthers) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the same cases each time
  for (int round = 0; round < 2000; ++round) {
    std::string bytes(1 + random() % 24, 0);
    for (char &byte : bytes)
      byte = static_cast<char>(random() % 3 == 0 ? 0 : random());
    std::string kept(bytes.size(), 1);
    std::string shown = bytes;
    std::set<size_t> gaps;
    for (size_t index = 0; index < bytes.size(); ++index)
      if (round % 2 == 1 && random() % 4 == 0) {
        kept[index] = shown[index] = 0;
        gaps.insert(index);
      }
    const std::string text = argumentText(bytes, kept, {});
    const ParsedArgument parsed = llvm::cantFail(parseArgument(text, {}, {}));
    EXPECT_EQ(parsed.bytes, shown) << text;
    EXPECT_EQ(parsed.gaps, gaps) << text;
  }
}

TEST(Workload, SweepAndDiffTakeIt) {
  const Outcome sweep = runBuiltIn({"sweep", "--workload", Recorded, "--blocks=128", Gather});
  EXPECT_THAT(sweep.out, HasSubstr("32")) << sweep.errors; // blocks for 4,096 threads
  const ScratchFile edited(replaced(contentsOf(Gather), "in[index[i]]", "in[4 * index[i]]"));
  EXPECT_EQ(runBuiltIn({"diff", "--workload", Recorded, Gather, Gather}).status, 0);
  EXPECT_EQ(runBuiltIn({"diff", "--workload", Recorded, Gather, edited.path}).status, 1);
}

TEST(GivenContents, AMistakeIsNamed) {
  for (const auto &[assumption, message] :
       {std::pair{"index[]=9..2", "the range is empty"},
        {"index[i]=2*", "a number is needed at the end"},
        {"index[]=i", "'i' is not the name between the brackets"},
        {"index[i]=i%0", "it divides by zero"},
        {"indx[]=0", "named 'indx[]'"}}) {
    const Outcome outcome = runBuiltIn({"--assume", assumption, Gather});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr(message));
  }
}

TEST(Workload, OneThatTheSourceHasOutgrownIsNamedAndRaisesNoFault) {
  const ScratchFile file(
      R"(__global__ void clear(float4 *out) { out[blockIdx.x * blockDim.x + threadIdx.x] = {}; }
int main() { float4 *out; cudaMalloc(&out, 16384); clear<<<4, 256>>>(out); })");
  for (const auto &[shape, message] :
       std::map<std::string, std::string>{{"grid: [16], block: [256]", "with grid 4, and"},
                                          {"grid: [4], block: [512]", "with block 256, and"}}) {
    const Outcome outcome = runBuiltIn(
        {file.path, "--workload",
         file.add(
             "w",
             "{version: 1, allocations: {a: 16384}, launches: [{kernel: clear, arguments: [a], " +
                 shape + "}]}")});
    EXPECT_EQ(outcome.status, 0) << outcome.out;
    EXPECT_THAT(outcome.errors, testing::AllOf(HasSubstr("may be stale"), HasSubstr(message)));
  }
}

TEST(Workload, ThatOfAReleaseKeepsItsData) {
  // Its indices are 32 apart, so each lane has a sector of its own.
  const llvm::json::Object report =
      runBuiltIn({"report", "--format=json", "--gpu=h100", "--kernel=lookUp",
                  "test-inputs/released/0.1.0_d03f73c"})
          .json();
  const std::vector<llvm::json::Object> accesses =
      objectsAt(objectsAt(report, "launches").at(0), "accesses");
  const auto table = std::ranges::find(accesses, "table", [](const llvm::json::Object &access) {
    return access.getString("object").value_or("");
  });
  ASSERT_NE(table, accesses.end());
  EXPECT_EQ(table->getNumber("sectors"), 2048 * 256);
  EXPECT_EQ(table->get("needs_contents"), nullptr);
}

} // namespace
} // namespace warplint::test
