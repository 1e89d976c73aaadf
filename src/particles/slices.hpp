#pragma once

#include <string_view>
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

/// Sets `place(block, k)` for every particle.
template <class T, class Place>
void from_slice(const Domain& domain, const std::vector<T>& slice, const Place& place) {
  const std::size_t particles = domain.topology().size();
  const ranks::Slice own = ranks::slice_of(particles);
  domain.for_each_block([&](const Block& block, int) {
    for (std::size_t k = 0; k < block.size(); ++k) {
      if (own.contains(block.index[k])) place(block, k) = slice[block.index[k] - own.begin];
    }
  });
  if (ranks::count() == 1) return;
  const auto for_each_stranger = [&](const auto& visit) {
    for (const auto& block : domain.blocks()) {
      for (std::size_t k = 0; k < block->size(); ++k) {
        if (!own.contains(block->index[k]))
          visit(*block, k, ranks::rank_with(block->index[k], particles));
      }
    }
  };
  ranks::Mail questions, answers;
  for_each_stranger(
      [&](const Block& block, std::size_t k, int rank) { questions[rank].put(block.index[k]); });
  for (auto& [rank, message] : ranks::deliver(std::move(questions))) {
    while (message.has_more())
      answers[rank].put(slice[message.template take<std::int64_t>() - own.begin]);
  }
  answers = ranks::deliver(std::move(answers));
  for_each_stranger([&](const Block& block, std::size_t k, int rank) {
    place(block, k) = answers[rank].template take<T>();
  });
}

/// Saves or loads the slices of all ranks as one array, or as an empty one unless `exists`.
template <class T>
void slice_state(Archive& archive, std::string_view name, const Domain& domain, bool& exists,
                 std::vector<T>& slice) {
  std::uint64_t size = exists ? domain.topology().size() : 0;
  archive.value(name, size);
  exists = size > 0;
  if (!exists) return;
  const ranks::Slice own = ranks::slice_of(size);
  slice.resize(own.size());
  if (archive.loading()) archive.skip(own.begin * sizeof(T));
  archive.in_order_of_ranks([&] { archive.bytes(slice.data(), slice.size() * sizeof(T)); });
  if (archive.loading()) archive.skip((size - own.end) * sizeof(T));
}

}  // namespace loup
