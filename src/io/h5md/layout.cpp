#include "io/h5md/layout.hpp"

#include <algorithm>
#include <cstdlib>

#include "io/h5md/bonds.hpp"
#include "io/h5md/long_list.hpp"
#include "io/h5md/parameters.hpp"
#include "io/h5md/series.hpp"
#include "io/h5md/values.hpp"
#include "loup/version.hpp"

namespace loup::h5 {
namespace {

struct UnitNames {
  std::string length, time, velocity, force;
};

// MDAnalysis refuses a file with a unit that it does not know, and it knows no eV or reduced units.
UnitNames unit_names(const std::string& units) {
  if (units == "real") return {"Angstrom", "fs", "Angstrom fs-1", "kcal mol-1 Angstrom-1"};
  if (units == "metal") return {"Angstrom", "ps", "Angstrom ps-1", ""};
  return {};
}

// MDAnalysis matches a unit only if it is a string of variable length.
void write_unit(hid_t dataset, const std::string& unit) {
  const Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  const char* text = unit.c_str();
  write_value(Place::attribute, dataset, "unit", type, {}, &text);
}

std::string parent_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

void create_groups(hid_t file, const std::string& path) {
  if (path.empty() || exists(file, path)) return;
  create_groups(file, parent_of(path));
  create_group(file, path);
}

void write_h5md_group(hid_t file, bool has_units) {
  const auto write_version = [](hid_t group, std::int32_t major, std::int32_t minor) {
    write_numbers(Place::attribute, group, "version", std::vector{major, minor});
  };
  const Handle h5md = create_group(file, "h5md");
  write_version(h5md, 1, 1);
  const char* user = std::getenv("USER");
  write_text(Place::attribute, create_group(h5md, "author"), "name",
             user != nullptr ? user : "unknown");
  const Handle creator = create_group(h5md, "creator");
  write_text(Place::attribute, creator, "name", "loup");
  write_text(Place::attribute, creator, "version", std::string(version()));
  const Handle modules = create_group(h5md, "modules");
  write_version(create_group(modules, "thermodynamics"), 1, 0);
  if (!has_units) return;
  const Handle units = create_group(modules, "units");
  write_version(units, 1, 0);
  write_text(Place::attribute, units, "system", "SI");  // the only one that the module defines
}

void create_series(SafeFile& file, const std::vector<SeriesPlan>& plans, int deflate_level) {
  // Making all datasets before any link puts their headers side by side, so that one write
  // publishes every length. The series by which readers count rows come last, so a write that a
  // kill cuts short never makes them longer than the others.
  std::vector<Handle> datasets;
  bool leading = false;
  for (const SeriesPlan& plan : plans) {
    if (plan.leads && !std::exchange(leading, true)) file.store().start_page();
    datasets.push_back(Series::create(file, plan.type, plan.row, deflate_level));
  }
  for (std::size_t i = 0; i < plans.size(); ++i) {
    create_groups(file, parent_of(plans[i].path));
    link(datasets[i], file, plans[i].path);
    if (!plans[i].unit.empty()) write_unit(datasets[i], plans[i].unit);
  }
  for (const SeriesPlan& plan : plans) {
    if (plan.leads) continue;
    for (std::size_t i = 0; i < plans.size(); ++i) {
      const std::string& path = plans[i].path;
      if (plans[i].clock != plan.clock || path.ends_with("/value")) continue;
      const std::string alias = parent_of(plan.path) + path.substr(path.rfind('/'));
      if (alias != path) link(datasets[i], file, alias);
    }
  }
}

void write_ids_and_masses(hid_t file, const TrajectoryHeader& header) {
  const Topology& topology = header.topology;
  ListWriter<std::int64_t> ids(file, kTrajectory + "/id", topology.size());
  for (const std::int64_t id : topology.id) ids.add({id});
  ListWriter<double> masses(file, kTrajectory + "/mass", topology.size());
  header.for_each_slice([&](const Topology& slice, auto) {
    for (const std::int32_t type : slice.type)
      masses.add({topology.types[type].mass.value_or(1.0)});
  });
}

}  // namespace

std::vector<SeriesPlan> plan_series(const TrajectoryHeader& header,
                                    const std::vector<std::string>& thermo_names) {
  const UnitNames unit = unit_names(header.units);
  const hid_t real = header.double_precision ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
  const hsize_t count = header.topology.size();

  std::vector<SeriesPlan> plans;
  for (const std::string& name : thermo_names) {
    plans.push_back({"/thermo/" + name + "/value", Clock::thermo, H5T_NATIVE_DOUBLE});
    plans.push_back({"/observables/" + name + "/value", Clock::frames, H5T_NATIVE_DOUBLE});
  }
  plans.push_back({kParticleNumber, Clock::frames, H5T_NATIVE_INT64});
  const auto add = [&](const char* name, hid_t type, const Shape& row, const std::string& in) {
    plans.push_back({kTrajectory + "/" + name + "/value", Clock::frames, type, row, in});
  };
  add("box/edges", H5T_NATIVE_DOUBLE, {3, 3}, unit.length);
  add("box/lengths", H5T_NATIVE_DOUBLE, {3}, unit.length);
  add("box/origin", H5T_NATIVE_DOUBLE, {3}, unit.length);
  add("box/flips", H5T_NATIVE_DOUBLE, {3}, "");
  add("box/flow", H5T_NATIVE_DOUBLE, {4, 3}, "");
  add("species", H5T_NATIVE_INT32, {count}, "");
  if (header.changing.diameters) add("diameter", H5T_NATIVE_DOUBLE, {count}, unit.length);
  add("image", H5T_NATIVE_INT32, {count, 3}, "");
  if (header.has_velocity) add("velocity", real, {count, 3}, unit.velocity);
  if (header.has_force) add("force", real, {count, 3}, unit.force);
  if (header.has_energy) add("energy", real, {count}, "");
  if (header.has_stress) add("stress", real, {count, 6}, "");

  const auto add_clock = [&](const std::string& group, Clock clock) {
    plans.push_back({group + "/time", clock, H5T_NATIVE_DOUBLE, {}, unit.time, true});
    plans.push_back({group + "/step", clock, H5T_NATIVE_INT64, {}, "", true});
  };
  add_clock("/thermo/" + thermo_names.at(0), Clock::thermo);
  add_clock(kTrajectory + "/position", Clock::frames);
  add("position", real, {count, 3}, unit.length);
  plans.back().leads = true;
  return plans;
}

void create_layout(SafeFile& file, const TrajectoryHeader& header, const H5mdLayout& layout) {
  // This comes first because the first link places the root group's table in the first page.
  write_h5md_group(file, !unit_names(header.units).length.empty());
  create_series(file, plan_series(header, layout.thermo_names), layout.deflate_level);
  if (header.changing.types)
    write_number(Place::attribute, open(file, kTrajectory + "/species"), kChangesMark, 1);
  write_parameters(file, header, layout);
  write_ids_and_masses(file, header);
  write_connectivity(file, header);
}

FlowRows rows_of(const Flow& flow) {
  FlowRows rows{};
  for (int n = 0; n < 12 && flow.velocities != Flow::Velocities::kUnrelated; ++n)
    rows[n] = (n < 9 ? flow.gradient.row(n / 3) : flow.at_origin)[n % 3];
  return rows;
}

Flow flow_in(const FlowRows& rows) {
  if (rows == FlowRows{}) return {};
  return {{{rows[0], rows[4], rows[8]}, {rows[1], rows[2], rows[5]}},
          {rows[9], rows[10], rows[11]},
          Flow::Velocities::kAbsolute};
}

void describe_box(hid_t file, const Box& box) {
  const Handle group = open(file, kTrajectory + "/box");
  std::vector<std::string> boundary;
  for (const bool periodic : box.periodic) boundary.emplace_back(periodic ? "periodic" : "none");
  write_texts(Place::attribute, group, "boundary", boundary);
  write_number(Place::attribute, group, "dimension", 3);  // of the arrays, which are padded
  write_number(Place::attribute, group, "physical_dimension", box.dimension);
  write_number(Place::attribute, open(file, "/observables"), "dimension", box.dimension);
}

}  // namespace loup::h5
