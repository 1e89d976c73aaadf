#include "lammps/setup/read_data.hpp"

#include <algorithm>

#include "io/readers/formats.hpp"
#include "lammps/session.hpp"

namespace loup::lammps {
namespace {

/// What is added to the numbers of a file's types.
struct TypeOffsets {
  std::int32_t atom = 0;
  std::int64_t bond = 0;
};

void take_coeffs(Session& session, const StartFile& file, const TypeOffsets& offsets) {
  ForceField& field = session.force_field;
  if (!file.pairs.empty() && !field.pair.style.starts_with("lj/"))
    fail("the file has pair coefficients; put a Lennard-Jones pair_style first, or add nocoeff");
  for (const PairCoeff& pair : file.pairs) {
    field.set({{pair.types[0] + offsets.atom, pair.types[1] + offsets.atom},
               {*pair.epsilon, *pair.sigma, pair.cutoff.value_or(field.pair.cutoff)}});
  }
  for (const BondCoeff& bond : file.bond_coeffs) {
    if (!bond.style.empty() && bond.style != field.bond_style)
      fail("the file has {0} bonds; put bond_style {0} first, or add nocoeff", bond.style);
  }
  if (file.bond_coeffs.empty()) return;
  field.bonds.resize(session.world.topology().bond_types);
  std::ranges::copy(file.bond_coeffs, field.bonds.begin() + offsets.bond);
}

void start_from(Session& session, const Args& args, System system) {
  Topology& topology = system.topology;
  if (const Argument& extra = args["extra/atom/types"])
    topology.types.resize(topology.types.size() +
                          extra.integer(0, kMaxTypes - std::ssize(topology.types)));
  if (const Argument& extra = args["extra/bond/types"])
    topology.bond_types += extra.integer(0, kMaxTypes);
  session.world.create(std::move(system));
}

/// Ids and molecules go on from the highest so far.
void append_topology(Topology& all, const Topology& more, const TypeOffsets& offsets) {
  if (more.types.size() + offsets.atom > all.types.size() ||
      (more.bond_types > 0 && more.bond_types + offsets.bond > all.bond_types))
    fail(
        "the file has more types than the box; add extra/atom/types or extra/bond/types to the "
        "first read_data");
  for (std::size_t t = 0; t < more.types.size(); ++t) {
    if (more.types[t].mass) all.types[t + offsets.atom].mass = more.types[t].mass;
  }
  const auto before = static_cast<std::int64_t>(all.size());
  const std::int64_t last_id = before > 0 ? all.id.back() : 0;
  const std::int64_t last_molecule = all.molecule.empty() ? 0 : std::ranges::max(all.molecule);
  const auto raised = [](std::int64_t number, std::int64_t by) {
    if (number > kNever - by) fail("there are no ids left above {}", by);
    return number + by;
  };
  const bool has_molecules = !all.molecule.empty() || !more.molecule.empty();
  if (has_molecules) all.molecule.resize(before);
  for (std::size_t p = 0; p < more.size(); ++p) {
    all.id.push_back(raised(more.id[p], last_id));
    all.type.push_back(more.type[p] + offsets.atom);
    if (has_molecules)
      all.molecule.push_back(raised(more.molecule.empty() ? 0 : more.molecule[p], last_molecule));
  }
  for (const Bond& bond : more.bonds)
    all.bonds.push_back({{bond.ends[0] + before, bond.ends[1] + before}, bond.type + offsets.bond});
}

/// The box grows until it holds that of the file too.
void append_atoms(Session& session, const System& more, const Vec3& shift,
                  const TypeOffsets& offsets) {
  System& atoms = session.world.edit();
  const auto before = static_cast<std::int64_t>(atoms.size());
  append_topology(atoms.topology, more.topology, offsets);
  for (const Vec3& position : more.position) atoms.position.push_back(position + shift);
  atoms.velocity.insert(atoms.velocity.end(), more.velocity.begin(), more.velocity.end());
  atoms.image.insert(atoms.image.end(), more.image.begin(), more.image.end());
  Box box = atoms.box;
  for (int k = 0; k < 3; ++k) {
    const double high = std::max(upper_corner(box)[k], upper_corner(more.box)[k] + shift[k]);
    box.origin[k] = std::min(box.origin[k], more.box.origin[k] + shift[k]);
    box.edges[k] = high - box.origin[k];
  }
  session.world.set_box(box, "Changed to an");
  session.regroup([&](std::int64_t p) { return p < before ? p : -1; });
}

void read_data(Session& session, const Args& args) {
  if (args["add"]) {
    session.world.require_box();
  } else {
    session.world.require_no_box();
    if (args["shift"] || args["offset"]) fail("shift and offset need add append");
  }
  Log& log = session.shell.log;
  log.say("Reading data file ...");
  const ForceField& field = session.force_field;
  // Coefficients that are not wanted need not be of the script's style.
  const std::string bond_style = args["nocoeff"] ? "none" : field.bond_style;
  StartFile file = readers::read_lammps_data(
      {.path = args["FILE"].text(), .styles = {session.atom_style, field.pair.style, bond_style}});
  for (const std::string& warning : file.warnings) log.warn(warning);
  if (!file.system.topology.molecule.empty() && !session.has_molecules())
    fail("the file has molecules, so atom_style atomic does not fit it");
  if (Box& box = file.system.box; box.edges[2] == 0) box.origin[2] = -0.5, box.edges[2] = 1;

  TypeOffsets offsets;
  if (const Argument& offset = args["offset"])
    offsets = {static_cast<std::int32_t>(offset.integer(0, kMaxTypes)),
               offset.integer(0, kNever, 1)};
  const std::size_t count = file.system.size();
  if (args["add"]) {
    append_atoms(session, file.system, args["shift"] ? args["shift"].vector() : Vec3(), offsets);
  } else {
    start_from(session, args, std::move(file.system));
  }
  if (!args["nocoeff"]) take_coeffs(session, file, offsets);
  session.world.fit_box();
  if (const Argument& name = args["group"]; name && !name.is("all")) {
    const auto old = session.groups.find(name.text());
    const std::size_t all = session.world.size();
    Group members(all, [&](std::size_t p) {
      return p >= all - count || (old != session.groups.end() && old->second.contains(p));
    });
    session.groups[name.text()] = std::move(members);
  }
  log.say(fmt::format("  {} atoms", count));
}

}  // namespace

Command read_data_command() {
  return {fmt::format("read_data FILE | add=append offset:5 shift:3 nocoeff group:1 "
                      "extra/atom/types:1 extra/bond/types:1 extra/angle/types:1 "
                      "extra/dihedral/types:1 extra/improper/types:1 {}",
                      kRoomKeywords),
          read_data};
}

}  // namespace loup::lammps
