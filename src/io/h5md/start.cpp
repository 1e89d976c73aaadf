#include "io/h5md/start.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/machine.hpp"
#include "io/h5md/bonds.hpp"
#include "io/h5md/parameters.hpp"
#include "io/h5md/rows.hpp"
#include "io/h5md/values.hpp"
#include "loup/error.hpp"
#include "system/slicing.hpp"

namespace loup::h5 {
namespace {

Handle open_particles(hid_t file) {
  if (!exists(file, "/particles")) throw Failure("it is not an H5MD file: there is no /particles");
  const Handle particles = open(file, "/particles");
  std::vector<std::string> names = children(particles);
  std::erase_if(names, [&](const auto& name) { return !exists(particles, name + "/position"); });
  if (names.empty()) throw Failure("no group under /particles has positions");
  if (names.size() == 1) return open(particles, names[0]);
  for (const char* whole : {"trajectory", "all"}) {
    if (std::ranges::count(names, whole) > 0) return open(particles, whole);
  }
  throw Failure(fmt::format("its particles are split over several groups, such as {} and {}",
                            names[0], names[1]));
}

/// The elements of a particles group at the step of one frame of positions.
class Snapshot {
 public:
  Snapshot(hid_t file, std::optional<std::int64_t> frame) : group_(open_particles(file)) {
    const Rows position(group_, "position");
    const Shape& shape = position.row_shape();
    if (shape.size() != 2 || shape[1] < 2 || shape[1] > 3) {
      throw Failure("position must have two or three columns for each particle");
    }
    particles = shape[0];
    columns = shape[1];
    const auto frames = static_cast<std::int64_t>(position.size());
    if (frames == 0 || particles == 0) throw Failure("it has no frame with particles");
    const std::int64_t wanted = frame.value_or(-1);
    if (wanted < -frames || wanted >= frames) {
      throw Failure(fmt::format("there is no frame {}; it has {}", wanted, frames));
    }
    index_ = wanted < 0 ? wanted + frames : wanted;
    const auto steps = steps_of("position");
    if (index_ < steps.size()) step_ = steps[index_];
  }

  [[nodiscard]] hid_t group() const { return group_; }

  /// Empty if there is no such element.
  template <class T>
  [[nodiscard]] std::vector<T> read(const std::string& name, const Shape& shape,
                                    const std::optional<ranks::Slice>& part = {}) const {
    if (!exists(group_, name)) return {};
    const Rows rows(group_, name);
    rows.require_shape(shape);
    const hsize_t row = rows.is_static() ? 0 : row_of(name);
    std::vector<T> values =
        part ? std::vector<T>(part->size() * (shape.size() > 1 ? columns : 1)) : rows.row<T>(row);
    if (part) rows.read_part(row, part->begin, part->size(), type_of<T>(), values.data());
    const auto bad = std::ranges::find_if(values, [](T value) { return !std::isfinite(value); });
    if (bad != values.end()) throw Failure(fmt::format("{} holds {}", name, *bad));
    return values;
  }

  /// Pads rows of two columns with a zero.
  template <class Vector>
  [[nodiscard]] std::vector<Vector> read_vectors(const std::string& name,
                                                 const ranks::Slice& part) const {
    const auto flat = read<typename Vector::value_type>(name, {particles, columns}, part);
    std::vector<Vector> vectors(flat.size() / columns);
    for (std::size_t i = 0; i < flat.size(); ++i) vectors[i / columns][i % columns] = flat[i];
    return vectors;
  }

  /// Calls `visit` with small parts that make up all particles.
  template <class Visit>
  void for_each_part(const Visit& visit) const {
    constexpr hsize_t kPart = 1 << 18;
    for (hsize_t first = 0; first < particles; first += kPart)
      visit(ranks::Slice{first, std::min(particles, first + kPart)});
  }

  hsize_t particles = 0;
  hsize_t columns = 0;

 private:
  /// Empty for a static element, and if the file lists no steps.
  [[nodiscard]] std::vector<std::int64_t> steps_of(const std::string& name) const {
    const Rows rows(group_, name);
    if (rows.is_static() || !exists(group_, name + "/step")) return {};
    const Handle dataset = open(group_, name + "/step");
    std::vector<std::int64_t> steps =
        Value(Place::dataset, group_, name + "/step").numbers<std::int64_t>();
    if (!shape_of(dataset).empty() || steps.empty()) return steps;
    // H5MD lets one number stand for a fixed interval.
    require_memory(8 * static_cast<double>(rows.size()), "the steps of " + name);
    const std::uint64_t interval = steps[0];
    const std::uint64_t offset =
        has_attribute(dataset, "offset")
            ? Value(Place::attribute, dataset, "offset").number<std::int64_t>()
            : 0;
    steps.resize(rows.size());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      steps[i] = static_cast<std::int64_t>(offset + i * interval);
    }
    return steps;
  }

  [[nodiscard]] hsize_t row_of(const std::string& name) const {
    const auto steps = steps_of(name);
    if (!step_ || steps.empty() || (index_ < steps.size() && steps[index_] == *step_)) {
      return index_;
    }
    const auto match = std::ranges::find(steps, *step_);
    if (match != steps.end()) return match - steps.begin();
    // Some programs store what never changes as a series with one row.
    if (steps.size() == 1 && name != "velocity" && name != "image") return 0;
    throw Failure(fmt::format("{} has no row for step {}; choose another frame", name, *step_));
  }

  Handle group_;
  hsize_t index_ = 0;
  std::optional<std::int64_t> step_;
};

/// Refuses all but a fixed list of bonds.
void refuse_connectivity(hid_t parent, const std::string& path) {
  const Handle object = open(parent, path);
  if (is_group(object)) {
    if (std::ranges::count(path, '/') > 4) throw Failure(path + " is nested too deeply");
    for (const std::string& name : children(object)) {
      refuse_connectivity(parent, fmt::format("{}/{}", path, name));
    }
  } else if (path != "/connectivity/bonds" && std::ranges::count(shape_of(object), 0) == 0) {
    throw Failure(fmt::format(
        "loup cannot honour {}; it reads only a fixed list in /connectivity/bonds", path));
  }
}

void refuse_charges(const Snapshot& snapshot) {
  snapshot.for_each_part([&](const ranks::Slice& part) {
    const auto charges = snapshot.read<double>("charge", {snapshot.particles}, part);
    if (std::ranges::any_of(charges, [](double charge) { return charge != 0; }))
      throw Failure("its particles have charges, and loup has no electrostatics");
  });
}

/// loup's lengths are reduced or in Angstrom, and it converts nothing.
void refuse_other_lengths(const Snapshot& snapshot) {
  const Rows position(snapshot.group(), "position");
  if (!has_attribute(position.dataset(), "unit")) return;
  const std::string unit = Value(Place::attribute, position.dataset(), "unit").text();
  if (unit == "nm" || unit == "pm" || unit == "fm" || unit == "m") {
    throw Failure(fmt::format("its positions are in {}; convert them to Angstrom", unit));
  }
}

/// The unit system that the velocities call for; empty if they have no unit.
std::string units_of_velocities(const Snapshot& snapshot) {
  if (!exists(snapshot.group(), "velocity")) return {};
  const Rows velocity(snapshot.group(), "velocity");
  if (!has_attribute(velocity.dataset(), "unit")) return {};
  const std::string unit = Value(Place::attribute, velocity.dataset(), "unit").text();
  if (unit.ends_with(" fs-1")) return "real";
  return unit.ends_with(" ps-1") ? "metal" : "";
}

Vec3 read_edges(const Snapshot& snapshot) {
  Vec3 edges;
  if (!exists(snapshot.group(), "box/edges")) return edges;
  const hsize_t n = snapshot.columns;
  if (Rows(snapshot.group(), "box/edges").row_shape().size() != 2) {
    std::ranges::copy(snapshot.read<double>("box/edges", {n}), edges.begin());
    return edges;
  }
  const auto matrix = snapshot.read<double>("box/edges", {n, n});
  for (std::size_t k = 0; k < n; ++k) edges[k] = matrix[k * n + k];
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    // A matrix that was computed from angles of 90 degrees is not exactly diagonal.
    if (i / n != i % n && std::abs(matrix[i]) > 1e-7 * std::abs(edges[i / n])) {
      throw Failure("its box is tilted, and loup has only orthogonal boxes");
    }
  }
  return edges;
}

void read_box(const Snapshot& snapshot, bool from_loup, StartFile& start) {
  Box& box = start.system.box;
  const hsize_t n = snapshot.columns;
  if (from_loup) {
    std::ranges::copy(snapshot.read<double>("box/lengths", {n}), box.edges.begin());
    std::ranges::copy(snapshot.read<double>("box/origin", {n}), box.origin.begin());
  } else {
    box.edges = read_edges(snapshot);
    std::ranges::copy(snapshot.read<double>("box/offset", {n}), box.origin.begin());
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

std::vector<ParticleType> types_from_masses(const Snapshot& snapshot, const Numbering& species) {
  std::vector<ParticleType> types(count_types(species));
  snapshot.for_each_part([&](const ranks::Slice& part) {
    const auto indices = species.read<std::int32_t>(part, 0);
    const auto masses = snapshot.read<double>("mass", {snapshot.particles}, part);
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

/// Returns what it has added to the numbers by which the file knows its particles.
std::int64_t read_particles(const Snapshot& snapshot, const Numbering& species, System& system) {
  const Numbering ids(snapshot, "id", 1);
  if (ids.lowest < 0) throw Failure(fmt::format("id {} is negative", ids.lowest));
  if (ids.highest == std::numeric_limits<std::int64_t>::max()) throw Failure("an id is too large");
  const std::int64_t added = 1 - ids.first();
  const ranks::Slice held = held_of(snapshot.particles, system.is_sliced);
  system.position = snapshot.read_vectors<Vec3>("position", held);
  system.velocity = snapshot.read_vectors<Vec3>("velocity", held);
  system.image = snapshot.read_vectors<Image>("image", held);
  if (const auto repeat =
          order_by_id(system, snapshot.particles,
                      {ids.read<std::int64_t>(held, 1), species.read<std::int32_t>(held, 0)}))
    throw Failure(fmt::format("id {} is repeated", repeat->id - added));
  return added;
}

void take_bond_parameters(const std::filesystem::path& path, hid_t file, StartFile& start) {
  TrajectoryHeader header{.topology = std::move(start.system.topology)};
  read_bond_parameters(file, header);
  start.system.topology = std::move(header.topology);
  start.bond_coeffs = std::move(header.bond_coeffs);
  start.is_earlier_run = true;
  if (!header.bond_lengths.empty()) {
    start.warnings.push_back(path.string() +
                             ": its springs had no common length; unless the deck gives one, each "
                             "is now at rest in this frame");
  }
}

StartFile read_start(const std::filesystem::path& path, std::optional<std::int64_t> frame,
                     bool sliced) {
  const Handle file = open_read_only(path);
  const bool from_loup = has_loup_parameters(file);
  const Snapshot snapshot(file, frame);
  require_memory(kRunBytesPerParticle * static_cast<double>(snapshot.particles),
                 fmt::format("{}: {} particles", path.string(), snapshot.particles));
  if (exists(file, "/connectivity")) refuse_connectivity(file, "/connectivity");
  refuse_charges(snapshot);
  refuse_other_lengths(snapshot);

  StartFile start;
  System& system = start.system;
  Topology& topology = system.topology;
  const Numbering species(snapshot, "species", 0);
  if (from_loup) {
    const TrajectoryHeader header = read_header_parameters(file);
    if (std::cmp_greater(header.system_size, snapshot.particles)) {
      throw Failure(fmt::format("its frames hold only a subset of the system: {} of {} particles",
                                snapshot.particles, header.system_size));
    }
    topology.types = header.topology.types;
    if (count_types(species) > topology.types.size()) {
      throw Failure("species has a type that /parameters does not list");
    }
    start.units = header.units;
    start.earlier_pairs = header.pairs;
  } else {
    topology.types = types_from_masses(snapshot, species);
    start.units = units_of_velocities(snapshot);
  }
  read_box(snapshot, from_loup, start);
  system.is_sliced = sliced;
  read_connectivity(file, snapshot.group(), read_particles(snapshot, species, system), topology);
  if (from_loup) take_bond_parameters(path, file, start);
  return start;
}

}  // namespace
}  // namespace loup::h5

namespace loup {

StartFile read_h5md_start(const std::filesystem::path& path, std::optional<std::int64_t> frame,
                          bool sliced) {
  return h5::guarded<InputError>(path, [&] { return h5::read_start(path, frame, sliced); });
}

}  // namespace loup
