#include "observables/thermo.hpp"

#include <array>

#include "core/suggest.hpp"
#include "system/velocities.hpp"

namespace loup {
namespace {

struct Series {
  std::string_view name;
  double (*of)(const Thermo&);
};

constexpr std::array kSeries{
    Series{"temperature", [](const Thermo& t) { return t.temperature; }},
    Series{"potential_energy", [](const Thermo& t) { return t.potential_energy; }},
    Series{"kinetic_energy", [](const Thermo& t) { return t.kinetic_energy; }},
    Series{"total_energy", [](const Thermo& t) { return t.total_energy; }},
    Series{"pressure", [](const Thermo& t) { return t.pressure; }},
    Series{"volume", [](const Thermo& t) { return t.volume; }},
    Series{"pressure_xx", [](const Thermo& t) { return t.pressure_tensor[0]; }},
    Series{"pressure_yy", [](const Thermo& t) { return t.pressure_tensor[1]; }},
    Series{"pressure_zz", [](const Thermo& t) { return t.pressure_tensor[2]; }},
    Series{"pressure_xy", [](const Thermo& t) { return t.pressure_tensor[3]; }},
    Series{"pressure_xz", [](const Thermo& t) { return t.pressure_tensor[4]; }},
    Series{"pressure_yz", [](const Thermo& t) { return t.pressure_tensor[5]; }},
    Series{"momentum_x", [](const Thermo& t) { return t.momentum[0]; }},
    Series{"momentum_y", [](const Thermo& t) { return t.momentum[1]; }},
    Series{"momentum_z", [](const Thermo& t) { return t.momentum[2]; }},
};

struct KineticSums {
  Tensor tensor{};  // of mass times velocity times velocity
  Vec3 momentum;

  KineticSums& operator+=(const KineticSums& other) {
    for (std::size_t k = 0; k < tensor.size(); ++k) tensor[k] += other.tensor[k];
    momentum += other.momentum;
    return *this;
  }
};

}  // namespace

std::vector<std::string> Thermo::names() { return names_of(kSeries); }

std::vector<double> Thermo::values() const {
  std::vector<double> values;
  values.reserve(kSeries.size());
  for (const Series& series : kSeries) values.push_back(series.of(*this));
  return values;
}

Thermo measure_thermo(const Domain& domain, const PairSums& sums, const Units& units) {
  const Topology& topology = domain.topology();
  const auto kinetic = domain.sum_blocks<KineticSums>([&](const Block& block, int) {
    KineticSums part;
    for (std::size_t k = 0; k < block.size(); ++k) {
      const double mass = *topology.types[block.type[k]].mass;
      add_outer_product(part.tensor, block.velocity[k], mass * units.kinetic);
      part.momentum += mass * block.velocity[k];
    }
    return part;
  });
  const auto count = static_cast<double>(topology.size());
  const int dimension = domain.box().dimension;
  const double freedom = degrees_of_freedom(topology.size(), dimension);

  Thermo thermo;
  thermo.temperature = freedom > 0 ? trace(kinetic.tensor) / (freedom * units.boltzmann) : 0;
  thermo.potential_energy = sums.energy / count;
  thermo.kinetic_energy = trace(kinetic.tensor) / 2 / count;
  thermo.total_energy = thermo.potential_energy + thermo.kinetic_energy;
  thermo.volume = domain.box().volume();
  for (std::size_t k = 0; k < kinetic.tensor.size() && thermo.volume > 0; ++k) {
    thermo.pressure_tensor[k] =
        (kinetic.tensor[k] + sums.virial[k]) / thermo.volume * units.pressure;
  }
  thermo.pressure = trace(thermo.pressure_tensor) / dimension;
  thermo.momentum = kinetic.momentum;
  return thermo;
}

}  // namespace loup
