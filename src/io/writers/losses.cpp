#include "io/writers/losses.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "core/suggest.hpp"
#include "io/writers/type_names.hpp"

namespace loup {
namespace {

using Losses = std::vector<std::string>;

constexpr std::string_view kUsableNames =
    "unless every type has one that starts with an ASCII letter and has no blank or #";

void note_lost_fields(const FramesToWrite& frames, std::initializer_list<std::string_view> held,
                      Losses& losses) {
  std::vector<std::string_view> lost;
  for (std::size_t k = 0; k < kFrameFields.size(); ++k) {
    if (frames.has_field[k] && std::ranges::count(held, kFrameFields[k]) == 0)
      lost.emplace_back(kFrameFields[k]);
  }
  if (!lost.empty()) losses.push_back(fmt::format("has no place for {}", fmt::join(lost, ", ")));
}

void note_lost_names(const Topology& topology, bool are_held, std::string_view rule,
                     Losses& losses) {
  std::vector<std::string> names = names_of(topology.types);
  std::erase(names, "");
  if (are_held || names.empty()) return;
  losses.push_back(fmt::format("leaves out the type names ({}): it holds none {}",
                               fmt::join(names, ", "), rule));
}

/// GSD and DCD both store floats in a periodic box, and count their particles in 32 bits.
void note_binary_losses(const FramesToWrite& frames, std::size_t most_particles, Losses& losses) {
  if (frames.double_precision)
    losses.emplace_back("holds floats, so it loses the double precision");
  const Box& box = frames.box;
  if (std::count(box.periodic.begin(), box.periodic.begin() + box.dimension, false) > 0)
    losses.emplace_back("cannot mark an axis as open, so its readers take the box as periodic");
  if (frames.particles > most_particles)
    losses.push_back(fmt::format("cannot be read with more than {} particles", most_particles));
}

}  // namespace

Losses lammps_dump_losses(const FramesToWrite& frames) {
  Losses losses;
  note_lost_names(frames.topology, types_are_elements(frames.topology),
                  "unless all are chemical elements", losses);
  return losses;
}

Losses extxyz_losses(const FramesToWrite& frames) {
  Losses losses;
  const Topology& topology = frames.topology;
  note_lost_names(topology, types_have_names(topology), kUsableNames, losses);
  if (types_have_names(topology) && !types_are_elements(topology)) {
    losses.push_back(fmt::format(
        "can have only chemical elements as species, so it has {} in place of the type names "
        "({}), which go into the column typelabel",
        fmt::join(element_symbols(topology), ", "), fmt::join(names_of(topology.types), ", ")));
  }
  return losses;
}

Losses gsd_losses(const FramesToWrite& frames) {
  Losses losses;
  note_lost_fields(frames, {"velocity", "force"}, losses);
  note_lost_names(frames.topology, types_have_distinct_names(frames.topology), kUsableNames,
                  losses);
  note_binary_losses(frames, UINT32_MAX, losses);
  return losses;
}

Losses dcd_losses(const FramesToWrite& frames) {
  Losses losses;
  if (!frames.is_evenly_spaced) {
    losses.emplace_back(
        "has one interval for all frames, but these are not evenly spaced in time, so its readers "
        "will give them wrong times; take the times from the H5MD file, or use .gsd or .extxyz");
  }
  if (frames.last_step > INT32_MAX) {
    losses.push_back(
        fmt::format("cannot hold steps beyond {}, so its readers may count steps and times from "
                    "its first frame",
                    INT32_MAX));
  }
  note_lost_fields(frames, {}, losses);
  note_binary_losses(frames, INT32_MAX / sizeof(float), losses);
  return losses;
}

Losses lammps_data_losses(const FramesToWrite& frames) {
  Losses losses;
  note_lost_fields(frames, {"velocity"}, losses);
  if (frames.topology.has_diameters() &&
      (frames.topology.has_molecules() || frames.topology.bond_count() > 0))
    losses.emplace_back("has no place for diameters beside molecules");
  note_lost_names(frames.topology, types_have_names(frames.topology), kUsableNames, losses);
  return losses;
}

}  // namespace loup
