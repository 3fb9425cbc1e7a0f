// CUDA in the strings of a Python file.
#include "tests/support/Program.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace warplint::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string Flip = R"py(import cupy
CODE = r"""
extern "C" __global__ void flip(const float *in, float *out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[x * n + y] = in[y * n + x];
}
"""
flip = cupy.RawKernel(CODE, "flip")
n = 1 << 11
a = cupy.zeros((n, n), cupy.float32)
flip((a.shape[1] // 32, n // 8), (32, 8), (a, cupy.empty_like(a), cupy.int32(n)))
)py";
const std::string Warned = "a.py:5:3: warning: store of 'out' is uncoalesced";
const std::string Launched = "grid 64x256, block 32x8";

Outcome check(const std::string &python, const std::string &command = "check") {
  const ScratchFile file(python, "a.py");
  return runBuiltIn({command, file.path});
}

TEST(PythonFiles, AFindingStandsAtItsLineWithItsLaunch) {
  EXPECT_THAT(check(Flip).out, AllOf(HasSubstr(Warned), HasSubstr("a.py:11:5:"),
                                     HasSubstr(Launched), Not(HasSubstr("assumed"))));
}

TEST(PythonFiles, ItIsReadHoweverItWasSaved) {
  EXPECT_THAT(check("\xef\xbb\xbf" + llvm::join(llvm::split(Flip, '\n'), "\r\n")).out,
              HasSubstr(Warned));
  EXPECT_THAT(check(replaced(Flip, "import cupy", "# coding: latin-1") + "# \xe9\n").out,
              HasSubstr(Warned));
  const ScratchFile odd(Flip, "it's \"a\\b\" \xc3\xa9.py");
  EXPECT_THAT(runBuiltIn({odd.path}).out, HasSubstr(odd.path + ":5:3: warning"));
}

TEST(PythonFiles, ItIsNeverRun) {
  const ScratchFile file("", "a.py");
  file.add("a.py", Flip + "open('" + file.folder + "/ran', 'w')\n");
  EXPECT_EQ(runBuiltIn({file.path}).status, 1);
  EXPECT_FALSE(std::filesystem::exists(file.folder + "/ran"));
}

TEST(PythonFiles, PyCudaLaunchesAreRead) {
  std::string python =
      replaced(Flip, "cupy.RawKernel(CODE, \"flip\")", "SourceModule(CODE).get_function('flip')");
  python = python.substr(0, python.rfind("flip((")) +
           "flip(drv.In(a), b, np.int32(n), block=(32, 8, 1), grid=(math.ceil(n / 32), 256))\n";
  EXPECT_THAT(check(python).out, AllOf(HasSubstr(Warned), HasSubstr(Launched)));
}

TEST(PythonFiles, AnOpenSizeKeepsItsNameAndItsGrid) {
  const ScratchFile file(replaced(Flip, "1 << 11", "int(input())"), "a.py");
  EXPECT_THAT(runBuiltIn({file.path}).out, HasSubstr("n = "));
  EXPECT_THAT(runBuiltIn({file.path, "--assume=n=2048"}).out, HasSubstr(Launched));
}

TEST(PythonFiles, TextThatIsMadeOfLiteralsIsFollowed) {
  const std::string head = "import cupy\nTYPE = 'float'\n";
  const std::string tail = "\ncupy.RawKernel(code, 'k', ('-DSTEP=32',))((4096,), (256,), (a, b))\n";
  for (const char *code :
       {"code = '''__global__ void k(%s *a, float *b) {\n"
        "b[blockIdx.x * 256 + threadIdx.x] = a[(blockIdx.x * 256 + threadIdx.x) * STEP]; }''' % "
        "TYPE",
        "code = f'''__global__ void k({TYPE} *a, float *b) {{\n"
        "b[blockIdx.x * 256 + threadIdx.x] = a[(blockIdx.x * 256 + threadIdx.x) * STEP]; }}'''",
        "code = ('__global__ void k(' + TYPE + ' *a, float *b) {\\n'\n"
        "'b[blockIdx.x * 256 + threadIdx.x] = a[(blockIdx.x * 256 + threadIdx.x) * STEP]; }\\n')",
        "code = Template('''__global__ void k($T *a, float *b) {\n"
        "b[blockIdx.x * 256 + threadIdx.x] = a[(blockIdx.x * 256 + threadIdx.x) * STEP]; "
        "}''').substitute(T=TYPE)"})
    EXPECT_THAT(check(llvm::join_items("", head, code, tail)).out,
                testing::ContainsRegex("a.py:4:[0-9]+: warning: load of 'a'"))
        << code;
}

TEST(PythonFiles, EachStringIsAProgramOfItsOwn) {
  const Outcome outcome =
      check(Flip + "def other():\n    return compile_it('''__global__ void flip(int *p) "
                   "{ p[threadIdx.x] = 0; }''')\n");
  EXPECT_THAT(outcome.errors, HasSubstr("2 launches analyzed: 1 warning"));
}

TEST(PythonFiles, WhatCannotBeCheckedIsNamed) {
  for (const auto &[python, cause] : std::map<std::string, std::string>{
           {replaced(Flip, "(CODE,", "(CODE % sys.argv[1],"),
            "a.py:8:23: error: this CUDA is unchecked"},
           {replaced(Flip, "flip = ", "CODE += more()\nflip = "), "built at run time from `CODE`"},
           {"code = 'a'\n" + llvm::join(std::vector<std::string>(60, "code = code + code\n"), "") +
                "RawKernel(code, 'k')",
            "unchecked"},
           {"@triton.jit\ndef add(x):\n    pass\n", "warplint.triton.analyze"},
           {"def broken(:\n", "a.py:1:12: error: Python cannot parse it"}}) {
    const Outcome outcome = check(python);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }
}

TEST(PythonFiles, ACommentSilencesAFindingOrAnUncheckedString) {
  EXPECT_EQ(check(replaced(Flip, "+ x];", "+ x]; // NOLINT")).status, 0);
  EXPECT_EQ(check("RawKernel(make(), 'k')  # NOLINT\n").status, 0);
}

TEST(PythonFiles, ItIsNotEdited) {
  const ScratchFile file(Flip, "a.py");
  runBuiltIn({file.path, "--unsafe-fixes"});
  EXPECT_EQ(contentsOf(file.path), Flip);
}

} // namespace
} // namespace warplint::test
