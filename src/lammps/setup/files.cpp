// Data files out, and dumps in.

#include <algorithm>
#include <numeric>

#include "io/readers/formats.hpp"
#include "io/readers/line_reader.hpp"
#include "io/writers/formats.hpp"
#include "lammps/session.hpp"
#include "lammps/setup/read_data.hpp"

namespace loup::lammps {
namespace {

void write_data(Session& session, const Args& args) {
  session.world.fit_box();
  const System& atoms = session.world.weighed();
  const ForceField& field = session.force_field;
  const bool has_coeffs = !args["nocoeff"];
  TrajectoryHeader header{.topology = atoms.topology,
                          .units = std::string(session.units.name),
                          .has_velocity = true,
                          .double_precision = true};
  const DataLayout layout{.atom_style = session.atom_style,
                          .keeps_box = true,
                          .cross_terms = args["pair"].is("ij"),
                          .bond_coeffs = has_coeffs && field.bond_style != "none"};
  if (layout.bond_coeffs) header.bond_coeffs = bond_coeffs(session);
  header.excluded_links =
      static_cast<int>(std::ranges::find(field.special, true) - field.special.begin());
  if (has_coeffs && field.pair.style.starts_with("lj/")) {
    const PairModel model = pair_model(session).value_or(PairModel());
    header.truncation = kTruncationNames[static_cast<int>(model.truncation)];
    for (int i = 0; i < session.types(); ++i) {
      for (int j = i; j < session.types(); ++j)
        header.pairs.push_back(
            {{i, j}, model.of(i, j).epsilon, model.of(i, j).sigma, model.of(i, j).cutoff});
    }
    if (!layout.cross_terms && std::ssize(field.pair.coeffs) > session.types()) {
      session.shell.log.warn(session.shell.place() +
                             ": the coefficients of unlike types are written only with pair ij");
    }
  }
  if (!ranks::is_first()) return;
  write_lammps_data(with_step(args["FILE"].text(), session.clock.step), header,
                    {session.clock.step, session.clock.time(), atoms.box, atoms.position,
                     atoms.image, atoms.velocity},
                    layout);
}

std::int64_t frame_of_step(const std::string& path, std::int64_t step) {
  readers::LineReader lines(path);
  for (std::int64_t frame = 0; lines.next_line();) {
    if (!lines.line().starts_with("ITEM: TIMESTEP") || !lines.next_words()) continue;
    if (lines.integer(0, "the step") == step) return frame;
    ++frame;
  }
  fail("{} has no snapshot of step {}", path, step);
}

void copy_field(const std::string& field, const System& from, std::size_t row, System& to,
                std::size_t p) {
  const int k = field.back() - 'x';
  if (field.size() == 1) to.position[p][k] = from.position[row][k];
  if (field[0] == 'v') to.velocity[p][k] = from.velocity[row][k];
  if (field[0] == 'i') to.image[p][k] = from.image[row][k];
}

void read_dump(Session& session, const Args& args) {
  const std::string& path = args["FILE"].text();
  const std::int64_t step = args["STEP"].integer(0, kNever / 2);
  const System dump = readers::read_lammps_dump({path, frame_of_step(path, step)}).system;
  const Words& fields = args["FIELD"].words;
  for (const std::string& field : fields) {
    if (std::ranges::count(split("x y z vx vy vz ix iy iz"), field) == 0)
      fail("the field or keyword {} is not supported", field);
    if ((field[0] == 'v' && dump.velocity.empty()) || (field[0] == 'i' && dump.image.empty()))
      fail("{} has no {}", path, field);
  }
  System& atoms = session.world.edit();
  std::vector<bool> is_in_dump(atoms.size());
  for (std::size_t p = 0; p < atoms.size(); ++p) {
    const auto found = std::ranges::lower_bound(dump.topology.id, atoms.topology.id[p]);
    is_in_dump[p] = found != dump.topology.id.end() && *found == atoms.topology.id[p];
    if (!is_in_dump[p]) continue;
    for (const std::string& field : fields) {
      if (field.size() == 1 && args["wrapped"].is("no")) atoms.image[p][field[0] - 'x'] = 0;
      copy_field(field, dump, found - dump.topology.id.begin(), atoms, p);
    }
  }
  if (args["trim"].is("yes"))
    session.remove_atoms({atoms.size(), [&](std::size_t p) { return !is_in_dump[p]; }});
  if (!args["box"].is("no")) {
    Box box = atoms.box;
    for (int k = 0; k < box.dimension; ++k)
      box.origin[k] = dump.box.origin[k], box.edges[k] = dump.box.edges[k];
    session.world.set_box(box, "Changed to an");
  }
  session.world.complete();
  session.world.fit_box();
  session.shell.log.say(fmt::format("  {} atoms in snapshot\n  {} atoms replaced", dump.size(),
                                    std::count(is_in_dump.begin(), is_in_dump.end(), true)));
  if (!args["timestep"].is("no")) reset_step(session, step);
}

}  // namespace

Commands file_commands() {
  return {
      read_data_command(),
      {"write_data FILE | pair=ii,ij nocoeff nofix", write_data},
      {"read_dump FILE STEP FIELD... | box? timestep? trim? scaled? wrapped? replace=yes purge=no "
       "add=no format=native",
       read_dump},
  };
}

}  // namespace loup::lammps
