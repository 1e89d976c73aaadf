// compute coord/atom

#include <algorithm>

#include "lammps/session.hpp"
#include "observables/pair_counts.hpp"

namespace loup::lammps {
namespace {

class Coordination final : public Compute {
 public:
  Coordination(Session& session, const Args& args)
      : Compute(session, args),
        cutoff_(args["CUTOFF"].positive()),
        others_(args["group"] ? args["group"].text() : "all") {
    session.world.require_box();
    static_cast<void>(session.group(others_));
    Words words = args["TYPES"].words;
    if (const Words& after = args["group"].words; !after.empty())
      words.insert(words.end(), after.begin() + 1, after.end());
    if (words.empty()) words = {"*"};
    for (const std::string& word : words)
      ranges_.push_back(to_range(word, "the type", session.types()));
    shape = {false, Shape::kAtoms, words.size() == 1 ? 0 : words.size()};
  }

 private:
  void measure() override {
    const ListedTypes listed(session_);
    const auto tally = [&](std::int32_t centre, std::int32_t other, double* counts) {
      for (std::size_t k = 0; k < ranges_.size() && listed.contains(centre, other); ++k)
        counts[k] += other + 1 >= ranges_[k].first && other + 1 <= ranges_[k].last ? 1 : 0;
    };
    const auto columns =
        count_neighbors(session_.world.particles(), session_.group(group), session_.group(others_),
                        cutoff_, special_bonds_rule(session_), ranges_.size(), tally);
    result_.table = {
        columns.size(),
        std::vector<double>(std::max<std::size_t>(1, columns[0].size()) * columns.size())};
    for (std::size_t k = 0; k < columns.size(); ++k) result_.table.set_column(k, columns[k]);
  }

  double cutoff_;
  std::string others_;
  std::vector<Range> ranges_;
};

}  // namespace

Commands coordination_computes() {
  return {
      {"compute ID GROUP coord/atom cutoff CUTOFF TYPES... | group:*", add_source<Coordination>},
  };
}

}  // namespace loup::lammps
