#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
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
};

/// Reads a start state in any supported format, which it tells by content. Throws InputError.
/// `frame` counts from 0, or back from -1; without it the last frame is read.
StartFile read_start_file(const std::filesystem::path& path,
                          std::optional<std::int64_t> frame = {});

}  // namespace loup
