#include "observables/molecules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "core/octaves.hpp"
#include "particles/slices.hpp"
#include "system/bond_graph.hpp"

namespace loup {
namespace {

/// The links of all particles, by the bonds that lie within the group. Collective.
Lists<Link> links_within(const Topology& topology, const Group& group) {
  const Group members = group.gathered();
  Topology whole{.id = topology.id,
                 .bonds = topology.is_sliced ? ranks::gather(topology.bonds) : topology.bonds};
  std::erase_if(whole.bonds, [&](const Bond& bond) {
    return !members.contains(bond.ends[0]) || !members.contains(bond.ends[1]);
  });
  // Two bonds between the same particles, such as a spring beside a constraint, make no ring.
  for (Bond& bond : whole.bonds) {
    std::ranges::sort(bond.ends);
    bond.type = 0;
  }
  std::ranges::sort(whole.bonds, {}, &Bond::ends);
  whole.bonds.erase(std::unique(whole.bonds.begin(), whole.bonds.end()), whole.bonds.end());
  return links_by_particle(whole);
}

/// Goes through one molecule depth first, which follows a chain from the end at which it starts.
class MoleculeWalk {
 public:
  explicit MoleculeWalk(const Lists<Link>& links) : links_(links), seen_in_(links.size()) {}

  [[nodiscard]] bool has_seen(std::size_t place) const { return seen_in_[place] > 0; }

  /// Fills `places` and `parents` for the molecule of a particle that it has not seen.
  Molecules::Shape walk(std::int64_t start) {
    follow(start, 1);
    const auto bonds_of = [&](std::int64_t place) { return links_[place].size(); };
    if (bonds_of(std::ranges::max(places, {}, bonds_of)) > 2) return Molecules::Shape::kBranched;
    const std::int64_t end = std::ranges::min(places, {}, bonds_of);
    if (bonds_of(end) == 2) return Molecules::Shape::kRing;
    if (end != start) follow(end, 2);
    return Molecules::Shape::kLinear;
  }

  std::vector<std::int64_t> places;
  std::vector<std::uint32_t> parents;

 private:
  void follow(std::int64_t start, char pass) {
    places.clear();
    parents.clear();
    for (waiting_ = {{start, 0}}; !waiting_.empty();) {
      const auto [place, parent] = waiting_.back();
      waiting_.pop_back();
      if (std::exchange(seen_in_[place], pass) == pass) continue;
      for (const Link& link : links_[place]) waiting_.emplace_back(link.partner, places.size());
      places.push_back(place);
      parents.push_back(parent);
    }
  }

  const Lists<Link>& links_;
  std::vector<char> seen_in_;  // the last pass that has met each particle
  std::vector<std::pair<std::int64_t, std::uint32_t>> waiting_;
};

/// `value_at(place)` for each of `places`, from the rank whose slice has it. Collective.
template <class T, class ValueAt>
std::vector<T> values_at_places(std::span<const std::int64_t> places, std::size_t particles,
                                const ValueAt& value_at) {
  const ranks::Slice own = ranks::slice_of(particles);
  std::vector<std::int64_t> far;
  std::ranges::copy_if(places, std::back_inserter(far),
                       [&](std::int64_t place) { return !own.contains(place); });
  ranks::Mail answers = ranks::ask_slices(
      particles, far, [&](std::int64_t place, Message& to) { to.put<T>(value_at(place)); });
  std::vector<T> values(places.size());
  std::ranges::transform(places, values.begin(), [&](std::int64_t place) {
    return own.contains(place) ? value_at(place)
                               : answers[ranks::rank_with(place, particles)].template take<T>();
  });
  return values;
}

}  // namespace

Molecules::Molecules(Options& options, const AnalysisSetup& setup, Taken taken)
    : particles_(setup.topology.size()) {
  const Lists<Link> links = links_within(setup.topology, setup.group);
  const ranks::Slice slice = ranks::slice_of(particles_);
  std::map<std::int64_t, double> count_of_length;
  MoleculeWalk walk(links);
  std::size_t last_piece = particles_;
  for (std::size_t place = 0; place < particles_; ++place) {
    if (links[place].empty() || walk.has_seen(place)) continue;
    const Shape shape = walk.walk(static_cast<std::int64_t>(place));
    has_shape_[static_cast<int>(shape)] = true;
    if (shape == Shape::kBranched && taken == Taken::kChains) continue;
    ++count_of_length[std::ssize(walk.places)];
    all_beads_ += static_cast<double>(walk.places.size());
    if (place < slice.begin) earlier_beads_ += walk.places.size();
    if (!slice.contains(place)) continue;
    const std::size_t piece_number = place / kPlacesInPiece;
    if (std::exchange(last_piece, piece_number) != piece_number)
      first_of_piece_.push_back(own_.size());
    own_.push_back({places_.size(), walk.places.size(), shape});
    places_.insert(places_.end(), walk.places.begin(), walk.places.end());
    parents_.insert(parents_.end(), walk.parents.begin(), walk.parents.end());
  }
  first_of_piece_.push_back(own_.size());
  if (count_of_length.empty()) {
    options.fail("style", has(Shape::kBranched)
                              ? "needs chains or rings, and all molecules are branched"
                              : "needs molecules, and finds no bonds between its particles");
  }

  std::vector<Subsets::Subset> parts;
  double molecules = 0;
  for (const auto& [length, count] : count_of_length) {
    lengths_.push_back(length);
    parts.push_back({fmt::format("_{}", length), fmt::format("{} beads", length), count});
    molecules += count;
  }
  subsets_ = Subsets(molecules, parts);
  for (Molecule& molecule : own_) {
    molecule.length_number =
        std::ranges::lower_bound(lengths_, static_cast<std::int64_t>(molecule.size)) -
        lengths_.begin();
  }
  find_weights(setup.topology);
}

void Molecules::find_weights(const Topology& topology) {
  weights_ = values_at_places<double>(places_, particles_, [&](std::size_t place) {
    return topology.types[topology.type_at(place)].mass.value_or(1);
  });
  for (const Molecule& molecule : own_) {
    const std::span<double> weights = std::span(weights_).subspan(molecule.first, molecule.size);
    const double mass = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= mass;
  }
}

Footprint Molecules::footprint() const {
  const double of_bead = sizeof(std::int64_t) + sizeof(std::uint32_t) + sizeof(double);
  return {of_bead * all_beads_ + sizeof(Molecule) * subsets_.count(0),
          sizeof(Vec3) * (static_cast<double>(particles_) + 2 * all_beads_)};
}

std::vector<Vec3> Molecules::fetch(std::span<const double> slice, std::size_t width) const {
  const std::size_t first = ranks::slice_of(particles_).begin;
  return values_at_places<Vec3>(places_, particles_, [&](std::size_t place) {
    Vec3 vector;
    std::ranges::copy(slice.subspan((place - first) * width, width), vector.begin());
    return vector;
  });
}

std::vector<Vec3> Molecules::whole_positions(const Sample& sample, Team& team) const {
  const std::vector<Vec3> slice = position_slice(*sample.particles);
  const std::size_t first = ranks::slice_of(particles_).begin;
  const std::vector<Vec3> wrapped = values_at_places<Vec3>(
      places_, particles_, [&](std::size_t place) { return slice[place - first]; });
  std::vector<Vec3> whole(wrapped.size());
  team.for_each(pieces(), [&](std::size_t number, int) {
    for (const Molecule& molecule : piece(number)) {
      for (std::size_t bead = molecule.first + 1; bead < molecule.first + molecule.size; ++bead) {
        const std::size_t parent = molecule.first + parents_[bead];
        whole[bead] = whole[parent] + sample.box.nearest_image(wrapped[bead] - wrapped[parent]);
      }
    }
  });
  return whole;
}

std::vector<double> Molecules::sum(
    Team& team, std::size_t width,
    const std::function<void(const Molecule&, std::span<double>)>& add) const {
  std::vector<double> parts(pieces() * width);
  team.for_each(pieces(), [&](std::size_t number, int) {
    for (const Molecule& molecule : piece(number))
      add(molecule, std::span(parts).subspan(number * width, width));
  });
  parts = ranks::gather(std::move(parts));
  std::vector<double> sums(width);
  for (std::size_t k = 0; k < parts.size(); ++k) sums[k % width] += parts[k];
  return sums;
}

VectorPart Molecules::part(std::size_t width) const {
  VectorPart part{{earlier_beads_ * width, (earlier_beads_ + places_.size()) * width},
                  static_cast<std::size_t>(all_beads_) * width};
  for (const std::size_t first : first_of_piece_)
    part.bounds.push_back((first < own_.size() ? own_[first].first : places_.size()) * width);
  return part;
}

std::vector<std::int64_t> separations_up_to(std::int64_t most) {
  std::vector<std::int64_t> separations;
  for (std::size_t bin = 1; std::cmp_less_equal(octave_start(bin), most); ++bin)
    separations.push_back(static_cast<std::int64_t>(octave_start(bin)));
  return separations;
}

}  // namespace loup
