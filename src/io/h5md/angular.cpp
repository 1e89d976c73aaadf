#include "io/h5md/angular.hpp"

#include <algorithm>

#include "io/h5md/bonded_lists.hpp"
#include "io/h5md/long_list.hpp"

namespace loup::h5 {
namespace {

template <BondedKind kKind>
void write_members(hid_t file, const TrajectoryHeader& header) {
  constexpr std::size_t kMembers = kBondedKinds[kKind].members;
  const std::size_t count = header.topology.angular(kKind).count();
  if (count == 0) return;
  if (!exists(file, "connectivity")) create_group(file, "connectivity");
  ListWriter<std::int64_t, kMembers> writer(file, connectivity_path(kKind), count);
  header.for_each_slice([&](const Topology& slice, auto) {
    for (const Angular& term : slice.angular(kKind).list) {
      std::array<std::int64_t, kMembers> ids{};
      for (std::size_t m = 0; m < kMembers; ++m) ids[m] = header.topology.id[term.ends[m]];
      writer.add(ids);
    }
  });
  name_owner(file, kKind);
}

}  // namespace

void write_angular_connectivity(hid_t file, const TrajectoryHeader& header) {
  write_members<kAngles>(file, header);
  write_members<kDihedrals>(file, header);
}

void write_angular_parameters(hid_t group, const TrajectoryHeader& header) {
  for (const BondedKind kind : kAngularKinds) {
    const AngularList& all = header.topology.angular(kind);
    if (all.count() == 0) continue;
    ListWriter<std::int64_t> types(group, fmt::format("{}_types", kBondedKinds[kind].name),
                                   all.count());
    header.for_each_slice([&](const Topology& slice, auto) {
      for (const Angular& term : slice.angular(kind).list) types.add({term.type + 1});
    });
    write_coefficients(group, kind, header.bonded[kind], all.types);
  }
}

void read_angular_connectivity(hid_t file, hid_t particles, std::int64_t id_offset,
                               Topology& topology) {
  for (const BondedKind kind : kAngularKinds) {
    const std::size_t members = kBondedKinds[kind].members;
    const std::vector<std::int64_t> places =
        read_members(file, kind, particles, id_offset, topology);
    AngularList& all = topology.angular(kind);
    all.list.resize(places.size() / members);
    all.types = places.empty() ? 0 : 1;
    for (std::size_t n = 0; n < all.list.size(); ++n)
      all.list[n] = Angular::of(members, 0, [&](std::size_t m) { return places[n * members + m]; });
  }
}

void read_angular_parameters(hid_t file, TrajectoryHeader& header) {
  for (const BondedKind kind : kAngularKinds) {
    AngularList& all = header.topology.angular(kind);
    if (all.list.empty()) continue;
    header.bonded[kind] = read_coefficients(file, kind, header.lost_styles[kind]);
    all.types = std::ssize(header.bonded[kind]);
    const std::vector<std::int64_t> types = read_term_types(file, kind, all.list.size(), all.types);
    for (std::size_t n = 0; n < types.size(); ++n) all.list[n].type = types[n];
  }
}

}  // namespace loup::h5
