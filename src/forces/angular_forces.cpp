#include "forces/angular_forces.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "forces/angular_geometry.hpp"
#include "forces/term_lists.hpp"
#include "loup/error.hpp"
#include "parallel/prefetch.hpp"
#include "particles/carry.hpp"
#include "particles/vector_loops.hpp"
#include "system/bond_graph.hpp"

namespace loup {
namespace {

/// A term as one of its members carries it. It is small, because it moves at every sort.
template <std::size_t kMembers>
struct CarriedTerm {
  std::array<std::int32_t, 3> offsets;  // of the places of the others, from the carrier's
  std::uint32_t type : 30;
  std::uint32_t carrier : 2;  // which of the members it is

  [[nodiscard]] std::array<std::int64_t, kMembers> members(std::int64_t own) const {
    std::array<std::int64_t, kMembers> all{};
    for (std::size_t m = 0, next = 0; m < kMembers; ++m)
      all[m] = own + (m == carrier ? 0 : offsets[next++]);
    return all;
  }
};

template <BondedKind kKind>
class AngularForces final : public ForceTerm {
  static constexpr std::size_t kMembers = kBondedKinds[kKind].members;
  using Item = CarriedTerm<kMembers>;
  using Lists = TermLists<kMembers, Item>;
  using Term = typename Lists::Term;
  using Energies = std::array<PotentialValue, AngularBatch::kRoom>;

 public:
  AngularForces(Domain& domain, const std::vector<BondedCoeff>& coeffs) : domain_(domain) {
    for (const BondedCoeff& coeff : coeffs) {
      potentials_.emplace_back();
      if (coeff.style) potentials_.back() = {coeff.curve(), coeff.style->takes_cosine};
    }
    domain.track_places();
  }

  void prepare() override {
    lists_.prepare(domain_, carry_lists<Item>(domain_, owner_, [this] { return make_items(); }));
    results_.resize(domain_.blocks().size());
  }

  void compute(Block& block, int /*thread*/, Wanted wanted) override {
    Result& result = results_[block.slot];
    if (result.forces.size() != block.size() + 1) result.forces.reset(block.size() + 1);
    Vec3* forces = result.forces.data();
    std::fill_n(forces, block.size() + 1, Vec3());
    ForceSums sums;
    for_each_batch(
        block, [&](const Term* terms, const AngularBatch& batch, const Energies& values) {
          double check = 0;
          for (std::size_t n = 0; n < batch.size; ++n) {
            for (std::size_t m = 0; m < kMembers; ++m)
              forces[terms[n].place[m]] += AngularBatch::at(batch.force[m], n);
            check += batch.force[1][0][n];
          }
          if (!std::isfinite(check)) report_undefined(block, terms, batch);
          for (std::size_t n = 0; wanted != Wanted::kForces && n < batch.size; ++n)
            sums += sums_of(batch, n, values[n].energy, Lists::share_of(block, terms[n]));
        });
    if (wanted != Wanted::kForces) result.sums = sums;
  }

  void collect(const Block& block, std::span<Vec3> forces, bool is_first) override {
    const std::span<const Vec3> own(results_[block.slot].forces.data(), block.size());
    if (is_first) return static_cast<void>(std::ranges::copy(own, forces.begin()));
    add_all(own, forces.data());
  }

  void report(ForceMeasures& measures) const override {
    (kKind == kAngles ? measures.angles : measures.dihedrals) =
        domain_.sum_slots<ForceSums>([&](std::size_t slot) { return results_[slot].sums; });
  }

  /// The members get equal parts, as in LAMMPS.
  void add_shares(SharesByBlock& shares) override {
    domain_.for_each_block([&](const Block& block, int) {
      for_each_batch(block,
                     [&](const Term* terms, const AngularBatch& batch, const Energies& values) {
                       for (std::size_t n = 0; n < batch.size; ++n) {
                         const ForceSums part = sums_of(batch, n, values[n].energy, 1.0 / kMembers);
                         for (const std::uint32_t place : terms[n].place) {
                           if (place < block.size()) shares[block.slot][place] += part;
                         }
                       }
                     });
    });
  }

 private:
  struct Potential {
    Curve curve;
    bool takes_cosine;
  };
  struct alignas(64) Result {
    Buffer<Vec3> forces;  // the last takes those on the members in other blocks
    ForceSums sums;
  };

  [[nodiscard]] loup::Lists<Item> make_items() const {
    const std::vector<Angular>& all = domain_.topology().angular(kKind).list;
    const auto item = [&](std::size_t n, std::size_t carrier) {
      Item made{.type = static_cast<std::uint32_t>(all[n].type) & 0x3FFFFFFFU,
                .carrier = static_cast<std::uint32_t>(carrier) & 3U};
      for (std::size_t m = 0, next = 0; m < kMembers; ++m) {
        const std::int64_t offset = all[n].ends[m] - all[n].ends[carrier];
        if (!std::in_range<std::int32_t>(offset))
          throw InputError(
              "the members of an angle or a dihedral must be under 2^31 particles apart");
        if (m != carrier) made.offsets[next++] = static_cast<std::int32_t>(offset);
      }
      return made;
    };
    return lists_by_member<Item>(domain_.topology(), all, kMembers, item);
  }

  static void evaluate(const Potential& potential, AngularBatch& batch, Energies& values) {
    const std::size_t size = batch.size;
    if (potential.takes_cosine) {
      potential.curve.at({batch.cosine.data(), size}, values);
      for (std::size_t n = 0; n < size; ++n) batch.slope[n] = values[n].force * batch.sine[n];
      return;
    }
    const double unit = potential.curve.table() != nullptr ? 180 / std::numbers::pi : 1;
    AngularBatch::Numbers angles;
    for (std::size_t n = 0; n < size; ++n)
      angles[n] = unit * std::atan2(batch.sine[n], batch.cosine[n]);
    potential.curve.at({angles.data(), size}, values);
    for (std::size_t n = 0; n < size; ++n) batch.slope[n] = -unit * values[n].force;
  }

  /// Calls `visit(first term, batch, energies)`, with the forces in the batch.
  template <class Visit>
  void for_each_batch(const Block& block, const Visit& visit) {
    const AngularGeometry& geometry = kKind == kAngles ? kAngleGeometry : kDihedralGeometry;
    AngularBatch batch;
    Energies values;
    for (std::span<const Term> rest = lists_.of(block); !rest.empty();
         rest = rest.subspan(batch.size)) {
      const std::optional<std::uint32_t> only_type = lists_.only_type_of(block);
      const std::uint32_t type = only_type ? *only_type : lists_.item_of(block, rest[0]).type;
      const auto some = rest.first(std::min(rest.size(), AngularBatch::kRoom));
      const auto is_of_type = [&](const Term& term) {
        return lists_.item_of(block, term).type == type;
      };
      batch.size = only_type || is_of_type(some.back())
                       ? some.size()
                       : std::ranges::partition_point(some, is_of_type) - some.begin();
      const std::optional<Potential>& potential = potentials_[type];
      if (!potential) continue;
      for (std::size_t n = 0; n < batch.size; ++n) {
        for (std::size_t m = 0; m + 1 < kMembers; ++m)
          AngularBatch::put(batch.link[m], n, *rest[n].position[m + 1] - *rest[n].position[m]);
      }
      // The next terms arrive in the cache while the arithmetic runs.
      const std::span<const Term> next = rest.subspan(batch.size);
      prefetch_to_read(next.data(), std::min(next.size(), AngularBatch::kRoom) * sizeof(Term));
      geometry.measure(batch, domain_.box());
      evaluate(*potential, batch, values);
      geometry.find_forces(batch);
      visit(rest.data(), batch, values);
    }
  }

  static ForceSums sums_of(const AngularBatch& batch, std::size_t n, double energy, double weight) {
    ForceSums sums{weight * energy};
    Vec3 place;  // from the first member
    for (std::size_t m = 1; m < kMembers; ++m) {
      place += AngularBatch::at(batch.link[m - 1], n);
      const Vec3 f = weight * AngularBatch::at(batch.force[m], n);
      sums += {0,
               {place[0] * f[0], place[1] * f[1], place[2] * f[2], place[0] * f[1], place[0] * f[2],
                place[1] * f[2]}};
    }
    return sums;
  }

  void report_undefined(const Block& block, const Term* terms, const AngularBatch& batch) const {
    for (std::size_t n = 0; n < batch.size; ++n) {
      if (std::isfinite(batch.force[1][0][n])) continue;
      std::vector<std::int64_t> ids;
      for (const std::int64_t place : lists_.members_of(block, terms[n]))
        ids.push_back(domain_.topology().id[place]);
      throw RunError(fmt::format(
          "the {} of particles {} has no finite force; two of them are in one place, the run has "
          "blown up, or its potential has no value at this angle",
          kBondedKinds[kKind].name, fmt::join(ids, ", ")));
    }
  }

  const Domain& domain_;
  std::vector<std::optional<Potential>> potentials_;                    // for each type
  std::shared_ptr<const char> owner_ = std::make_shared<const char>();  // of the column
  Lists lists_;
  std::vector<Result> results_;  // for each block
};

}  // namespace

std::unique_ptr<ForceTerm> make_angular_forces(Domain& domain, BondedKind kind,
                                               const std::vector<BondedCoeff>& coeffs) {
  const auto has_force = [&](const Angular& term) {
    return term.type < std::ssize(coeffs) && coeffs[term.type].style;
  };
  if (!ranks::any(std::ranges::any_of(domain.topology().angular(kind).list, has_force)))
    return nullptr;
  if (kind == kAngles) return std::make_unique<AngularForces<kAngles>>(domain, coeffs);
  return std::make_unique<AngularForces<kDihedrals>>(domain, coeffs);
}

}  // namespace loup
