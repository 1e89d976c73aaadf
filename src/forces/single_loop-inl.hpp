// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_SINGLE_LOOP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_SINGLE_LOOP_INL
#undef LOUP_SINGLE_LOOP_INL
#else
#define LOUP_SINGLE_LOOP_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <type_traits>

#include "forces/pair_entries-inl.hpp"
#include "forces/pair_kernel.hpp"

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

/// The pair loop over pairs that are listed one by one. Each lane has a pair of its own. Its loads
/// and stores take most of the time, so it needs few variants.
template <class Potential, typename Real>
class SingleLoop {
  using Tag = QuadTag<Real>;
  using Entries = PairEntries<Potential, Tag>;
  static constexpr Tag kTag{};
  static constexpr std::size_t kLanes = hn::MaxLanes(kTag);

 public:
  /// Adds the forces of all the singles of a block to job.forces. `measures` may be null.
  static HWY_NOINLINE void run(const PairJob<Real>& job, PairMeasures* measures) {
    constexpr std::size_t kBatch = 8 * kStage;  // what is sifted of it stays in the first cache
    const PairList& list = job.block.list;
    const Real* sites = job.space.sites.data();
    for (Buffer<std::uint32_t>& side : job.space.near) side.grow(kBatch + kLanes);
    std::uint32_t* first = job.space.near[0].data();
    std::uint32_t* second = job.space.near[1].data();
    for (std::size_t run = 0; run < list.runs.size(); ++run) {
      const SitePairs all = list.singles_of(run);
      const double cutoff = list.runs[run].cutoff / job.table.length_unit;
      for (std::size_t done = 0; done < all.count; done += kBatch) {
        const std::size_t count =
            sift_singles(sites, all.part(done, kBatch), cutoff, first, second);
        std::fill_n(first + count, kLanes, 0);
        std::fill_n(second + count, kLanes, kQuad * job.block.sites());
        for (std::size_t begin = 0; begin < count; begin += kStage) {
          add_forces(job.table, job.space, SitePairs{first, second, count}.part(begin, kStage),
                     job.forces.data(), measures);
        }
      }
    }
  }

  /// See PairKernel::add_shares.
  static void add_shares(const PairTable<Real>& table, const PairSpace<Real>& space,
                         const SitePairs& pairs, SiteShare<Real>* shares) {
    Stage stage;
    for (std::size_t begin = 0; begin < pairs.count; begin += kStage) {
      const SitePairs some = pairs.part(begin, kStage);
      evaluate(table, space, some, true, stage);
      for (std::size_t n = 0; n < some.count; n += kLanes) {
        const auto half = hn::Set(kTag, 0.5);
        const auto weight = hn::Mul(half, hn::Load(kTag, stage.force_over_r + n));
        const auto [x, y, z, unused] = stage.separations(n).v;
        const auto wx = hn::Mul(weight, x), wy = hn::Mul(weight, y), wz = hn::Mul(weight, z);
        Quads<Tag> parts[2]{{hn::Mul(wx, x), hn::Mul(wy, y), hn::Mul(wz, z),
                             hn::Mul(half, hn::Load(kTag, stage.energy + n))},
                            {hn::Mul(wx, y), hn::Mul(wx, z), hn::Mul(wy, z), hn::Zero(kTag)}};
#pragma GCC unroll 2
        for (std::size_t part = 0; part < 2; ++part) {
          Real* to = shares->data() + kQuad * part;
          parts[part].template add_to_both<false>(
              [&](std::size_t lane) { return to + 2 * std::size_t{some.first[n + lane]}; },
              [&](std::size_t lane) { return to + 2 * std::size_t{some.second[n + lane]}; });
        }
      }
    }
  }

 private:
  template <PairSource kSource>
  using From = std::integral_constant<PairSource, kSource>;

  /// What one loop hands to the next, for up to kStage pairs.
  struct alignas(64) Stage {
    Real apart[3][kStage];
    Real r2[kStage];      // at which the potential is evaluated
    Real shrink[kStage];  // by which diameters have multiplied that
    Real force_over_r[kStage];
    Real energy[kStage];

    [[nodiscard]] HWY_INLINE Quads<Tag> separations(std::size_t n) const {
      return {hn::Load(kTag, apart[0] + n), hn::Load(kTag, apart[1] + n),
              hn::Load(kTag, apart[2] + n), hn::Zero(kTag)};
    }
  };

  static HWY_NOINLINE void add_forces(const PairTable<Real>& table, const PairSpace<Real>& space,
                                      const SitePairs pairs, Real* forces, PairMeasures* measures) {
    Stage stage;
    evaluate(table, space, pairs, measures != nullptr, stage);
    for (std::size_t n = 0; n < pairs.count; n += kLanes) {
      Quads<Tag> force = stage.separations(n);
      for (std::size_t k = 0; k < 3; ++k)
        force.v[k] = hn::Mul(force.v[k], hn::Load(kTag, stage.force_over_r + n));
      force.template add_to_both<true>(QuadsAt<Real>{forces, pairs.first + n},
                                       QuadsAt<Real>{forces, pairs.second + n});
    }
    if (measures == nullptr) return;
    LaneMeasures<Tag> sums;
    for (std::size_t n = 0; n < pairs.count; n += kLanes)
      sums.add(hn::Load(kTag, stage.energy + n), stage.separations(n).squared_length());
    sums.hand_over(table, *measures);
  }

  /// Fills `stage` for up to kStage pairs.
  static HWY_NOINLINE void evaluate(const PairTable<Real>& table, const PairSpace<Real>& space,
                                    const SitePairs pairs, bool with_energy, Stage& stage) {
    const Real* sites = space.sites.data();
    for (std::size_t n = 0; n < pairs.count; n += kLanes) {
      const Quads<Tag> apart = separations(sites, pairs, n);
      for (std::size_t k = 0; k < 3; ++k) hn::Store(apart.v[k], kTag, stage.apart[k] + n);
      hn::Store(apart.squared_length(), kTag, stage.r2 + n);
    }
    if (table.diameters) shrink_distances(*table.diameters, space.diameters.data(), pairs, stage);
    evaluate_potential(table, sites, pairs, with_energy, stage);
    for (std::size_t n = 0; table.diameters && n < pairs.count; n += kLanes) {
      hn::Store(hn::Mul(hn::Load(kTag, stage.force_over_r + n), hn::Load(kTag, stage.shrink + n)),
                kTag, stage.force_over_r + n);
    }
  }

  static HWY_NOINLINE void shrink_distances(const DiameterMixing& mixing, const Real* diameters,
                                            const SitePairs pairs, Stage& stage) {
    HWY_ALIGN Real ends[2][kStage];
    for (std::size_t n = 0; n < divide_up(pairs.count, kLanes) * kLanes; ++n) {
      ends[0][n] = diameters[pairs.first[n] / kQuad];
      ends[1][n] = diameters[pairs.second[n] / kQuad];
    }
    for (std::size_t n = 0; n < pairs.count; n += kLanes) {
      auto r2 = hn::Load(kTag, stage.r2 + n);
      hn::Store(shrink_by_diameters(kTag, mixing, hn::Load(kTag, ends[0] + n),
                                    hn::Load(kTag, ends[1] + n), r2),
                kTag, stage.shrink + n);
      hn::Store(r2, kTag, stage.r2 + n);
    }
  }

  static HWY_INLINE void evaluate_potential(const PairTable<Real>& table, const Real* sites,
                                            const SitePairs pairs, bool with_energy, Stage& stage) {
    const bool shifts_force = table.truncation == Truncation::kForceShift;
    const auto evaluate_with = [&](auto source, const auto& fill_entries) HWY_ATTR {
      Entries entries;
      entries.start(table);
      for (std::size_t n = 0; n < pairs.count; n += kLanes) {
        fill_entries(entries, pairs.first + n, pairs.second + n);
        constexpr PairSource kSource = decltype(source)::value;
        const auto r2 = hn::Load(kTag, stage.r2 + n);
        const auto value = with_energy ? entries.template at<kSource, true>(r2, shifts_force)
                                       : entries.template at<kSource, false>(r2, shifts_force);
        hn::Store(value.force_over_r, kTag, stage.force_over_r + n);
        if (with_energy) hn::Store(value.energy, kTag, stage.energy + n);
      }
    };
    using Places = const std::uint32_t*;
    const auto look_up = [&](Entries& entries, Places first, Places second) HWY_ATTR {
      const auto address = [&](std::size_t lane) {
        const std::size_t kind =
            type_of(sites + first[lane]) * table.types + type_of(sites + second[lane]);
        return table.of_pairs.data() + kind * Entries::kStride;
      };
      entries.look_up(address, Entries::needed(true, with_energy));
    };
    const auto mix = [&](Entries& entries, Places first, Places second) HWY_ATTR {
      const auto parts_at = [&](Places places) {
        return [&, places](std::size_t lane) {
          return table.of_types.data() + kQuad * type_of(sites + places[lane]);
        };
      };
      Quads<Tag> parts;
      HalfMixed<Tag> mixed;
      parts.load(parts_at(first));
      mixed.start(parts, table.layout.is_geometric);
      parts.load(parts_at(second));
      hn::Vec<Tag> means[3];
      for (std::size_t k = 0; k < 3; ++k) means[k] = mixed.mean(k, parts.v[k]);
      if constexpr (Potential::kCanMix) {
        entries.derive(means, with_energy ? table.truncation != Truncation::kCut : shifts_force,
                       shifts_force);
      }
    };
    if (table.layout.of_singles == PairSource::kTable)
      return evaluate_with(From<PairSource::kTable>(), look_up);
    if (Potential::kCanMix && table.layout.of_singles == PairSource::kRule)
      return evaluate_with(From<PairSource::kRule>(), mix);
    // With one kind of pair, the entries of the main type stay. They are in the form of a table.
    evaluate_with(From<PairSource::kTable>(), [](Entries&, Places, Places) {});
  }
};

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
