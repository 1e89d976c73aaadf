#include "deck/built_system.hpp"

#include "core/archive_items.hpp"
#include "system/system_state.hpp"

namespace loup::deck {
namespace {

/// A start file names its styles, so their names and values say all.
void coefficients_state(Archive& archive, StartFile& start) {
  archive_list(archive, "pairs", start.pairs, [&](PairCoeff& pair) {
    archive_items(archive, pair.types, pair.values, pair.words);
  });
  std::string pair_style = start.pair_style.form != nullptr ? start.pair_style.form->name : "";
  archive_items(archive, pair_style, start.truncation, start.lost_styles);
  if (archive.loading()) start.pair_style = find_lammps_pair_style(pair_style);
  for (const BondedKindNames& names : kBondedKinds) {
    archive_list(archive, names.plural, start.bonded[names.kind], [&](BondedCoeff& coeff) {
      std::string style = coeff.name();
      archive_items(archive, style, coeff.values);
      if (archive.loading() && !style.empty()) coeff.style = find_bonded_style(names.kind, style);
    });
  }
}

}  // namespace

void BuiltSystem::state(Archive& archive) {
  system_state(archive, start.system);
  archive_items(archive, start.system.box.periodic, start.states_dimension, start.is_earlier_run,
                start.has_own_diameters);
  coefficients_state(archive, start);
  archive_items(archive, record, ids_per_copy);
  archive_list(archive, "settings", settings,
               [&](auto& setting) { archive_items(archive, setting.first, setting.second); });
}

}  // namespace loup::deck
