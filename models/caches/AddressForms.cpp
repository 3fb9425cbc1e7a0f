#include "models/caches/AddressForms.h"

#include "models/requests/WarpEvaluator.h"

#include <algorithm>

namespace warplint {
namespace {

constexpr unsigned MostChoices = 3; // each doubles the forms
constexpr unsigned AnyData = source::Data | source::Contents;

std::optional<Expr> sharedDataIn(const Expr &node, Rewriter & /*rewrite*/) {
  if (!node.dependsOn(AnyData))
    return node;
  if (node.dependsOn(source::Thread | source::Block) || node.loops() != 0)
    return std::nullopt;
  WarpEvaluator evaluator;
  const AffineLanes *value = evaluator.evaluate(evaluator.add(node), AllLanes);
  return value == nullptr      ? node
         : node.type().isFloat ? floatConstant(decodeFloat(value->start[0]), node.type())
                               : constant(value->start[0], node.type());
}

void addForms(const Expr &offset, const Expr &condition, unsigned choicesLeft,
              std::vector<AddressForm> &forms) {
  LinearForm form = linearize(offset, Overflow::Ignored);
  const auto choice = std::ranges::find(
      form.terms, Op::Select, [](const LinearForm::Term &term) { return term.value.op(); });
  if (choice == form.terms.end() || choicesLeft == 0)
    return forms.push_back({std::move(form), condition});
  const Expr &test = choice->value[0];
  for (const bool holds : {true, false})
    addForms(substitute(offset, {{test, boolean(holds)}}),
             both(condition, holds ? test : negation(test)), choicesLeft - 1, forms);
}

} // namespace

bool AddressForm::followsData() const {
  return std::ranges::any_of(
      form.terms, [](const LinearForm::Term &term) { return term.value.dependsOn(AnyData); });
}

std::vector<AddressForm> formsOf(const Expr &offset) {
  std::vector<AddressForm> forms;
  addForms(Rewriter(sharedDataIn)(offset), boolean(true), MostChoices, forms);
  return forms;
}

} // namespace warplint
