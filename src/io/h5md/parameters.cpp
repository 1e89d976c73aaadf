#include "io/h5md/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/h5md/bonds.hpp"
#include "io/h5md/pair_parameters.hpp"
#include "io/h5md/values.hpp"

namespace loup::h5 {
namespace {

constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

std::optional<double> unless_absent(double value) {
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

Value parameter(hid_t file, const std::string& name) {
  return {Place::dataset, file, "/parameters/" + name};
}

void write_types(hid_t group, const std::vector<ParticleType>& types) {
  std::vector<std::string> names;
  std::vector<double> masses;
  for (const ParticleType& type : types) {
    names.push_back(type.name);
    masses.push_back(type.mass.value_or(kAbsent));
  }
  write_texts(Place::dataset, group, "type_names", names);
  write_numbers(Place::dataset, group, "type_masses", masses);
}

std::vector<ParticleType> read_types(hid_t file) {
  const auto names = parameter(file, "type_names").texts();
  const auto masses = parameter(file, "type_masses").numbers<double>();
  if (names.size() != masses.size()) throw Failure("type_names and type_masses differ in length");
  std::vector<ParticleType> types(names.size());
  for (std::size_t i = 0; i < types.size(); ++i) types[i] = {names[i], unless_absent(masses[i])};
  return types;
}

}  // namespace

void write_parameters(hid_t file, const TrajectoryHeader& header, const H5mdLayout& layout) {
  const Handle group(H5Gcreate_anon(file, timeless(H5P_GROUP_CREATE), H5P_DEFAULT));
  const bool has_new_bonds =
      std::ranges::any_of(header.bonded[kBonds], [](const BondedCoeff& coeff) {
        return coeff.style && coeff.name() != "harmonic" && coeff.name() != "fene";
      });
  const int version = header.changing != ChangingKinds() ? 3 : has_new_bonds ? 2 : 1;
  write_number(Place::dataset, group, "format_version", version);
  write_number(Place::dataset, group, "system_size", header.system_size);
  write_text(Place::dataset, group, "units", header.units);
  write_texts(Place::dataset, group, "thermo_names", layout.thermo_names);
  write_types(group, header.topology.types);
  write_pair_parameters(group, header.pair);
  write_bond_parameters(group, header);
  for (const auto& [name, text] : layout.parameters) {
    if (!exists(group, name)) write_text(Place::dataset, group, name, text);
  }
  if (exists(file, "parameters")) check(H5Ldelete(file, "parameters", H5P_DEFAULT));
  link(group, file, "parameters");
}

bool has_loup_parameters(hid_t file) {
  if (!exists(file, "/h5md/creator") || !exists(file, "/parameters/format_version")) return false;
  if (Value(Place::attribute, open(file, "/h5md/creator"), "name").text() != "loup") return false;
  const auto version = parameter(file, "format_version").number<std::int64_t>();
  if (version > kFormatVersion) {
    throw Failure(
        fmt::format("its format version is {}, but this loup reads only up to {}; use a "
                    "newer loup",
                    version, kFormatVersion));
  }
  return true;
}

TrajectoryHeader read_header_parameters(hid_t file) {
  TrajectoryHeader header;
  header.topology.types = read_types(file);
  header.system_size = parameter(file, "system_size").number<std::int64_t>();
  header.units = parameter(file, "units").text();
  header.pair = read_pair_parameters(file, header.topology.types.size());
  return header;
}

Parameters read_text_parameters(hid_t file) {
  Parameters texts;
  const Handle group = open(file, "/parameters");
  for (const std::string& name : children(group)) {
    if (is_group(open(group, name))) continue;
    const Value value(Place::dataset, group, name);
    if (value.is_one_text()) texts[name] = value.text();
  }
  return texts;
}

std::vector<std::string> read_thermo_names(hid_t file) {
  return parameter(file, "thermo_names").texts();
}

}  // namespace loup::h5
