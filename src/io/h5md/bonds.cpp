#include "io/h5md/bonds.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "io/h5md/layout.hpp"
#include "io/h5md/long_list.hpp"
#include "io/h5md/values.hpp"

namespace loup::h5 {
namespace {

constexpr const char* kBonds = "/connectivity/bonds";
const std::string kMolecules = kTrajectory + "/molecule";
const std::string kDiameters = kTrajectory + "/diameter";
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

/// 0 if there is no such dataset.
std::size_t rows_in(hid_t file, const std::string& path) {
  return exists(file, path) ? shape_of(open(file, path)).at(0) : 0;
}

}  // namespace

std::vector<BondCoeff> read_bond_coefficients(hid_t file) {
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

void write_connectivity(hid_t file, const TrajectoryHeader& header) {
  const Topology& topology = header.topology;
  if (topology.has_molecules()) {
    ListWriter<std::int64_t> molecules(file, kMolecules, topology.size());
    header.for_each_slice([&](const Topology& slice, auto) {
      for (const std::int64_t molecule : slice.molecule) molecules.add({molecule});
    });
  }
  if (topology.has_diameters()) {
    ListWriter<double> diameters(file, kDiameters, topology.size());
    header.for_each_slice([&](const Topology& slice, auto) {
      for (const double diameter : slice.diameter) diameters.add({diameter});
    });
  }
  if (topology.bond_count() == 0) return;
  create_group(file, "connectivity");
  ListWriter<std::int64_t, 2> ends(file, kBonds, topology.bond_count());
  header.for_each_slice([&](const Topology& slice, auto) {
    for (const Bond& bond : slice.bonds)
      ends.add({topology.id[bond.ends[0]], topology.id[bond.ends[1]]});
  });
  hobj_ref_t owner = 0;
  check(H5Rcreate(&owner, file, kTrajectory.c_str(), H5R_OBJECT, -1));
  write_value(Place::attribute, open(file, kBonds), kOwner, H5T_STD_REF_OBJ, {}, &owner);
}

void write_bond_parameters(hid_t group, const TrajectoryHeader& header) {
  const Topology& topology = header.topology;
  if (topology.bond_count() == 0) return;
  std::vector<std::string> styles;
  std::vector<double> values;
  for (std::int64_t type = 0; type < topology.bond_types; ++type) {
    const BondCoeff coeff = header.bond_coeffs.empty() ? BondCoeff() : header.bond_coeffs[type];
    const double length = coeff.length.value_or(std::numeric_limits<double>::quiet_NaN());
    styles.push_back(coeff.style);
    values.insert(values.end(), {coeff.k, length, coeff.epsilon, coeff.sigma});
  }
  ListWriter<std::int64_t> types(group, "bond_types", topology.bond_count());
  header.for_each_slice([&](const Topology& slice, auto) {
    for (const Bond& bond : slice.bonds) types.add({bond.type + 1});
  });
  write_texts(Place::dataset, group, "bond_styles", styles);
  write_value(Place::dataset, group, "bond_coefficients", H5T_NATIVE_DOUBLE,
              {styles.size(), kCoefficients}, values.data());
  write_number(Place::dataset, group, "excluded_links", header.excluded_links);
  if (header.bond_lengths.empty()) return;  // the first slice has bonds if any has
  ListWriter<double> lengths(group, "bond_lengths", topology.bond_count());
  header.for_each_slice([&](const Topology&, std::span<const double> of_slice) {
    for (const double length : of_slice) lengths.add({length});
  });
}

bool has_same_connectivity(hid_t file, const TrajectoryHeader& header) {
  const Topology& topology = header.topology;
  // Files from before loup had bonds lack the molecule ids of their start file.
  const std::size_t molecules = rows_in(file, kMolecules);
  if (rows_in(file, kBonds) != topology.bond_count() ||
      (molecules > 0 && !topology.has_molecules()))
    return false;
  bool is_same = true;
  std::size_t particles_before = 0, bonds_before = 0;
  header.for_each_slice([&](const Topology& slice, auto) {
    const std::size_t count = slice.bonds.size();
    const auto ends = read_list_part<std::int64_t>(file, kBonds, bonds_before, count, 2);
    const auto types =
        read_list_part<std::int64_t>(file, "/parameters/bond_types", bonds_before, count);
    for (std::size_t n = 0; n < count; ++n) {
      const auto& [places, type] = slice.bonds[n];
      is_same = is_same && ends[2 * n] == topology.id[places[0]] &&
                ends[2 * n + 1] == topology.id[places[1]] && types[n] == type + 1;
    }
    is_same = is_same &&
              (molecules == 0 ||
               slice.molecule == read_list_part<std::int64_t>(file, kMolecules, particles_before,
                                                              slice.molecule.size()));
    particles_before += slice.molecule.size();
    bonds_before += count;
  });
  return is_same;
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
  if (exists(file, kMolecules))
    topology.molecule = read_list<std::int64_t>(file, kMolecules, topology.size());
  if (exists(file, kDiameters))
    topology.diameter = read_list<double>(file, kDiameters, topology.size());
  if (std::ranges::any_of(topology.molecule, [](std::int64_t id) { return id < 0; }))
    throw Failure("a molecule id is negative");
  const std::size_t count = topology.bonds.size();
  if (count == 0) return;
  header.bond_coeffs = read_bond_coefficients(file);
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
