// Host code across files, and what the user says of it.
#include "tests/support/Program.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string Launcher = R"(int blocksFor(int items);
__global__ void mark(float *a) { a[blockIdx.x * 128 + threadIdx.x] = 1; }
void launch(int items) { float *a; cudaMalloc(&a, 1 << 24); mark<<<blocksFor(items), 128>>>(a); }
)";
const std::string Rounding = "int blocksFor(int items) { return (items + 127) / 128; }\n";

std::vector<llvm::json::Object> launchesOf(std::vector<std::string> words) {
  words.insert(words.begin(), {"report", "--format=json"});
  const Outcome outcome = runBuiltIn(words);
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  return objectsAt(outcome.json(), "launches");
}

// Each launch's grid in x, with a `?` if anything was assumed.
std::vector<std::string> gridsOf(const std::vector<std::string> &words) {
  std::vector<std::string> grids;
  for (const llvm::json::Object &launch : launchesOf(words))
    grids.push_back(fmt::format("{}{}", launch.getArray("grid")->front().getAsInteger().value_or(0),
                                launch.getArray("open_inputs")->empty() ? "" : "?"));
  return grids;
}

std::string databaseOf(const ScratchFile &file, const std::vector<std::string> &names) {
  std::vector<std::string> entries;
  entries.reserve(names.size());
  for (const std::string &name : names)
    entries.push_back(fmt::format(R"({{"directory": "{}", "file": "{}", "command": "{} -c {}"}})",
                                  file.folder, name, name.ends_with(".cu") ? "nvcc" : "c++", name));
  return file.add("compile_commands.json", "[" + llvm::join(entries, ",") + "]");
}

TEST(WholeProgram, ValuesCrossFilesOfEachLanguage) {
  const ScratchFile file("extern \"C\" " + Launcher);
  const std::string rounding = file.add("rounding.c", Rounding);
  const std::string main = file.add("main.cpp", R"(#include <vector>
    void launch(int);
    int main() { launch(std::vector<char>(1000).size()); })");
  EXPECT_THAT(gridsOf({file.path, rounding, main}), ElementsAre("8"));
  EXPECT_THAT(gridsOf({file.path, main}), ElementsAre(testing::EndsWith("?")));
}

TEST(WholeProgram, TwoMainsAreTwoPrograms) {
  const ScratchFile file(Launcher);
  file.add("rounding.cpp", Rounding);
  for (const int items : {256, 384})
    file.add(
        fmt::format("main{}.cpp", items),
        fmt::format("void launch(int); int items = {}; int main() {{ launch(items); }}", items));
  EXPECT_THAT(gridsOf({"-p", databaseOf(file, {"kernel.cu", "rounding.cpp", "main256.cpp",
                                               "main384.cpp"})}),
              ElementsAre("2", "3"));
}

TEST(WholeProgram, ABrokenFileCostsOnlyWhatDependsOnIt) {
  const ScratchFile file(Launcher + Rounding);
  const std::string main = file.add("main.cpp", R"(#include <missing/library.h>
    void launch(int);
    int main() { launch(640); int items = 128; library::load(items); launch(items); })");
  EXPECT_THAT(gridsOf({file.path, main}), ElementsAre("5", testing::EndsWith("?")));
}

TEST(WholeProgram, DeviceFunctionsOfAnotherFileAreFollowed) {
  const ScratchFile file(R"(__device__ void put(float *a, int i);
    __global__ void mark(float *a) { put(a, threadIdx.x); }
    int main() { float *a; cudaMalloc(&a, 4096); mark<<<1, 32>>>(a); })");
  const std::string other =
      file.add("put.cu", "__device__ void put(float *a, int i) { a[2 * i] = 1; }");
  const auto accesses =
      objectsAt(launchesOf({file.path, other, "--", "-rdc=true"}).at(0), "accesses");
  ASSERT_EQ(accesses.size(), 1);
  EXPECT_EQ(accesses[0].getInteger("sectors"), 8);
}

TEST(WholeProgram, AnotherFileMayCallBackIntoTheKernels) {
  const ScratchFile file(R"(__device__ void put(float *a, int i);
    __device__ int spread(int i) { return 2 * i; }
    __global__ void mark(float *a) { put(a, threadIdx.x); }
    int main() { float *a; cudaMalloc(&a, 4096); mark<<<1, 32>>>(a); })");
  const std::string other = file.add("put.cu", R"(__device__ int spread(int i);
    __device__ void put(float *a, int i) { a[spread(i)] = 1; })");
  const auto accesses =
      objectsAt(launchesOf({file.path, other, "--", "-rdc=true"}).at(0), "accesses");
  ASSERT_EQ(accesses.size(), 1);
  EXPECT_EQ(accesses[0].getInteger("sectors"), 8);
}

TEST(WholeProgram, AKernelThatOnlyDeviceCodeLaunchesCanBeSelected) {
  const ScratchFile file(R"(template <class T> __global__ void child(T *a) { a[threadIdx.x] = 1; }
    template <class T> __device__ void start(T *a) { child<<<1, 32>>>(a); }
    template <class T> __global__ void parent(T *a) { start(a); }
    int main() { float *a; cudaMalloc(&a, 4096); parent<<<1, 1>>>(a); })");
  EXPECT_EQ(launchesOf({file.path, "--kernel=child", "--", "-rdc=true"}).size(), 1);
}

TEST(WholeProgram, AnUnusedDeviceFunctionCannotFailItsFile) {
  const ScratchFile file(R"(#include <cstdio>
    __device__ void unused() { printf("%d", float2{1, 2}); }
    __global__ void mark(float *a) { a[threadIdx.x] = 1; })");
  EXPECT_EQ(launchesOf({file.path}).size(), 1);
}

TEST(WholeProgram, TheCommandLineIsSplitAsAShellWould) {
  const ScratchFile file("#include <cstring>\n" + Launcher + Rounding +
                         "int main(int argc, char **argv) { launch(128 * (10 * argc + "
                         "strlen(argv[argc - 1]))); }");
  EXPECT_THAT(gridsOf({file.path, "--args=one 'and two'"}), ElementsAre("37"));
  file.add(".warplint.yaml", "version: 1\nargs: a b cd\n");
  EXPECT_THAT(gridsOf({file.path}), ElementsAre("42"));
  EXPECT_THAT(gridsOf({file.path, "--args=abc"}), ElementsAre("23"));
}

TEST(WholeProgram, TheInputThatAReportNamesSettlesIt) {
  const ScratchFile file(Launcher + Rounding);
  const std::string main = file.add("main.cpp", R"(struct Image { int rows, columns; };
    void load(Image &); void launch(int);
    int main() { Image image; load(image); launch(image.rows * image.columns); })");
  std::vector<std::string> words = {file.path, main};
  for (const llvm::json::Object &input : objectsAt(launchesOf(words).at(0), "open_inputs"))
    words.push_back("--assume=" + input.getString("name").value_or("").str() + "=64");
  EXPECT_EQ(words.size(), 4);
  EXPECT_THAT(gridsOf(words), ElementsAre("32"));
  EXPECT_THAT(gridsOf({file.path, main, "--assume=image.*=16"}), ElementsAre("2"));
}

TEST(WholeProgram, WhatALoopFillsIsTracedToItsBound) {
  const ScratchFile file("#include <cstdio>\n" + Launcher + Rounding + R"(
    struct Tile { int items; };
    int main() {
      int tileCount; scanf("%d", &tileCount);
      Tile *tiles = new Tile[tileCount];
      for (int i = 0; i < tileCount; ++i) tiles[i].items = 1280;
      launch(tiles[1].items);
    })");
  EXPECT_THAT(runBuiltIn({"report", file.path}).out, HasSubstr("tileCount"));
  EXPECT_THAT(gridsOf({file.path, "--assume=tileCount=2"}), ElementsAre("10"));
}

TEST(WholeProgram, PastTheBoundOnWorkAValueIsOpenAndTheLoopIsNamed) {
  const ScratchFile file(Launcher + Rounding + R"(int main() {
      unsigned state = 1;
      for (long i = 0; i < 1L << 40; ++i) state = state * state + 3;
      launch(state % 1000 + 1);
    })");
  EXPECT_THAT(gridsOf({file.path}), ElementsAre(testing::EndsWith("?")));
  EXPECT_THAT(runBuiltIn({"report", file.path}).out,
              HasSubstr("the loop at kernel.cu:7 takes too long to follow"));
}

TEST(WholeProgram, OneFileUsesTheRunOverItsDatabaseWhileThatHolds) {
  const ScratchFile file(Launcher);
  const std::string main = "void launch(int); int main() { launch(1280); }\n";
  file.add("main.cpp", Rounding + main);
  const std::string database = databaseOf(file, {"kernel.cu", "main.cpp"});
  EXPECT_THAT(gridsOf({"-p", database}), ElementsAre("10"));
  EXPECT_THAT(gridsOf({file.path}), ElementsAre("10"));
  file.add("main.cpp", Rounding + replaced(main, "1280", "2560"));
  EXPECT_THAT(gridsOf({file.path}), ElementsAre(testing::AnyOf("20", testing::EndsWith("?"))));
}

TEST(WholeProgram, ALambdasKernelGoesByTheFunctionThatHoldsIt) {
  const ScratchFile file(R"(template <class F> __global__ void each(F f) { f(threadIdx.x); }
    void clear(float *a) { each<<<1, 32>>>([=] __device__(int i) { a[i] = 0; }); }
    void bump(float *a) { each<<<2, 32>>>([=] __device__(int i) { a[i] += 1; }); })");
  const auto launches = launchesOf({file.path, "--kernel=bump"});
  ASSERT_EQ(launches.size(), 1);
  EXPECT_EQ(launches[0].getString("kernel"), "each<lambda in bump>");
}

TEST(WholeProgram, AKernelThatIsChosenAloneKeepsTheDataThatOthersReadOrWrite) {
  for (const std::string name : {"calls", "earlier_kernels", "pointers", "variables"}) {
    const std::string file = "test-inputs/execution/" + name + ".cu";
    std::map<std::string, std::vector<llvm::json::Value>> metricsOf;
    for (llvm::json::Object &launch : launchesOf({file}))
      metricsOf[launch.getString("kernel").value_or("").str()].push_back(launch["metrics"]);
    EXPECT_GT(metricsOf.size(), 1);
    for (const auto &[kernel, amongAll] : metricsOf) {
      std::vector<llvm::json::Value> alone;
      for (llvm::json::Object &launch : launchesOf({file, "--kernel", kernel}))
        alone.push_back(launch["metrics"]);
      EXPECT_TRUE(alone == amongAll) << kernel << " of " << file;
    }
  }
}

// Forty launches get an eighth of the budget each, which is too little for the last one's loop.
TEST(WholeProgram, ALaunchWhoseShareOfTheBudgetBuysNothingGetsMore) {
  std::string launches;
  for (int index = 1; index < 40; ++index)
    launches += fmt::format("vote<<<1, 32>>>(out, {});\n", index);
  const ScratchFile file(R"(__global__ void vote(volatile int *out, int steps) {
      for (int step = 0; step < steps; step += __popc(__ballot_sync(~0U, threadIdx.x == step * step % 32)))
        out[threadIdx.x] = step;
    }
    int main() { int *out; cudaMalloc(&out, 128);
    )" + launches + "vote<<<1, 32>>>(out, 20000); }");
  const auto all = launchesOf({file.path, "--execution-budget=1"});
  ASSERT_EQ(all.size(), 40);
  EXPECT_EQ(all.back().getObject("metrics")->getInteger(
                "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"),
            20000);
}

TEST(WholeProgram, AFunctionWhoseAddressIsTakenIsFollowed) {
  const ScratchFile file(
      R"(__global__ void scale(float *data, int width) { data[blockIdx.x * width + threadIdx.x] *= 2; }
void launch(float *data, int rows, int width) { scale<<<rows, 256>>>(data, width); })");
  const std::string binding = file.add("binding.cpp", R"(void launch(float *, int, int);
void forward(float *data, int tokens) { [&] { launch(data, tokens, 8192); }(); }
void define(void (*)(float *, int));
void initModule() { define(&forward); })");
  EXPECT_THAT(runBuiltIn({"report", "--assume=tokens=77", binding, file.path}).out,
              testing::HasSubstr("grid 77, block 256, width = 8192"));
  // A folder may be named with one of its own C++ files.
  EXPECT_THAT(runBuiltIn({"report", file.folder, binding}).out, testing::HasSubstr("width = 8192"));
}

} // namespace
} // namespace warplint::test
