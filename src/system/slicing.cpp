#include "system/slicing.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace loup {
namespace {

/// Ranks act together only for a sliced system. Otherwise each holds all, and works alone.
struct Sharing {
  bool is_sliced;
  std::size_t rows;

  [[nodiscard]] ranks::Slice held() const { return held_of(rows, is_sliced); }
  [[nodiscard]] bool any(bool value) const { return is_sliced ? ranks::any(value) : value; }

  template <class T>
  [[nodiscard]] std::vector<T> whole(std::vector<T> part) const {
    return is_sliced ? ranks::gather(std::move(part)) : std::move(part);
  }

  /// Calls `put(place in the arrays, values[k])` on the rank that holds `places[k]`.
  template <class T, class Put>
  void send(const std::vector<T>& values, const std::vector<std::int64_t>& places,
            const Put& put) const {
    const ranks::Slice own = held();
    ranks::Mail mail;
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (own.contains(places[k])) {
        put(places[k] - own.begin, values[k]);
      } else {
        Message& message = mail[ranks::rank_with(places[k], rows)];
        message.put(places[k]);
        message.put(values[k]);
      }
    }
    if (!is_sliced) return;
    for (auto& [rank, message] : ranks::deliver(std::move(mail))) {
      while (message.has_more()) {
        const auto place = message.template take<std::int64_t>();
        put(place - own.begin, message.template take<T>());
      }
    }
  }
};

/// Replaces each id with its index among the sorted ids of all ranks, and returns those sorted ids.
Sequence<std::int64_t> rank_ids(const Sharing& sharing, std::vector<std::int64_t>& ids) {
  const auto is_beyond = [&](std::int64_t id) { return std::cmp_greater(id, sharing.rows); };
  if (!sharing.any(std::ranges::any_of(ids, is_beyond))) {
    for (std::int64_t& id : ids) --id;
    return Sequence<std::int64_t>::in_steps(sharing.rows, 1, 1);
  }
  std::vector<std::int64_t> all = sharing.whole(ids);
  std::ranges::sort(all);
  for (std::int64_t& id : ids) id = std::ranges::lower_bound(all, id) - all.begin();
  return all;
}

std::optional<RepeatedId> find_repeat(const Sharing& sharing,
                                      const std::vector<std::int64_t>& places,
                                      const Sequence<std::int64_t>& ids) {
  const ranks::Slice own = sharing.held();
  std::vector<std::size_t> rows(own.size()), row_at(own.size(), sharing.rows);
  std::iota(rows.begin(), rows.end(), own.begin);
  std::optional<RepeatedId> repeat;
  sharing.send(rows, places, [&](std::size_t k, std::size_t row) {
    const std::size_t other = std::exchange(row_at[k], row);
    if (other != sharing.rows && !repeat)
      repeat = {ids[own.begin + k], {std::min(row, other), std::max(row, other)}};
  });
  return repeat;
}

}  // namespace

void make_whole(System& system) {
  if (!std::exchange(system.is_sliced, false)) return;
  system.position = ranks::gather(std::move(system.position));
  system.velocity = ranks::gather(std::move(system.velocity));
  system.image = ranks::gather(std::move(system.image));
}

std::optional<RepeatedId> order_by_id(System& system, std::size_t rows, Labels labels) {
  const Sharing sharing{system.is_sliced, rows};
  Topology& topology = system.topology;
  topology.id = rank_ids(sharing, labels.id);
  const std::vector<std::int64_t>& places = labels.id;
  const auto is_not_next = [](std::int64_t a, std::int64_t b) { return b != a + 1; };
  const bool is_shuffled = sharing.any(
      !places.empty() && (std::cmp_not_equal(places[0], sharing.held().begin) ||
                          std::ranges::adjacent_find(places, is_not_next) != places.end()));
  if (is_shuffled) {
    if (const auto repeat = find_repeat(sharing, places, topology.id)) return repeat;
  }

  const auto reorder = [&]<class T>(std::vector<T>& values) {
    if (!is_shuffled || !sharing.any(!values.empty())) return;
    std::vector<T> ordered(values.size());
    sharing.send(values, places, [&](std::size_t k, const T& value) { ordered[k] = value; });
    values = std::move(ordered);
  };
  reorder(system.position);
  reorder(system.velocity);
  reorder(system.image);
  const auto is_ever_set = [&](const auto& values) {
    return sharing.any(std::ranges::count(values, 0) < std::ssize(values));
  };
  topology.type = Sequence<std::int32_t>::in_steps(rows, 0, 0);
  if (is_ever_set(labels.type)) {
    reorder(labels.type);
    topology.type = sharing.whole(std::move(labels.type));
  }
  if (is_ever_set(labels.molecule)) {
    reorder(labels.molecule);
    topology.molecule = sharing.whole(std::move(labels.molecule));
  }
  return {};
}

}  // namespace loup
