#include "lammps/setup/force_field.hpp"

#include <algorithm>

#include "core/words.hpp"
#include "io/table_file.hpp"
#include "lammps/rehearsal.hpp"
#include "lammps/session.hpp"
#include "potentials/curve_check.hpp"
#include "potentials/pair_reduction.hpp"
#include "system/used_types.hpp"

namespace loup::lammps {
namespace {

void modify_neighbors(Session& session, const Args& args) {
  for (const Argument& option : args.all) {
    if (option.name != "exclude") {
      if (option.name != "neigh_modify") note_tuning(session, "neigh_modify");
    } else if (option.is("none")) {
      changed_force_field(session).exclusions.clear();
    } else {
      changed_force_field(session).exclusions.push_back(
          {option.text(0), option.text(1), option.text(2)});
    }
  }
}

void tune(Session& session, const Args& args) { note_tuning(session, args.all[0].name); }

/// The types that a word of `exclude` stands for.
std::vector<int> types_in(const Session& session, const std::string& kind,
                          const std::string& word) {
  std::vector<int> found(session.types());
  if (kind == "type") {
    found[to_integer(word, "the excluded type", 1, session.types()) - 1] = 1;
    return found;
  }
  const Topology& topology = session.world.topology();
  const std::vector<std::int64_t> inside = count_types(topology, session.group(word)),
                                  all = count_types(topology);
  for (std::size_t type = 0; type < found.size(); ++type)
    found[type] = inside[type] == 0 ? 0 : inside[type] == all[type] ? 1 : -1;
  if (std::ranges::count(found, -1) > 0)
    fail(
        "neigh_modify exclude: the group {} must hold whole types; give its atoms a type of their "
        "own",
        word);
  return found;
}

}  // namespace

ForceField& changed_force_field(Session& session) {
  session.world.drop_engine();
  return session.force_field;
}

void check_table_settings(const Words& words, std::string_view kinds) {
  if (words.size() != 2 || !is_among(words[0], kinds))
    fail("table takes one of {}, and a number of points", kinds);
  to_integer(words[1], "the number of points", 2, kNever);
}

TablePointer read_script_table(Session& session, const std::string& file,
                               const std::string& keyword) {
  if (session.shell.rehearsal != nullptr) session.shell.rehearsal->require_known_input(file);
  std::vector<std::string> warnings;
  TablePointer table =
      read_table_file({session.shell.input(file), keyword, session.units.name}, warnings);
  for (const std::string& warning : warnings) session.shell.log.warn(warning);
  return table;
}

ListedTypes::ListedTypes(const Session& session) : types_(session.types()) {
  for (const auto& [kind, first, second] : session.force_field.exclusions) {
    const std::vector<int> a = types_in(session, kind, first), b = types_in(session, kind, second);
    excluded_.resize(types_ * types_);
    for (std::size_t i = 0; i < types_; ++i) {
      for (std::size_t j = 0; j < types_; ++j) {
        if ((a[i] == 1 && b[j] == 1) || (a[j] == 1 && b[i] == 1)) excluded_[i * types_ + j] = true;
      }
    }
  }
}

void ListedTypes::restrict(PairPotential& potential) const {
  if (excluded_.empty()) return;
  for (PairLayer& layer : potential.layers) {
    if (layer.tail) fail("neigh_modify exclude is not supported together with pair_modify tail");
    for_each_type_pair(types_, [&](int a, int b) {
      if (!contains(a, b)) layer.turn_off(a, b);
    });
  }
}

void complete_pair_model(Session& session, PairModel& model) {
  if (model.diameters && session.atom_style != "sphere")
    fail("this pair style needs atom_style sphere");
  note_diameters(model, session.world.topology());
  const PairParameters largest = model.largest(), smallest = model.smallest();
  if (largest.interacts() &&
      (smallest.sigma < 1e-12 || largest.sigma > std::min(1e12, 100 * smallest.sigma) ||
       largest.cutoff > 1e8 * smallest.sigma)) {
    fail(
        "sigma runs from {:g} to {:g}, but must stay within a factor of 100 and between 1e-12 and "
        "1e12, and above 1e-8 of the cutoff",
        smallest.sigma, largest.sigma);
  }
  if (model.tail && session.world.box().periodic != kAllAxes)
    fail("pair_modify tail needs three periodic dimensions");
  check_potentials(model, session.world.dimension());
}

ExclusionRule special_bonds_rule(const Session& session) {
  const std::array<double, 3>& weights = session.force_field.special;
  return {.links_apart = {weights[0] == 0, weights[1] == 0, weights[2] == 0}};
}

BondedCoeffs bonded_coeffs(const Session& session) {
  BondedCoeffs coeffs;
  for (const BondedKindNames& names : kBondedKinds) {
    coeffs[names.kind] = session.force_field.bonded[names.kind].resolved(
        names.kind, session.world.topology().types_of(names.kind));
  }
  return coeffs;
}

void note_tuning(Session& session, std::string_view command) {
  if (std::exchange(session.shell.has_noted_tuning, true)) return;
  session.shell.log.note(
      fmt::format("Note: loup keeps exact neighbor lists and shares out the work by itself, so {} "
                  "and settings like it have no effect",
                  command));
}

Commands force_commands() {
  return {
      {"neigh_modify | exclude=none,type:2,group:2 every:1 delay:1 check? once? cluster? page:1 "
       "one:1 binsize:1",
       modify_neighbors},
      {"neighbor SKIN STYLE=bin,nsq,multi", tune},
      {"newton WORD...", tune},
      {"processors WORD...", tune},
      {"comm_style WORD...", tune},
      {"comm_modify WORD...", tune},
      {"atom_modify WORD...", tune},
      {"balance WORD...", tune},
      {"package WORD...", tune},
      {"suffix WORD...", tune},
  };
}

}  // namespace loup::lammps
