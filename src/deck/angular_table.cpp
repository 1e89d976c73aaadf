// system.angles and system.dihedrals, which list them, and [angles] and [dihedrals].

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "deck/bonded_coeffs.hpp"
#include "deck/tables.hpp"

namespace loup::deck {

void read_listed_angular(Section& system, Topology& topology) {
  for (const BondedKind kind : kAngularKinds) {
    const std::string_view key = kBondedKinds[kind].plural;
    const std::size_t members = kBondedKinds[kind].members;
    const auto rows = system.find<std::vector<std::vector<std::int64_t>>>(key, {1});
    if (!rows) continue;
    AngularList& all = topology.angular(kind);
    for (const std::vector<std::int64_t>& row : *rows) {
      if (row.size() != members && row.size() != members + 1)
        system.fail(key, fmt::format("each needs {} ids, and perhaps a type", members));
      const Angular term =
          Angular::of(members, row.size() > members ? row.back() - 1 : 0,
                      [&](std::size_t m) { return place_of_id(system, key, topology, row[m]); });
      if (term.has_repeat(members))
        system.fail(key, fmt::format("entry {} names a particle twice", &row - rows->data() + 1));
      if (term.type >= std::max<std::int64_t>(kMaxTypes, all.types))
        system.fail(key, fmt::format("type {} is above the limit of {}", row.back(), kMaxTypes));
      all.list.push_back(term);
      all.types = std::max(all.types, term.type + 1);
    }
  }
}

void read_angular_forces(Section& top, const StartFile& start, Physics& physics) {
  for (const BondedKind kind : kAngularKinds) {
    const AngularList& all = start.system.topology.angular(kind);
    const std::string_view key = kBondedKinds[kind].plural;
    std::set<std::int64_t> types;
    for (const Angular& term : all.list) types.insert(term.type);
    for (const std::int64_t type : ranks::gather(std::vector(types.begin(), types.end())))
      types.insert(type);
    physics.bonded[kind].resize(all.types);
    if (top.has(key)) {
      Section table = top.table(key);
      read_bonded_coeffs(table, kind, start, types, {}, physics);
    } else if (!types.empty()) {
      top.fail(key,
               fmt::format("is missing, but the system has {0}; give their potential in [{0}], "
                           "which may be empty if the start file has it",
                           key));
    }
  }
}

}  // namespace loup::deck
