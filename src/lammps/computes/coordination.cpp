// compute coord/atom

#include <algorithm>
#include <numeric>

#include "lammps/computes/pair_filter.hpp"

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
    const System& atoms = session_.world.now();
    const auto& type = atoms.topology.type;
    const Group &centres = session_.group(group), &others = session_.group(others_);
    const PairFilter filter(session_);

    Table& table =
        result_.table = {ranges_.size(), std::vector<double>(atoms.size() * ranges_.size())};
    const auto count = [&](std::uint32_t centre, const Near& near) {
      const std::uint32_t other = near.particle;
      if (!centres.contains(centre) || !others.contains(other) || !filter.keeps(centre, near))
        return;
      for (std::size_t k = 0; k < ranges_.size(); ++k) {
        if (type[other] + 1 >= ranges_[k].first && type[other] + 1 <= ranges_[k].last)
          ++table.at(centre, k);
      }
    };
    std::vector<std::uint32_t> all(atoms.size());
    std::iota(all.begin(), all.end(), 0);
    const CellList list(atoms.box, atoms.position, all, cutoff_);
    session_.world.team().for_each(list.pieces(), [&](std::size_t piece, int) {
      list.visit(piece, CellList::Pairs::kBothWays, [&](std::uint32_t p, std::span<Near> found) {
        for (const Near& near : found) count(p, near);
      });
    });
  }

  double cutoff_;
  std::string others_;
  std::vector<Range> ranges_;
};

}  // namespace

Commands coordination_computes() {
  return {
      {"compute ID GROUP coord/atom cutoff CUTOFF TYPES... | group:*",
       [](Session& session, const Args& args) {
         session.add(std::make_unique<Coordination>(session, args));
       }},
  };
}

}  // namespace loup::lammps
