#include "cli/sweep/numbering.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/sweep/csv.hpp"
#include "core/log.hpp"
#include "core/words.hpp"
#include "stages/deck_changes.hpp"

namespace loup::cli {
namespace {

namespace fs = std::filesystem;

void add_keys(Record& record, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    if (!has_key(record.keys, key)) record.keys.push_back(key);
  }
}

/// Gives each point of the grid the number of a recorded point with the same values, or else 0.
/// Values that the grid repeats are a point each time.
void look_up(const Record& record, Grid& grid) {
  std::multimap<std::string, std::size_t> numbers;
  for (const auto& [number, point] : record.points) numbers.emplace(point.identity(), number);
  for (Point& point : grid.points) {
    const std::string identity = point.identity();
    const auto found = numbers.lower_bound(identity);
    const bool is_known = found != numbers.end() && found->first == identity;
    point.number = is_known ? numbers.extract(found).mapped() : 0;
  }
}

/// A recorded point keeps its spelling, which a script may have put into the names of its files.
std::vector<std::size_t> enter(Record& record, const Grid& grid) {
  std::vector<std::size_t> numbers;
  for (const Point& point : grid.points) {
    record.points.try_emplace(point.number, point).first->second.origin = point.origin;
    numbers.push_back(point.number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

/// Gives a point the values that `setup` has for the keys that it lacks.
void complete(Point& point, const std::vector<std::string>& keys, const Setup& setup) {
  for (const std::string& key : keys) {
    if (point.value_of(key).empty() && !setup.value_of(key).empty())
      point.values.emplace_back(key, setup.value_of(key));
  }
}

/// The names of the settings that are not the same in all of these.
std::set<std::string> differing_keys(const std::vector<Settings>& all) {
  std::set<std::string> keys;
  for (const Settings& settings : all) {
    for (const Change& change : changes_between(all[0], settings)) keys.insert(change.key);
  }
  return keys;
}

class Numbering {
 public:
  Numbering(Record& record, Grid grid, const SweepInput& input, fs::path folder, bool has_source)
      : record_(record),
        grid_(std::move(grid)),
        input_(input),
        folder_(std::move(folder)),
        has_source_(has_source),
        is_recorded_(!record.text_read.empty()) {}

  std::vector<std::size_t> add_all() {
    find_strays();
    if (record_.points.empty()) adopt_table();
    add_keys(record_, grid_.keys);
    if (record_.keys.empty()) infer_keys();
    complete_points();
    look_up(record_, grid_);
    if (has_source_) adopt_by_settings();
    if (!is_recorded_) adopt_by_values();
    number_new_points();
    return enter(record_, grid_);
  }

 private:
  void find_strays() {
    for (const std::size_t number : numbers_in_folder(folder_, record_.source.is_script)) {
      if (record_.points.contains(number)) continue;
      try {
        strays_[number] = input_.stored_setup(number);
      } catch (const InputError&) {
        unreadable_.insert(number);
      }
    }
  }

  /// The first release left no record, but its averages.csv names the points. A row is not
  /// believed over the point's file, since it may be from a --table with other values.
  void adopt_table() {
    const fs::path path = folder_ / "averages.csv";
    if ((strays_.empty() && unreadable_.empty()) || !fs::exists(path)) return;
    const std::vector<CsvRow> rows = read_csv(path).rows;
    if (rows.empty() || rows[0].cells[0] != "point") return;
    const std::vector<std::string>& header = rows[0].cells;
    const std::size_t file_column = std::ranges::find(header, "file") - header.begin();
    if (file_column + 1 >= header.size()) return;
    for (std::size_t k = 1; k < file_column; ++k) add_keys(record_, {header[k]});
    for (const auto& [line, cells] : std::span(rows).subspan(1)) {
      const std::int64_t number = parse_integer(cells[0]).value_or(0);
      if (number < 1 || cells.size() != header.size()) continue;
      Point point{static_cast<std::size_t>(number)};
      for (std::size_t k = 1; k < file_column; ++k) {
        if (!cells[k].empty()) point.values.emplace_back(header[k], unguarded(cells[k]));
      }
      const auto stray = strays_.find(point.number);
      const bool is_in_doubt = cells[file_column + 1].empty() && has_source_ && !grid_.keys.empty();
      if (stray != strays_.end() && (is_in_doubt || contradicts(stray->second, point))) continue;
      record_.points[point.number] = point;
      strays_.erase(point.number);
      unreadable_.erase(point.number);
    }
  }

  /// With nothing but the files to go by, what differs between them is what was varied.
  void infer_keys() {
    std::vector<Settings> all;
    std::set<std::string> variables;
    for (const auto& [number, setup] : strays_) {
      all.push_back(setup.settings);
      for (const auto& [key, value] : setup.values) {
        if (key.find('.') == std::string::npos && key != kSeedKey &&
            value != strays_.begin()->second.value_of(key))
          variables.insert(key);
      }
    }
    const std::set<std::string> settings = differing_keys(all);
    for (const std::string& key : variables.empty() ? settings : variables) {
      if (key != kSeedKey && !strays_.begin()->second.value_of(key).empty())
        record_.keys.push_back(key);
    }
    if (settings.contains(std::string(kSeedKey)) || (record_.keys.empty() && !all.empty()))
      record_.keys.emplace_back(kSeedKey);
  }

  /// A key that only some commands have varied has had the deck's own value in the others.
  void complete_points() {
    const auto lacks_keys = [&](const Point& point) {
      return point.values.size() < record_.keys.size();
    };
    for (auto& [number, point] : record_.points) {
      if (!lacks_keys(point)) continue;
      try {
        if (fs::exists(input_.output(number))) {
          complete(point, record_.keys, input_.stored_setup(number));
        } else if (has_source_) {
          complete(point, record_.keys, input_.wanted_setup(point));
        }
      } catch (const InputError&) {
        continue;  // its row in the table says what is wrong with it
      }
    }
    for (Point& point : grid_.points) {
      if (has_source_ && lacks_keys(point))
        complete(point, record_.keys, input_.wanted_setup(point));
    }
  }

  /// In a folder without a record, only the settings that tell points apart are compared. So a run
  /// that is to be extended is still found, and --resume gives its own error for other changes.
  void adopt_by_settings() {
    if (strays_.empty() || std::ranges::count(grid_.points, 0, &Point::number) == 0) return;
    std::vector<Settings> stored;
    std::vector<Settings> wanted;
    for (const auto& [number, setup] : strays_) stored.push_back(setup.settings);
    for (const Point& point : grid_.points) wanted.push_back(input_.wanted_setup(point).settings);
    std::set<std::string> telling = differing_keys(stored);
    telling.merge(differing_keys(wanted));
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      Point& point = grid_.points[k];
      if (point.number != 0) continue;
      const auto match = std::ranges::find_if(strays_, [&](const auto& stray) {
        return !contradicts(stray.second, point) &&
               std::ranges::none_of(
                   changes_between(stray.second.settings, wanted[k]),
                   [&](const Change& one) { return is_recorded_ || telling.contains(one.key); });
      });
      if (match == strays_.end()) continue;
      point.number = match->first;
      record_.points[point.number] = point;
      is_same_grid_ = is_same_grid_ && point.number == k + 1;
      strays_.erase(match);
    }
  }

  void adopt_by_values() {
    if (strays_.empty()) return;
    std::set<std::string> known;
    for (const auto& [number, point] : record_.points) known.insert(point.identity());
    for (const auto& [number, setup] : strays_) {
      Point point{number};
      complete(point, record_.keys, setup);
      if (point.values.size() == record_.keys.size() && !known.contains(point.identity())) {
        record_.points[number] = point;
      } else {
        log::warn(fmt::format("{} is of no point of this sweep, and is left as it is",
                              input_.output(number).string()));
      }
    }
    is_same_grid_ = false;
    look_up(record_, grid_);
  }

  /// After a crash, a file may be unreadable until --resume has repaired it. It goes to the point
  /// that the first release would give it to, unless other files show that the grid has changed.
  void number_new_points() {
    const auto is_taken = [&](std::size_t number) {
      return record_.points.contains(number) || strays_.contains(number) ||
             (!is_same_grid_ && !is_recorded_ && unreadable_.contains(number));
    };
    std::size_t next = 1;
    for (Point& point : grid_.points) {
      if (point.number != 0) continue;
      while (is_taken(next)) ++next;
      point.number = next++;
    }
  }

  Record& record_;
  Grid grid_;
  const SweepInput& input_;
  fs::path folder_;
  bool has_source_;
  bool is_recorded_;  // if so, the strays are those that --overwrite has forgotten
  std::map<std::size_t, Setup> strays_;  // files of no recorded point
  std::set<std::size_t> unreadable_;     // more of those
  bool is_same_grid_ = true;             // as the one that the strays were run with
};

}  // namespace

std::set<std::size_t> numbers_in_folder(const fs::path& folder, bool of_script) {
  std::set<std::size_t> numbers;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string stem = entry.path().stem().string();
    const std::int64_t number = parse_integer(stem.substr(stem.find('-') + 1)).value_or(0);
    if (number > 0 &&
        entry.path().filename() == fmt::format("point-{}{}", number, of_script ? "" : ".h5md"))
      numbers.insert(number);
  }
  return numbers;
}

std::vector<std::size_t> add_points(Record& record, Grid grid, const SweepInput& input,
                                    const fs::path& folder, bool has_source) {
  return Numbering(record, std::move(grid), input, folder, has_source).add_all();
}

std::vector<std::size_t> replace_points(Record& record, Grid grid) {
  look_up(record, grid);
  if (grid.points.size() != record.points.size() ||
      std::ranges::count(grid.points, 0, &Point::number) > 0) {
    record.keys = grid.keys;
    record.points.clear();
    for (std::size_t k = 0; k < grid.points.size(); ++k) grid.points[k].number = k + 1;
  }
  return enter(record, grid);
}

bool contradicts(const Setup& stored, const Point& point) {
  return std::ranges::any_of(point.values, [&](const auto& assignment) {
    const std::string own = plain_value(assignment.second);
    const std::string other = plain_value(stored.value_of(assignment.first));
    return parse_real(own) && parse_real(other) && own != other;
  });
}

}  // namespace loup::cli
