#include "system/system_state.hpp"

#include "core/archive_items.hpp"
#include "parallel/joined_state.hpp"
#include "system/slicing.hpp"

namespace loup {

void optional_state(Archive& archive, std::string_view name, std::optional<double>& value) {
  double number = value.value_or(-1);
  archive.value(name, number);
  if (number >= 0) value = number;
}

void system_state(Archive& archive, System& system) {
  make_sliced(system);
  Topology& topology = system.topology;
  archive.value("origin", system.box.origin);
  archive.value("edges", system.box.edges);
  archive.value("dimension", system.box.dimension);
  system.box.tilt_state(archive);
  archive_list(archive, "types", topology.types, [&](ParticleType& type) {
    archive.array("name", type.name);
    optional_state(archive, "mass", type.mass);
  });
  const ranks::Slice own = topology.held();
  std::vector<std::int64_t> ids = topology.id.copy(own.begin, own.size());
  std::vector<std::int32_t> types = topology.type.copy();
  joined_state(archive, "id", ids, [](std::size_t size) { return ranks::Slice{0, size}; });
  joined_state(archive, "type", types);
  joined_state(archive, "molecule", topology.molecule);
  joined_state(archive, "bonds", topology.bonds);
  archive.value("bond types", topology.bond_types);
  joined_state(archive, "position", system.position);
  joined_state(archive, "velocity", system.velocity);
  joined_state(archive, "image", system.image);
  if (archive.optional_part("spheres", topology.has_diameters())) {
    joined_state(archive, "diameter", topology.diameter);
    joined_state(archive, "mass", topology.own_mass);
  }
  for (const BondedKind kind : kAngularKinds) {
    if (!archive.optional_part(kBondedKinds[kind].plural, topology.types_of(kind) > 0)) continue;
    archive.value("types", topology.types_of(kind));
    joined_state(archive, "list", topology.angular(kind).list);
  }
  if (!archive.loading()) return;
  topology.id = std::move(ids);
  topology.id.compact();
  topology.type = std::move(types);
  topology.type.compact();
  note_other_slices(topology);
}

}  // namespace loup
