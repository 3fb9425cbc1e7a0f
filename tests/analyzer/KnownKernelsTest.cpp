#include "analyzer/frontend/DeviceCode.h"
#include "analyzer/frontend/KernelNames.h"
#include "analyzer/support/source/SourceText.h"
#include "models/gpu/Gpu.h"

#include <gmock/gmock.h>

namespace warplint {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char *Source = R"(constexpr int Width = 32;
__device__ int row() {
  return blockIdx.x * Width;
}
__device__ void hook(float *p) {
}
template <int N> __global__ void first(float *p) {
  p[row() + N] = 0;
}
template <int N> __global__ void second(float *p) {
  p[threadIdx.x + N] = 1;
  hook(p);
}
void run(float *p) {
  first<1><<<8, 32>>>(p);
  second<2><<<8, 32>>>(p);
}
)";

// Derives the source's kernels, and then those of an edited copy.
class KnownKernelsAfterEdit : public testing::Test {
protected:
  void SetUp() override { instantiatedIn(Source); }

  std::set<std::string> instantiatedAfter(const std::string &old, const std::string &replacement) {
    std::string text = Source;
    return instantiatedIn(text.replace(text.find(old), old.size(), replacement));
  }

  std::set<std::string> instantiatedIn(const std::string &text) {
    const EditedFiles edited = {{canonicalPath("unsaved.cu"), text}};
    std::set<std::string> names;
    Parse parse = llvm::cantFail(
        parseFile(clangCommand("unsaved.cu", {}, {}, findGpu("h100").value_or(Gpu())), edited,
                  [&](const clang::FunctionDecl &kernel, const TextParts &parts) {
                    return known.has(kernel, parts) || !names.insert(nameOfKernel(kernel)).second;
                  }));
    inventory = takeInventory(parse, {}, nullptr);
    llvm::cantFail(deriveKernels(
        parse, inventory, known, [](const std::string &) { return std::nullopt; }, edited, {}, 1));
    return names;
  }

  KnownKernels known{"never stored"};
  Inventory inventory;
};

TEST_F(KnownKernelsAfterEdit, OnlyTheEditedKernelIsInstantiatedAndTheOthersMove) {
  EXPECT_THAT(instantiatedAfter("+ N] = 0;", "\n\n+ 2 * N] = 0;"), ElementsAre("first<1>"));
  EXPECT_EQ(inventory.kernels.at(1).kernel.location.line, 12);
  EXPECT_EQ(inventory.kernels.at(1).kernel.accesses.at(0).location.line, 13);
}

TEST_F(KnownKernelsAfterEdit, AHelperCostsTheKernelsThatReachIt) {
  EXPECT_THAT(instantiatedAfter("* Width;", "* Width + 1;"), ElementsAre("first<1>"));
}

TEST_F(KnownKernelsAfterEdit, AnEmptyHelperThatGetsABodyCostsItsKernel) {
  EXPECT_THAT(instantiatedAfter("hook(float *p) {", "hook(float *p) {\n  p[1] = 2;"),
              testing::Contains("second<2>"));
  EXPECT_EQ(inventory.kernels.at(1).kernel.accesses.size(), 2);
}

TEST_F(KnownKernelsAfterEdit, CommentsHostCodeAndNewKernelsCostNoOtherKernel) {
  EXPECT_THAT(instantiatedAfter("constexpr int", "// A comment.\n\nconstexpr int"), IsEmpty());
  EXPECT_THAT(instantiatedAfter("<<<8, 32>>>", "<<<16, 64>>>"), IsEmpty());
  EXPECT_THAT(instantiatedAfter("void run", "__global__ void third(float *p) { *p = 0; }\n"
                                            "void runThird(float *p) { third<<<1, 1>>>(p); }\n"
                                            "void run"),
              IsEmpty());
}

TEST_F(KnownKernelsAfterEdit, AConstantCostsAllKernels) {
  EXPECT_THAT(instantiatedAfter("Width = 32", "Width = 64"), ElementsAre("first<1>", "second<2>"));
}

TEST_F(KnownKernelsAfterEdit, AMacroWithinOneKernelCostsTheOthers) {
  EXPECT_THAT(instantiatedAfter("+ N] = 0;", "+ N] = 0;\n#define threadIdx blockIdx"),
              ElementsAre("first<1>", "second<2>"));
}

TEST_F(KnownKernelsAfterEdit, ANewSpecializationReplacesTheInstantiation) {
  instantiatedAfter("void run", "template <> __global__ void first<1>(float *p) {\n}\nvoid run");
  for (const ParsedKernel &parsed : inventory.kernels)
    EXPECT_EQ(parsed.kernel.accesses.empty(), parsed.kernel.name == "first<1>");
}

TEST_F(KnownKernelsAfterEdit, AKernelThatUsesItsLineNumberCannotMove) {
  instantiatedAfter("+ N] = 1;", "+ __LINE__] = 1;");
  std::string moved = "\n" + std::string(Source);
  moved.replace(moved.find("+ N] = 1;"), 3, "+ __LINE__");
  EXPECT_THAT(instantiatedIn(moved), ElementsAre("second<2>"));
}

} // namespace
} // namespace warplint
