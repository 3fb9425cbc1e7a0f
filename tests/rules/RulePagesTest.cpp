// Each rule has its page and its test inputs, and the page's examples are true.
#include "rules/Rule.h"
#include "tests/support/Program.h"

#include <filesystem>
#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>

namespace warplint::test {
namespace {

using testing::HasSubstr;

// An example may start with `// --gpu NAME` or `// --nvcc`.
Outcome check(llvm::StringRef example) {
  const ScratchFile file(example.split("```").first.str());
  if (example.starts_with("// --nvcc"))
    return runProgram({"--remarks", "--nvcc", file.path});
  return runBuiltIn({"--remarks", "--gpu",
                     example.consume_front("// --gpu ") ? example.split('\n').first.str() : "h100",
                     file.path});
}

TEST(Rules, TheFirstExampleOfEachPageIsFoundAndTheSecondIsClean) {
  for (const Rule *rule : allRules()) {
    const std::string name(rule->name);
    EXPECT_TRUE(std::filesystem::is_directory("test-inputs/" + name)) << name;
    const std::string page = runProgram({"rules", name}).out;
    const llvm::SmallVector<llvm::StringRef> parts(llvm::split(page, "```cuda\n"));
    ASSERT_EQ(parts.size(), 3) << name;
    if (parts[1].starts_with("// --nvcc") && !llvm::sys::findProgramByName("nvcc"))
      continue;
    EXPECT_THAT(check(parts[1]).out, HasSubstr("[" + name + "]"));
    const Outcome after = check(parts[2]);
    EXPECT_THAT(after.out, testing::Not(HasSubstr("[" + name + "]")));
    EXPECT_EQ(after.status, 0) << after.out;
  }
}

} // namespace
} // namespace warplint::test
