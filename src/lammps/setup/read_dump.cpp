#include "lammps/setup/read_dump.hpp"

#include <algorithm>

#include "io/readers/dump_frame.hpp"
#include "lammps/session.hpp"
#include "lammps/setup/images.hpp"
#include "lammps/setup/merge.hpp"

namespace loup::lammps {
namespace {

/// One of x, vx and ix for some axis, and where the dump has it.
struct DumpField {
  char kind;  // x, v or i
  int axis;
  std::size_t column;
  bool is_scaled = false;
  bool is_unwrapped = false;
};

/// The columns of an ITEM: ATOMS line, under the names that the label keyword gives them.
class DumpColumns {
 public:
  DumpColumns(const readers::LineReader& lines, const Args& args)
      : args_(args), names_(lines.words().begin() + 2, lines.words().end()) {}

  [[nodiscard]] std::size_t size() const { return names_.size(); }

  [[nodiscard]] std::size_t column_of(const std::string& field) const {
    const std::string name = label_of(field).value_or(field);
    const auto found = std::ranges::find(names_, name);
    if (found == names_.end()) fail("{} has no column {}", args_["FILE"].text(), name);
    return found - names_.begin();
  }

  [[nodiscard]] DumpField field(const std::string& name) const {
    if (!readers::is_among(name, "x y z vx vy vz ix iy iz"))
      fail("the field or keyword {} is not supported", name);
    const int axis = name.back() - 'x';
    if (name.size() == 2) return {name[0], axis, column_of(name)};
    // The keywords scaled and wrapped describe only a column that has no standard name.
    if (label_of(name))
      return {'x', axis, column_of(name), args_["scaled"].is("yes"), args_["wrapped"].is("no")};
    const auto other =
        std::ranges::find_first_of(names_, Words{name + "s", name + "u", name + "su"});
    if (other == names_.end() || std::ranges::count(names_, name) > 0)
      return {'x', axis, column_of(name)};
    return {'x', axis, column_of(*other), (*other)[1] == 's', other->back() == 'u'};
  }

 private:
  [[nodiscard]] std::optional<std::string> label_of(const std::string& field) const {
    for (const Argument& option : args_.all) {
      if (option.name == "label" && option.is(field)) return option.text(1);
    }
    return {};
  }

  const Args& args_;
  Words names_;
};

void take_field(const readers::LineReader& lines, const DumpField& field, System& atoms) {
  const int k = field.axis;
  if (field.kind == 'i') {
    const std::int64_t flag = lines.integer(field.column, "an image flag");
    if (!std::in_range<std::int32_t>(flag)) lines.fail("the image flag {} is too large", flag);
    atoms.image.back()[k] = static_cast<std::int32_t>(flag);
  } else if (field.kind == 'v') {
    atoms.velocity.back()[k] = lines.real(field.column, "a velocity");
  } else {
    const double x = lines.real(field.column, "a coordinate");
    atoms.position.back()[k] = field.is_scaled ? atoms.box.origin[k] + x * atoms.box.edges[k] : x;
  }
}

/// The atoms come in the order of the file, and all that is not one of the fields is 0.
struct Snapshot {
  System atoms;
  std::vector<DumpField> fields;
};

Snapshot read_snapshot(Session& session, const Args& args, std::int64_t step, bool needs_types) {
  readers::LineReader lines(session.shell.input(args["FILE"].text()));
  const readers::DumpFrame frame = readers::open_dump_frame(lines, step);
  const DumpColumns columns(lines, args);
  const std::string layout = lines.phrase(2);
  const std::size_t id = columns.column_of("id"),
                    type = needs_types ? columns.column_of("type") : 0;
  Snapshot snapshot{.atoms = {.box = frame.box}};
  for (const std::string& name : args["FIELD"].words)
    snapshot.fields.push_back(columns.field(name));
  System& atoms = snapshot.atoms;
  for (std::int64_t row = 0; row < frame.count; ++row) {
    if (!lines.next_words()) lines.fail("the file ends after {} of {} atoms", row, frame.count);
    lines.expect_words(columns.size(), layout);
    atoms.topology.id.push_back(lines.integer(id, "the id"));
    if (atoms.topology.id.back() < 1)
      lines.fail("the id is {}; it must be at least 1", atoms.topology.id.back());
    const std::int64_t number = needs_types ? lines.integer(type, "the type") : 1;
    if (number < 1 || number > session.types()) lines.fail("the box has no type {}", number);
    atoms.topology.type.push_back(static_cast<std::int32_t>(number - 1));
    atoms.position.emplace_back();
    atoms.velocity.emplace_back();
    atoms.image.emplace_back();
    for (const DumpField& field : snapshot.fields) take_field(lines, field, atoms);
  }
  if (lines.next_words() && lines.words()[0] != "ITEM:")
    lines.fail("the snapshot has more than its {} atoms; correct NUMBER OF ATOMS", frame.count);
  return snapshot;
}

/// Unwrapped coordinates hold the crossings of the box already, so image flags must not add to
/// them.
void copy_fields(const Snapshot& snapshot, std::size_t row, System& to, std::size_t p) {
  const System& from = snapshot.atoms;
  for (const DumpField& field : snapshot.fields) {
    const int k = field.axis;
    if (field.kind == 'x') to.position[p][k] = from.position[row][k];
    if (field.kind == 'v') to.velocity[p][k] = from.velocity[row][k];
    if (field.kind == 'i') to.image[p][k] = from.image[row][k];
  }
  if (std::ranges::any_of(snapshot.fields, &DumpField::is_unwrapped)) to.image[p] = {};
}

/// The atoms of these rows, with the ids of the file or with ones that follow `last_id`.
System new_atoms(const Snapshot& snapshot, const std::vector<std::size_t>& rows,
                 std::optional<std::int64_t> last_id) {
  System added{.position = std::vector<Vec3>(rows.size()),
               .velocity = std::vector<Vec3>(rows.size()),
               .image = std::vector<Image>(rows.size())};
  for (const std::size_t row : rows) {
    const std::size_t p = added.size();
    added.topology.id.push_back(last_id ? raised_id(*last_id, static_cast<std::int64_t>(p) + 1)
                                        : snapshot.atoms.topology.id[row]);
    added.topology.type.push_back(snapshot.atoms.topology.type[row]);
    copy_fields(snapshot, row, added, p);
  }
  return added;
}

void read_dump(Session& session, const Args& args) {
  System& atoms = session.world.edit();
  const bool adds = args["add"] && !args["add"].is("no"), replaces = !args["replace"].is("no");
  const std::int64_t step = args["STEP"].integer(0, kNever / 2);
  const Snapshot snapshot = read_snapshot(session, args, step, adds);
  if (args["purge"].is("yes")) {
    if (replaces || args["trim"].is("yes")) fail("purge yes needs replace no and trim no");
    session.remove_atoms(Group());
  }

  const auto& ids = atoms.topology.id;
  std::vector<bool> is_in_dump(atoms.size());
  std::vector<std::size_t> strangers;
  for (std::size_t row = 0; row < snapshot.atoms.size(); ++row) {
    const std::int64_t id = snapshot.atoms.topology.id[row];
    const std::size_t p = std::ranges::lower_bound(ids, id) - ids.begin();
    if (p == ids.size() || ids[p] != id) {
      strangers.push_back(row);
      continue;
    }
    if (is_in_dump[p]) fail("the snapshot has the id {} twice", id);
    is_in_dump[p] = true;
    if (replaces) copy_fields(snapshot, row, atoms, p);
  }
  if (args["trim"].is("yes"))
    session.remove_atoms({atoms.size(), [&](std::size_t p) { return !is_in_dump[p]; }});
  if (adds) {
    const std::int64_t last_id = ids.empty() ? 0 : ids.back();
    merge_atoms(session, new_atoms(snapshot, strangers,
                                   args["add"].is("keep") ? std::nullopt : std::optional(last_id)));
  }

  warn_of_dropped_images(session, atoms);
  if (!args["box"].is("no")) {
    Box box = atoms.box;
    for (int k = 0; k < box.dimension; ++k)
      box.origin[k] = snapshot.atoms.box.origin[k], box.edges[k] = snapshot.atoms.box.edges[k];
    session.world.set_box(box, "Changed to an");
  }
  session.world.complete();
  session.world.fit_box();
  session.shell.log.say(fmt::format("  {} atoms in snapshot\n  {} atoms replaced",
                                    snapshot.atoms.size(),
                                    replaces ? snapshot.atoms.size() - strangers.size() : 0));
  if (adds) session.shell.log.say(fmt::format("  {} atoms added", strangers.size()));
  if (!args["timestep"].is("no")) reset_step(session, step);
}

}  // namespace

Command read_dump_command() {
  return {
      "read_dump FILE STEP FIELD... | box? timestep? replace? purge? trim? add=yes,keep,no label:2 "
      "scaled? wrapped? format=native",
      read_dump};
}

}  // namespace loup::lammps
