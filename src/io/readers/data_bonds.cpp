#include "io/readers/data_bonds.hpp"

#include "io/readers/data_styles.hpp"

namespace loup::readers {
namespace {

void require_known(const LineReader& lines, std::string_view style) {
  if (style == "harmonic" || style == "fene" || style == "zero") return;
  lines.fail(
      "loup cannot honour the bond style {}; it reads harmonic and fene, so remove the section and "
      "give such values in the deck",
      excerpt(style));
}

}  // namespace

std::int64_t BondTypes::find(std::string_view word) const {
  if (const auto label = labels_.find(word); label != labels_.end()) return label->second;
  const std::optional<std::int64_t> number = parse_integer(word);
  if (!number || *number < 1 || *number > count_) {
    lines_.fail("the bond type is {}; it must be a label, or a number from 1 to the header's {}",
                excerpt(word), count_);
  }
  return *number - 1;
}

void BondTypes::read_label() {
  lines_.expect_words(2, "type label");
  const std::string_view label = lines_.words()[1];
  if (parse_real(label) || !labels_.emplace(label, find(lines_.words()[0])).second)
    lines_.fail("the label {} is a number or is repeated; give each type its own", excerpt(label));
}

void BondTypes::read_heading(std::string_view of_script, std::vector<std::string>& warnings) {
  const StyleComment comment(lines_.comment());
  const bool has_script_style = !of_script.empty() && of_script != "none";
  if (has_script_style) style_ = of_script;
  if (!comment.names_bond_style()) return;
  names_zero_ = comment.name == "zero";
  if (!has_script_style) {
    style_ = comment.name;
    if (style_ != "hybrid") require_known(lines_, style_);
  } else if (comment.name != of_script && comment.name != "hybrid" && !names_zero_) {
    warnings.push_back(style_mismatch(lines_, "bond", comment.name, of_script));
  }
}

void BondTypes::read_coeff(std::vector<std::string>& warnings) {
  const std::vector<std::string_view>& words = lines_.words();
  const bool names_style = words.size() > 1 && words[1][0] >= 'A' && !parse_real(words[1]);
  // The row of a hybrid names its own style, and that of zero has no numbers to misread.
  if (names_style) style_ = "hybrid";
  if (names_zero_ && words.size() == 1) style_ = "zero";
  if (style_.empty()) {
    if (words.size() != 3 && words.size() != 5)
      lines_.fail(
          "{} fits no bond style that loup reads; write type K r0 for harmonic, or type K R0 "
          "epsilon sigma for fene",
          excerpt(lines_.line()));
    style_ = words.size() == 3 ? "harmonic" : "fene";
    warnings.push_back(lines_.where() + ": the coefficients name no bond style; reading " + style_);
  }
  const bool hybrid = style_ == "hybrid";
  if (hybrid && !names_style) lines_.fail("the line names no bond style; put it after the type");
  const std::int64_t type = find(words[0]);
  const BondCoeff coeff = hybrid ? coeff_from(without_suffix(words[1]), 2) : coeff_from(style_, 1);
  if (!coeffs_.emplace(type, coeff).second)
    lines_.fail("type {} is repeated in Bond Coeffs; give each type one line", type + 1);
}

/// The values start in the column `first`.
BondCoeff BondTypes::coeff_from(std::string_view style, std::size_t first) const {
  require_known(lines_, style);
  if (style == "zero") return {};
  const auto value = [&](std::size_t index, std::string_view what) {
    const double number = lines_.real(first + index, what);
    if (number < 0 || number > 1e30)
      lines_.fail("{} is {}; it must be from 0 to 1e30", what, number);
    return number;
  };
  const std::string start = first == 1 ? "type" : "type style";
  if (style == "harmonic") {
    lines_.expect_words(first + 2, start + " K r0");
    return {"harmonic", 2 * value(0, "K"), value(1, "r0")};  // LAMMPS's energy has no factor 1/2
  }
  lines_.expect_words(first + 4, start + " K R0 epsilon sigma");
  if (value(1, "R0") == 0) lines_.fail("R0 is 0; a fene bond needs room to stretch");
  return {"fene", value(0, "K"), value(1, "R0"), value(2, "epsilon"), value(3, "sigma")};
}

std::vector<BondCoeff> BondTypes::coeffs() const {
  std::vector<BondCoeff> list;
  list.reserve(coeffs_.size());
  for (const auto& [type, coeff] : coeffs_) list.push_back(coeff);
  return list;
}

}  // namespace loup::readers
