#include "lammps/setup/merge.hpp"

#include <algorithm>
#include <numeric>

#include "lammps/session.hpp"

namespace loup::lammps {

std::int64_t raised_id(std::int64_t id, std::int64_t offset) {
  if (id > kNever - offset) fail("there are no ids left above {}", std::max(id, offset));
  return id + offset;
}

void merge_atoms(Session& session, const System& more, const std::string& group) {
  System& atoms = session.world.edit();
  Topology& topology = atoms.topology;
  const auto before = static_cast<std::int64_t>(atoms.size());
  // A source counts through the old atoms and then through the new ones.
  std::vector<std::int64_t> source(atoms.size() + more.size());
  std::iota(source.begin(), source.end(), 0);
  std::ranges::sort(source, {}, [&](std::int64_t s) {
    return s < before ? topology.id[s] : more.topology.id[s - before];
  });
  const auto merge = [&](auto& values, const auto& added) {
    const auto old = std::exchange(values, {});
    values.reserve(source.size());
    for (const std::int64_t s : source) values.push_back(s < before ? old[s] : added[s - before]);
  };
  if (!topology.molecule.empty() || !more.topology.molecule.empty()) {
    std::vector<std::int64_t> molecules = more.topology.molecule;
    molecules.resize(more.size());
    topology.molecule.resize(before);
    merge(topology.molecule, molecules);
  }
  merge(topology.id.edit(), more.topology.id);
  merge(topology.type.edit(), more.topology.type);
  merge(atoms.position, more.position);
  merge(atoms.velocity, more.velocity);
  merge(atoms.image, more.image);
  if (const auto twice = std::ranges::adjacent_find(topology.id); twice != topology.id.end())
    fail("two atoms would have the id {}", *twice);

  std::vector<std::int64_t> place(source.size());
  for (std::int64_t p = 0; p < std::ssize(source); ++p) place[source[p]] = p;
  for (Bond& bond : topology.bonds) bond.ends = {place[bond.ends[0]], place[bond.ends[1]]};
  for (const Bond& bond : more.topology.bonds)
    topology.bonds.push_back(
        {{place[bond.ends[0] + before], place[bond.ends[1] + before]}, bond.type});
  session.regroup([&](std::size_t p) { return source[p] < before ? source[p] : -1; });
  session.extend_group(group, [&](std::size_t p) { return source[p] >= before; });
}

}  // namespace loup::lammps
