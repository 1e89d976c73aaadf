#include "lammps/output/thermo_series.hpp"

#include <algorithm>
#include <cctype>

#include "core/words.hpp"
#include "lammps/output/thermo.hpp"
#include "lammps/run/run.hpp"
#include "observables/result.hpp"

namespace loup::lammps {
namespace {

/// One of loup's series, and the thermo keyword that gives it.
struct OwnSeries {
  const char* name;
  std::string_view keyword;
};

constexpr std::array kOwnSeries{
    OwnSeries{"temperature", "temp"},  OwnSeries{"potential_energy", "pe"},
    OwnSeries{"kinetic_energy", "ke"}, OwnSeries{"total_energy", "etotal"},
    OwnSeries{"pressure", "press"},    OwnSeries{"volume", "vol"},
    OwnSeries{"pressure_xx", "pxx"},   OwnSeries{"pressure_yy", "pyy"},
    OwnSeries{"pressure_zz", "pzz"},   OwnSeries{"pressure_xy", "pxy"},
    OwnSeries{"pressure_xz", "pxz"},   OwnSeries{"pressure_yz", "pyz"},
    OwnSeries{"pair_energy", "epair"}, OwnSeries{"conserved_energy", "econserve"},
    OwnSeries{"bond_energy", "ebond"},
};

double own_value(Session& session, const ThermoKeyword& keyword) {
  const bool is_energy = keyword.kind == ThermoKeyword::kExtensive;
  try {
    return keyword.value(session) / (is_energy ? static_cast<double>(session.world.size()) : 1);
  } catch (const InputError&) {
    return kUnknown;  // a script may remove a compute that its table does not show
  }
}

/// As in c_msd_4 for c_msd[4]. It differs from all that are `taken`, and from the names that H5MD
/// and its readers use.
std::string series_name(const std::string& heading, const Words& taken) {
  std::string stem;
  for (const char c : heading) {
    if (c != ']') stem += std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '_';
  }
  const auto is_free = [&](const std::string& name) {
    return !name.empty() && std::ranges::count(taken, name) == 0 &&
           !is_among(name, "step time dt particle_number");
  };
  std::string name = stem;
  for (int copy = 2; !is_free(name); ++copy) name = fmt::format("{}_{}", stem, copy);
  return name;
}

}  // namespace

std::vector<double> SeriesRow::pick(const Words& wanted) const {
  if (wanted == names) return values;
  std::vector<double> picked;
  picked.reserve(wanted.size());
  for (const std::string& name : wanted) {
    const auto found = std::ranges::find(names, name);
    picked.push_back(found == names.end() ? kUnknown : values[found - names.begin()]);
  }
  return picked;
}

SeriesRow make_series_row(Session& session, const std::vector<ThermoCell>& cells) {
  SeriesRow row;
  const auto add = [&](std::string name, double value) {
    row.names.push_back(std::move(name));
    row.values.push_back(value);
  };
  for (const auto& [name, keyword] : kOwnSeries) {
    if (keyword != "ebond" || session.world.topology().bond_types > 0)
      add(name, own_value(session, *ThermoKeyword::find(keyword)));
  }
  const auto add_if = [&](BondedKind kind, const char* name, const char* keyword) {
    if (session.world.topology().count_of(kind) > 0)
      add(name, own_value(session, *ThermoKeyword::find(keyword)));
  };
  add_if(kAngles, "angle_energy", "eangle");
  add_if(kDihedrals, "dihedral_energy", "edihed");
  add("density", static_cast<double>(session.world.size()) / session.world.box().volume());
  add("residual_force", session.run->convergence().residual_force());
  row.own = row.names.size();
  for (const auto& [word, heading, value] : cells) {
    if (std::ranges::count(kOwnSeries, word, &OwnSeries::keyword) == 0 &&
        !is_among(word, "step time cpu spcpu tpcpu cpuremain"))
      add(series_name(heading, row.names), value);
  }
  return row;
}

}  // namespace loup::lammps
