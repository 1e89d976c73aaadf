#include <gmock/gmock.h>

#include <array>

#include "deck/tables.hpp"
#include "loup/error.hpp"
#include "support/scratch.hpp"

namespace loup::deck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

const std::vector<std::string> kInputs{"time", "x"};

struct SmallDeck {
  explicit SmallDeck(const std::string& text) : root(parse_toml(text, document.path)) {}

  Document document{"small.toml"};
  toml::table root;
  Section top{root, document};
};

TEST(DeckFormula, IsRecordedWithTheValuesOfItsVariables) {
  SmallDeck deck("f = '''T + A *\ntime'''\nvariables = { T = 0.75, A = '2*B', B = 0.125, C = 1 }");
  const Formula formula = deck.top.find_formula("f", kInputs).value_or(Formula());
  EXPECT_EQ(formula.number(std::array{4.0, 0.0}), 1.75);
  EXPECT_TRUE(formula.uses(0) && !formula.uses(1));
  EXPECT_THAT(deck.document.settings,
              ElementsAre(Pair("f", "\"T + A * time\" with A = 0.25, T = 0.75")));

  SmallDeck again(deck.document.resolved());
  again.top.find_formula("f", kInputs);
  EXPECT_EQ(again.document.settings, deck.document.settings);
  EXPECT_EQ(again.document.resolved(), deck.document.resolved());
}

TEST(DeckFormula, WithoutInputsIsAPlainNumber) {
  SmallDeck deck("f = '2*T'\ng = 3\nbad = '-T'\nvariables.T = 0.75");
  EXPECT_EQ(deck.top.find_formula("f", kInputs).value_or(Formula()).constant(), 1.5);
  EXPECT_EQ(deck.top.find_formula("g", kInputs).value_or(Formula()).constant(), 3);
  EXPECT_FALSE(deck.top.find_formula("absent", kInputs));
  EXPECT_THAT(deck.document.settings, ElementsAre(Pair("f", "1.5"), Pair("g", "3.0")));
  EXPECT_EQ(test::message_of<InputError>([&] { deck.top.find_formula("bad", kInputs, kPositive); }),
            "small.toml:3: bad: must be a number above 0, not \"-T\", which is -0.75");
}

TEST(DeckFormula, AListMixesNumbersAndFormulas) {
  SmallDeck deck("force = ['-k*x', 0, 'k']\nvariables.k = 2");
  const auto force = deck.top.find_formulas("force", kInputs).value_or(std::vector<Formula>());
  ASSERT_EQ(force.size(), 3U);
  const std::vector<double> x{1, -3};
  std::vector<double> result(2);
  force[0].evaluate(std::array<Operand, 2>{{{0}, {0, x}}}, result);
  EXPECT_THAT(result, ElementsAre(-2, 6));
  EXPECT_THAT(deck.document.settings,
              ElementsAre(Pair("force", "[\"-k*x\", 0.0, 2.0] with k = 2")));
}

TEST(DeckFormula, UsesOnlyTheInputsOfItsKey) {
  SmallDeck deck("f = 'time + z'\ng = 'tiem'");
  EXPECT_THAT(test::message_of<InputError>([&] { deck.top.find_formula("f", kInputs); }),
              HasSubstr("this value cannot depend on z"));
  EXPECT_THAT(test::message_of<InputError>([&] { deck.top.find_formula("g", kInputs); }),
              HasSubstr("did you mean time?"));
}

TEST(DeckFormula, ListsAgreeByTheirValues) {
  SmallDeck deck(
      "stage = [{ field = [{ a = 'g', s = 'up' }] }, { field = [{ a = 2.0, s = 'up' }] },"
      "{ field = [{ a = '2*g', s = 'up' }] }, { field = [{ a = 2.0, s = 'down' }] }]\n"
      "variables.g = 2");
  std::vector<Section> stages = deck.top.tables("stage");
  for (Section& stage : stages) stage.tables("field")[0].find<double>("a");
  EXPECT_TRUE(stages[0].agrees_with(stages[1], "field"));
  EXPECT_FALSE(stages[0].agrees_with(stages[2], "field"));
  EXPECT_FALSE(stages[1].agrees_with(stages[3], "field"));
}

}  // namespace
}  // namespace loup::deck
