#include "io/h5md/bonds.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "io/h5md/layout.hpp"
#include "io/h5md/values.hpp"

namespace loup::h5 {
namespace {

constexpr const char* kBonds = "/connectivity/bonds";
constexpr const char* kOwner = "particles_group";
constexpr hsize_t kCoefficients = 4;  // k, length, epsilon, sigma

template <class T>
std::vector<T> read_list(hid_t file, const std::string& path, std::size_t count) {
  std::vector<T> list = Value(Place::dataset, file, path).numbers<T>();
  if (list.size() != count)
    throw Failure(fmt::format("{} has {} entries where {} are expected", path, list.size(), count));
  return list;
}

void require_owner(hid_t bonds, hid_t particles) {
  if (!has_attribute(bonds, kOwner)) return;
  const Handle attribute(H5Aopen(bonds, kOwner, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1)
    throw Failure(fmt::format("{} must be a single reference", kOwner));
  hobj_ref_t stated = 0, own = 0;
  check(H5Aread(attribute, H5T_STD_REF_OBJ, &stated));
  check(H5Rcreate(&own, particles, ".", H5R_OBJECT, -1));
  if (stated != own) throw Failure(fmt::format("{} belongs to another group of particles", kBonds));
}

std::vector<BondCoeff> read_coefficients(hid_t file) {
  const auto styles = Value(Place::dataset, file, "/parameters/bond_styles").texts();
  const auto values =
      read_list<double>(file, "/parameters/bond_coefficients", kCoefficients * styles.size());
  std::vector<BondCoeff> coeffs;
  for (const std::string& style : styles) {
    const double* row = &values[kCoefficients * coeffs.size()];
    coeffs.push_back(
        {style, row[0], std::isnan(row[1]) ? std::nullopt : std::optional(row[1]), row[2], row[3]});
  }
  return coeffs;
}

}  // namespace

void write_connectivity(hid_t file, const Topology& topology) {
  if (!topology.molecule.empty())
    write_numbers(Place::dataset, file, kTrajectory + "/molecule", topology.molecule);
  if (topology.bonds.empty()) return;
  std::vector<std::array<std::int64_t, 2>> ids;
  ids.reserve(topology.bonds.size());
  for (const Bond& bond : topology.bonds)
    ids.push_back({topology.id[bond.ends[0]], topology.id[bond.ends[1]]});
  create_group(file, "connectivity");
  write_value(Place::dataset, file, kBonds, H5T_NATIVE_INT64, {ids.size(), 2}, ids.data());
  hobj_ref_t owner = 0;
  check(H5Rcreate(&owner, file, kTrajectory.c_str(), H5R_OBJECT, -1));
  write_value(Place::attribute, open(file, kBonds), kOwner, H5T_STD_REF_OBJ, {}, &owner);
}

void write_bond_parameters(hid_t group, const TrajectoryHeader& header) {
  const Topology& topology = header.topology;
  if (topology.bonds.empty()) return;
  std::vector<std::int64_t> types;
  types.reserve(topology.bonds.size());
  for (const Bond& bond : topology.bonds) types.push_back(bond.type + 1);
  std::vector<std::string> styles;
  std::vector<double> values;
  for (std::int64_t type = 0; type < topology.bond_types; ++type) {
    const BondCoeff coeff = header.bond_coeffs.empty() ? BondCoeff() : header.bond_coeffs[type];
    const double length = coeff.length.value_or(std::numeric_limits<double>::quiet_NaN());
    styles.push_back(coeff.style);
    values.insert(values.end(), {coeff.k, length, coeff.epsilon, coeff.sigma});
  }
  write_numbers(Place::dataset, group, "bond_types", types);
  write_texts(Place::dataset, group, "bond_styles", styles);
  write_value(Place::dataset, group, "bond_coefficients", H5T_NATIVE_DOUBLE,
              {styles.size(), kCoefficients}, values.data());
  write_number(Place::dataset, group, "excluded_links", header.excluded_links);
  if (!header.bond_lengths.empty())
    write_numbers(Place::dataset, group, "bond_lengths", header.bond_lengths);
}

void read_connectivity(hid_t file, hid_t particles, std::int64_t id_offset, Topology& topology) {
  if (!exists(file, kBonds)) return;
  const Handle bonds = open(file, kBonds);
  if (is_group(bonds)) return;
  const auto ends = Value(Place::dataset, file, kBonds).numbers<std::int64_t>();
  if (ends.empty()) return;
  if (shape_of(bonds) != Shape{ends.size() / 2, 2})
    throw Failure(fmt::format("{} must have two columns", kBonds));
  require_owner(bonds, particles);
  const auto place_of = [&](std::int64_t id) {
    const auto in_file = [&](std::int64_t own) { return own - id_offset; };
    const auto found = std::ranges::lower_bound(topology.id, id, {}, in_file);
    if (found == topology.id.end() || in_file(*found) != id)
      throw Failure(fmt::format("{} names the particle {}, which is not there", kBonds, id));
    return found - topology.id.begin();
  };
  for (std::size_t k = 0; k < ends.size(); k += 2) {
    if (ends[k] == ends[k + 1])
      throw Failure(fmt::format("{} joins the particle {} to itself", kBonds, ends[k]));
    topology.bonds.push_back({{place_of(ends[k]), place_of(ends[k + 1])}});
  }
  topology.bond_types = 1;
}

void read_bond_parameters(hid_t file, TrajectoryHeader& header) {
  Topology& topology = header.topology;
  if (exists(file, kTrajectory + "/molecule"))
    topology.molecule = read_list<std::int64_t>(file, kTrajectory + "/molecule", topology.size());
  if (std::ranges::any_of(topology.molecule, [](std::int64_t id) { return id < 0; }))
    throw Failure("a molecule id is negative");
  const std::size_t count = topology.bonds.size();
  if (count == 0) return;
  header.bond_coeffs = read_coefficients(file);
  topology.bond_types = std::ssize(header.bond_coeffs);
  const auto types = read_list<std::int64_t>(file, "/parameters/bond_types", count);
  for (std::size_t k = 0; k < count; ++k) {
    if (types[k] < 1 || types[k] > topology.bond_types)
      throw Failure(fmt::format("bond_types has the unknown type {}", types[k]));
    topology.bonds[k].type = types[k] - 1;
  }
  header.excluded_links = Value(Place::dataset, file, "/parameters/excluded_links").number<int>();
  if (exists(file, "/parameters/bond_lengths"))
    header.bond_lengths = read_list<double>(file, "/parameters/bond_lengths", count);
}

}  // namespace loup::h5
