#pragma once

#include <string>
#include <vector>

#include "io/h5md/values.hpp"
#include "potentials/bonded_style.hpp"
#include "system/system.hpp"

// What the datasets of bonds, angles and dihedrals have in common.

namespace loup::h5 {

std::string connectivity_path(BondedKind kind);

/// Says which group of particles the list of members refers to, as H5MD asks.
void name_owner(hid_t file, BondedKind kind);

/// The places of the members of all terms, one term after another; none if the file has no fixed
/// list. `id_offset` is what has been added to the file's ids.
std::vector<std::int64_t> read_members(hid_t file, BondedKind kind, hid_t particles,
                                       std::int64_t id_offset, const Topology& topology);

/// Counted from 0.
std::vector<std::int64_t> read_term_types(hid_t file, BondedKind kind, std::size_t terms,
                                          std::int64_t types);

/// `coeffs` may be empty.
void write_coefficients(hid_t group, BondedKind kind, const std::vector<BondedCoeff>& coeffs,
                        std::int64_t types);
/// `lost_style` gets the name of a style that its numbers do not describe, if there is one.
std::vector<BondedCoeff> read_coefficients(hid_t file, BondedKind kind, std::string& lost_style);

template <class T>
std::vector<T> read_list(hid_t file, const std::string& path, std::size_t count) {
  std::vector<T> list = Value(Place::dataset, file, path).numbers<T>();
  if (list.size() != count)
    throw Failure(fmt::format("{} has {} entries where {} are expected", path, list.size(), count));
  return list;
}

}  // namespace loup::h5
