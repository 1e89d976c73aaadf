#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "particles/slices.hpp"
#include "system/lists.hpp"

// Columns for values that never change, such as groups, molecules and bonds.
//
// The original of such values stays in the slices, in order of id. The first call for an `owner`
// sends each particle a copy, which travels with it from then on, for as long as the owner lives.
// That call is collective. Later ones only look up the column's number. No checkpoint holds these
// columns, because the domain sends them anew after loading.

namespace loup {

/// Returns the number of a column with `value_at(place)` for each particle. That function is asked
/// about this rank's slice. It is kept, and must not keep the owner alive.
template <class T, class Owner, class ValueAt>
std::size_t carry(const Domain& domain, const std::shared_ptr<Owner>& owner,
                  const ValueAt& value_at) {
  if (const auto number = domain.columns().find(owner)) return *number;
  const auto fill = [&domain, value_at](std::size_t number) {
    domain.for_each_block([&](const Block& block, int) {
      block.columns[number].values.reset(block.size() * sizeof(T));
    });
    from_places<T>(domain, value_at, [number](const Block& block, std::size_t k) -> T& {
      return block.columns[number].template as<T>()[k];
    });
  };
  const std::size_t number = domain.add_column({sizeof(T), false, owner, fill});
  fill(number);
  return number;
}

/// The same for a slice of values, which is its own owner.
template <class T>
std::size_t carry(const Domain& domain, const std::shared_ptr<const std::vector<T>>& slice) {
  const std::size_t first = ranks::slice_of(domain.topology().size()).begin;
  return carry<T>(domain, slice, [values = slice->data(), first](std::size_t place) {
    return values[place - first];
  });
}

/// Fills a column of lists from those of the particles that the topology holds.
template <class T>
void fill_lists(const Domain& domain, std::size_t number, const Lists<T>& held) {
  const std::size_t particles = domain.topology().size();
  const std::size_t first_held = domain.topology().held().begin;
  const ranks::Slice own = ranks::slice_of(particles);
  const std::vector<std::int64_t> far_places = places_in_other_slices(domain);
  ranks::Mail answers = ranks::ask_slices(
      particles, far_places,
      [&](std::int64_t place, Message& to) { to.put_array(held[place - first_held]); });
  std::vector<std::span<const T>> lists;
  for (const auto& block : domain.blocks()) {
    Column& column = block->columns[number];
    column.first.reset(block->size() + 1);
    column.first[0] = 0;
    lists.clear();
    for (const std::int64_t place : block->index) {
      lists.push_back(own.contains(place)
                          ? held[place - first_held]
                          : answers[ranks::rank_with(place, particles)].template view_array<T>());
      column.first[lists.size()] = column.first[lists.size() - 1] + lists.back().size();
    }
    column.values.reset(column.first[block->size()] * sizeof(T));
    T* next = column.template as<T>();
    for (const std::span<const T> list : lists) next = std::ranges::copy(list, next).out;
  }
}

/// Like carry(), for a list of items for each particle. `make_lists()` gives the lists of those
/// particles that the topology holds. All ranks call it together.
template <class T, class Owner, class MakeLists>
std::size_t carry_lists(const Domain& domain, const std::shared_ptr<Owner>& owner,
                        const MakeLists& make_lists) {
  static_assert(sizeof(T) % alignof(std::uint64_t) == 0, "a list is viewed within a message");
  if (const auto number = domain.columns().find(owner)) return *number;
  const auto fill = [&domain, make_lists](std::size_t number) {
    fill_lists<T>(domain, number, make_lists());
  };
  const std::size_t number = domain.add_column({sizeof(T), true, owner, fill});
  fill(number);
  return number;
}

/// Returns the number of the column that holds each particle's Links. Collective.
std::size_t carry_links(const Domain& domain);

/// Likewise for each particle's molecule id, as a std::int64_t.
std::size_t carry_molecules(const Domain& domain);

/// Likewise for each particle's diameter, as a double.
std::size_t carry_diameters(const Domain& domain);

}  // namespace loup
