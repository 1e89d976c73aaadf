#include "lammps/setup/force_field.hpp"

#include <algorithm>

#include "lammps/session.hpp"
#include "system/used_types.hpp"

namespace loup::lammps {
namespace {

/// Any change needs a new engine.
ForceField& changed(Session& session) {
  session.world.drop_engine();
  return session.force_field;
}

/// The same style again keeps its coefficients, but with the new cutoff.
void set_pair_style(Session& session, const Args& args) {
  ForceField::Pair& pair = changed(session).pair;
  if (pair.style != args.all[1].text()) pair = {args.all[1].text()};
  if (args["CUTOFF"]) pair.cutoff = args["CUTOFF"].positive();
  for (ForceField::Coeff& coeff : pair.coeffs) coeff.values.cutoff = pair.cutoff;
}

void set_pair_coeff(Session& session, const Args& args) {
  session.world.require_box();
  ForceField& field = changed(session);
  if (field.pair.style == "none") fail("there is no pair_style");
  const Argument& given = args["COEFFICIENT"];
  const std::size_t needed = field.pair.style == "soft" ? 1 : 2;
  if (given.words.size() < needed || given.words.size() > needed + 1) {
    fail("{} takes {}, and perhaps a cutoff", field.pair.style,
         needed == 1 ? "a prefactor" : "epsilon and sigma");
  }
  const PairParameters values{
      given.not_negative(), needed == 2 ? given.not_negative(1) : 0,
      given.words.size() > needed ? given.not_negative(needed) : field.pair.cutoff};
  Range first = to_range(args["I"].text(), "the type", session.types());
  Range second = to_range(args["J"].text(), "the type", session.types());
  if (first.first == first.last && second.first == second.last && first.first > second.first)
    std::swap(first, second);
  if (first.first > second.last) fail("these ranges hold no pair of types with I <= J");
  for (std::int64_t i = first.first; i <= first.last; ++i) {
    for (std::int64_t j = std::max(i, second.first); j <= second.last; ++j)
      field.set({{i - 1, j - 1}, values});
  }
}

void modify_pair(Session& session, const Args& args) {
  ForceField::Pair& pair = changed(session).pair;
  if (pair.style == "none") fail("there is no pair_style");
  if (args["shift"]) pair.shift = args["shift"].is("yes");
  if (args["tail"]) pair.tail = args["tail"].is("yes");
  if (args["mix"]) pair.mixing = args["mix"].text();
}

void set_bond_style(Session& session, const Args& args) {
  if (!session.has_molecules() && !args["STYLE"].is("none")) fail("this atom_style has no bonds");
  changed(session).bond_style = args["STYLE"].text();
  session.force_field.bonds.clear();
}

void set_bond_coeff(Session& session, const Args& args) {
  ForceField& field = changed(session);
  const Argument& given = args["COEFFICIENT"];
  const bool is_fene = field.bond_style == "fene";
  if (field.bond_style == "none") fail("there is no bond_style");
  if (field.bond_style == "zero") return;
  if (given.words.size() != (is_fene ? 4 : 2))
    fail("{} takes {}", field.bond_style, is_fene ? "K R0 epsilon sigma" : "K r0");
  const BondCoeff coeff =
      is_fene ? BondCoeff{"fene", given.not_negative(), given.positive(1), given.not_negative(2),
                          given.not_negative(3)}
              : BondCoeff{"harmonic", 2 * given.not_negative(), given.not_negative(1)};
  session.world.require_box();
  field.bonds.resize(session.world.topology().bond_types);
  const Range types = to_range(args["TYPES"].text(), "the bond type", std::ssize(field.bonds));
  std::fill(field.bonds.begin() + (types.first - 1), field.bonds.begin() + types.last, coeff);
}

/// There are no charges, so the weights of coul have nothing to act on.
void set_special(Session& session, const Args& args) {
  std::array<bool, 3>& special = changed(session).special = {};
  for (const Argument& option : args.all) {
    if (option.name == "charmm") special = {};
    if (option.name == "fene") special = {false, true, true};
    if (option.name == "dreiding") special = {false, false, true};
    for (std::size_t k = 0; k < 3 && option.name.starts_with("lj"); ++k) {
      if (option.real(k) != 0 && option.real(k) != 1)
        fail("the weight {} is not supported; it must be 0 or 1", option.text(k));
      special[k] = option.real(k) == 1;
    }
  }
}

void modify_neighbors(Session& session, const Args& args) {
  for (const Argument& option : args.all) {
    if (option.name != "exclude") {
      if (option.name != "neigh_modify") note_tuning(session, "neigh_modify");
    } else if (option.is("none")) {
      changed(session).exclusions.clear();
    } else {
      changed(session).exclusions.push_back({option.text(0), option.text(1), option.text(2)});
    }
  }
}

void tune(Session& session, const Args& args) { note_tuning(session, args.all[0].name); }

PairParameters mixed(const PairParameters& a, const PairParameters& b,
                     const ForceField::Pair& pair) {
  using enum Mixing;
  return mix(a, b,
             pair.mixing == "geometric"    ? kGeometric
             : pair.mixing == "sixthpower" ? kSixthPower
                                           : kLorentzBerthelot);
}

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

void ForceField::set(const Coeff& coeff) {
  const auto at = std::ranges::lower_bound(pair.coeffs, coeff.types, {}, &Coeff::types);
  *(at != pair.coeffs.end() && at->types == coeff.types ? at : pair.coeffs.insert(at, coeff)) =
      coeff;
}

std::optional<PairModel> pair_model(const Session& session) {
  const ForceField::Pair& pair = session.force_field.pair;
  if (pair.style == "none") return {};
  const std::size_t types = session.types();
  std::vector<std::optional<PairParameters>> given(types * types);
  for (const auto& [ij, values] : pair.coeffs)
    given[ij[0] * types + ij[1]] = given[ij[1] * types + ij[0]] = values;
  PairModel model{pair.style == "soft" ? "soft" : "lj", Truncation::kCut, false, types};
  if (pair.style == "lj/smooth/linear") model.truncation = Truncation::kForceShift;
  if (pair.style == "lj/cut") {
    if (pair.shift && pair.tail) fail("pair_modify cannot have both shift and tail");
    if (pair.shift) model.truncation = Truncation::kShift;
    model.tail = pair.tail;
  }
  for (std::size_t i = 0; i < types; ++i) {
    for (std::size_t j = 0; j < types; ++j) {
      const auto &a = given[i * types + i], &b = given[j * types + j];
      if (!a || !b) fail("there is no pair_coeff {0} {0}", (a ? j : i) + 1);
      PairParameters values = given[i * types + j].value_or(mixed(*a, *b, pair));
      if (pair.style == "soft") values.sigma = values.cutoff;
      if (values.sigma == 0) values.epsilon = 0;
      model.pairs.push_back(values);
    }
  }
  return model;
}

void apply_exclusions(const Session& session, PairModel& model) {
  for (const auto& [kind, first, second] : session.force_field.exclusions) {
    if (model.tail) fail("neigh_modify exclude is not supported together with pair_modify tail");
    const std::vector<int> a = types_in(session, kind, first), b = types_in(session, kind, second);
    for (std::size_t i = 0; i < model.types; ++i) {
      for (std::size_t j = 0; j < model.types; ++j) {
        if ((a[i] == 1 && b[j] == 1) || (a[j] == 1 && b[i] == 1))
          model.pairs[i * model.types + j].epsilon = 0;
      }
    }
  }
}

PairModel listed_types(const Session& session) {
  const std::size_t types = session.types();
  PairModel model{.types = types, .pairs = std::vector<PairParameters>(types * types, {1})};
  apply_exclusions(session, model);
  return model;
}

ExclusionRule special_bonds_rule(const Session& session) {
  const std::array<bool, 3>& interacts = session.force_field.special;
  return {.links_apart = {!interacts[0], !interacts[1], !interacts[2]}};
}

std::vector<BondCoeff> bond_coeffs(const Session& session) {
  std::vector<BondCoeff> coeffs = session.force_field.bonds;
  coeffs.resize(session.world.topology().bond_types);
  const std::string& style = session.force_field.bond_style;
  if (style == "none" || style == "zero") return coeffs;
  for (std::size_t type = 0; type < coeffs.size(); ++type) {
    if (coeffs[type].style.empty()) fail("there is no bond_coeff {}", type + 1);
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
      {"pair_style STYLE=lj/cut,lj/smooth/linear,soft CUTOFF", set_pair_style},
      {"pair_style none", set_pair_style},
      {"pair_coeff I J COEFFICIENT...", set_pair_coeff},
      {"pair_modify | shift? tail? mix=geometric,arithmetic,sixthpower table:1 tabinner:1 "
       "table/disp:1 tabinner/disp:1 nofdotr neigh/trim? compute=yes",
       modify_pair},
      {"bond_style STYLE=harmonic,fene,zero,none", set_bond_style},
      {"bond_coeff TYPES COEFFICIENT...", set_bond_coeff},
      {"special_bonds | fene charmm dreiding lj:3 lj/coul:3 coul:3 angle=no dihedral=no",
       set_special},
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
