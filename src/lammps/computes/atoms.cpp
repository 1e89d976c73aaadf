// The computes that give values for each atom. Those outside the group get 0.

#include "lammps/computes/contributions.hpp"
#include "lammps/session.hpp"

namespace loup::lammps {
namespace {

template <class Row>
void fill(Session& session, const Compute& compute, Table& table, const Row& row) {
  const Group& group = session.group(compute.group);
  table.columns = std::max<std::size_t>(1, compute.shape.width);
  table.values.assign(session.world.size() * table.columns, 0);
  for (std::size_t p = 0; p < session.world.size(); ++p) {
    if (group.contains(p)) row(p, &table.at(p, 0));
  }
}

void kinetic(Session& session, const Args& args) {
  add_compute(session, args, {.kind = Shape::kAtoms}, [&session](Compute& compute, Result& result) {
    const System& atoms = session.world.weighed();
    fill(session, compute, result.table, [&](std::size_t p, double* row) {
      *row =
          session.units.kinetic / 2 * mass_of(atoms, p) * dot(atoms.velocity[p], atoms.velocity[p]);
    });
  });
}

void potential(Session& session, const Args& args) {
  add_compute(session, args, {.kind = Shape::kAtoms},
              [&session, terms = Contributions(args)](Compute& compute, Result& result) {
                const std::vector<ParticleShare>& shares =
                    session.world.shares(terms.pair, terms.bond);
                fill(session, compute, result.table,
                     [&](std::size_t p, double* row) { *row = shares[p].energy; });
              });
}

void stress(Session& session, const Args& args) {
  const std::string temperature = args["TEMP"].text();
  if (temperature != "NULL") session.thermometer(temperature);
  add_compute(
      session, args, {false, Shape::kAtoms, 6},
      [&session, temperature, terms = Contributions(args)](Compute& compute, Result& result) {
        const std::vector<ParticleShare>& shares = session.world.shares(terms.pair, terms.bond);
        const System& atoms = session.world.weighed();
        const ThermalVelocity thermal(session, temperature);
        fill(session, compute, result.table, [&](std::size_t p, double* row) {
          Tensor sum = shares[p].virial;
          if (terms.ke)
            add_outer_product(sum, thermal(p), mass_of(atoms, p) * session.units.kinetic);
          for (std::size_t k = 0; k < sum.size(); ++k) row[k] = 0 - session.units.pressure * sum[k];
        });
      });
}

}  // namespace

ThermalVelocity::ThermalVelocity(Session& session, const std::string& compute_id)
    : velocity_(session.world.now().velocity) {
  if (compute_id == "NULL") return;
  const Thermometer& thermometer = session.thermometer(compute_id);
  inside_ = session.inside("all", thermometer.region);
  drift_ = drift_of(session, thermometer);
  for (int k = 0; k < 3; ++k) mask_[k] = thermometer.axes[k] ? 1 : 0;
}

Commands atom_computes() {
  const std::string absent = kAbsentTerms;
  return {
      {"compute ID GROUP ke/atom", kinetic},
      {"compute ID GROUP pe/atom | pair bond fix" + absent, potential},
      {"compute ID GROUP stress/atom TEMP | ke pair bond fix virial" + absent, stress},
  };
}

}  // namespace loup::lammps
