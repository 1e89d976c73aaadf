#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/system.hpp"

namespace loup {

/// A start state, and whatever else its file says about the physics.
struct StartFile {
  System system;                  // box.edges are 0 if the file has no box
  bool states_boundary = false;   // whether system.box.periodic comes from the file
  bool states_dimension = false;  // likewise for system.box.dimension
  std::string units;              // empty if the file does not say
  std::vector<PairCoeff> pairs;   // a data file's Pair Coeffs or PairIJ Coeffs
  std::string truncation;         // of `pairs`; empty unless the file says that they are shifted
  std::vector<BondCoeff> bond_coeffs;    // for each bond type; empty if the file gives none
  bool is_earlier_run = false;           // if so, its bond coefficients give way to the deck's
  std::vector<PairCoeff> earlier_pairs;  // of that run; they serve only to warn of a change
  std::vector<std::string> warnings;     // what the reader had to assume or leave out, for the log
};

/// Reads a start state in any supported format, which it tells by content. Throws InputError.
/// `frame` counts from 0, or back from -1; without it the last frame is read.
/// `run_units` are the deck's. They matter only for ASE's momenta, which have to be converted.
/// All ranks read the file; with `sliced`, each keeps the coordinates of its own slice only.
StartFile read_start_file(const std::filesystem::path& path, std::optional<std::int64_t> frame = {},
                          std::string_view run_units = {}, bool sliced = false);

}  // namespace loup
