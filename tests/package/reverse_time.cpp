// An example of the live interface. It melts a crystal, turns all velocities round, and sees the
// liquid freeze back into the lattice, as Loschmidt said that it must.

#include <cmath>
#include <cstdio>
#include <loup/live.hpp>

int main() {
  loup::live::Simulation melt(loup::Deck::parse(R"(
    precision = "double"
    system = { lattice = "fcc", density = 0.8442, cells = [5, 5, 5], temperature = 3.0 }
    pair = { cutoff = 2.5 }
    stage = [{ steps = 400, dt = 0.005 }]
  )"));
  const double lattice_energy = melt.thermo().at("potential_energy");
  melt.observe(50, [&] {
    std::printf("time %4.2f   potential energy %9.6f\n", melt.time(),
                melt.thermo().at("potential_energy"));
  });

  melt.run(200);
  auto velocities = melt.velocities();
  for (auto& [x, y, z] : velocities) x = -x, y = -y, z = -z;
  melt.set_velocities(velocities);
  melt.run(200);

  return std::abs(melt.thermo().at("potential_energy") - lattice_energy) < 1e-6 ? 0 : 1;
}
