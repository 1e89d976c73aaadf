#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/machine.hpp"
#include "lammps/computes/pair_filter.hpp"

namespace loup::lammps {
namespace {

class Rdf final : public Compute {
 public:
  Rdf(Session& session, const Args& args)
      : Compute(session, args), bins_(args["BINS"].integer(1, 1'000'000)) {
    session.world.require_box();
    const Words words = args["TYPES"].words.empty() ? Words{"*", "*"} : args["TYPES"].words;
    if (words.size() % 2 != 0) fail("the types must come in pairs");
    for (const std::string& word : words)
      ranges_.push_back(to_range(word, "the type", session.types()));
    if (args["cutoff"]) cutoff_ = args["cutoff"].not_negative();
    shape = {false, Shape::kArray, 1 + words.size()};
    shape.rows = bins_;
  }

 private:
  [[nodiscard]] double reach() const {
    double longest = cutoff_;
    const PairModel model = cutoff_ > 0 ? PairModel() : pair_model(session_).value_or(PairModel());
    for (const PairParameters& pair : model.pairs) longest = std::max(longest, pair.cutoff);
    if (longest == 0) fail("compute {} needs a pair_style or the keyword cutoff", id);
    return longest;
  }

  /// Each pair once, as count_pairs has them.
  std::vector<std::int64_t> histogram(const System& atoms,
                                      const std::vector<std::uint32_t>& members, double range) {
    Team& team = session_.world.team();
    const std::size_t types = session_.types();
    require_memory(8.0 * static_cast<double>(types * types * bins_ * team.size()), "compute " + id);
    std::vector<std::int32_t> kinds(types);
    std::iota(kinds.begin(), kinds.end(), 0);
    const PairFilter filter(session_);
    return count_pairs(CellList(atoms.box, atoms.position, members, range), atoms.topology.type,
                       kinds, types, bins_, team,
                       [&](std::uint32_t p, const Near& near) { return filter.keeps(p, near); });
  }

  void measure() override {
    const System& atoms = session_.world.now();
    const std::size_t types = session_.types();
    const Group& chosen = session_.group(group);
    std::vector<std::uint32_t> members;
    std::vector<double> population(types);
    for (std::uint32_t p = 0; p < atoms.size(); ++p) {
      if (chosen.contains(p)) ++population[atoms.topology.type[members.emplace_back(p)]];
    }
    const double range = reach(), width = range / static_cast<double>(bins_);
    const std::vector<std::int64_t> counts = histogram(atoms, members, range);
    Table& table = result_.table = {shape.width, std::vector<double>(bins_ * shape.width)};
    for (std::size_t column = 1; column < shape.width; column += 2) {
      double centres = 0, pairs = 0, within = 0;
      std::vector<double> seen(bins_);
      for (std::int64_t i = ranges_[column - 1].first - 1; i < ranges_[column - 1].last; ++i) {
        centres += population[i];
        for (std::int64_t j = ranges_[column].first - 1; j < ranges_[column].last; ++j) {
          pairs += population[i] * (population[j] - (i == j ? 1 : 0));
          const std::int64_t* row = &counts[(std::min(i, j) * types + std::max(i, j)) * bins_];
          for (std::size_t bin = 0; bin < bins_; ++bin)
            seen[bin] += static_cast<double>((i == j ? 2 : 1) * row[bin]);
        }
      }
      for (std::size_t bin = 0; bin < bins_; ++bin) {
        const double inner = width * static_cast<double>(bin);
        table.at(bin, 0) = inner + width / 2;
        if (centres == 0) continue;
        const double shell = ball_volume(inner + width, atoms.box.dimension) -
                             ball_volume(inner, atoms.box.dimension);
        // A lone atom has no g(r), but its own images are neighbours.
        if (pairs > 0) table.at(bin, column) = seen[bin] * atoms.box.volume() / (shell * pairs);
        table.at(bin, column + 1) = (within += seen[bin]) / centres;
      }
    }
  }

  std::size_t bins_;
  double cutoff_ = 0;          // 0 for that of the pairs
  std::vector<Range> ranges_;  // in pairs
};

}  // namespace

Commands pair_computes() {
  return {
      {"compute ID GROUP rdf BINS TYPES... | cutoff:1",
       [](Session& session, const Args& args) {
         session.add(std::make_unique<Rdf>(session, args));
       }},
  };
}

}  // namespace loup::lammps
