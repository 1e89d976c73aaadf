#include "io/h5md/snapshot.hpp"

#include "core/machine.hpp"
#include "io/h5md/values.hpp"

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

/// H5MD lets one number stand for a fixed interval of steps or times, which start at this.
template <class T>
T offset_of(hid_t dataset) {
  if (!has_attribute(dataset, "offset")) return 0;
  return Value(Place::attribute, dataset, "offset").number<T>();
}

std::vector<std::int64_t> read_steps(hid_t group, const std::string& name, const Rows& rows) {
  if (rows.is_static() || !exists(group, name + "/step")) return {};
  const Handle dataset = open(group, name + "/step");
  auto steps = Value(Place::dataset, group, name + "/step").numbers<std::int64_t>();
  if (!shape_of(dataset).empty() || steps.empty()) return steps;
  require_memory(8 * static_cast<double>(rows.size()), "the steps of " + name);
  const std::uint64_t interval = steps[0];
  const std::uint64_t offset = offset_of<std::int64_t>(dataset);
  steps.resize(rows.size());
  for (std::size_t i = 0; i < steps.size(); ++i)
    steps[i] = static_cast<std::int64_t>(offset + i * interval);
  return steps;
}

}  // namespace

Snapshot::Snapshot(hid_t file) : group_(open_particles(file)) {
  const Rows& position = rows("position");
  const Shape& shape = position.row_shape();
  if (shape.size() != 2 || shape[1] < 2 || shape[1] > 3) {
    throw Failure("position must have two or three columns for each particle");
  }
  particles = shape[0];
  columns = shape[1];
  frames = static_cast<std::int64_t>(position.size());
  if (frames == 0 || particles == 0) throw Failure("it has no frame with particles");
}

void Snapshot::seek(std::int64_t frame) {
  if (frame < -frames || frame >= frames) {
    throw Failure(fmt::format("there is no frame {}; it has {}", frame, frames));
  }
  index_ = frame < 0 ? frame + frames : frame;
  const std::vector<std::int64_t>& steps = element("position").steps;
  step_ = index_ < steps.size() ? std::optional(steps[index_]) : std::nullopt;
}

std::optional<double> Snapshot::time() const {
  if (rows("position").is_static() || !has("position/time")) return {};
  const Handle dataset = open(group_, "position/time");
  const Shape shape = shape_of(dataset);
  if (shape.empty()) {
    const auto interval = Value(Place::dataset, group_, "position/time").number<double>();
    return offset_of<double>(dataset) + static_cast<double>(index_) * interval;
  }
  if (shape.size() != 1 || index_ >= shape[0]) return {};
  double time = 0;
  check(H5Dread(dataset, H5T_NATIVE_DOUBLE, make_space({1}), select(dataset, {index_}, {1}),
                H5P_DEFAULT, &time));
  return time;
}

const Snapshot::Element& Snapshot::element(const std::string& name) const {
  if (const auto known = elements_.find(name); known != elements_.end()) return known->second;
  Rows opened(group_, name);
  std::vector<std::int64_t> steps = read_steps(group_, name, opened);
  return elements_.emplace(name, Element{std::move(opened), std::move(steps)}).first->second;
}

std::optional<hsize_t> Snapshot::row_of(const std::string& name) const {
  const auto& [all, steps] = element(name);
  if (all.is_static()) return 0;
  if (!step_ || steps.empty() || (index_ < steps.size() && steps[index_] == *step_)) return index_;
  const auto match = std::ranges::lower_bound(steps, *step_);  // H5MD's steps rise
  if (match != steps.end() && *match == *step_) return match - steps.begin();
  // Some programs store what never changes as a series with one row.
  const bool moves = name == "velocity" || name == "image" || name.starts_with("moment");
  if (steps.size() == 1 && !moves) return 0;
  return {};
}

}  // namespace loup::h5
