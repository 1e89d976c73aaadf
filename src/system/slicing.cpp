#include "system/slicing.hpp"

#include <utility>

namespace loup {
namespace {

template <class T>
void reorder_whole(std::vector<T>& values, const std::vector<std::size_t>& sources) {
  std::vector<T> ordered(values.size());
  for (std::size_t p = 0; p < ordered.size(); ++p) ordered[p] = values[sources[p]];
  values = std::move(ordered);
}

template <class T>
void reorder_slices(std::vector<T>& values, const std::vector<std::size_t>& sources) {
  if (!ranks::any(!values.empty())) return;
  const std::size_t size = sources.size();
  const ranks::Slice own = ranks::slice_of(size);
  ranks::Mail mail;
  for (std::size_t p = 0; p < size; ++p) {
    if (own.contains(sources[p]))
      mail[ranks::rank_with(p, size)].put(values[sources[p] - own.begin]);
  }
  mail = ranks::deliver(std::move(mail));
  for (std::size_t p = own.begin; p < own.end; ++p)
    values[p - own.begin] = mail[ranks::rank_with(sources[p], size)].take<T>();
}

}  // namespace

void make_whole(System& system) {
  if (!std::exchange(system.is_sliced, false)) return;
  system.position = ranks::gather(std::move(system.position));
  system.velocity = ranks::gather(std::move(system.velocity));
  system.image = ranks::gather(std::move(system.image));
}

void reorder(System& system, const std::vector<std::size_t>& sources) {
  reorder_whole(system.topology.id.edit(), sources);
  reorder_whole(system.topology.type.edit(), sources);
  reorder_whole(system.topology.molecule, sources);
  const auto reorder_held = [&](auto& values) {
    system.is_sliced ? reorder_slices(values, sources) : reorder_whole(values, sources);
  };
  reorder_held(system.position);
  reorder_held(system.velocity);
  reorder_held(system.image);
}

}  // namespace loup
