#include "simulation/gatherer.hpp"

#include <algorithm>
#include <type_traits>

#include "observables/heat_flux.hpp"
#include "particles/carry.hpp"
#include "particles/slices.hpp"

namespace loup {
namespace {

using WantedField = std::optional<ParticleField>;

/// Calls `visit` with an empty vector of the field's items.
template <class Visit>
auto with_type_of(ParticleField field, const Visit& visit) {
  switch (field) {
    case ParticleField::kImage:
      return visit(std::vector<Image>());
    case ParticleField::kEnergy:
    case ParticleField::kDiameter:
      return visit(std::vector<double>());
    case ParticleField::kStress:
      return visit(std::vector<Tensor>());
    case ParticleField::kType:
      return visit(std::vector<std::int32_t>());
    default:
      return visit(std::vector<Vec3>());
  }
}

}  // namespace

void Gatherer::run(Engine& engine, const Group& subset,
                   const std::function<void(Gatherer&)>& work) {
  engine.settled();
  Gatherer gatherer(engine, subset);
  if (ranks::is_first()) {
    work(gatherer);
    ranks::from_first(WantedField());
    return;
  }
  while (const WantedField field = ranks::from_first(WantedField()))
    ranks::send(0, gatherer.own_part_as_bytes(*field));
}

template <class T>
void Gatherer::own_part(ParticleField field, std::vector<T>& values) {
  const Domain& domain = engine_.domain();
  const bool needs_shares = field == ParticleField::kEnergy || field == ParticleField::kStress;
  if (needs_shares && !shares_) shares_ = engine_.shares_by_block();
  const std::size_t diameters = field == ParticleField::kDiameter ? carry_diameters(domain) : 0;
  const bool adds_flow = field == ParticleField::kVelocity &&
                         domain.box().flow.velocities == Flow::Velocities::kRelative;
  to_slice(domain, values, [&](const Block& block, int thread, const auto& put) {
    const auto forces =
        field == ParticleField::kForce ? engine_.forces_on(block, thread) : std::span<const Vec3>();
    for (std::size_t k = 0; k < block.size(); ++k) {
      Vec3 position = block.position[k];  // copies: output must not change the state
      Image image = block.image[k];
      if (field == ParticleField::kPosition || field == ParticleField::kImage || adds_flow)
        domain.wrap(block.index[k], position, image);
      if constexpr (std::is_same_v<T, Image>) {
        put(k, image);
      } else if constexpr (std::is_same_v<T, Vec3>) {
        put(k, field == ParticleField::kPosition ? position
               : field == ParticleField::kForce  ? forces[k]
               : adds_flow ? block.velocity[k] + domain.box().flow_at(position)
                           : block.velocity[k]);
      } else if constexpr (std::is_same_v<T, Tensor>) {
        put(k, particle_stress((*shares_)[block.slot][k],
                               engine_.motion().mobility().mass(block.type[k]), block.velocity[k]));
      } else if constexpr (std::is_same_v<T, double>) {
        put(k, needs_shares ? (*shares_)[block.slot][k].energy
                            : block.columns[diameters].as<double>()[k]);
      } else {
        put(k, block.type[k]);
      }
    }
  });
  keep_members(subset_, domain.size(), values);
}

Message Gatherer::own_part_as_bytes(ParticleField field) {
  return with_type_of(field, [&](auto values) {
    own_part(field, values);
    Message message;
    message.put_values(values.data(), values.size());
    return message;
  });
}

template <class T>
void Gatherer::fill(ParticleField field, std::vector<T>& values) {
  ranks::from_first(WantedField(field));
  own_part(field, values);
  for (int rank = 1; rank < ranks::count(); ++rank) {
    Message message = ranks::receive(rank);
    const std::size_t count = message.bytes.size() / sizeof(T);
    values.resize(values.size() + count);
    message.take_values(values.data() + values.size() - count, count);
  }
}
template void Gatherer::fill(ParticleField, std::vector<Vec3>&);
template void Gatherer::fill(ParticleField, std::vector<Image>&);
template void Gatherer::fill(ParticleField, std::vector<double>&);
template void Gatherer::fill(ParticleField, std::vector<Tensor>&);
template void Gatherer::fill(ParticleField, std::vector<std::int32_t>&);

Frame gather_frame(Simulation& simulation, const Group& group, const TrajectoryHeader& header) {
  const Domain& domain = simulation.particles();
  const auto gather = [&]<class T>(T Particle::*member) {
    return gather_members(domain, group,
                          rows_of<T>(domain, {}, [&](const Block& block, std::size_t k) {
                            return domain.wrapped(block, k).*member;
                          }));
  };
  Frame frame{simulation.clock.step, simulation.clock.time(), simulation.box(),
              gather(&Particle::position), gather(&Particle::image)};
  if (header.has_velocity) frame.velocity = gather(&Particle::velocity);
  if (header.has_force) frame.force = gather_members(domain, group, simulation.force_rows());
  return frame;
}

const void* Gatherer::next(ParticleField field, std::size_t count) {
  if (field_ != field) {
    waiting_ = std::vector<char>();
    field_ = ranks::from_first(WantedField(field));
    waiting_ = own_part_as_bytes(field).bytes;
    taken_ = 0;
    left_ = subset_.count(engine_.domain().size());
    next_rank_ = 1;
  }
  const std::size_t bytes =
      count * with_type_of(field, [](const auto& values) { return sizeof values[0]; });
  left_ -= count;
  // With the last items it also takes the empty slices that may follow them.
  while (next_rank_ < ranks::count() && (waiting_.size() - taken_ < bytes || left_ == 0)) {
    waiting_.erase(waiting_.begin(),
                   waiting_.begin() + static_cast<std::ptrdiff_t>(std::exchange(taken_, 0)));
    const Message message = ranks::receive(next_rank_++);
    waiting_.insert(waiting_.end(), message.bytes.begin(), message.bytes.end());
  }
  taken_ += bytes;
  return waiting_.data() + taken_ - bytes;
}

}  // namespace loup
