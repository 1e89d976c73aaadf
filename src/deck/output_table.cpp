#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "deck/tables.hpp"
#include "io/frame_writer.hpp"
#include "loup/error.hpp"

namespace loup::deck {
namespace {

namespace fs = std::filesystem;

void read_files(Section& table, OutputPlan& output, const fs::path& input) {
  const fs::path& deck = table.document().path;
  output.file = table.get("file", deck.stem().string() + ".h5md");
  for (const std::string& name :
       table.find<std::vector<std::string>>("also").value_or(std::vector<std::string>())) {
    try {
      check_frame_format(output.also.emplace_back(name));
    } catch (const InputError& error) {
      table.fail("also", error.what());
    }
  }
  const auto resolved = [](const fs::path& path) {
    std::error_code error;
    return fs::weakly_canonical(fs::absolute(path, error), error);
  };
  std::set<fs::path> taken{resolved(deck), resolved(input)};
  const auto claim = [&](std::string_view key, const fs::path& path) {
    std::error_code error;
    if (!path.has_filename() || (fs::exists(path, error) && !fs::is_regular_file(path, error))) {
      table.fail(key, path.string() + " is not a plain file");
    }
    if (!fs::is_directory(resolved(path).parent_path(), error)) {
      table.fail(key, fmt::format("there is no folder for {}; create it first", path.string()));
    }
    if (!taken.insert(resolved(path)).second) {
      table.fail(key, fmt::format("this run already reads or writes {}; choose another name",
                                  path.string()));
    }
  };
  claim("file", output.file);
  if (is_frame_format(output.file)) {
    table.fail("file", fmt::format("is always H5MD; ask for other formats with also = [\"{}\"]",
                                   output.file.string()));
  }
  for (const fs::path& path : output.also) claim("also", path);
}

std::vector<std::int64_t> read_subset(Section& table, const Topology& topology) {
  const auto types = table.find<std::vector<std::int64_t>>(
      "frame_types", {1, static_cast<double>(topology.types.size())});
  const auto ranges = table.find<std::vector<std::vector<std::int64_t>>>("frame_ids", {1});
  if (!types && !ranges) return {};
  std::vector<char> chosen(topology.size(), ranges ? 0 : 1);
  for (const auto& range : ranges.value_or(std::vector<std::vector<std::int64_t>>())) {
    if (range.size() != 2 || range[0] > range[1]) {
      table.fail("frame_ids",
                 "needs ranges of a first and a last id, as in [[1, 100], [250, 250]]");
    }
    const auto& id = topology.id;
    std::fill(chosen.begin() + (std::lower_bound(id.begin(), id.end(), range[0]) - id.begin()),
              chosen.begin() + (std::upper_bound(id.begin(), id.end(), range[1]) - id.begin()), 1);
  }
  std::vector<std::int64_t> subset;
  for (std::int64_t p = 0; p < std::ssize(chosen); ++p) {
    if (chosen[p] != 0 &&
        (!types || std::count(types->begin(), types->end(), topology.type[p] + 1) > 0)) {
      subset.push_back(p);
    }
  }
  if (subset.empty()) table.fail(types ? "frame_types" : "frame_ids", "selects no particle");
  return subset;
}

}  // namespace

OutputPlan read_output(Section table, const Topology& topology, const fs::path& input) {
  const std::vector<std::string> free{"file", "thermo_every", "frames_every", "checkpoint_every",
                                      "checkpoint_minutes"};
  std::vector<std::string> keys{"frame_fields", "frame_precision", "frame_types",
                                "frame_ids",    "compression",     "also"};
  keys.insert(keys.begin(), free.begin(), free.end());
  table.allow(keys);
  table.let_change(free);

  OutputPlan output;
  read_files(table, output, input);
  output.thermo_every = table.get<std::int64_t>("thermo_every", 100, kStepCount);
  output.frames_every = table.get<std::int64_t>("frames_every", 0, kStepCount);
  output.checkpoint_every = table.get<std::int64_t>("checkpoint_every", 0, kStepCount);
  output.checkpoint_minutes = table.get("checkpoint_minutes", 5.0, kNotNegative);
  for (const std::string& field : table.get<std::vector<std::string>>("frame_fields", {})) {
    (table.place_of(field, {"velocity", "force"}, "frame_fields") == 0 ? output.velocity
                                                                       : output.force) = true;
  }
  output.double_frames = table.choose("frame_precision", std::array{"float", "double"}) == 1;
  output.compression = static_cast<int>(table.get<std::int64_t>("compression", 0, {0, 9}));
  output.subset = read_subset(table, topology);
  return output;
}

}  // namespace loup::deck
