#include "io/h5md/start.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "core/machine.hpp"
#include "core/words.hpp"
#include "io/h5md/bonds.hpp"
#include "io/h5md/conversion.hpp"
#include "io/h5md/layout.hpp"
#include "io/h5md/parameters.hpp"
#include "io/h5md/snapshot.hpp"
#include "io/h5md/values.hpp"
#include "io/readers/cell_vectors.hpp"
#include "loup/error.hpp"
#include "system/slicing.hpp"

namespace loup::h5 {
namespace {

/// Refuses all but fixed lists of bonds, angles and dihedrals.
void refuse_connectivity(hid_t parent, const std::string& path) {
  const Handle object = open(parent, path);
  if (is_group(object)) {
    if (std::ranges::count(path, '/') > 4) throw Failure(path + " is nested too deeply");
    for (const std::string& name : children(object)) {
      refuse_connectivity(parent, fmt::format("{}/{}", path, name));
    }
  } else if (!is_among(path, "/connectivity/bonds /connectivity/angles /connectivity/dihedrals") &&
             std::ranges::count(shape_of(object), 0) == 0) {
    throw Failure(fmt::format(
        "loup cannot honour {}; it reads only fixed lists of bonds, angles and dihedrals", path));
  }
}

void refuse_charges(const Snapshot& snapshot) {
  snapshot.for_each_part([&](const ranks::Slice& part) {
    const auto charges = snapshot.read<double>("charge", {snapshot.particles}, part);
    if (std::ranges::any_of(charges, [](double charge) { return charge != 0; }))
      throw Failure("its particles have charges, and loup has no electrostatics");
  });
}

readers::CellVectors read_cell(const Snapshot& snapshot, double factor) {
  readers::CellVectors cell;
  cell.rounding = 1e-7;  // it may have been computed in floats
  if (!exists(snapshot.group(), "box/edges")) return cell;
  const hsize_t n = snapshot.columns;
  if (snapshot.rows("box/edges").row_shape().size() != 2) {
    const auto edges = snapshot.read<double>("box/edges", {n});
    for (std::size_t k = 0; k < n; ++k) {
      if (edges[k] < 0)
        throw Failure(fmt::format("the box has an edge of {} along {}", edges[k], kAxisNames[k]));
      cell.vectors[k][k] = edges[k] * factor;
    }
    return cell;
  }
  const auto matrix = snapshot.read<double>("box/edges", {n, n});
  for (std::size_t i = 0; i < matrix.size(); ++i) cell.vectors[i / n][i % n] = matrix[i] * factor;
  return cell;
}

/// Returns the cell, by which the particles may have to be turned.
readers::CellVectors read_box(const Snapshot& snapshot, bool from_loup,
                              const Conversion& conversion, StartFile& start) {
  Box& box = start.system.box;
  const hsize_t n = snapshot.columns;
  readers::CellVectors cell = read_cell(snapshot, conversion.edges);
  if (from_loup) {
    std::ranges::copy(snapshot.read<double>("box/lengths", {n}), box.edges.begin());
    std::ranges::copy(snapshot.read<double>("box/origin", {n}), box.origin.begin());
    box.tilt = tilts_in(cell.vectors);
    std::ranges::copy(snapshot.read<double>("box/flips", {n}), box.flips.begin());
    FlowRows rows{};
    std::ranges::copy(snapshot.read<double>("box/flow", {4, 3}), rows.begin());
    box.flow = flow_in(rows);
    start.states_flips = snapshot.has("box/flips");
  } else {
    if (const std::string flaw = cell.shape(box); !flaw.empty()) throw Failure(flaw);
    std::ranges::copy(snapshot.read<double>("box/offset", {n}, {}, conversion.offset),
                      box.origin.begin());
  }
  box.dimension = static_cast<int>(n);
  // Other programs pad a flat system to three columns without saying so.
  start.states_dimension = from_loup || n == 2;

  if (exists(snapshot.group(), "box")) {
    const Handle group = open(snapshot.group(), "box");
    if (from_loup)
      box.dimension = Value(Place::attribute, group, "physical_dimension").number<int>();
    start.states_boundary = has_attribute(group, "boundary");
    if (start.states_boundary) {
      const auto words = Value(Place::attribute, group, "boundary").texts();
      if (words.size() < n) throw Failure("the box's boundary needs an entry for each axis");
      for (std::size_t k = 0; k < n; ++k) box.periodic[k] = words[k].starts_with("periodic");
    }
  }
  if (box.dimension != 2 && box.dimension != 3) throw Failure("the dimension must be 2 or 3");
  if (box.dimension == 2) box.periodic[2] = false;
  for (std::size_t k = 0; k < 3; ++k) {
    if (box.edges[k] < 0 || (box.edges[k] == 0 && start.states_boundary && box.periodic[k])) {
      throw Failure(fmt::format("the box has an edge of {} along {}", box.edges[k], kAxisNames[k]));
    }
  }
  return cell;
}

/// Whole numbers that a file gives its particles, which may count from 0 or from 1.
class Numbering {
 public:
  /// Where the file has none, particle p has the number p * `step`.
  Numbering(const Snapshot& snapshot, std::string name, std::int64_t step)
      : snapshot_(snapshot), name_(std::move(name)), step_(step) {
    snapshot.for_each_part([&](const ranks::Slice& part) {
      for (const std::int64_t number : in_file(part)) {
        lowest = std::min(lowest, number);
        highest = std::max(highest, number);
      }
    });
  }

  [[nodiscard]] std::int64_t first() const { return lowest == 0 ? 0 : 1; }

  /// Counted from `from`.
  template <class T>
  [[nodiscard]] std::vector<T> read(const ranks::Slice& part, std::int64_t from) const {
    std::vector<T> numbers;
    numbers.reserve(part.size());
    for (const std::int64_t number : in_file(part))
      numbers.push_back(static_cast<T>(number - first() + from));
    return numbers;
  }

  std::int64_t lowest = std::numeric_limits<std::int64_t>::max();
  std::int64_t highest = 0;

 private:
  [[nodiscard]] std::vector<std::int64_t> in_file(const ranks::Slice& part) const {
    auto numbers = snapshot_.read<std::int64_t>(name_, {snapshot_.particles}, part);
    for (std::size_t p = part.begin + numbers.size(); p < part.end; ++p)
      numbers.push_back(static_cast<std::int64_t>(p) * step_);
    return numbers;
  }

  const Snapshot& snapshot_;
  std::string name_;
  std::int64_t step_;
};

std::size_t count_types(const Numbering& species) {
  if (species.lowest < 0 || species.highest - species.first() >= kMaxTypes) {
    throw Failure(fmt::format("species {} is not between 1 and {}",
                              species.lowest < 0 ? species.lowest : species.highest, kMaxTypes));
  }
  return species.highest - species.first() + 1;
}

std::vector<ParticleType> types_from_masses(const Snapshot& snapshot, const Numbering& species,
                                            double factor) {
  std::vector<ParticleType> types(count_types(species));
  snapshot.for_each_part([&](const ranks::Slice& part) {
    const auto indices = species.read<std::int32_t>(part, 0);
    const auto masses = snapshot.read<double>("mass", {snapshot.particles}, part, factor);
    for (std::size_t i = 0; i < masses.size(); ++i) {
      if (masses[i] <= 0) throw Failure(fmt::format("mass holds {}", masses[i]));
      std::optional<double>& mass = types[indices[i]].mass;
      if (mass.value_or(masses[i]) != masses[i]) {
        throw Failure(fmt::format(
            "particles of type {} differ in mass, and loup has one mass a type", indices[i] + 1));
      }
      mass = masses[i];
    }
  });
  return types;
}

void take_bond_parameters(const std::filesystem::path& path, hid_t file, StartFile& start) {
  TrajectoryHeader header{.topology = std::move(start.system.topology)};
  read_bond_parameters(file, header);
  start.system.topology = std::move(header.topology);
  start.bonded = std::move(header.bonded);
  start.lost_styles = std::move(header.lost_styles);
  start.is_earlier_run = true;
  if (!header.bond_lengths.empty()) {
    start.warnings.push_back(path.string() +
                             ": its springs had no common length; unless the deck gives one, each "
                             "is now at rest in this frame");
  }
}

/// Reads any frames of a file, one at a time.
class StartReader {
 public:
  StartReader(const std::filesystem::path& path, std::string_view run_units, bool for_analysis)
      : path_(path), file_(open_read_only(path)), snapshot_(file_), for_analysis_(for_analysis) {
    require_memory(kRunBytesPerParticle * static_cast<double>(snapshot_.particles),
                   fmt::format("{}: {} particles", path.string(), snapshot_.particles));
    if (has_loup_parameters(file_)) {
      own_header_ = read_header_parameters(file_);
      conversion_.units = own_header_->units;
    } else {
      conversion_ = find_conversion(snapshot_, run_units);
    }
  }

  [[nodiscard]] std::int64_t frames() const { return snapshot_.frames; }

  StartFile read(std::int64_t frame, bool sliced) {
    snapshot_.seek(frame);
    if (!for_analysis_) refuse_other_physics();
    StartFile start{.units = conversion_.units, .step = snapshot_.step()};
    for (const std::string& warning : conversion_.warnings)
      start.warnings.push_back(path_.string() + ": " + warning);
    const Numbering species(snapshot_, "species", 0);
    read_types(species, start);
    const readers::CellVectors cell =
        read_box(snapshot_, own_header_.has_value(), conversion_, start);
    start.system.topology.is_sliced = sliced;
    const std::int64_t added = read_particles(species, start);
    cell.turn(start, path_.string());
    if (for_analysis_) {
      const std::optional<double> time = snapshot_.time();
      if (time && conversion_.time) start.time = *time * *conversion_.time;
      return start;
    }
    read_connectivity(file_, snapshot_.group(), added, start.system.topology);
    if (own_header_) take_bond_parameters(path_, file_, start);
    // The bonds and molecules have been read whole.
    if (std::exchange(start.system.topology.is_sliced, false)) make_sliced(start.system);
    return start;
  }

 private:
  void refuse_other_physics() const {
    if (exists(file_, "/connectivity")) refuse_connectivity(file_, "/connectivity");
    refuse_charges(snapshot_);
    if (own_header_ && std::cmp_greater(own_header_->system_size, snapshot_.particles)) {
      throw Failure(fmt::format("its frames hold only a subset of the system: {} of {} particles",
                                snapshot_.particles, own_header_->system_size));
    }
  }

  void read_types(const Numbering& species, StartFile& start) const {
    std::vector<ParticleType>& types = start.system.topology.types;
    if (!own_header_) {
      types = types_from_masses(snapshot_, species, conversion_.mass);
      return;
    }
    types = own_header_->topology.types;
    if (count_types(species) > types.size())
      throw Failure("species has a type that /parameters does not list");
    start.earlier_pair = own_header_->pair;
  }

  /// Returns what it has added to the numbers by which the file knows its particles.
  std::int64_t read_particles(const Numbering& species, StartFile& start) const {
    const Numbering ids(snapshot_, "id", 1);
    if (ids.lowest < 0) throw Failure(fmt::format("id {} is negative", ids.lowest));
    if (ids.highest == std::numeric_limits<std::int64_t>::max())
      throw Failure("an id is too large");
    const std::int64_t added = 1 - ids.first();
    System& system = start.system;
    const ranks::Slice held = held_of(snapshot_.particles, system.topology.is_sliced);
    system.position = snapshot_.read_vectors<Vec3>("position", held, conversion_.position);
    // Velocities may be saved less often than positions, and most analyses do without them.
    const std::string motion = motion_of(snapshot_);
    if (!for_analysis_ || snapshot_.has_now(motion))
      system.velocity = snapshot_.read_vectors<Vec3>(motion, held, conversion_.motion);
    system.image = snapshot_.read_vectors<Image>("image", held);
    if (!for_analysis_)
      system.topology.diameter =
          snapshot_.read<double>("diameter", {snapshot_.particles}, held, conversion_.position);
    start.states_crossings = snapshot_.has("image");
    if (const auto repeat =
            order_by_id(system, snapshot_.particles,
                        {ids.read<std::int64_t>(held, 1), species.read<std::int32_t>(held, 0)}))
      throw Failure(fmt::format("id {} is repeated", repeat->id - added));
    if (motion != "velocity") start.momentum.swap(system.velocity);
    return added;
  }

  std::filesystem::path path_;
  Handle file_;
  Snapshot snapshot_;
  bool for_analysis_;
  std::optional<TrajectoryHeader> own_header_;  // if loup wrote the file
  Conversion conversion_;
};

}  // namespace
}  // namespace loup::h5

namespace loup {

StartFile read_h5md_start(const std::filesystem::path& path, std::optional<std::int64_t> frame,
                          std::string_view run_units, bool sliced) {
  return h5::guarded<InputError>(path, [&] {
    return h5::StartReader(path, run_units, false).read(frame.value_or(-1), sliced);
  });
}

FrameStream open_h5md_stream(const std::filesystem::path& path, std::string_view units) {
  const auto reader = h5::guarded<InputError>(
      path, [&] { return std::make_shared<h5::StartReader>(path, units, true); });
  return [path, reader, frame = std::int64_t{0}]() mutable -> std::optional<StartFile> {
    if (frame == reader->frames()) return {};
    return h5::guarded<InputError>(path, [&] { return reader->read(frame++, false); });
  };
}

}  // namespace loup
