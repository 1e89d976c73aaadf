// A stage's deform and shear tables.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

#include "deck/controls.hpp"
#include "deck/tables.hpp"
#include "loup/error.hpp"

namespace loup::deck {
namespace {

/// The key that says which kind of path a table has.
std::string kind_of_path(const Section& table, bool is_tilt, std::vector<std::string> allowed) {
  std::vector<std::string> kinds{"rate", "strain", "final", "amplitude"};
  if (!is_tilt) kinds.insert(kinds.end(), {"true_rate", "keep_volume"});
  allowed.insert(allowed.end(), kinds.begin(), kinds.end());
  allowed.emplace_back("period");
  table.allow(allowed);

  std::string found;
  for (const std::string& kind : kinds) {
    if (!table.has(kind)) continue;
    if (!found.empty())
      table.fail(kind, fmt::format("cannot be combined with {}; give one of them", found));
    found = kind;
  }
  if (found.empty())
    table.fail("rate", fmt::format("is missing; give one of {}", fmt::join(kinds, ", ")));
  if (table.has("period") && found != "amplitude") table.fail("period", "goes with amplitude");
  return found;
}

/// A number is reached evenly over the stage.
StrainPath read_strain(Section& table, StageEnds& ends) {
  const Control strain = require_control(table, "strain", "0.1", kAnyNumber);
  ends.check(strain);
  if (!strain.is_constant()) return {[strain](const Tick& tick) { return strain.at(tick); }};
  ends.note_progress();
  return {.strain = [total = strain.at({})](const Tick& tick) { return total * tick.progress; },
          .is_steady = true};
}

StrainPath read_path_in_time(Section& table, const std::string& kind, bool is_tilt, double dt) {
  const auto elapsed = [](const Tick& tick) { return tick.time - tick.start_time; };
  const auto value = table.require<double>(kind, "0.1", kAnyNumber);
  if (kind == "true_rate")
    return {[=](const Tick& tick) { return std::expm1(value * elapsed(tick)); }};
  if (kind == "rate") {
    // For a tilt the start makes no difference. Without it, cutting a stage in two changes no bit.
    return {
        .strain = [=](const Tick& tick) { return value * (is_tilt ? tick.time : elapsed(tick)); },
        .is_steady = true};
  }
  const auto period = table.require<double>("period", "10", kPositive);
  if (period < 4 * dt)
    table.fail("period", fmt::format("is a time, and must be at least 4 time steps of {:g}", dt));
  const double frequency = 2 * std::numbers::pi / period;
  return {.strain = [=](const Tick& tick) { return value * std::sin(frequency * elapsed(tick)); },
          .period = period};
}

StrainPath read_path(Section& table, bool is_tilt, const std::vector<std::string>& other_keys,
                     const Method& method, StageEnds& ends) {
  const std::string kind = kind_of_path(table, is_tilt, other_keys);
  if (kind == "keep_volume") return {.keeps_volume = table.get(kind, true)};
  if (kind == "final") {
    ends.note_progress();
    return {.final = table.require<double>(kind, "10",
                                           is_tilt ? Range{-kLength.high, kLength.high} : kLength),
            .is_steady = true};
  }
  if (kind != "strain" && method.minimizer) {
    table.fail(kind,
               "needs time to pass, and none does while minimising; give the whole strain of the "
               "stage, as in strain = 0.1");
  }
  StrainPath path = kind == "strain" ? read_strain(table, ends)
                                     : read_path_in_time(table, kind, is_tilt, method.dt);
  const double least = path.period > 0
                           ? -std::abs(*table.peek<double>(kind))
                           : std::min(path.strain(ends.first()), path.strain(ends.last()));
  if (!is_tilt && least <= -1)
    table.fail(kind, fmt::format("gives a strain of {:g}, which leaves the edge no length", least));
  return path;
}

void require_periodic(const Section& table, std::string_view key, const Box& box, int part) {
  for (const int axis : part < 3 ? std::array{part, part} : kTiltAxes[part - 3]) {
    if (axis >= box.dimension) table.fail(key, "there is no z in two dimensions");
    if (box.periodic[axis]) continue;
    table.fail(key, fmt::format("needs {} to be periodic; between walls, move the walls instead",
                                kAxisNames[axis]));
  }
}

/// Tries the first step, so that a rate in the wrong units is refused before anything is run.
void try_first_step(const Section& stage, std::string_view key, const Deformation& deformation,
                    const Box& box, const Stage& planned, const Tick& first) {
  const Tick second{first.step + 1, 0, 1 / static_cast<double>(planned.steps), false,
                    first.time + planned.method.dt};
  Deformation known = deformation;  // earlier stages may change the way to a final length
  for (StrainPath& path : known.paths) path.final.reset();
  try {
    static_cast<void>(known.growth(box, first, second));
  } catch (const RunError& error) {
    stage.fail(key, error.what());
  }
}

}  // namespace

void read_deformation(Section& table, const Box& box, StageEnds& ends, Stage& stage) {
  if (!table.has("deform") && !table.has("shear")) return;
  const std::string_view key = table.has("shear") ? "shear" : "deform";
  Method& method = stage.method;
  if (stage.steps == 0) table.fail(key, "needs a stage with at least one step");
  if (!method.minimizer && !method.uses(kVelocityVerlet) && !method.uses(kBrownian))
    table.fail(key, "needs integrator = \"velocity-verlet\" or \"brownian\", or minimize");

  Deformation deformation;
  auto& paths = deformation.paths;
  if (table.has("deform")) {
    Section deform = table.table("deform");
    deform.allow({kShapeNames.begin(), kShapeNames.end()});
    for (int part = 0; part < 6; ++part) {
      if (!deform.has(kShapeNames[part])) continue;
      require_periodic(deform, kShapeNames[part], box, part);
      Section path = deform.table(kShapeNames[part]);
      paths[part] = read_path(path, part >= 3, {}, method, ends);
    }
    if (std::ranges::none_of(paths, [](const StrainPath& p) { return p.strain || p.final; }))
      table.fail("deform", "changes no edge or tilt; give it as in { x = { rate = 0.01 } }");
  }
  if (table.has("shear")) {
    Section shear = table.table("shear");
    StrainPath path = read_path(shear, true, {"plane"}, method, ends);
    const int part = 3 + static_cast<int>(shear.choose("plane", std::span(kShapeNames).last(3)));
    require_periodic(table, "shear", box, part);
    if (paths[part]) table.fail("shear", fmt::format("deform changes {} too", kShapeNames[part]));
    paths[part] = std::move(path);
  }
  try_first_step(table, key, deformation, box, stage, ends.first());
  method.deformation = std::move(deformation);
}

}  // namespace loup::deck
