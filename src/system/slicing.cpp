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

/// `value(place)` for each particle of a group, on the first rank.
template <class Value>
auto gather_members(const Topology& topology, const Group& group, const Value& value) {
  const ranks::Slice own = ranks::slice_of(topology.size());
  std::vector<decltype(value(0))> values;
  for (std::size_t p = own.begin; p < own.end; ++p) {
    if (group.contains(p)) values.push_back(value(p));
  }
  return ranks::gather_on_first(std::move(values));
}

}  // namespace

void make_whole(System& system) {
  Topology& topology = system.topology;
  if (!std::exchange(topology.is_sliced, false)) return;
  topology.type = ranks::gather(topology.type.copy());
  topology.type.compact();
  topology.molecule = ranks::gather(std::move(topology.molecule));
  for (const auto numbers : kParticleNumbers)
    topology.*numbers = ranks::gather(std::move(topology.*numbers));
  topology.bonds = ranks::gather(std::move(topology.bonds));
  for (const BondedKind kind : kAngularKinds)
    topology.angular(kind).list = ranks::gather(std::move(topology.angular(kind).list));
  note_other_slices(topology);
  system.position = ranks::gather(std::move(system.position));
  system.velocity = ranks::gather(std::move(system.velocity));
  system.image = ranks::gather(std::move(system.image));
}

void make_sliced(System& system) {
  Topology& topology = system.topology;
  if (ranks::count() == 1 || std::exchange(topology.is_sliced, true)) return;
  const auto cut = []<class T>(std::vector<T>& values, std::size_t size) {
    const ranks::Slice own = ranks::slice_of(size);
    if (values.size() == size)
      values = std::vector<T>(values.data() + own.begin, values.data() + own.end);
  };
  cut(topology.type.edit(), system.size());
  topology.type.compact();
  cut(topology.molecule, system.size());
  for (const auto numbers : kParticleNumbers) cut(topology.*numbers, system.size());
  cut(topology.bonds, topology.bonds.size());
  for (const BondedKind kind : kAngularKinds)
    cut(topology.angular(kind).list, topology.angular(kind).list.size());
  note_other_slices(topology);
  cut(system.position, system.size());
  cut(system.velocity, system.size());
  cut(system.image, system.size());
}

void note_other_slices(Topology& topology) {
  const std::size_t own_bonds = topology.bonds.size();
  topology.bonds_elsewhere = topology.is_sliced ? ranks::total(own_bonds) - own_bonds : 0;
  for (const BondedKind kind : kAngularKinds) {
    AngularList& own = topology.angular(kind);
    own.elsewhere = topology.is_sliced ? ranks::total(own.list.size()) - own.list.size() : 0;
  }
  topology.has_molecules_elsewhere = topology.is_sliced && ranks::any(!topology.molecule.empty());
  topology.has_diameters_elsewhere = topology.is_sliced && ranks::any(!topology.diameter.empty());
}

Topology gather_particles(const Topology& topology, const Group& group) {
  Topology part{
      .types = topology.types,
      .id = gather_members(topology, group, [&](std::size_t p) { return topology.id[p]; }),
      .type = gather_members(topology, group, [&](std::size_t p) { return topology.type_at(p); })};
  if (topology.has_diameters())
    part.diameter =
        gather_members(topology, group, [&](std::size_t p) { return topology.diameter_at(p); });
  part.id.compact();
  part.type.compact();
  return part;
}

Topology gather_part(const Topology& topology, const Group& group,
                     std::vector<std::size_t>* kept_bonds) {
  Topology part = gather_particles(topology, group);
  if (topology.has_molecules())
    part.molecule =
        gather_members(topology, group, [&](std::size_t p) { return topology.molecule_at(p); });
  const Group everywhere = group.gathered();
  const auto gather_terms = [&]<class Term>(const std::vector<Term>& terms,
                                            std::vector<std::size_t>* numbers) {
    const auto is_member = [&](std::int64_t place) { return everywhere.contains(place); };
    std::vector<Term> kept;
    for (std::size_t n = 0; (topology.is_sliced || ranks::is_first()) && n < terms.size(); ++n) {
      if (!std::ranges::all_of(terms[n].ends, is_member)) continue;
      kept.push_back(terms[n]);
      if (numbers != nullptr) numbers->push_back(n);
    }
    kept = ranks::gather_on_first(std::move(kept));
    for (std::size_t n = 0; n < kept.size() && !group.is_all(); ++n) {
      for (std::int64_t& end : kept[n].ends)
        end = std::ranges::lower_bound(part.id, topology.id[end]) - part.id.begin();
    }
    return kept;
  };
  part.bonds = gather_terms(topology.bonds, kept_bonds);
  part.bond_types = topology.bond_types;
  for (const BondedKind kind : kAngularKinds)
    part.angular(kind) = {gather_terms(topology.angular(kind).list, nullptr),
                          topology.types_of(kind)};
  return part;
}

std::optional<RepeatedId> order_by_id(System& system, std::size_t rows, Labels labels) {
  const Sharing sharing{system.topology.is_sliced, rows};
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
  for (const auto numbers : kParticleNumbers) reorder(topology.*numbers);
  const auto is_ever_set = [&](const auto& values) {
    return sharing.any(std::ranges::count(values, 0) < std::ssize(values));
  };
  topology.type = Sequence<std::int32_t>::in_steps(sharing.held().size(), 0, 0);
  if (is_ever_set(labels.type)) {
    reorder(labels.type);
    topology.type = std::move(labels.type);
  }
  if (is_ever_set(labels.molecule)) {
    reorder(labels.molecule);
    topology.molecule = std::move(labels.molecule);
  }
  note_other_slices(topology);
  return {};
}

}  // namespace loup
