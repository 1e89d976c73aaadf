#pragma once

#include <optional>
#include <span>

#include "particles/members.hpp"

// One number from an array of rows, for all ranks. Each function is collective.

namespace loup {

inline double sum_of_rows(const Domain& domain, const Group& group, std::span<const double> rows) {
  return sum_members<double>(domain, group, [&](double& sum, const Block& block, std::size_t k) {
    sum += rows[domain.first_row(block) + k];
  });
}

/// The particle of a group that has the least key, and among several the lowest id.
struct Least {
  double key = 0;
  std::int64_t index = -1;  // its place in the topology, or -1 for none
  double value = 0;         // whatever else is wanted of it

  explicit operator bool() const { return index >= 0; }
  void operator+=(const Least& other) {
    if (other && (!*this || other.key < key || (other.key == key && other.index < index)))
      *this = other;
  }
};

/// `sign` is -1 for the greatest key.
inline Least least_of_rows(const Domain& domain, const Group& group, std::span<const double> keys,
                           std::span<const double> values, double sign = 1) {
  return sum_members<Least>(domain, group, [&](Least& least, const Block& block, std::size_t k) {
    const std::size_t row = domain.first_row(block) + k;
    least += {sign * keys[row], block.index[k], values[row]};
  });
}

/// The lowest id among the particles of a group for which `test(block, k)` holds.
template <class Test>
std::optional<std::int64_t> first_id_where(const Domain& domain, const Group& group,
                                           const Test& test) {
  const Least first =
      sum_members<Least>(domain, group, [&](Least& least, const Block& block, std::size_t k) {
        if (test(block, k)) least += {0, block.index[k]};
      });
  return first ? std::optional(domain.topology().id[first.index]) : std::nullopt;
}

/// The row of the particle at a place in the topology.
inline double row_at_place(const Domain& domain, std::span<const double> rows, std::int64_t place) {
  return sum_members<Least>(domain, {},
                            [&](Least& found, const Block& block, std::size_t k) {
                              if (block.index[k] == place)
                                found = {0, place, rows[domain.first_row(block) + k]};
                            })
      .value;
}

}  // namespace loup
