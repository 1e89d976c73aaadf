#include "io/h5md/contents.hpp"

#include <algorithm>
#include <limits>

#include "core/machine.hpp"
#include "io/h5md/bonds.hpp"
#include "io/h5md/layout.hpp"
#include "io/h5md/parameters.hpp"
#include "io/h5md/unshared_file.hpp"
#include "io/h5md/values.hpp"

namespace loup::h5 {
namespace {

/// HDF5 reads a chunk that it cannot find as zeros. That happens if a running writer has split a
/// node of the index since HDF5 cached its parent, and then the last chunks are the ones it misses.
void require_stored(hid_t dataset, hsize_t row) {
  Shape offset = shape_of(dataset);
  Shape chunk(offset.size());
  check(H5Pget_chunk(Handle(H5Dget_create_plist(dataset)), static_cast<int>(chunk.size()),
                     chunk.data()));
  offset.at(0) = row + 1;
  for (std::size_t k = 0; k < offset.size(); ++k) offset[k] = (offset[k] - 1) / chunk[k] * chunk[k];
  hsize_t bytes = 0;
  if (H5Dget_chunk_storage_size(dataset, offset.data(), &bytes) < 0 || bytes == 0) {
    throw Failure(fmt::format("the data of row {} is missing", row));
  }
}

/// Reads only `rows`, because a running writer may have added more since they were counted.
template <class T>
std::vector<T> read_column(hid_t file, const std::string& path, hsize_t rows) {
  std::vector<T> column(rows);
  if (rows == 0) return column;
  const Handle dataset = open(file, path);
  require_stored(dataset, rows - 1);
  check(H5Dread(dataset, type_of<T>(), make_space({rows}), select(dataset, {0}, {rows}),
                H5P_DEFAULT, column.data()));
  return column;
}

}  // namespace

Contents::Contents(const std::filesystem::path& path, H5mdReader::Bonds bonds)
    : file_(open_read_only(path)) {
  if (!has_loup_parameters(file_)) throw Failure("it is not an output file of loup");
  header = read_header_parameters(file_);
  parameters = read_text_parameters(file_);
  thermo_names = read_thermo_names(file_);
  if (thermo_names.empty()) throw Failure("/parameters/thermo_names is empty");
  header.has_velocity = exists(file_, kTrajectory + "/velocity");
  header.has_force = exists(file_, kTrajectory + "/force");
  header.has_energy = exists(file_, kTrajectory + "/energy");
  header.has_stress = exists(file_, kTrajectory + "/stress");
  header.changing = {has_attribute(open(file_, kTrajectory + "/species"), kChangesMark),
                     exists(file_, kTrajectory + "/diameter") &&
                         !Rows(file_, kTrajectory + "/diameter").is_static()};

  hsize_t frames = std::numeric_limits<hsize_t>::max();
  thermo_rows_ = frames;
  for (const SeriesPlan& plan : plan_series(header, thermo_names)) {
    if (plan.is_absent_from(file_)) continue;
    const Shape shape = shape_of(open(file_, plan.path));
    if (shape.size() != plan.row.size() + 1) throw Failure(plan.path + " has the wrong shape");
    if (plan.clock == Clock::frames) frames = std::min(frames, shape[0]);
    if (plan.clock == Clock::thermo) thermo_rows_ = std::min<std::size_t>(thermo_rows_, shape[0]);
  }
  if (frames == 0) throw Failure("it has no frames");
  const hsize_t count = Rows(file_, kTrajectory + "/position").row_shape().at(0);
  require_memory(100 * static_cast<double>(count) + 16 * static_cast<double>(frames) +
                     8 * static_cast<double>(thermo_rows_),
                 fmt::format("{}: {} frames of {} particles", path.string(), frames, count));

  frame_steps = read_column<std::int64_t>(file_, kTrajectory + "/position/step", frames);
  frame_times_ = read_column<double>(file_, kTrajectory + "/position/time", frames);
  header.topology.id = Value(Place::dataset, file_, kTrajectory + "/id").numbers<std::int64_t>();
  header.topology.id.compact();
  open_frames();
  header.topology.type = types_in_frame(0);
  header.topology.type.compact();
  if (bonds == H5mdReader::Bonds::kRead) {
    read_connectivity(file_, open(file_, kTrajectory), 0, header.topology);
    read_bond_parameters(file_, header);
    if (header.changing.diameters) header.topology.diameter = fields_.at("diameter").row<double>(0);
  }
  read_box_attributes();
}

void Contents::reopen(const std::filesystem::path& path) {
  if (!is_at(file_, path)) throw Failure("it has been replaced or removed; open it again");
  fields_.clear();
  file_ = open_read_only(path);
  open_frames();
}

void Contents::open_frames() {
  // A failure must not leave a field whose rows are longer than the arrays that it is read into.
  std::map<std::string, Rows> fields;
  const auto add = [&](const std::string& name, const Shape& shape) {
    fields.try_emplace(name, file_, kTrajectory + "/" + name).first->second.require_shape(shape);
  };
  const hsize_t count = header.topology.size();
  add("position", {count, 3});
  add("image", {count, 3});
  add("species", {count});
  add("box/lengths", {3});
  add("box/origin", {3});
  add("box/edges", {3, 3});
  if (exists(file_, kTrajectory + "/box/flips")) {
    add("box/flips", {3});
    add("box/flow", {4, 3});
  }
  if (header.has_velocity) add("velocity", {count, 3});
  if (header.has_force) add("force", {count, 3});
  if (header.has_energy) add("energy", {count});
  if (header.has_stress) add("stress", {count, 6});
  if (header.changing.diameters) add("diameter", {count});
  fields_ = std::move(fields);
  const Handle type(H5Dget_type(fields_.at("position").dataset()));
  header.double_precision = H5Tget_size(type) == sizeof(double);
}

std::vector<std::int32_t> Contents::types_in_frame(std::size_t index) const {
  std::vector<std::int32_t> types = fields_.at("species").row<std::int32_t>(index);
  for (std::int32_t& type : types) {
    if (type < 1 || std::cmp_greater(type, header.topology.types.size())) {
      throw Failure(fmt::format("species has the unknown type {}", type));
    }
    --type;
  }
  return types;
}

void Contents::read_box_attributes() {
  const Handle group = open(file_, kTrajectory + "/box");
  const auto boundary = Value(Place::attribute, group, "boundary").texts();
  if (boundary.size() != 3) throw Failure("the box's boundary must have three entries");
  for (std::size_t k = 0; k < 3; ++k) box_.periodic[k] = boundary[k] == "periodic";
  box_.dimension = Value(Place::attribute, group, "physical_dimension").number<int>();
  if (box_.dimension != 2 && box_.dimension != 3) throw Failure("the dimension must be 2 or 3");
}

void Contents::read_frame(std::size_t index, Frame& frame) const {
  if (index >= frame_steps.size()) {
    throw Failure(fmt::format("there is no frame {}; it has {}", index, frame_steps.size()));
  }
  if (fields_.empty()) throw Failure("it could not be opened again");
  for (const auto& [name, field] : fields_) require_stored(field.dataset(), index);
  const auto read = [&](const std::string& name, hid_t type, auto& values) {
    const auto field = fields_.find(name);
    values.resize(field == fields_.end() ? 0 : header.topology.size());
    if (!values.empty()) field->second.read(index, type, values.data());
  };
  frame.step = frame_steps[index];
  frame.time = frame_times_[index];
  frame.box = box_;
  fields_.at("box/lengths").read(index, H5T_NATIVE_DOUBLE, frame.box.edges.data());
  fields_.at("box/origin").read(index, H5T_NATIVE_DOUBLE, frame.box.origin.data());
  std::array<Vec3, 3> cell;
  fields_.at("box/edges").read(index, H5T_NATIVE_DOUBLE, cell.data());
  frame.box.tilt = tilts_in(cell);
  frame.states_flips = fields_.contains("box/flips");
  if (frame.states_flips) {
    FlowRows flow;
    fields_.at("box/flips").read(index, H5T_NATIVE_DOUBLE, frame.box.flips.data());
    fields_.at("box/flow").read(index, H5T_NATIVE_DOUBLE, flow.data());
    frame.box.flow = flow_in(flow);
  }
  read("position", H5T_NATIVE_DOUBLE, frame.position);
  read("image", H5T_NATIVE_INT32, frame.image);
  read("velocity", H5T_NATIVE_DOUBLE, frame.velocity);
  read("force", H5T_NATIVE_DOUBLE, frame.force);
  read("energy", H5T_NATIVE_DOUBLE, frame.energy);
  read("stress", H5T_NATIVE_DOUBLE, frame.stress);
  read("diameter", H5T_NATIVE_DOUBLE, frame.diameter);
  frame.type = header.changing.types ? types_in_frame(index) : std::vector<std::int32_t>();
}

std::vector<std::int64_t> Contents::thermo_steps() const {
  return read_column<std::int64_t>(file_, "/thermo/" + thermo_names[0] + "/step", thermo_rows_);
}

ThermoTable Contents::thermo() const {
  ThermoTable table{.step = thermo_steps(), .names = thermo_names};
  table.time = read_column<double>(file_, "/thermo/" + thermo_names[0] + "/time", thermo_rows_);
  for (const std::string& name : thermo_names) {
    table.columns.push_back(read_column<double>(file_, "/thermo/" + name + "/value", thermo_rows_));
  }
  return table;
}

}  // namespace loup::h5
