// The dump styles atom, custom and xyz.

#include <algorithm>
#include <charconv>

#include "lammps/output/dump.hpp"
#include "lammps/output/formats.hpp"
#include "parallel/team.hpp"

namespace loup::lammps {
namespace {

constexpr std::size_t kRowsInPiece = 2048;

struct Column {
  std::vector<double> values;
  std::string format;
  bool is_whole;
  bool is_element;
};

class TextDump final : public Dump {
 public:
  TextDump(Session& session, const Args& args) : Dump(session, args), style_(args["STYLE"].text()) {
    packs_ = style_.ends_with("/gz");
    if (packs_) style_.resize(style_.size() - 3);
    if (style_ == "custom") names_ = expand_wildcards(args["ATTRIBUTE"].words, session);
    for (const std::string& name : names_) read_of(name);
  }

  void write() override {
    if (!file_ || path_.find('*') != std::string::npos) {
      file_ = std::make_unique<TextFile>(with_step(path_, session_.clock.step, digits_), appends_,
                                         packs_);
    }
    const std::vector<std::size_t> rows = chosen_atoms();
    std::vector<Column> columns;
    for (const std::string& name : names()) {
      const bool is_whole =
          std::ranges::count(Words{"id", "type", "mol", "proc", "ix", "iy", "iz"}, name) > 0;
      columns.push_back({read_of(name)(session_).each, formats_.of(columns.size(), is_whole),
                         is_whole, name == "element"});
    }
    std::vector<std::string> pieces((rows.size() + kRowsInPiece - 1) / kRowsInPiece);
    session_.world.team().for_each(pieces.size(), [&](std::size_t piece, int) {
      const std::size_t end = std::min(rows.size(), (piece + 1) * kRowsInPiece);
      for (std::size_t row = piece * kRowsInPiece; row < end; ++row) {
        for (const Column& column : columns) print(column, column.values[rows[row]], pieces[piece]);
        pieces[piece].back() = '\n';
      }
    });
    std::string text = has_header_ ? header(rows.size()) : "";
    for (const std::string& piece : pieces) text += piece;
    file_->write(text);
    states_units_ = false;
  }

 private:
  static Reader read_of(const std::string& name) {
    return atom_reader(name == "element" ? "type" : name);
  }

  bool set(const Argument& option) override {
    const std::map<std::string, bool*> flags{{"append", &appends_},   {"scale", &scales_},
                                             {"image", &has_images_}, {"header", &has_header_},
                                             {"time", &states_time_}, {"units", &states_units_}};
    if (flags.contains(option.name)) *flags.at(option.name) = option.is("yes");
    if (option.name == "pad") digits_ = option.integer(1, 20);
    if (option.name == "format") formats_.set(option);
    if (option.name == "region") region_ = option.is("none") ? "" : option.text();
    if (option.name == "thresh") add_threshold(option);
    if (option.name == "element") {
      if (std::ssize(option.words) != session_.types())
        fail("element needs a name for each of the {} types", session_.types());
      elements_ = option.words;
    }
    return option.name != "unwrap";
  }

  void add_threshold(const Argument& option) {
    if (option.is("none")) return thresholds_.clear();
    const MathFunction* test = find_math_function(option.text(1));
    if (test == nullptr || option.text(1).find_first_of("<>=") == std::string::npos) {
      fail("thresh takes an attribute, a comparison such as <=, and a number");
    }
    thresholds_.push_back({atom_reader(option.text()), test, option.real(2)});
  }

  [[nodiscard]] Words names() const {
    if (style_ == "custom") return names_;
    if (style_ == "xyz") return {elements_.empty() ? "type" : "element", "x", "y", "z"};
    return split(fmt::format("id type {}{}", scales_ ? "xs ys zs" : "x y z",
                             has_images_ ? " ix iy iz" : ""));
  }

  std::vector<std::size_t> chosen_atoms() {
    const Group members = session_.inside(group_, region_);
    std::vector<std::size_t> rows;
    for (std::size_t p = 0; p < session_.world.size(); ++p) {
      if (members.contains(p)) rows.push_back(p);
    }
    for (const Threshold& threshold : thresholds_) {
      const Value value = threshold.read(session_);
      std::erase_if(rows, [&](std::size_t p) {
        return threshold.test->function(std::array{value.each[p], threshold.limit}.data(),
                                        session_) == 0;
      });
    }
    return rows;
  }

  std::string header(std::size_t count) {
    const Clock& clock = session_.clock;
    if (style_ == "xyz") return fmt::format("{}\nAtoms. Timestep: {}\n", count, clock.step);
    std::string text;
    if (states_units_) text += fmt::format("ITEM: UNITS\n{}\n", session_.units.name);
    if (states_time_) text += fmt::format("ITEM: TIME\n{:.16g}\n", clock.time());
    const auto& faces = session_.world.boundary.faces;
    text += fmt::format("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS",
                        clock.step, count);
    for (const auto& face : faces) text += fmt::format(" {}{}", face[0], face[1]);
    const Box& box = session_.world.now().box;
    for (int k = 0; k < 3; ++k)
      text += fmt::format("\n{:.16e} {:.16e}", box.origin[k], upper_corner(box)[k]);
    text += "\nITEM: ATOMS";
    for (const std::string& name : names()) text += " " + name;
    return text + "\n";
  }

  void print(const Column& column, double value, std::string& text) const {
    if (column.is_element) {
      text += elements_.empty() ? "C" : elements_[whole(value) - 1];
    } else if (!column.format.empty()) {
      text += print_number(column.format, value);
    } else {
      std::array<char, 32> digits;
      char* const end = digits.data() + digits.size();
      text.append(
          digits.data(),
          column.is_whole
              ? std::to_chars(digits.data(), end, whole(value)).ptr
              : std::to_chars(digits.data(), end, value, std::chars_format::general, 6).ptr);
    }
    text += ' ';
  }

  struct Threshold {
    Reader read;
    const MathFunction* test;
    double limit;
  };

  std::string style_;
  Words names_;
  Words elements_;
  Formats formats_;
  std::string region_;
  std::vector<Threshold> thresholds_;
  std::size_t digits_ = 1;
  bool packs_ = false;
  bool appends_ = false;
  bool scales_ = true;
  bool has_images_ = false;
  bool has_header_ = true;
  bool states_time_ = false;
  bool states_units_ = false;
  std::unique_ptr<TextFile> file_;
};

}  // namespace

std::unique_ptr<Dump> make_text_dump(Session& session, const Args& args) {
  return std::make_unique<TextDump>(session, args);
}

}  // namespace loup::lammps
