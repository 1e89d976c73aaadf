#include "io/readers/data_header.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/machine.hpp"
#include "io/readers/checks.hpp"

namespace loup::readers {
namespace {

using Keywords = std::array<std::string_view, 3>;
constexpr Keywords kBounds{"xlo xhi", "ylo yhi", "zlo zhi"};
constexpr Keywords kCellVectors{"avec", "bvec", "cvec"};
constexpr std::array<std::string_view, 6> kMustBeNone{"impropers", "crossterms", "ellipsoids",
                                                      "lines",     "triangles",  "bodies"};
constexpr std::array<std::string_view, 8> kLammpsUnits{"lj",  "real",     "metal", "si",
                                                       "cgs", "electron", "micro", "nano"};

/// write_data ends its title with "units = lj".
std::string units_in_title(const LineReader& lines, std::string_view of_script,
                           std::vector<std::string>& warnings) {
  std::string title(lines.line());
  std::replace(title.begin(), title.end(), ',', ' ');
  const std::vector<std::string_view> words = words_of(title);
  for (std::size_t i = 0; i + 2 < words.size(); ++i) {
    if (words[i] != "units" || words[i + 1] != "=") continue;
    const std::string name = lower_case(words[i + 2]);
    if (of_script.empty() && std::ranges::count(kLammpsUnits, name) > 0)
      return known_units(lines, name);
    if (name != of_script) {
      warnings.push_back(
          fmt::format("{}: the title gives the units as {}, but no number is converted",
                      lines.where(), excerpt(words[i + 2])));
    }
  }
  return {};
}

/// loup's own files hold what the format has no place for: an export in a comment on line 2, and
/// a script's file, whose second line is empty, in the title.
void read_settings(LineReader& lines, DataHeader& header) {
  const auto begins_with = [&](std::string_view phrase) {
    const std::vector<std::string_view> wanted = words_of(phrase);
    const std::vector<std::string_view> found = words_of(lines.line());
    return std::ranges::mismatch(wanted, found).in1 == wanted.end();
  };
  std::string line(begins_with("LAMMPS data file from loup") ? lines.line() : "");
  const LineReader::Bookmark after_title = lines.bookmark();
  if (lines.next_line() && begins_with("# Before read_data:")) {
    line = lines.line();
  } else {
    lines.return_to(after_title);
  }
  std::ranges::replace_if(
      line, [](char c) { return c == ';' || c == ','; }, ' ');
  const std::vector<std::string_view> words = words_of(line);
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    if (words[i] == "dimension" && words[i + 1] == "2") header.box.dimension = 2;
    if (words[i] == "shift" && words[i + 1] == "yes") header.shifted = true;
    if (words[i] != "boundary" || i + 3 >= words.size()) continue;
    for (std::size_t k = 0; k < 3; ++k) header.box.periodic[k] = words[i + 1 + k] == "p";
    header.states_box = true;
  }
}

/// Returns false if the line is not about the box.
bool read_box_line(const LineReader& lines, std::string_view keyword, std::size_t values,
                   DataHeader& header) {
  Box& box = header.box;
  for (std::size_t k = 0; k < 3; ++k) {
    if (keyword == kBounds[k] && values == 2) {
      box.origin[k] = lines.real(0, "a box bound");
      box.edges[k] = edge_between(lines, box.origin[k], lines.real(1, "a box bound"));
    } else if (keyword == kCellVectors[k] && values == 3) {
      box.edges[k] = norm(header.cell.vectors[k] = read_vector(lines, 0, "a cell vector"));
      box.may_tilt = true;
    } else {
      continue;
    }
    if (box.edges[k] == 0) lines.fail("the box has no length along {}; give it one", kAxisNames[k]);
    return true;
  }
  if (keyword == "abc origin" && values == 3) {
    box.origin = read_vector(lines, 0, "the origin");
    return true;
  }
  if (keyword == "xy xz yz" && values == 3) {
    box.tilt = read_vector(lines, 0, "a tilt");
    box.may_tilt = true;
    return true;
  }
  return false;
}

/// Returns false if the keyword is unknown.
bool read_count_line(const LineReader& lines, std::string_view keyword, DataHeader& header,
                     TypeTable& types, bool may_be_empty) {
  const auto* bonded = std::ranges::find_if(kBondedKinds, [&](const BondedKindNames& names) {
    return keyword == names.plural || keyword == fmt::format("{} types", names.name);
  });
  if (keyword == "atoms") {
    if (may_be_empty && parse_integer(lines.words()[0]) == 0) return true;
    header.atoms = read_particle_count(lines);
    require_memory_for(lines, header.atoms);
  } else if (keyword == "atom types") {
    types.declare(lines.integer(0, "the number of atom types"));
  } else if (bonded != kBondedKinds.end()) {
    const std::int64_t count = lines.integer(0, "the count");
    if (count < 0) lines.fail("the number of {} is {}; it must not be negative", keyword, count);
    require_memory(kRunBytesPerBond * static_cast<double>(count),
                   fmt::format("{}: {} {}", lines.where(), count, keyword));
    (keyword == bonded->plural ? header.terms : header.term_types)[bonded->kind] = count;
  } else if (std::find(kMustBeNone.begin(), kMustBeNone.end(), keyword) != kMustBeNone.end()) {
    if (lines.integer(0, "the count") != 0) {
      lines.fail("the file has {}, which loup cannot honour; remove them", keyword);
    }
  } else {
    // Types of impropers that nothing uses, and room for more of them, have no effect.
    return keyword.ends_with(" types") || keyword.starts_with("extra ");
  }
  return true;
}

void finish_box(const LineReader& lines, DataHeader& header) {
  Box& box = header.box;
  std::array<Vec3, 3>& vectors = header.cell.vectors;
  if (box.is_tilted() && vectors != std::array<Vec3, 3>{})
    lines.fail("the header has both tilts and cell vectors; keep one kind");
  for (int k = 0; k < 3; ++k) {
    if (vectors[k] == Vec3(0, 0, 0)) vectors[k] = box.vector(k);
  }
  shape_box(lines, header.cell, box);
}

void require_complete(const LineReader& lines, const DataHeader& header, const TypeTable& types,
                      bool may_be_empty) {
  const auto require = [&](bool present, std::string_view keyword) {
    if (!present) lines.fail("{}", lacks_header_line(keyword));
  };
  require(header.atoms > 0 || may_be_empty, "N atoms");
  require(types.size() > 0, "N atom types");
  for (const BondedKindNames& names : kBondedKinds)
    require(header.terms[names.kind] == 0 || header.term_types[names.kind] > 0,
            fmt::format("N {} types", names.name));
  for (std::size_t k = 0; k < 2; ++k) require(header.box.edges[k] > 0, kBounds[k]);
}

}  // namespace

std::string lacks_header_line(std::string_view keyword) {
  return fmt::format("the header ends here without \"{}\"; add it below the title on line 1",
                     keyword);
}

DataHeader read_data_header(LineReader& lines, TypeTable& types, const ScriptStyles& script,
                            std::vector<std::string>& warnings) {
  const bool may_be_empty = !script.atom.empty();  // a script can add atoms later
  DataHeader header;
  lines.next_line();
  header.units = units_in_title(lines, script.units, warnings);
  read_settings(lines, header);

  std::set<std::string> seen;
  while (lines.next_words()) {
    const std::vector<std::string_view>& words = lines.words();
    // A keyword ends the line. Searching from there lets a bad number be reported as one.
    const auto is_value = [](std::string_view word) {
      return word[0] <= '9' || lower_case(word) == "nan" || lower_case(word) == "inf";
    };
    const auto values = static_cast<std::size_t>(
        words.rend() - std::find_if(words.rbegin(), words.rend(), is_value));
    if (values == 0) break;

    const std::string keyword = lines.phrase(values);
    if (!seen.insert(keyword).second) lines.fail("{} is given twice; keep one", excerpt(keyword));
    if (read_box_line(lines, keyword, values, header)) continue;
    if (values == 1 && read_count_line(lines, keyword, header, types, may_be_empty)) continue;
    lines.fail("loup does not know the header line {}; correct or remove it",
               excerpt(lines.line()));
  }
  require_complete(lines, header, types, may_be_empty);
  finish_box(lines, header);
  header.end_line = lines.line_number();
  header.lacks_z = header.box.edges[2] == 0;
  if (header.lacks_z) header.box.origin[2] = -0.5, header.box.edges[2] = 1;
  return header;
}

}  // namespace loup::readers
