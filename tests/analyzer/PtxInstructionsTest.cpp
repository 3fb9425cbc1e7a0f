// The lifter's arithmetic, against what a GPU has computed.
#include "analyzer/device/DeriveKernel.h"
#include "analyzer/frontend/compiler/PtxFile.h"
#include "tests/support/Program.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint::test {
namespace {

using llvm::StringRef;

std::vector<uint64_t> numbersIn(const llvm::json::Value &text) {
  std::vector<uint64_t> numbers;
  for (const StringRef word : llvm::split(text.getAsString().value_or(""), ' '))
    EXPECT_FALSE(word.getAsInteger(16, numbers.emplace_back())) << word.str();
  return numbers;
}

// The result is made an address, as the kernel keeps no other values. Null if it is not modelled.
std::optional<Expr> resultOf(StringRef snippet) {
  const std::string text =
      replaced(replaced(contentsOf("test-inputs/ptx/instructions.ptx"), "// INSTRUCTION", snippet),
               "// RESULT", "add.u64 %out, %out, %d; st.global.u8 [%out], 0;");
  const PtxModule module = std::get<PtxModule>(parsePtxModule(text));
  const PtxSource source = sourceOf(module, "instructions.ptx");
  const PtxFunction &function = *module.kernels()[0];
  Kernel kernel = outlineOf(function, source);
  kernel.parameters[0].isPointer = true;
  EXPECT_FALSE(deriveFromPtx(source, function, kernel, /*areTypesKnown=*/true,
                             findGpu("h200").value_or(Gpu()), {}));
  const Access &store = kernel.accesses.back();
  if (store.unknownReason || store.address.dependsOn(source::Unknowable))
    return std::nullopt;
  return store.address;
}

Expr valueAt(const Expr &result, const std::vector<uint64_t> &inputs) {
  return Rewriter([&](const Expr &node, Rewriter &rewrite) -> std::optional<Expr> {
    if (node.op() == Op::Parameter)
      return constant(node.index() == 0 ? 0 : inputs[node.index() - 1], node.type());
    return node.op() == Op::Named ? std::optional(rewrite(node[0])) : std::nullopt;
  })(result);
}

TEST(PtxInstructions, GiveWhatTheGpuGave) {
  const llvm::json::Object measured =
      Outcome{0, contentsOf("test-inputs/ptx/instructions.json"), ""}.json();
  const llvm::json::Object &results = *measured.getObject("results");
  std::vector<std::string> unmodelled;
  for (const auto &[snippet, values] : results) {
    const std::optional<Expr> result = resultOf(snippet);
    if (!result) {
      unmodelled.push_back(snippet.str());
      continue;
    }
    for (const auto &[inputs, expected] :
         llvm::zip_equal(*measured.getArray("inputs"), numbersIn(values))) {
      const Expr value = valueAt(*result, numbersIn(inputs));
      ASSERT_TRUE(value.isConstant()) << snippet.str();
      EXPECT_EQ(value.bits(), expected)
          << snippet.str() << " of " << inputs.getAsString().value_or("").str();
    }
  }
  EXPECT_LT(unmodelled.size(), results.size() / 10) << llvm::join(unmodelled, "\n");
}

} // namespace
} // namespace warplint::test
