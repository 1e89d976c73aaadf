#include "cli/sweep/grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <span>

#include "cli/sweep/csv.hpp"
#include "cli/sweep/range.hpp"
#include "core/words.hpp"

namespace loup::cli {
namespace {

void check_point_count(std::size_t count) {
  if (count > kMostPoints)
    throw InputError(fmt::format("a sweep has at most {} points", kMostPoints));
}

/// Commas inside brackets or quotes belong to a value.
std::vector<std::string> split_values(const std::string& text) {
  std::vector<std::string> values(1);
  int depth = 0;
  bool quoted = false;
  for (const char c : text) {
    quoted = quoted != (c == '"');
    if (!quoted)
      depth += static_cast<int>(c == '[' || c == '{' || c == '(') -
               static_cast<int>(c == ']' || c == '}' || c == ')');
    if (c == ',' && depth == 0 && !quoted) {
      values.emplace_back();
    } else {
      values.back() += c;
    }
  }
  return values;
}

std::vector<std::string> expand_values(const std::string& list, const std::string& place) {
  std::vector<std::string> values;
  for (const std::string& item : split_values(list)) {
    if (trim(item).empty()) throw InputError(place + ": a value is missing");
    for (std::string& value : expand_range(item, place)) values.push_back(std::move(value));
    check_point_count(values.size());
  }
  return values;
}

/// From one --vary and the --with options after it, each as KEY=V1,V2.
Grid axis_of_options(const std::vector<std::string>& options) {
  Grid axis;
  for (const std::string& text : options) {
    const std::string place = (axis.keys.empty() ? "--vary " : "--with ") + text;
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
      throw InputError(place + ": give KEY=V1,V2, as in system.density=0.7,0.8");
    const std::vector<std::string> values = expand_values(text.substr(equals + 1), place);
    if (axis.keys.empty()) axis.points.resize(values.size());
    if (values.size() != axis.points.size()) {
      throw InputError(fmt::format("{}: give one value for each of the {} of {}, not {}", place,
                                   axis.points.size(), axis.keys[0], values.size()));
    }
    axis.keys.push_back(text.substr(0, equals));
    for (std::size_t k = 0; k < values.size(); ++k)
      axis.points[k].values.emplace_back(axis.keys.back(), values[k]);
  }
  return axis;
}

Grid axis_of_seeds(const std::vector<std::string>& lists) {
  const std::string list = fmt::format("{}", fmt::join(lists, ","));
  Grid axis{{std::string(kSeedKey)}};
  for (const std::string& text : expand_values(list, "--seeds " + list)) {
    const std::optional<std::int64_t> seed = parse_integer(plain_value(text));
    if (!seed) throw InputError(fmt::format("--seeds {}: {} is not a whole number", list, text));
    axis.points.push_back({.values = {{axis.keys[0], std::to_string(*seed)}}});
  }
  return axis;
}

std::vector<std::string> keys_of_header(std::vector<std::string> cells, const std::string& place) {
  while (cells.back().empty()) cells.pop_back();  // a spreadsheet may save unused columns
  for (std::size_t k = 0; k < cells.size(); ++k) {
    if (cells[k].empty()) {
      throw InputError(fmt::format(
          "{}: column {} has no key; if it holds the rows' numbers, leave it out", place, k + 1));
    }
    if (parse_real(cells[k]) || cells[k].find_first_of("= ") != std::string::npos) {
      throw InputError(fmt::format("{}: {} is no key; the first line must name them, as in T,rho",
                                   place, excerpt(cells[k])));
    }
    if (has_key({cells.begin(), cells.begin() + static_cast<std::ptrdiff_t>(k)}, cells[k]))
      throw InputError(fmt::format("{}: there are two columns for {}", place, cells[k]));
  }
  return cells;
}

bool has_decimal_comma(std::string cell) {
  const std::size_t comma = cell.find(',');
  return comma != std::string::npos && parse_real(cell.replace(comma, 1, "."));
}

Grid axis_of_file(const std::filesystem::path& path) {
  const CsvFile file = read_csv(path);
  const auto place_of = [&](const CsvRow& row) {
    return fmt::format("{}:{}", path.string(), row.line);
  };
  if (file.rows.size() < 2) {
    throw InputError(path.string() +
                     " has no points; give a line of keys, and then a line for each point");
  }
  Grid axis{keys_of_header(file.rows[0].cells, place_of(file.rows[0]))};
  for (const CsvRow& row : std::span(file.rows).subspan(1)) {
    Point& point = axis.points.emplace_back(Point{.origin = place_of(row)});
    std::vector<std::string> cells = row.cells;
    while (cells.back().empty()) cells.pop_back();
    if (cells.size() > axis.keys.size()) {
      throw InputError(fmt::format(
          "{}: there are more values ({}) than keys ({}); a value with \"{}\" in it needs quotes",
          point.origin, cells.size(), axis.keys.size(), file.separator));
    }
    cells.resize(axis.keys.size());
    for (std::size_t k = 0; k < cells.size(); ++k) {
      if (cells[k].empty() || is_spreadsheet_error(cells[k]))
        throw InputError(fmt::format("{}: {} has no value", point.origin, axis.keys[k]));
      if (has_decimal_comma(cells[k])) {
        throw InputError(fmt::format("{}: {} is {}; write numbers with a decimal point",
                                     point.origin, axis.keys[k], cells[k]));
      }
      point.values.emplace_back(axis.keys[k], unguarded(cells[k]));
    }
  }
  return axis;
}

Grid combine_axes(const std::vector<Grid>& axes) {
  Grid grid;
  std::size_t count = axes.empty() ? 0 : 1;
  for (const Grid& axis : axes) {
    for (const std::string& key : axis.keys) {
      if (has_key(grid.keys, key)) throw InputError(key + " is varied twice");
      grid.keys.push_back(key);
    }
    check_point_count(count *= axis.points.size());
  }
  for (std::size_t index = 0; index < count; ++index) {
    Point& point = grid.points.emplace_back(Point{index + 1});
    std::size_t period = count;
    for (const Grid& axis : axes) {
      period /= axis.points.size();
      const Point& part = axis.points[index / period % axis.points.size()];
      point.values.insert(point.values.end(), part.values.begin(), part.values.end());
      point.origin += part.origin;
    }
  }
  return grid;
}

}  // namespace

Grid make_grid(const SweepArguments& arguments) {
  std::vector<Grid> axes;
  if (!arguments.points_file.empty()) axes.push_back(axis_of_file(arguments.points_file));
  for (const std::vector<std::string>& options : arguments.vary)
    axes.push_back(axis_of_options(options));
  if (!arguments.seeds.empty()) axes.push_back(axis_of_seeds(arguments.seeds));
  return combine_axes(axes);
}

Grid fill_in_keys(const Grid& grid, const std::map<std::size_t, Point>& earlier) {
  Grid others;
  std::set<std::string> seen;
  for (const auto& [number, point] : earlier) {
    Point rest{.values = point.values};
    std::erase_if(rest.values, [&](const auto& one) { return has_key(grid.keys, one.first); });
    if (!seen.insert(rest.identity()).second) continue;
    for (const auto& [key, value] : rest.values) {
      if (!has_key(others.keys, key)) others.keys.push_back(key);
    }
    others.points.push_back(std::move(rest));
  }
  return others.keys.empty() ? grid : combine_axes({others, grid});
}

}  // namespace loup::cli
