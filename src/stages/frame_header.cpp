#include "stages/frame_header.hpp"

#include <algorithm>

#include "core/scoped.hpp"
#include "system/slicing.hpp"

namespace loup {
namespace {

Message pack_slice(const TrajectoryHeader& header) {
  Message message;
  message.put_array(header.topology.type.copy());
  message.put_array(header.topology.molecule);
  message.put_array(header.topology.diameter);
  message.put_array(header.topology.bonds);
  for (const BondedKind kind : kAngularKinds) message.put_array(header.topology.angular(kind).list);
  message.put_array(header.bond_lengths);
  return message;
}

/// Has all ranks send their slices, which the first one visits.
void pass_slices(const TrajectoryHeader& header, const TrajectoryHeader::VisitSlice& visit) {
  ranks::visit_on_first(pack_slice(header), [&](Message& message) {
    Topology slice;
    std::vector<double> lengths;
    message.take_array(slice.type.edit());
    message.take_array(slice.molecule);
    message.take_array(slice.diameter);
    message.take_array(slice.bonds);
    for (const BondedKind kind : kAngularKinds) message.take_array(slice.angular(kind).list);
    message.take_array(lengths);
    message = {};
    visit(slice, lengths);
  });
}

}  // namespace

void describe_pairs(const PairModel& model, TrajectoryHeader& header) {
  header.pair.reset();
  if (model.potential && !model.change && model.potential->is_one_named_style())
    header.pair = *model.potential;
}

TrajectoryHeader make_header(const Engine& engine, const OutputPlan& plan) {
  const Topology& all = engine.domain().topology();
  const Physics& physics = engine.physics();
  const bool is_gathered = !plan.subset.is_all() || (all.is_sliced && !plan.also.empty());
  std::vector<std::size_t> bonds;  // those of this rank that a gathered header holds
  TrajectoryHeader header{.topology = is_gathered ? gather_part(all, plan.subset, &bonds) : all,
                          .system_size = static_cast<std::int64_t>(all.size()),
                          .units = std::string(physics.units.name),
                          .bonded = physics.bonded,
                          .excluded_links = physics.excluded.links_throughout(all),
                          .has_velocity = plan.velocity,
                          .has_force = plan.force,
                          .double_precision = plan.double_frames,
                          .has_energy = plan.energy,
                          .has_stress = plan.stress,
                          .changing = plan.changing};
  if (physics.pair) describe_pairs(*physics.pair, header);
  const ExclusionRule& excluded = physics.excluded;
  if (std::ranges::max(excluded.weights) > 0 || excluded.depth() > header.excluded_links) {
    header.pair_weights = excluded.weights;
    for (int k = 0; k < 3; ++k) (*header.pair_weights)[k] += excluded.links_apart[k] ? 0 : 1;
    if (all.bond_count() == 0) header.pair_weights.reset();
  }
  // Another program needs each bond's own length to find the same energy.
  if (std::ranges::none_of(header.bonded[kBonds], &BondedCoeff::lacks_length)) return header;
  for (std::size_t n = 0; n < (is_gathered ? bonds.size() : all.bonds.size()); ++n)
    header.bond_lengths.push_back(engine.bonds().length_of(is_gathered ? bonds[n] : n));
  if (is_gathered) header.bond_lengths = ranks::gather_on_first(std::move(header.bond_lengths));
  return header;
}

void serve_slices(TrajectoryHeader& header, const std::function<void()>& work) {
  if (!ranks::is_first()) {
    while (ranks::from_first(false)) pass_slices(header, {});
    return;
  }
  const Scoped<decltype(header.fetch_slices)> serving(
      header.fetch_slices, [&](const TrajectoryHeader::VisitSlice& visit) {
        ranks::from_first(true);
        pass_slices(header, visit);
      });
  work();
  ranks::from_first(false);
}

}  // namespace loup
