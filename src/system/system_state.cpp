#include "system/system_state.hpp"

#include "core/archive_items.hpp"

namespace loup {

void optional_state(Archive& archive, std::string_view name, std::optional<double>& value) {
  double number = value.value_or(-1);
  archive.value(name, number);
  if (number >= 0) value = number;
}

void system_state(Archive& archive, System& system) {
  Topology& topology = system.topology;
  archive.value("origin", system.box.origin);
  archive.value("edges", system.box.edges);
  archive.value("dimension", system.box.dimension);
  archive_list(archive, "types", topology.types, [&](ParticleType& type) {
    archive.array("name", type.name);
    optional_state(archive, "mass", type.mass);
  });
  archive.array("id", topology.id.edit());
  archive.array("type", topology.type.edit());
  archive.array("molecule", topology.molecule);
  archive.array("bonds", topology.bonds);
  archive.value("bond types", topology.bond_types);
  archive.array("position", system.position);
  archive.array("velocity", system.velocity);
  archive.array("image", system.image);
}

}  // namespace loup
