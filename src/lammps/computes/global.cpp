// The computes that give a few numbers for a whole group.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lammps/computes/contributions.hpp"
#include "lammps/session.hpp"
#include "parallel/team.hpp"
#include "system/moments.hpp"

namespace loup::lammps {
namespace {

constexpr std::size_t kPiece = 4096;

/// Numbers that are summed over a group's atoms, and then their count.
template <std::size_t kSize>
struct Sums : std::array<double, kSize + 1> {
  Sums& operator+=(const Sums& other) {
    for (std::size_t k = 0; k <= kSize; ++k) (*this)[k] += other[k];
    return *this;
  }
};

template <std::size_t kSize, class Term>
Sums<kSize> sum_over(Session& session, const Group& group, const Term& term) {
  const std::size_t atoms = session.world.size();
  return session.world.team().sum<Sums<kSize>>(
      (atoms + kPiece - 1) / kPiece, [&](std::size_t piece, int) {
        Sums<kSize> sums{};
        for (std::size_t p = piece * kPiece; p < std::min(atoms, (piece + 1) * kPiece); ++p) {
          if (!group.contains(p)) continue;
          const auto terms = term(p);
          for (std::size_t k = 0; k < kSize; ++k) sums[k] += terms[k];
          ++sums.back();
        }
        return sums;
      });
}

Table vector_of(const auto& values) { return {1, {values.begin(), values.end()}}; }

void require_all(const Args& args) {
  if (!args["GROUP"].is("all")) fail("this compute needs the group all");
}

void temp(Session& session, const Args& args) {
  Thermometer thermometer{.group = args["GROUP"].text(),
                          .removes_drift = args.all[3].is("temp/com")};
  if (args["REGION"]) static_cast<void>(session.region(thermometer.region = args["REGION"].text()));
  for (std::size_t k = 0; k < 3 && args["FLAGS"]; ++k)
    thermometer.axes[k] = args["FLAGS"].integer(0, 1, k) == 1;
  add_compute(session, args, {true, Shape::kVector, 6, {false, true}},
              [&session](Compute& compute, Result& result) {
                const Heat heat = measure_heat(session, *compute.thermometer);
                if (heat.freedom < 0 && heat.atoms > 0)
                  fail("compute {}: extra/dof is more than the atoms' degrees of freedom",
                       compute.id);
                result = {heat.temperature, vector_of(heat.tensor)};
              })
      .thermometer = thermometer;
}

void ke(Session& session, const Args& args) {
  add_compute(session, args, {.has_scalar = true, .extensive = {true}},
              [&session](Compute& compute, Result& result) {
                result.scalar = trace(measure_heat(session, {compute.group}).tensor) / 2;
              });
}

void pe(Session& session, const Args& args) {
  require_all(args);
  add_compute(session, args, {.has_scalar = true, .extensive = {true}},
              [&session, terms = Contributions(args)](Compute&, Result& result) {
                const Energies energies = session.world.energies();
                result.scalar = (terms.pair ? energies.pair : 0) + (terms.bond ? energies.bond : 0);
                for (const auto& fix : session.fixes)
                  result.scalar += terms.fix && fix->adds_energy ? fix->result().scalar : 0;
              });
}

void pressure(Session& session, const Args& args) {
  require_all(args);
  const Contributions terms(args);
  const std::string& temperature = args["TEMP"].text();
  if (terms.ke && temperature == "NULL")
    fail("the kinetic term needs a temperature compute; for none, add virial");
  if (terms.ke) session.thermometer(temperature);
  add_compute(session, args, {true, Shape::kVector, 6},
              [&session, terms](Compute& compute, Result& result) {
                const Energies energies = session.world.energies();
                Tensor kinetic{};
                bool has_temperature = false;
                if (terms.ke) {
                  session.thermometer(compute.temperature);
                  const Result& heat = session.compute(compute.temperature).result();
                  std::ranges::copy(heat.table.values, kinetic.begin());
                  has_temperature = heat.scalar > 0;
                }
                const Box& box = session.world.box();
                const double unit = session.units.pressure / box.volume();
                Tensor virial{};
                result.table.values.resize(6);
                for (std::size_t k = 0; k < 6; ++k) {
                  virial[k] = (terms.pair ? energies.pair_virial[k] : 0) +
                              (terms.bond ? energies.bond_virial[k] : 0);
                  result.table.values[k] = (kinetic[k] + virial[k]) * unit;
                }
                result.scalar =
                    ((has_temperature ? trace(kinetic) : 0) + trace(virial)) * unit / box.dimension;
              })
      .temperature = temperature;
}

Moments moments(Session& session, const std::string& group) {
  return moments_of(session.world.weighed(), session.group(group), session.world.team());
}

void com(Session& session, const Args& args) {
  add_compute(session, args, {false, Shape::kVector, 3},
              [&session](Compute& compute, Result& result) {
                result.table = vector_of(moments(session, compute.group).centre);
              });
}

void gyration(Session& session, const Args& args) {
  add_compute(session, args, {true, Shape::kVector, 6},
              [&session](Compute& compute, Result& result) {
                Moments body = moments(session, compute.group);
                for (double& value : body.spread) value = body.mass > 0 ? value / body.mass : 0;
                result = {std::sqrt(trace(body.spread)), vector_of(body.spread)};
              });
}

/// msd, vacf and displace/atom: each atom is compared with itself when the compute was defined.
class SinceStart final : public Compute {
 public:
  SinceStart(Session& session, const Args& args)
      : Compute(session, args),
        follows_centre_(args["com"].is("yes")),
        averages_(args["average"].is("yes")) {
    shape = {false, style == "displace/atom" ? Shape::kAtoms : Shape::kVector, 4};
    follows_ids = true;
    ids_ = session.world.topology().id;
    const auto value = current();
    for (std::size_t p = 0; p < ids_.size(); ++p) start_.push_back(value(p));
  }

  void restart_state(MemoryArchive& archive) override {
    archive_items(archive, ids_.edit(), start_);
  }
  void state(Archive& archive) override {
    Compute::state(archive);
    archive_items(archive, ids_.edit(), start_, samples_);
  }

 private:
  std::function<Vec3(std::size_t)> current() {
    const System& atoms = session_.world.now();
    if (style == "vacf") return [&atoms](std::size_t p) { return atoms.velocity[p]; };
    return [&atoms,
            centre = follows_centre_ ? moments(session_, group).centre : Vec3()](std::size_t p) {
      return atoms.box.unwrapped(atoms.position[p], atoms.image[p]) - centre;
    };
  }

  /// Follows the atoms that have come or gone. A new one starts now.
  void match_atoms() {
    const auto& ids = session_.world.topology().id;
    if (ids == ids_) return;
    const auto value = current();
    std::vector<Vec3> start;
    for (std::size_t p = 0; p < ids.size(); ++p) {
      const auto old = std::ranges::lower_bound(ids_, ids[p]);
      start.push_back(old != ids_.end() && *old == ids[p] ? start_[old - ids_.begin()] : value(p));
    }
    start_ = std::move(start);
    ids_ = ids;
  }

  /// Makes the start the mean of all positions so far. As in LAMMPS, each output that reads the
  /// compute adds one, even in the same step.
  void add_sample(const std::function<Vec3(std::size_t)>& position) {
    ++samples_;
    for (std::size_t p = 0; p < start_.size(); ++p)
      start_[p] += (position(p) - start_[p]) * (1 / samples_);
  }

  void measure() override {
    match_atoms();
    const auto value = current();
    if (averages_ && session_.is_running) add_sample(value);
    if (shape.kind == Shape::kAtoms) return list_displacements(value);
    const bool is_product = style == "vacf";
    const auto sums = sum_over<3>(session_, session_.group(group), [&](std::size_t p) {
      const Vec3 now = value(p);
      return is_product ? scaled(now, start_[p]) : scaled(now - start_[p], now - start_[p]);
    });
    const Vec3 mean = Vec3(sums[0], sums[1], sums[2]) * (1 / std::max(1.0, sums.back()));
    result_.table.values = {mean[0], mean[1], mean[2], mean[0] + mean[1] + mean[2]};
  }

  void list_displacements(const std::function<Vec3(std::size_t)>& position) {
    const Group& members = session_.group(group);
    result_.table = {4, {}};
    std::vector<double>& rows = result_.table.values;
    for (std::size_t p = 0; p < start_.size(); ++p) {
      const Vec3 moved = members.contains(p) ? position(p) - start_[p] : Vec3();
      rows.insert(rows.end(), {moved[0], moved[1], moved[2], norm(moved)});
    }
  }

  bool follows_centre_;
  bool averages_;
  double samples_ = 1;
  Sequence<std::int64_t> ids_;
  std::vector<Vec3> start_;
};

void since_start(Session& session, const Args& args) {
  session.add(std::make_unique<SinceStart>(session, args));
}

/// The first of the group's atoms that has the least or the greatest value, if there are any.
std::optional<std::size_t> extreme_atom(bool is_least, const Group& group,
                                        const std::vector<double>& values) {
  std::optional<std::size_t> best;
  for (std::size_t p = 0; p < values.size(); ++p) {
    if (!group.contains(p)) continue;
    if (!best || (is_least ? values[p] < values[*best] : values[p] > values[*best])) best = p;
  }
  return best;
}

/// compute reduce and reduce/region
class Reduction final : public Compute {
 public:
  Reduction(Session& session, const Args& args)
      : Compute(session, args),
        mode_(args["MODE"].text()),
        region_(args["REGION"] ? args["REGION"].text() : "") {
    for (const std::string& word : expand_wildcards(args["ATTRIBUTE"].words, session))
      inputs_.push_back(atom_reader(word));
    for (const Argument& option : args.all) {
      if (option.name != "replace") continue;
      if (mode_ != "min" && mode_ != "max") fail("replace needs the mode min or max");
      const std::int64_t count = std::ssize(inputs_);
      chosen_by_[option.integer(1, count) - 1] = option.integer(1, count, 1) - 1;
    }
    const bool is_one = inputs_.size() == 1;
    shape = {is_one,
             is_one ? Shape::kNothing : Shape::kVector,
             inputs_.size(),
             {mode_.starts_with("sum")}};
  }

 private:
  [[nodiscard]] std::vector<double> read(std::size_t input) const {
    std::vector<double> values = inputs_[input](session_).each;
    const bool squares = mode_.ends_with("sq"), drops_sign = mode_.ends_with("abs");
    for (double& value : values) {
      if (squares) value *= value;
      if (drops_sign) value = std::abs(value);
    }
    return values;
  }

  [[nodiscard]] double reduced(std::size_t input, const Group& members) const {
    const std::vector<double> values = read(input);
    if (mode_.starts_with("sum") || mode_.starts_with("ave")) {
      const auto sums =
          sum_over<1>(session_, members, [&](std::size_t p) { return std::array{values[p]}; });
      return mode_.starts_with("sum") ? sums[0] : sums[0] / std::max(1.0, sums.back());
    }
    const bool is_least = mode_.starts_with("min");
    const auto other = chosen_by_.find(input);
    const std::optional<std::size_t> atom =
        extreme_atom(is_least, members, other == chosen_by_.end() ? values : read(other->second));
    if (atom) return values[*atom];
    // These are what LAMMPS gives for no atoms.
    return is_least ? 1e20 : mode_ == "max" ? -1e20 : 0;
  }

  void measure() override {
    const Group members = session_.inside(group, region_);
    result_.table.values.clear();
    for (std::size_t k = 0; k < inputs_.size(); ++k)
      result_.table.values.push_back(reduced(k, members));
    result_.scalar = result_.table.values[0];
  }

  std::string mode_;
  std::string region_;
  std::vector<Reader> inputs_;
  /// By `replace`, an input is read at the atom where another has its extreme.
  std::map<std::size_t, std::size_t> chosen_by_;
};

void reduce(Session& session, const Args& args) {
  session.add(std::make_unique<Reduction>(session, args));
}

/// The script names the energies and the stress, so it may leave out or add terms.
void heat_flux(Session& session, const Args& args) {
  const std::string kinetic = args["KE"].text(), potential = args["PE"].text(),
                    stress = args["STRESS"].text();
  const auto table_of = [&session](const std::string& id, std::string_view style) -> const Table& {
    if (session.compute(id).style != style) fail("compute {} must be a {}", id, style);
    return session.compute(id).result().table;
  };
  for (const std::string& id : {kinetic, potential, stress}) session.compute(id);
  add_compute(
      session, args, {false, Shape::kVector, 6, {true}},
      [=, &session](Compute& compute, Result& result) {
        const Table &ke = table_of(kinetic, "ke/atom"), &pe = table_of(potential, "pe/atom"),
                    &stresses = table_of(stress, "stress/atom");
        const System& atoms = session.world.now();
        const auto sums = sum_over<6>(session, session.group(compute.group), [&](std::size_t p) {
          const Vec3& v = atoms.velocity[p];
          const double* s = &stresses.values[6 * p];
          const Vec3 carried = (ke.values[p] + pe.values[p]) * v;
          const Vec3 flux = carried - Vec3(dot({s[0], s[3], s[4]}, v), dot({s[3], s[1], s[5]}, v),
                                           dot({s[4], s[5], s[2]}, v)) *
                                          (1 / session.units.pressure);
          return std::array{flux[0], flux[1], flux[2], carried[0], carried[1], carried[2]};
        });
        result.table.values.assign(sums.begin(), sums.end() - 1);
      });
}

}  // namespace

double degrees_of_freedom(Session& session, const Thermometer& thermometer, double atoms) {
  const int dimension = session.world.dimension();
  const auto axes = static_cast<double>(
      std::count(thermometer.axes.begin(), thermometer.axes.begin() + dimension, true));
  return axes * atoms - axes / dimension * thermometer.lost_freedom.value_or(dimension);
}

Vec3 drift_of(Session& session, const Thermometer& thermometer) {
  return thermometer.removes_drift ? moments(session, thermometer.group).velocity : Vec3();
}

Heat measure_heat(Session& session, const Thermometer& thermometer) {
  const System& atoms = session.world.weighed();
  const Vec3 mask(thermometer.axes[0] ? 1 : 0, thermometer.axes[1] ? 1 : 0,
                  thermometer.axes[2] ? 1 : 0);
  const Vec3 drift = drift_of(session, thermometer);
  const auto sums = sum_over<6>(session, session.inside(thermometer.group, thermometer.region),
                                [&](std::size_t p) {
                                  Tensor term{};
                                  add_outer_product(term, scaled(atoms.velocity[p] - drift, mask),
                                                    mass_of(atoms, p) * session.units.kinetic);
                                  return term;
                                });
  Heat heat{.atoms = sums.back(), .freedom = degrees_of_freedom(session, thermometer, sums.back())};
  std::copy_n(sums.begin(), 6, heat.tensor.begin());
  if (heat.freedom > 0)
    heat.temperature = trace(heat.tensor) / (heat.freedom * session.units.boltzmann);
  return heat;
}

Commands global_computes() {
  const std::string reducing =
      " MODE=sum,min,max,ave,sumsq,avesq,sumabs,aveabs,minabs,maxabs ATTRIBUTE... | replace:2 "
      "inputs=peratom";
  const std::string absent = kAbsentTerms;
  return {
      {"compute ID GROUP temp", temp},
      {"compute ID GROUP temp/partial FLAGS:3", temp},
      {"compute ID GROUP temp/region REGION", temp},
      {"compute ID GROUP temp/com", temp},
      {"compute ID GROUP ke", ke},
      {"compute ID GROUP pe | pair bond fix" + absent, pe},
      {"compute ID GROUP pressure TEMP | ke pair bond fix virial" + absent, pressure},
      {"compute ID GROUP com", com},
      {"compute ID GROUP gyration", gyration},
      {"compute ID GROUP msd | com? average?", since_start},
      {"compute ID GROUP vacf", since_start},
      {"compute ID GROUP displace/atom", since_start},
      {"compute ID GROUP reduce" + reducing, reduce},
      {"compute ID GROUP reduce/region REGION" + reducing, reduce},
      {"compute ID GROUP heat/flux KE PE STRESS", heat_flux},
  };
}

}  // namespace loup::lammps
