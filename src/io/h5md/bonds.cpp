#include "io/h5md/bonds.hpp"

#include <algorithm>
#include <array>

#include "io/h5md/angular.hpp"
#include "io/h5md/bonded_lists.hpp"
#include "io/h5md/layout.hpp"
#include "io/h5md/long_list.hpp"
#include "io/h5md/rows.hpp"
#include "io/h5md/values.hpp"

namespace loup::h5 {
namespace {

const std::string kBondList = connectivity_path(kBonds);
const std::string kMolecules = kTrajectory + "/molecule";
const std::string kDiameters = kTrajectory + "/diameter";

/// 0 if there is no such dataset.
std::size_t rows_in(hid_t file, const std::string& path) {
  return exists(file, path) ? shape_of(open(file, path)).at(0) : 0;
}

}  // namespace

void write_connectivity(hid_t file, const TrajectoryHeader& header) {
  const Topology& topology = header.topology;
  if (topology.has_molecules()) {
    ListWriter<std::int64_t> molecules(file, kMolecules, topology.size());
    header.for_each_slice([&](const Topology& slice, auto) {
      for (const std::int64_t molecule : slice.molecule) molecules.add({molecule});
    });
  }
  if (topology.has_diameters() && !header.changing.diameters) {
    ListWriter<double> diameters(file, kDiameters, topology.size());
    header.for_each_slice([&](const Topology& slice, auto) {
      for (const double diameter : slice.diameter) diameters.add({diameter});
    });
  }
  write_angular_connectivity(file, header);
  if (topology.bond_count() == 0) return;
  if (!exists(file, "connectivity")) create_group(file, "connectivity");
  ListWriter<std::int64_t, 2> ends(file, kBondList, topology.bond_count());
  header.for_each_slice([&](const Topology& slice, auto) {
    for (const Bond& bond : slice.bonds)
      ends.add({topology.id[bond.ends[0]], topology.id[bond.ends[1]]});
  });
  name_owner(file, kBonds);
}

void write_bond_parameters(hid_t group, const TrajectoryHeader& header) {
  const Topology& topology = header.topology;
  write_angular_parameters(group, header);
  if (topology.bond_count() == 0) return;
  ListWriter<std::int64_t> types(group, "bond_types", topology.bond_count());
  header.for_each_slice([&](const Topology& slice, auto) {
    for (const Bond& bond : slice.bonds) types.add({bond.type + 1});
  });
  write_coefficients(group, kBonds, header.bonded[kBonds], topology.bond_types);
  if (const auto& weights = header.pair_weights)
    write_value(Place::dataset, group, "pair_weights", H5T_NATIVE_DOUBLE, {3}, weights->data());
  write_number(Place::dataset, group, "excluded_links", header.excluded_links);
  if (header.bond_lengths.empty()) return;  // the first slice has bonds if any has
  ListWriter<double> lengths(group, "bond_lengths", topology.bond_count());
  header.for_each_slice([&](const Topology&, std::span<const double> of_slice) {
    for (const double length : of_slice) lengths.add({length});
  });
}

bool has_same_bond_forces(hid_t file, const TrajectoryHeader& header) {
  if (header.topology.bond_count() == 0 || header.bonded[kBonds].empty()) return true;
  std::string lost_style;
  const auto as_stored = [](const BondedCoeff& coeff) {
    return coeff.style && coeff.style->is_named() ? coeff : BondedCoeff();
  };
  return std::ranges::equal(read_coefficients(file, kBonds, lost_style), header.bonded[kBonds], {},
                            {}, as_stored);
}

bool has_same_connectivity(hid_t file, const TrajectoryHeader& header) {
  const Topology& topology = header.topology;
  // Files from before loup had bonds lack the molecule ids of their start file.
  const std::size_t molecules = rows_in(file, kMolecules);
  const auto differs_in_count = [&](const BondedKindNames& names) {
    return rows_in(file, connectivity_path(names.kind)) != topology.count_of(names.kind);
  };
  if (std::ranges::any_of(kBondedKinds, differs_in_count) ||
      (molecules > 0 && !topology.has_molecules()))
    return false;
  bool is_same = true;
  std::size_t particles_before = 0, bonds_before = 0;
  header.for_each_slice([&](const Topology& slice, auto) {
    const std::size_t count = slice.bonds.size();
    const auto ends = read_list_part<std::int64_t>(file, kBondList, bonds_before, count, 2);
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
  const std::vector<std::int64_t> ends = read_members(file, kBonds, particles, id_offset, topology);
  for (std::size_t k = 0; k < ends.size(); k += 2)
    topology.bonds.push_back({{ends[k], ends[k + 1]}});
  if (!ends.empty()) topology.bond_types = 1;
  read_angular_connectivity(file, particles, id_offset, topology);
}

void read_bond_parameters(hid_t file, TrajectoryHeader& header) {
  Topology& topology = header.topology;
  if (exists(file, kMolecules))
    topology.molecule = read_list<std::int64_t>(file, kMolecules, topology.size());
  if (exists(file, kDiameters) && Rows(file, kDiameters).is_static())
    topology.diameter = read_list<double>(file, kDiameters, topology.size());
  if (std::ranges::any_of(topology.molecule, [](std::int64_t id) { return id < 0; }))
    throw Failure("a molecule id is negative");
  read_angular_parameters(file, header);
  const std::size_t count = topology.bonds.size();
  if (count == 0) return;
  header.bonded[kBonds] = read_coefficients(file, kBonds, header.lost_styles[kBonds]);
  topology.bond_types = std::ssize(header.bonded[kBonds]);
  const std::vector<std::int64_t> types = read_term_types(file, kBonds, count, topology.bond_types);
  for (std::size_t k = 0; k < count; ++k) topology.bonds[k].type = types[k];
  if (exists(file, "/parameters/pair_weights"))
    std::ranges::copy(read_list<double>(file, "/parameters/pair_weights", 3),
                      header.pair_weights.emplace().begin());
  header.excluded_links = Value(Place::dataset, file, "/parameters/excluded_links").number<int>();
  if (exists(file, "/parameters/bond_lengths"))
    header.bond_lengths = read_list<double>(file, "/parameters/bond_lengths", count);
}

}  // namespace loup::h5
