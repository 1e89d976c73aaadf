#include <cmath>
#include <iostream>
#include <loup/loup.hpp>

constexpr const char* kDeck = R"(
system = { lattice = "fcc", density = 0.8442, cells = [4, 4, 4] }
pair = { cutoff = 2.5 }
stage = [{ steps = 0, dt = 0.005 }]
output = { file = "lattice.h5md" }
)";

int main() try {
  const loup::RunResult result =
      loup::run(loup::Deck::parse(kDeck), {.threads = 1, .existing = loup::Existing::kOverwrite});
  const double energy = result.thermo.at("potential_energy");
  std::cout << "potential energy " << energy << '\n';
  return result.finished && std::abs(energy + 6.773368) < 1e-5 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
