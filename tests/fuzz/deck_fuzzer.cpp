// Any deck must give an InputError, or a plan whose resolved deck gives that plan again.
// Lines that start with "--set " are overrides. Run it with tools/fuzz.
// sources: src/deck/deck.cpp src/deck/overrides.cpp src/deck/s*.cpp src/deck/*_table.cpp
// sources: src/deck/variables.cpp src/formula/*.cpp
// sources: src/deck/p*_layer.cpp src/deck/potential_keys.cpp src/potentials/pair_*.cpp

#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "core/machine.hpp"
#include "deck/deck.hpp"
#include "loup/error.hpp"

// Takes the place of the library's, so that no input spends its time on a huge lattice.
void loup::require_memory(double bytes, std::string_view what) {
  if (bytes > (what.find("system.cells") != std::string_view::npos ? 1e5 : 1e9)) {
    throw InputError("too large");
  }
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream lines(std::string(reinterpret_cast<const char*>(data), size));
  std::string text;
  std::vector<std::string> overrides;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("--set ")) {
      overrides.push_back(line.substr(6));
    } else {
      text += line + "\n";
    }
  }
  std::string resolved;
  try {
    resolved = loup::parse_deck(text, "fuzz.toml", overrides).resolved_deck;
  } catch (const loup::InputError&) {
    return 0;
  }
  if (loup::parse_deck(resolved, "fuzz.toml").resolved_deck != resolved) std::abort();
  return 0;
}
