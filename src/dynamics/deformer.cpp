#include "dynamics/deformer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/archive_items.hpp"
#include "loup/error.hpp"
#include "particles/members.hpp"
#include "particles/vector_loops.hpp"

namespace loup {

Deformer::Deformer(const Method& method, Domain& domain, const Forces& forces, Motion& motion,
                   Baths& baths, StateRegistry& registry)
    : Stateful(registry, "deformer"),
      method_(method),
      domain_(domain),
      forces_(forces),
      motion_(motion),
      baths_(baths) {}

void Deformer::configure() {
  // A deformation that follows another has that one's flow until its own first step.
  if (method_.deformation && !method_.minimizer) return;
  domain_.set_flow(method_.box_update ? method_.box_update->first_flow : Flow());
}

void Deformer::aim(const Deformation& deformation, const Tick& from, const Tick& to) {
  const Triangular growth = deformation.growth(domain_.box(), from, to);
  domain_.set_flow({growth * (1 / method_.dt), {}, Flow::Velocities::kRelative});
  first_power_ = power_of_forces();
}

void Deformer::strain() {
  if (!method_.deformation) return;
  Box box = domain_.box();
  const AffineMap map = box.stretch(Vec3(box.origin), method_.dt * box.flow.gradient);
  if (method_.minimizer) box.flow = {};  // no time passes
  domain_.set_box(box);
  motion_.move([&](Block& block, int) { map_all(block.position, map); });
}

/// The rate at which the flow raises the potential energy.
double Deformer::power_of_forces() const {
  return -dot(domain_.box().flow.gradient, Triangular::of(forces_.measures().total().virial));
}

void Deformer::book_work() {
  baths_.add_work(motion_.take_work_of_flow() +
                  method_.dt * (first_power_ + power_of_forces()) / 2);
}

void Deformer::update_box(const BoxUpdate& update) {
  const Box next = update.next(domain_.box());
  for (int k = 0; k < next.dimension; ++k) {
    if (next.edges[k] > 0 && std::isfinite(next.volume() + norm(next.tilt))) continue;
    throw RunError(fmt::format("the deformation has left the box a length of {:g} along {}",
                               next.edges[k], kAxisNames[k]));
  }
  carried_ = update.carried;
  jump_to(next);
  if (update.driven) follow_flow(*update.driven);
}

void Deformer::jump_to(const Box& box) {
  box_of_forces_ = domain_.box();
  domain_.set_box(box);
  is_ahead_ = true;
  if (!carried_) return;

  if (!positions_of_forces_.exists()) positions_of_forces_.create();
  Members::carry(*carried_, domain_);
  const AffineMap map = box.map_from(box_of_forces_);
  domain_.for_each_block([&, &carried = *carried_](Block& block, int) {
    std::ranges::copy(block.position, &positions_of_forces_.at(block, 0));
    if (carried.is_all()) return map_all(block.position, map);
    Members(carried, domain_, block).for_each([&](std::size_t k) {
      block.position[k] = map(block.position[k]);
    });
  });
}

/// A point that keeps its place relative to the box speeds up as the cell vectors do.
void Deformer::follow_flow(const Group& driven) {
  const Box &now = domain_.box(), &before = box_of_forces_;
  const Triangular change = now.flow.gradient - before.flow.gradient * before.cell() / now.cell();
  const Vec3 at_origin = now.flow.at_origin - before.flow.at_origin;
  const bool is_steady = norm(change) <= 1e-13 * norm(now.flow.gradient) && norm(at_origin) == 0;
  if (is_steady) return;

  Members::carry(driven, domain_);
  motion_.update([&](Block& block, int) {
    motion_.mobility().for_each_free({driven, domain_, block}, [&](std::size_t k) {
      block.velocity[k] += at_origin + change * (block.position[k] - now.origin);
    });
  });
}

void Deformer::at_last_forces(const std::function<void()>& task) {
  if (!is_ahead_) return task();
  const Box ahead = domain_.box();
  Box behind = box_of_forces_;
  behind.flow = ahead.flow;  // the velocities stay as they are
  domain_.set_box(behind);
  if (carried_) {
    domain_.for_each_block([&](Block& block, int) {
      std::copy_n(&positions_of_forces_.at(block, 0), block.size(), block.position.data());
    });
  }
  task();
  jump_to(ahead);
}

bool Deformer::flip(double limit) {
  const Box& box = domain_.box();
  if (!box.is_tilted()) return false;
  const Vec3 flips = box.flips_within(limit);
  if (flips == box.flips) return false;
  domain_.flip(flips);
  return true;
}

void Deformer::state(Archive& archive) {
  archive.value("is ahead", is_ahead_);
  if (!is_ahead_) return;
  archive_items(archive, box_of_forces_, carried_);
  positions_of_forces_.state(archive, "positions");
}

}  // namespace loup
