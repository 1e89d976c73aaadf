#include "observables/analysis.hpp"

#include <fmt/format.h>

#include <cmath>

#include "observables/subsets.hpp"
#include "system/used_types.hpp"

namespace loup {

// Each is in a file of styles/.
AnalysisStyle rdf_style(), structure_factor_style(), steinhardt_style(), msd_style(), vacf_style(),
    scattering_style(), viscosity_style(), conductivity_style(), profile_style(),
    surface_tension_style(), per_particle_style(), moduli_style(), stress_strain_style(),
    elastic_constants_style(), non_gaussian_style(), overlap_style(), inherent_structure_style(),
    chain_size_style(), internal_distances_style(), bond_correlation_style(), chain_msd_style(),
    clusters_style(), crystallinity_style(), widom_style();

const std::vector<AnalysisStyle>& analysis_styles() {
  static const std::vector<AnalysisStyle> styles{
      rdf_style(),
      structure_factor_style(),
      steinhardt_style(),
      msd_style(),
      vacf_style(),
      scattering_style(),
      viscosity_style(),
      conductivity_style(),
      profile_style(),
      surface_tension_style(),
      per_particle_style(),
      moduli_style(),
      stress_strain_style(),
      elastic_constants_style(),
      non_gaussian_style(),
      overlap_style(),
      inherent_structure_style(),
      chain_size_style(),
      internal_distances_style(),
      bond_correlation_style(),
      chain_msd_style(),
      clusters_style(),
      crystallinity_style(),
      widom_style(),
  };
  return styles;
}

Analysis::Analysis(const AnalysisSetup& setup)
    : units_(setup.units),
      dimension_(setup.box.dimension),
      sigma_(setup.sigma),
      group_(setup.group),
      group_size_(static_cast<double>(setup.group.count(setup.topology.size()))) {
  const double room = setup.box.volume() / static_cast<double>(setup.topology.size());
  if (sigma_ == 0) sigma_ = room > 0 ? std::pow(room, 1.0 / dimension_) : 1;
}

Kinds::Kinds(const AnalysisSetup& setup) : by_type(setup.topology.types.size()) {
  const Topology& topology = setup.topology;
  const std::vector<std::int64_t> of_type = count_types(topology, setup.group);
  for (int type = 0; type < std::ssize(by_type); ++type) {
    if (of_type[type] == 0) continue;
    by_type[type] = static_cast<std::int32_t>(count.size());
    count.push_back(static_cast<double>(of_type[type]));
    number.push_back(type + 1);
    const std::string& given = topology.types[type].name;
    name.push_back(given.empty() ? std::to_string(type + 1) : given);
  }
  if (count.size() <= Subsets::kMostParts) return;
  by_type.assign(by_type.size(), 0);
  count = {static_cast<double>(setup.group.count(topology.size()))};
}

Quantity Kinds::of(Quantity column, std::size_t a, std::optional<std::size_t> b) const {
  column.name += b ? fmt::format("_{}_{}", number[a], number[*b]) : fmt::format("_{}", number[a]);
  column.legend = b ? fmt::format("{}-{}", name[a], name[*b]) : name[a];
  return column;
}

}  // namespace loup
