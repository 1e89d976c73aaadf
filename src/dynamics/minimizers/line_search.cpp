#include "dynamics/minimizers/line_search.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/archive_items.hpp"
#include "particles/vector_loops.hpp"

namespace loup {
namespace {

constexpr int kMostEvaluations = 12;

/// A point of the line.
struct Trial {
  double length;
  double slope;
};

/// Where the slope would be zero if it were linear.
double secant(const Trial& a, const Trial& b) {
  return a.length - a.slope * (b.length - a.length) / (b.slope - a.slope);
}

}  // namespace

void LineSearch::Line::operator+=(const Line& other) {
  *this = {slope + other.slope, std::max(largest_move, other.largest_move),
           std::min(longest, other.longest), std::max(tautest, other.tautest),
           std::max(largest_coordinate, other.largest_coordinate)};
}

void LineSearch::interrupt() {
  memory_ = {};
  now_.reset();
}

void LineSearch::state(Archive& archive) {
  Descent& descent = memory_.descent;
  archive_items(archive, memory_.length, memory_.fall, memory_.spacing, memory_.first_edges,
                descent.evaluations, descent.has_searched, descent.has_stalled, descent.length,
                descent.largest_move);
  last_force_.state(archive, "last forces");
  direction_.state(archive, "direction");
  own_state(archive);
  if (archive.loading()) now_.reset();
}

/// A force that would throw a particle by max_move in one time step comes from an overlap.
double LineSearch::force_of_overlap() const {
  return settings_.max_move / (method.dt * method.dt) /
         std::ranges::max(motion.mobility().inverse_masses());
}

void LineSearch::step(const Tick& tick) {
  if (!settings_.box || memory_.spacing == 0) {
    if (settings_.box || memory_.spacing > 0)
      interrupt();  // the space that it searches has changed
    memory_.spacing = settings_.box ? spacing() : 0;
    memory_.first_edges = domain.box().edges;
  }
  for (SearchVector* vector : {&force_, &direction_}) {
    if (!vector->particles.exists()) vector->particles.create();
  }
  stretch_ = Triangular::identity();
  if (!now_ || settings_.box) now_ = survey();  // another stage may have another pressure
  memory_.descent = {.has_searched = true};
  has_converged_ = now_->largest_force <= settings_.tolerance;
  if (has_converged_) return update_forces(true, 0);

  const bool has_overlaps = now_->largest_force > force_of_overlap();
  std::optional<double> first_length;
  Line line;
  if (has_overlaps) {
    cap_direction();
    line = measure_line();
    first_length = line.longest;
  } else {
    first_length = choose_direction(memory_.length);
    line = measure_line();
    if (line.slope >= 0) {  // what it has learnt leads uphill
      first_length = choose_direction(memory_.length = 0);
      line = measure_line();
    }
  }
  if (!first_length)
    first_length = memory_.fall < 0 ? memory_.fall / line.slope : line.longest / 10;
  const bool was_fresh = memory_.length == 0;
  const double length = search(line, std::min(*first_length, line.longest), tick);

  Descent& descent = memory_.descent;
  descent.length = length;
  descent.largest_move = length * line.largest_move;
  const double rounding = std::numeric_limits<double>::epsilon() * line.largest_coordinate;
  const bool has_moved = descent.largest_move > rounding;
  has_converged_ = descent.has_stalled = !has_moved && was_fresh;
  if (has_converged_) update_forces(true, 0);
  memory_.length = has_moved && !has_overlaps ? length : 0;
  memory_.fall = memory_.length * line.slope;
}

/// Reads the forces into force_.
LineSearch::Survey LineSearch::survey() {
  auto found = domain.sum_blocks<Survey>([&](const Block& block, int thread) {
    const std::span<const Vec3> on = forces.on(block, thread);
    const std::span<Vec3> kept = force_.in(block), along = direction_.in(block);
    if (!motion.mobility().all_free()) std::ranges::fill(kept, Vec3());
    const bool is_sheared = !stretch_.is_diagonal();
    Triangular push;
    double largest2 = 0;
    motion.mobility().for_each_free(block, [&](std::size_t k) {
      const Vec3 force = kept[k] = finite(on[k], block, k, 0);
      push.diagonal += scaled(force, along[k]);
      if (is_sheared)
        push.upper += {force[0] * along[k][1], force[0] * along[k][2], force[1] * along[k][2]};
      largest2 = std::max(largest2, dot(force, force));
    });
    return Survey{-dot(push, stretch_), std::sqrt(largest2)};
  });
  force_.box = {};
  if (!settings_.box) return found;
  const Triangular on_box = force_on(*settings_.box);
  if (!std::isfinite(norm(on_box)))
    return found;  // an overlap, which the particles have to undo first
  force_.box = on_box * (spacing() / memory_.spacing);
  found += {-particles() * dot(force_.box, direction_.box), norm(on_box)};
  return found;
}

/// No particle's move is then longer than max_move, and none takes a bond too far.
void LineSearch::cap_direction() {
  const double most = force_of_overlap();
  direction_.box = {};
  domain.for_each_block([&](const Block& block, int) {
    const std::span<Vec3> force = force_.in(block), along = direction_.in(block);
    for (std::size_t k = 0; k < block.size(); ++k)
      along[k] = settings_.max_move / std::max(most, norm(force[k])) * force[k];
    for (const FiniteBond& bond : forces.bonds().finite_bonds(block))
      along[bond.particle] *= allowed_part(along[bond.particle], bond);
  });
}

LineSearch::Line LineSearch::measure_line() {
  auto line = domain.sum_blocks<Line>([&](const Block& block, int) {
    const std::span<Vec3> force = force_.in(block), along = direction_.in(block);
    Line part{.largest_coordinate = norm(block.position[0])};
    for (std::size_t k = 0; k < block.size(); ++k) {
      part.slope -= dot(force[k], along[k]);
      part.largest_move = std::max(part.largest_move, dot(along[k], along[k]));
    }
    part.largest_move = std::sqrt(part.largest_move);
    for (const FiniteBond& bond : forces.bonds().finite_bonds(block)) {
      part.tautest = std::max(part.tautest, norm(bond.apart) / bond.limit);
      const Vec3& move = along[bond.particle];
      if (norm(move) == 0) continue;
      const double length = settings_.max_move / norm(move);
      part.longest = std::min(part.longest, length * allowed_part(length * move, bond));
    }
    return part;
  });
  line.longest = std::min(line.longest, settings_.max_move / line.largest_move);
  line.largest_coordinate = std::max(line.largest_coordinate, settings_.max_move);
  if (settings_.box) limit_by_box(line);
  return line;
}

void LineSearch::limit_by_box(Line& line) {
  direction_.box = settings_.box->allowed(direction_.box);
  line.slope -= particles() * dot(force_.box, direction_.box);
  double strain = 0;
  for (int k = 0; k < 6; ++k) strain = std::max(strain, std::abs(direction_.box[k]));
  strain /= memory_.spacing;
  // The particles may take half of a bond's slack, so the box takes less than the rest.
  const double most = std::min(settings_.box->max_strain, (1 - line.tautest) / 4);
  line.longest = std::min(line.longest, most / strain);
  line.largest_move = std::max(line.largest_move, strain * std::ranges::max(domain.box().edges));
}

/// Goes ahead until the slope is small or turns uphill, and then closes in by secants. Returns the
/// length at which it has left the particles.
double LineSearch::search(const Line& line, double first_length, const Tick& tick) {
  if (!(line.slope < 0) || !std::isfinite(first_length)) {
    update_forces(tick.measure, 0);
    return 0;
  }
  Trial low{0, line.slope};  // the farthest point that is known to lead downhill
  std::optional<Trial> high;
  double reached = 0;
  for (double length = first_length;;) {
    move_by(length - std::exchange(reached, length));
    update_forces(tick.measure, 0);
    now_ = survey();
    const Trial trial{length, now_->slope};
    const std::int64_t evaluations = ++memory_.descent.evaluations;
    // With a slope of half the first one but uphill, a parabola has still fallen by most of its
    // way.
    const double ratio = trial.slope < 0 ? slope_ratio() : std::min(slope_ratio(), 0.5);
    if (std::abs(trial.slope) <= -ratio * line.slope || evaluations > kMostEvaluations)
      return length;
    if (trial.slope < 0) {
      if (length >= line.longest || evaluations == kMostEvaluations) return length;
      const double ahead = trial.slope > low.slope ? secant(low, trial) : HUGE_VAL;
      low = trial;
      length = std::min({ahead, 10 * length, line.longest});
    } else {
      high = trial;
    }
    if (!high) continue;
    // A steep wall makes the secant creep, so it must cut the interval by a fair part.
    const double width = high->length - low.length;
    const double margin = (evaluations == 1 ? 0.02 : 0.15) * width;
    length = evaluations == kMostEvaluations
                 ? low.length
                 : std::clamp(secant(low, *high), low.length + margin, high->length - margin);
  }
}

void LineSearch::move_by(double length) {
  const std::optional<BoxRelaxation>& box = settings_.box;
  const AffineMap map = box ? stretch_box(*box, length / memory_.spacing * direction_.box, HUGE_VAL,
                                          memory_.first_edges)
                            : AffineMap();
  motion.move([&, weights = length * stretch_](Block& block, int) {
    const std::span<Vec3> along = direction_.in(block);
    if (!weights.is_diagonal()) {
      add_linear_field({{}, weights}, along, block.position.data());
    } else {
      for (std::size_t k = 0; k < block.size(); ++k)
        block.position[k] += scaled(along[k], weights.diagonal);
    }
    if (box) map_all(block.position, map);
  });
  stretch_ += map.growth * stretch_;
}

}  // namespace loup
