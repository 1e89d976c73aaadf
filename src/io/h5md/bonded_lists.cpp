#include "io/h5md/bonded_lists.hpp"

#include <algorithm>

#include "io/h5md/layout.hpp"

namespace loup::h5 {
namespace {

constexpr const char* kOwner = "particles_group";

std::string dataset_of(BondedKind kind, std::string_view what) {
  return fmt::format("{}_{}", kBondedKinds[kind].name, what);
}

void require_owner(hid_t list, const std::string& path, hid_t particles) {
  if (!has_attribute(list, kOwner)) return;
  const Handle attribute(H5Aopen(list, kOwner, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1)
    throw Failure(fmt::format("{} must be a single reference", kOwner));
  hobj_ref_t stated = 0, own = 0;
  check(H5Aread(attribute, H5T_STD_REF_OBJ, &stated));
  check(H5Rcreate(&own, particles, ".", H5R_OBJECT, -1));
  if (stated != own) throw Failure(fmt::format("{} belongs to another group of particles", path));
}

}  // namespace

std::string connectivity_path(BondedKind kind) {
  return fmt::format("/connectivity/{}", kBondedKinds[kind].plural);
}

void name_owner(hid_t file, BondedKind kind) {
  hobj_ref_t owner = 0;
  check(H5Rcreate(&owner, file, kTrajectory.c_str(), H5R_OBJECT, -1));
  write_value(Place::attribute, open(file, connectivity_path(kind)), kOwner, H5T_STD_REF_OBJ, {},
              &owner);
}

std::vector<std::int64_t> read_members(hid_t file, BondedKind kind, hid_t particles,
                                       std::int64_t id_offset, const Topology& topology) {
  const std::string path = connectivity_path(kind);
  if (!exists(file, path)) return {};
  const Handle list = open(file, path);
  if (is_group(list)) return {};
  std::vector<std::int64_t> members = Value(Place::dataset, file, path).numbers<std::int64_t>();
  if (members.empty()) return {};
  const std::size_t columns = kBondedKinds[kind].members;
  constexpr std::array kColumns{"two", "three", "four"};
  if (shape_of(list) != Shape{members.size() / columns, columns})
    throw Failure(fmt::format("{} must have {} columns", path, kColumns[kind]));
  require_owner(list, path, particles);
  const auto in_file = [&](std::int64_t own) { return own - id_offset; };
  for (std::size_t n = 0; n < members.size(); ++n) {
    const std::int64_t id = members[n];
    const auto found = std::ranges::lower_bound(topology.id, id, {}, in_file);
    if (found == topology.id.end() || in_file(*found) != id)
      throw Failure(fmt::format("{} names the particle {}, which is not there", path, id));
    members[n] = found - topology.id.begin();
    if (std::count(&members[n - n % columns], &members[n], members[n]) > 0)
      throw Failure(fmt::format("{} joins the particle {} to itself", path, id));
  }
  return members;
}

std::vector<std::int64_t> read_term_types(hid_t file, BondedKind kind, std::size_t terms,
                                          std::int64_t types) {
  const std::string name = dataset_of(kind, "types");
  std::vector<std::int64_t> list = read_list<std::int64_t>(file, "/parameters/" + name, terms);
  for (std::int64_t& type : list) {
    if (type < 1 || type > types)
      throw Failure(fmt::format("{} has the unknown type {}", name, type));
    --type;
  }
  return list;
}

void write_coefficients(hid_t group, BondedKind kind, const std::vector<BondedCoeff>& coeffs,
                        std::int64_t types) {
  std::vector<std::string> styles;
  std::vector<double> values;
  for (std::int64_t type = 0; type < types; ++type) {
    const BondedCoeff coeff = coeffs.empty() ? BondedCoeff() : coeffs[type];
    styles.push_back(coeff.name());
    std::ranges::copy(coeff.stored_values(kind), std::back_inserter(values));
  }
  write_texts(Place::dataset, group, dataset_of(kind, "styles"), styles);
  write_value(Place::dataset, group, dataset_of(kind, "coefficients"), H5T_NATIVE_DOUBLE,
              {styles.size(), stored_value_count(kind)}, values.data());
}

std::vector<BondedCoeff> read_coefficients(hid_t file, BondedKind kind, std::string& lost_style) {
  const std::size_t columns = stored_value_count(kind);
  const auto styles =
      Value(Place::dataset, file, "/parameters/" + dataset_of(kind, "styles")).texts();
  const auto values = read_list<double>(file, "/parameters/" + dataset_of(kind, "coefficients"),
                                        columns * styles.size());
  std::vector<BondedCoeff> coeffs;
  for (const std::string& style : styles) {
    coeffs.push_back(
        BondedCoeff::from_stored(kind, style, {&values[columns * coeffs.size()], columns}));
    if (!coeffs.back().style && !style.empty()) lost_style = style;
  }
  return coeffs;
}

}  // namespace loup::h5
