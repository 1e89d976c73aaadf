#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "particles/domain.hpp"

// Functions that copy values between the order of the blocks and the order of the ids. A slice is
// this rank's part of the particles in order of id: with one rank, all of them. Each function is
// collective.

namespace loup {

/// Calls `produce(block, thread, put)` in parallel, which calls `put(k, value)` for its particles.
template <class T, class Produce>
void to_slice(const Domain& domain, std::vector<T>& slice, const Produce& produce) {
  const std::size_t particles = domain.topology().size();
  const ranks::Slice own = ranks::slice_of(particles);
  slice.resize(own.size());
  PerThread<ranks::Mail> letters(domain.team());
  domain.for_each_block([&](const Block& block, int thread) {
    produce(block, thread, [&](std::size_t k, const T& value) {
      const std::size_t index = block.index[k];
      if (own.contains(index)) {
        slice[index - own.begin] = value;
      } else {
        Message& message = letters[thread][ranks::rank_with(index, particles)];
        message.put(index);
        message.put(value);
      }
    });
  });
  for (int thread = 1; thread < domain.team().size(); ++thread) {
    for (const auto& [rank, message] : std::exchange(letters[thread], {})) {
      letters[0][rank].put_values(message.bytes.data(), message.bytes.size());
    }
  }
  for (auto& [rank, message] : ranks::deliver(std::move(letters[0]))) {
    while (message.has_more()) {
      T& value = slice[message.template take<std::size_t>() - own.begin];
      value = message.template take<T>();
    }
  }
}

/// The slice of `value(block, k)`.
template <class T, class Value>
std::vector<T> slice_of_values(const Domain& domain, const Value& value) {
  std::vector<T> slice;
  to_slice(domain, slice, [&](const Block& block, int, const auto& put) {
    for (std::size_t k = 0; k < block.size(); ++k) put(k, value(block, k));
  });
  return slice;
}

/// The positions, wrapped into the box.
inline std::vector<Vec3> position_slice(const Domain& domain) {
  return slice_of_values<Vec3>(
      domain, [&](const Block& block, std::size_t k) { return domain.wrapped(block, k).position; });
}

/// The images that go with those positions.
inline std::vector<Image> image_slice(const Domain& domain) {
  return slice_of_values<Image>(
      domain, [&](const Block& block, std::size_t k) { return domain.wrapped(block, k).image; });
}

/// The velocities must be settled.
inline std::vector<Vec3> velocity_slice(const Domain& domain) {
  return slice_of_values<Vec3>(domain,
                               [](const Block& block, std::size_t k) { return block.velocity[k]; });
}

/// The places of those particles in this rank's blocks that lie in the slices of other ranks.
inline std::vector<std::int64_t> places_in_other_slices(const Domain& domain) {
  const ranks::Slice own = ranks::slice_of(domain.topology().size());
  std::vector<std::int64_t> places;
  for (const auto& block : domain.blocks()) {
    std::ranges::copy_if(block->index, std::back_inserter(places),
                         [&](std::int64_t index) { return !own.contains(index); });
  }
  return places;
}

/// Sets `target(block, k)` for every particle to `value_at(its place)`, which the rank whose slice
/// has that place is asked for.
template <class T, class ValueAt, class Target>
void from_places(const Domain& domain, const ValueAt& value_at, const Target& target) {
  const std::size_t particles = domain.topology().size();
  const ranks::Slice own = ranks::slice_of(particles);
  domain.for_each_block([&](Block& block, int) {
    for (std::size_t k = 0; k < block.size(); ++k) {
      if (own.contains(block.index[k])) target(block, k) = value_at(block.index[k]);
    }
  });
  if (ranks::count() == 1) return;
  ranks::Mail answers =
      ranks::ask_slices(particles, places_in_other_slices(domain),
                        [&](std::int64_t place, Message& to) { to.put<T>(value_at(place)); });
  for (const auto& block : domain.blocks()) {
    for (std::size_t k = 0; k < block->size(); ++k) {
      if (own.contains(block->index[k])) continue;
      target(*block, k) = answers[ranks::rank_with(block->index[k], particles)].template take<T>();
    }
  }
}

/// Sets `target(block, k)` for every particle to its value in the slices.
template <class T, class Target>
void from_slice(const Domain& domain, const std::vector<T>& slice, const Target& target) {
  const std::size_t first = ranks::slice_of(domain.topology().size()).begin;
  from_places<T>(
      domain, [&](std::size_t place) { return slice[place - first]; }, target);
}

/// The slice of the values in an array of rows.
template <class T>
std::vector<T> rows_to_slice(const Domain& domain, const std::vector<T>& rows) {
  return slice_of_values<T>(
      domain, [&](const Block& block, std::size_t k) { return rows[domain.first_row(block) + k]; });
}

template <class T>
std::vector<T> slice_to_rows(const Domain& domain, const std::vector<T>& slice) {
  std::vector<T> rows(domain.rows());
  from_slice(domain, slice, [&](const Block& block, std::size_t k) -> T& {
    return rows[domain.first_row(block) + k];
  });
  return rows;
}

}  // namespace loup
