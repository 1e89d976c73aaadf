// The computes that give a few numbers for a whole group.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lammps/computes/terms.hpp"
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
              [&session, terms = Terms(args)](Compute&, Result& result) {
                const Energies energies = session.world.energies();
                result.scalar = (terms.pair ? energies.pair : 0) + (terms.bond ? energies.bond : 0);
                for (const auto& fix : session.fixes)
                  result.scalar += terms.fix && fix->adds_energy ? fix->result().scalar : 0;
              });
}

void pressure(Session& session, const Args& args) {
  require_all(args);
  const Terms terms(args);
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
                const Box& box = session.world.now().box;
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

  void state(MemoryArchive& archive) override {
    archive.array("ids", ids_.edit());
    archive.array("start", start_);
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
  Column<std::int64_t> ids_;
  std::vector<Vec3> start_;
};

void since_start(Session& session, const Args& args) {
  session.add(std::make_unique<SinceStart>(session, args));
}

double reduced(Session& session, const std::string& mode, const Group& group,
               const std::vector<double>& values) {
  if (mode == "min" || mode == "max") {
    const double sign = mode == "min" ? -1 : 1;
    double best = -1e20;
    for (std::size_t p = 0; p < values.size(); ++p)
      best = group.contains(p) ? std::max(best, sign * values[p]) : best;
    return sign * best;
  }
  const bool squares = mode.ends_with("sq"), drops_sign = mode.ends_with("abs");
  const auto sums = sum_over<1>(session, group, [&](std::size_t p) {
    return std::array{squares      ? values[p] * values[p]
                      : drops_sign ? std::abs(values[p])
                                   : values[p]};
  });
  return mode.starts_with("sum") ? sums[0] : sums[0] / std::max(1.0, sums.back());
}

void reduce(Session& session, const Args& args) {
  std::vector<Reader> inputs;
  for (const std::string& word : expand_wildcards(args["ATTRIBUTE"].words, session))
    inputs.push_back(atom_reader(word));
  const std::string mode = args["MODE"].text();
  const std::string region = args["REGION"] ? args["REGION"].text() : "";
  const bool is_one = inputs.size() == 1;
  add_compute(
      session, args,
      {is_one, is_one ? Shape::kNothing : Shape::kVector, inputs.size(), {mode.starts_with("sum")}},
      [=, &session](Compute& compute, Result& result) {
        const Group group = session.inside(compute.group, region);
        result.table.values.clear();
        for (const Reader& input : inputs)
          result.table.values.push_back(reduced(session, mode, group, input(session).each));
        result.scalar = result.table.values[0];
      });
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
  Heat heat{.freedom = degrees_of_freedom(session, thermometer, sums.back())};
  std::copy_n(sums.begin(), 6, heat.tensor.begin());
  if (heat.freedom > 0)
    heat.temperature = trace(heat.tensor) / (heat.freedom * session.units.boltzmann);
  return heat;
}

Commands global_computes() {
  const std::string reducing = " MODE=sum,min,max,ave,sumsq,avesq,sumabs,aveabs ATTRIBUTE...";
  return {
      {"compute ID GROUP temp", temp},
      {"compute ID GROUP temp/partial FLAGS:3", temp},
      {"compute ID GROUP temp/region REGION", temp},
      {"compute ID GROUP temp/com", temp},
      {"compute ID GROUP ke", ke},
      {"compute ID GROUP pe | pair bond fix", pe},
      {"compute ID GROUP pressure TEMP | ke pair bond fix virial", pressure},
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
