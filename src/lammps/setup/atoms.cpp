// The commands that make, delete, move and change atoms.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "core/machine.hpp"
#include "core/random.hpp"
#include "lammps/session.hpp"
#include "lammps/setup/values.hpp"
#include "system/edit.hpp"
#include "system/fill.hpp"

namespace loup::lammps {
namespace {

std::int32_t type_of(const Session& session, const Argument& argument, std::size_t k = 0) {
  session.world.require_box();
  return static_cast<std::int32_t>(argument.integer(1, session.types(), k) - 1);
}

/// Where a new atom may be. A site on a periodic face belongs to the lower one, however it rounds.
Region room(Session& session, const Argument& region, double slack) {
  const Box& box = session.world.now().box;
  Vec3 low = box.origin, high = upper_corner(box);
  for (int k = 0; k < box.dimension; ++k) {
    if (box.periodic[k]) low[k] -= slack * box.edges[k];
    high[k] = box.periodic[k] && slack > 0 ? high[k] - 2 * slack * box.edges[k]
                                           : std::nextafter(high[k], low[k]);
  }
  if (box.dimension == 2) low[2] = high[2] = 0;
  const Region inside = block_region(low, high);
  return !region || region.is("NULL") ? inside
                                      : intersection_of({inside, session.region(region.text())});
}

void add_atoms(Session& session, const std::vector<Vec3>& places, std::vector<std::int32_t> types) {
  System& atoms = session.world.edit();
  const auto before = static_cast<std::int64_t>(atoms.size());
  require_memory(kRunBytesPerParticle * static_cast<double>(before + places.size()),
                 fmt::format("{} atoms", before + places.size()));
  add_particles(atoms, places, types.empty() ? 0 : types[0]);
  if (types.size() == places.size())
    std::ranges::copy(types, atoms.topology.type.edit().begin() + before);
  session.world.complete();
  session.regroup([&](std::int64_t p) { return p < before ? p : -1; });
  session.shell.log.say(fmt::format("Created {} atoms", places.size()));
}

void create_on_lattice(Session& session, const Args& args) {
  std::vector<std::int32_t> basis_types(session.lattice.basis.size(),
                                        type_of(session, args["TYPE"]));
  for (const Argument& option : args.all) {
    if (option.name == "basis")
      basis_types[option.integer(1, std::ssize(basis_types)) - 1] = type_of(session, option, 1);
  }
  std::vector<Vec3> places;
  std::vector<std::int32_t> types;
  session.lattice.for_each_site(room(session, args["REGION"], 1e-6), session.world.dimension(),
                                [&](const Vec3& site, std::size_t b) {
                                  places.push_back(site);
                                  types.push_back(basis_types[b]);
                                });
  add_atoms(session, places, types);
}

void create_single(Session& session, const Args& args) {
  Vec3 place = scaled(args["POSITION"].vector(), session.scale(args));
  Image image{};
  if ((args["remap"].is("yes") && !session.world.now().box.wrap(place, image)) ||
      !room(session, {}, 0).contains(place)) {
    session.shell.log.warn(session.shell.place() +
                           ": the place is outside the box, so no atom is made");
    return;
  }
  add_atoms(session, {place}, {type_of(session, args["TYPE"])});
}

void create_at_random(Session& session, const Args& args) {
  const std::int64_t count = args["N"].integer(0);
  require_memory(kRunBytesPerParticle * static_cast<double>(count), fmt::format("{} atoms", count));
  const double distance = args["overlap"] ? args["overlap"].positive() * session.scale(args)[0] : 0;
  const std::vector<Vec3> places =
      random_places(session.world.now(), room(session, args["REGION"], 0), count, distance,
                    args["SEED"].integer(1));
  if (std::ssize(places) < count) {
    session.shell.log.warn(fmt::format("{}: there is room for only {} of {} atoms",
                                       session.shell.place(), places.size(), count));
  }
  add_atoms(session, places, {type_of(session, args["TYPE"])});
}

void delete_atoms(Session& session, const Args& args, Group doomed) {
  System& atoms = session.world.edit();
  const std::size_t before = atoms.size();
  const std::vector<std::int64_t>& molecule = atoms.topology.molecule;
  if (args["mol"].is("yes") && !molecule.empty()) {
    std::set<std::int64_t> hit;
    for (std::size_t p = 0; p < before; ++p) {
      if (doomed.contains(p) && molecule[p] != 0) hit.insert(molecule[p]);
    }
    doomed = Group(before,
                   [&](std::size_t p) { return doomed.contains(p) || hit.contains(molecule[p]); });
  }
  session.remove_atoms(doomed);
  if (!args["compress"].is("no") && !session.has_molecules()) {
    for (const auto& [id, compute] : session.computes) {
      if (compute->follows_ids) fail("compute {} follows atoms by id; add compress no", id);
    }
    atoms.topology.id = Column<std::int64_t>::in_steps(atoms.size(), 1, 1);
  }
  session.shell.log.say(
      fmt::format("Deleted {} atoms, new total = {}", before - atoms.size(), atoms.size()));
}

void delete_group(Session& session, const Args& args) {
  delete_atoms(session, args, session.group(args["GROUP"].text()));
}
void delete_region(Session& session, const Args& args) {
  delete_atoms(session, args, session.inside("all", args["REGION"].text()));
}

/// LAMMPS looks in its neighbor lists, so a pair that they leave out does not overlap.
void delete_overlaps(Session& session, const Args& args) {
  const System& atoms = session.world.now();
  const PairModel listed = listed_types(session);
  const BondGraph graph(atoms.topology);
  const ExclusionRule rule = special_bonds_rule(session);
  std::vector<std::int64_t> hidden;
  const auto sees = [&](std::size_t p, std::size_t q) {
    graph.find_excluded(static_cast<std::int64_t>(p), rule, hidden);
    return std::ranges::count(hidden, static_cast<std::int64_t>(q)) == 0 &&
           listed.of(atoms.topology.type[p], atoms.topology.type[q]).epsilon != 0;
  };
  delete_atoms(session, args,
               overlapping(atoms, session.group(args["GROUP"].text()),
                           session.group(args["OTHERS"].text()), args["CUTOFF"].positive(), sees));
}

void delete_fraction(Session& session, const Args& args) {
  const Group inside = session.inside("all", args["REGION"].text());
  const Random random(args["SEED"].integer(1), Purpose::kScript);
  const double fraction = args["FRACTION"].not_negative();
  const auto& ids = session.world.topology().id;
  delete_atoms(session, args, {ids.size(), [&](std::size_t p) {
                                 return inside.contains(p) &&
                                        random.uniform(ids[p], -1)[0] < fraction;
                               }});
}

/// Moves each atom of the group by `shift(place, unwrapped position)`.
void displace(Session& session, const Args& args,
              const std::function<Vec3(std::size_t, const Vec3&)>& shift) {
  const Group& group = session.group(args["GROUP"].text());
  System& atoms = session.world.edit();
  for (std::size_t p = 0; p < atoms.size(); ++p) {
    if (group.contains(p))
      atoms.position[p] += shift(p, atoms.box.unwrapped(atoms.position[p], atoms.image[p]));
  }
  session.world.complete();
  session.world.fit_box();
}

void move(Session& session, const Args& args) {
  std::array<Value, 3> by;
  for (std::size_t k = 0; k < 3; ++k) by[k] = value_of(session, args["SHIFT"], k);
  displace(session, args, [&](std::size_t p, const Vec3&) {
    return scaled({by[0].at(p), by[1].at(p), by[2].at(p)}, session.scale(args));
  });
}

void move_on_ramp(Session& session, const Args& args) {
  const int axis = args["AXIS"].axis();
  const Value by = ramp_in_space(session, args, axis);
  displace(session, args,
           [&](std::size_t p, const Vec3&) { return by.at(p) * LatticeSetting::kIdentity[axis]; });
}

void move_at_random(Session& session, const Args& args) {
  const Random random(args["SEED"].integer(1), Purpose::kScript);
  Vec3 reach = scaled(args["SHIFT"].vector(), session.scale(args));
  if (session.world.dimension() == 2) reach[2] = 0;
  displace(session, args, [&](std::size_t p, const Vec3&) {
    return scaled(2 * random.uniform(session.world.topology().id[p], -2) - Vec3(1, 1, 1), reach);
  });
}

void rotate(Session& session, const Args& args) {
  if (norm(args["AXIS"].vector()) == 0) fail("the axis has no direction");
  const Vec3 axis = args["AXIS"].vector() * (1 / norm(args["AXIS"].vector()));
  const Vec3 centre = scaled(args["CENTRE"].vector(), session.scale(args));
  const double angle = args["DEGREES"].real() * std::numbers::pi / 180;
  displace(session, args, [&](std::size_t, const Vec3& position) {
    const Vec3 tangent = cross(axis, position - centre);
    return std::sin(angle) * tangent + (1 - std::cos(angle)) * cross(axis, tangent);
  });
}

void set_mass(Session& session, const Args& args) {
  System& atoms = session.world.edit();
  const Range types = to_range(args["TYPES"].text(), "the type", session.types());
  for (std::int64_t type = types.first; type <= types.last; ++type)
    atoms.topology.types[type - 1].mass = args["MASS"].positive();
}

std::vector<std::size_t> selection(Session& session, const Args& args) {
  const Argument& style = args["STYLE"];
  const std::string& name = args["WHICH"].text();
  Group group;
  if (style.is("group") || style.is("region")) {
    group = style.is("group") ? session.group(name) : session.inside("all", name);
  } else {
    const Range range =
        style.is("mol") && name == "0"
            ? Range{0, 0}
            : to_range(name, style.text(), style.is("type") ? session.types() : kNever);
    const Value number = find_attribute(style.is("atom") ? "id" : style.text())(session);
    group = Group(session.world.size(), [&](std::size_t p) {
      return whole(number.at(p)) >= range.first && whole(number.at(p)) <= range.last;
    });
  }
  std::vector<std::size_t> places;
  for (std::size_t p = 0; p < session.world.size(); ++p) {
    if (group.contains(p)) places.push_back(p);
  }
  return places;
}

/// type/fraction, type/ratio or type/subset. Returns how many atoms it changed.
std::size_t set_some_types(Session& session, const Argument& option,
                           const std::vector<std::size_t>& places) {
  Topology& topology = session.world.edit().topology;
  const Random random(option.integer(1, kNever, 2), Purpose::kScript);
  std::vector<std::pair<double, std::size_t>> lots;
  lots.reserve(places.size());
  for (const std::size_t p : places) lots.emplace_back(random.uniform(topology.id[p], -3)[0], p);
  std::ranges::sort(lots);
  const double share = option.not_negative(1);
  if (share > (option.name == "type/subset" ? static_cast<double>(lots.size()) : 1))
    fail("{} asks for more atoms than there are", option.name);
  if (option.name == "type/fraction") {
    std::erase_if(lots, [&](const auto& lot) { return lot.first >= share; });
  } else {
    lots.resize(
        whole(option.name == "type/ratio" ? share * static_cast<double>(lots.size()) : share));
  }
  const std::int32_t type = type_of(session, option);
  for (const auto& [lot, p] : lots) topology.type.edit()[p] = type;
  return lots.size();
}

void set_values(Session& session, const Argument& option, const std::vector<std::size_t>& places) {
  const std::string& name = option.name;
  if (name == "mol" && !session.has_molecules()) fail("this atom_style has no molecules");
  if (name == "charge" && session.atom_style != "full") fail("this atom_style has no charges");
  for (std::size_t k = 0; k < option.words.size(); ++k) {
    if (name == "image" && option.text(k) == "NULL") continue;
    const Value value = value_of(session, option, k);
    System& atoms = session.world.edit();
    if (name == "mol") atoms.topology.molecule.resize(atoms.size());
    for (const std::size_t p : places) {
      const double number = value.at(p);
      if (name == "type" && !(number >= 1 && number <= session.types()))
        fail("there is no type {}", number);
      if (name == "charge" && number != 0) fail("a charge other than 0 is not supported");
      if (name == "type") atoms.topology.type.edit()[p] = static_cast<std::int32_t>(number) - 1;
      if (name == "mol") atoms.topology.molecule[p] = whole(number);
      if (name == "image") atoms.image[p][k] = static_cast<std::int32_t>(whole(number));
      if (name.size() <= 2)
        (name[0] == 'v' ? atoms.velocity : atoms.position)[p][name.back() - 'x'] = number;
    }
  }
}

void set(Session& session, const Args& args) {
  const std::vector<std::size_t> places = selection(session, args);
  session.shell.log.say("Setting atom values ...");
  for (std::size_t k = 3; k < args.all.size(); ++k) {
    const Argument& option = args.all[k];
    std::size_t count = places.size();
    if (option.name.starts_with("type/")) {
      count = set_some_types(session, option, places);
    } else {
      set_values(session, option, places);
    }
    session.shell.log.say(fmt::format("  {} settings made for {}", count, option.name));
  }
  session.world.complete();
}

}  // namespace

Commands atom_commands() {
  const std::string units = " units=lattice,box";
  const std::string deleting = " | compress? bond? mol?";
  return {
      {"create_atoms TYPE box | basis:2" + units, create_on_lattice},
      {"create_atoms TYPE region REGION | basis:2" + units, create_on_lattice},
      {"create_atoms TYPE single POSITION:3 | remap?" + units, create_single},
      {"create_atoms TYPE random N SEED REGION | overlap:1 maxtry:1" + units, create_at_random},
      {"delete_atoms group GROUP" + deleting, delete_group},
      {"delete_atoms region REGION" + deleting, delete_region},
      {"delete_atoms overlap CUTOFF GROUP OTHERS" + deleting, delete_overlaps},
      {"delete_atoms porosity REGION FRACTION SEED" + deleting, delete_fraction},
      {"displace_atoms GROUP move SHIFT:3 |" + units, move},
      {"displace_atoms GROUP ramp AXIS ENDS:2 ALONG BOUNDS:2 |" + units, move_on_ramp},
      {"displace_atoms GROUP random SHIFT:3 SEED |" + units, move_at_random},
      {"displace_atoms GROUP rotate CENTRE:3 AXIS:3 DEGREES |" + units, rotate},
      {"mass TYPES MASS", set_mass},
      {"set STYLE=atom,type,mol,group,region WHICH | type:1 type/fraction:3 type/ratio:3 "
       "type/subset:3 mol:1 charge:1 x:1 y:1 z:1 vx:1 vy:1 vz:1 image:3",
       set},
  };
}

}  // namespace loup::lammps
