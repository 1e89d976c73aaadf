// The functions and operators of formulas.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/random.hpp"
#include "io/readers/text.hpp"
#include "lammps/session.hpp"
#include "system/moments.hpp"

namespace loup::lammps {
namespace {

constexpr double kBig = 1e20;  // what LAMMPS gives for the extremes of nothing
constexpr double kTurn = 2 * std::numbers::pi;

double truth(bool holds) { return holds ? 1 : 0; }

const Clock& clock_of(const Session& session) {
  session.shell.note_reading();
  return session.clock;
}
double step_of(const Session& session) { return static_cast<double>(clock_of(session).step); }
bool is_in_run(const Session& session) {
  return session.shell.is_in_run || session.world.is_computing_forces;
}

/// Between runs it is counted from step 0.
double ramp_time(const Session& session) {
  const Clock& clock = clock_of(session);
  return static_cast<double>(clock.step - (is_in_run(session) ? clock.ramp_start : 0)) * clock.dt;
}

/// Between runs a ramp is at its start.
double ramp(const double* a, Session& session) {
  return a[0] + (a[1] - a[0]) * (is_in_run(session) ? clock_of(session).progress() : 0);
}

/// Halves go up, also below 0.
double rounded(const double* a, Session&) {
  return a[0] - std::floor(a[0]) >= 0.5 ? std::ceil(a[0]) : std::floor(a[0]);
}

// The functions that give the next step of a series cut their arguments to whole numbers.

template <std::size_t kCount>
std::array<double, kCount> truncated(const double* a) {
  std::array<double, kCount> numbers{};
  std::transform(a, a + kCount, numbers.begin(), [](double x) { return std::trunc(x); });
  return numbers;
}

double stagger(const double* a, Session& session) {
  const auto [period, offset] = truncated<2>(a);
  const double last = std::floor(step_of(session) / period) * period;
  return last + (step_of(session) < last + offset ? offset : period);
}

/// A series from a[0] on, with a[1] steps each time that it grows by the factor a[2]. They lie
/// a[0] apart at first, or else evenly.
double logarithmic(const double* a, bool is_even, const Session& session) {
  constexpr double kMostPerFactor = 1e6;
  const auto [start, count, factor] = truncated<3>(a);
  const double step = step_of(session);
  if (!(start >= 1 && count >= 1 && count <= kMostPerFactor && factor >= 2))
    fail("logfreq needs a start, a count up to a million, and a factor above 1");
  if (step < start) return start;
  if (!is_even) {
    double lower = start;
    while (lower * factor <= step) lower *= factor;
    const double k = std::floor(step / lower);
    return k < count ? (k + 1) * lower : lower * factor;
  }
  // Adding the gaps one by one rounds as LAMMPS does, which moves some steps by one.
  double next = start, gap = start * (factor - 1) / count;
  for (std::int64_t taken = 1; next <= step; ++taken) {
    next += gap;
    if (taken % whole(count) == 0) gap *= factor;
  }
  return std::ceil(next);
}

double stride(const double* a, Session& session) {
  const auto [first, last, gap] = truncated<3>(a);
  if (step_of(session) < first) return first;
  const double next = first + (std::floor((step_of(session) - first) / gap) + 1) * gap;
  return next > last ? static_cast<double>(kNever) : next;
}

using A = const double*;
using S = Session&;

// clang-format off
const std::vector<MathFunction> kMath{
    {"+", 2, [](A a, S) { return a[0] + a[1]; }},
    {"-", 2, [](A a, S) { return a[0] - a[1]; }},
    {"*", 2, [](A a, S) { return a[0] * a[1]; }},
    {"/", 2, [](A a, S) { return a[0] / a[1]; }},
    {"%", 2, [](A a, S) { return std::fmod(a[0], a[1]); }},
    {"^", 2, [](A a, S) { return std::pow(a[0], a[1]); }},
    {"==", 2, [](A a, S) { return truth(a[0] == a[1]); }},
    {"!=", 2, [](A a, S) { return truth(a[0] != a[1]); }},
    {"<", 2, [](A a, S) { return truth(a[0] < a[1]); }},
    {"<=", 2, [](A a, S) { return truth(a[0] <= a[1]); }},
    {">", 2, [](A a, S) { return truth(a[0] > a[1]); }},
    {">=", 2, [](A a, S) { return truth(a[0] >= a[1]); }},
    {"&&", 2, [](A a, S) { return truth(a[0] != 0 && a[1] != 0); }},
    {"||", 2, [](A a, S) { return truth(a[0] != 0 || a[1] != 0); }},
    {"|^", 2, [](A a, S) { return truth((a[0] != 0) != (a[1] != 0)); }},
    {"-x", 1, [](A a, S) { return -a[0]; }},
    {"!x", 1, [](A a, S) { return truth(a[0] == 0); }},
    {"sqrt", 1, [](A a, S) { return std::sqrt(a[0]); }},
    {"exp", 1, [](A a, S) { return std::exp(a[0]); }},
    {"ln", 1, [](A a, S) { return std::log(a[0]); }},
    {"log", 1, [](A a, S) { return std::log10(a[0]); }},
    {"abs", 1, [](A a, S) { return std::abs(a[0]); }},
    {"sin", 1, [](A a, S) { return std::sin(a[0]); }},
    {"cos", 1, [](A a, S) { return std::cos(a[0]); }},
    {"tan", 1, [](A a, S) { return std::tan(a[0]); }},
    {"asin", 1, [](A a, S) { return std::asin(a[0]); }},
    {"acos", 1, [](A a, S) { return std::acos(a[0]); }},
    {"atan", 1, [](A a, S) { return std::atan(a[0]); }},
    {"atan2", 2, [](A a, S) { return std::atan2(a[0], a[1]); }},
    {"ceil", 1, [](A a, S) { return std::ceil(a[0]); }},
    {"floor", 1, [](A a, S) { return std::floor(a[0]); }},
    {"round", 1, rounded},
    {"sign", 1, [](A a, S) { return a[0] >= 0 ? 1.0 : -1.0; }},
    {"random", 3, [](A a, S) { return a[0] + (a[1] - a[0]) * a[2]; }, MathFunction::kUniform},
    {"normal", 3, [](A a, S) { return a[0] + a[1] * a[2]; }, MathFunction::kNormal},
    {"ramp", 2, ramp},
    {"vdisplace", 2, [](A a, S s) { return a[0] + a[1] * ramp_time(s); }},
    {"swiggle", 3, [](A a, S s) { return a[0] + a[1] * std::sin(kTurn / a[2] * ramp_time(s)); }},
    {"cwiggle", 3, [](A a, S s) { return a[0] + a[1] * (1 - std::cos(kTurn / a[2] * ramp_time(s))); }},
    {"logfreq", 3, [](A a, S s) { return logarithmic(a, false, s); }},
    {"logfreq2", 3, [](A a, S s) { return logarithmic(a, true, s); }},
    {"stagger", 2, stagger},
    {"stride", 3, stride},
};
// clang-format on

using Numbers = std::vector<double>;

double sum(const Numbers& y) { return std::accumulate(y.begin(), y.end(), 0.0); }

/// Of the line that fits best, against the index.
double slope(const Numbers& y) {
  if (y.size() < 2) return kBig;
  const auto n = static_cast<double>(y.size());
  double moment = 0;
  for (std::size_t k = 0; k < y.size(); ++k)
    moment += (static_cast<double>(k) - (n - 1) / 2) * y[k];
  return 12 * moment / (n * (n * n - 1));
}

const std::map<std::string_view, double (*)(const Numbers&)> kOfVector{
    {"sum", sum},
    {"min", [](const Numbers& y) { return std::ranges::min(y); }},
    {"max", [](const Numbers& y) { return std::ranges::max(y); }},
    {"ave", [](const Numbers& y) { return sum(y) / static_cast<double>(y.size()); }},
    {"trap", [](const Numbers& y) { return sum(y) - (y[0] + y.back()) / 2; }},
    {"slope", slope},
};

Moments moments(Session& session, const Group& group) {
  return moments_of(session.world.weighed(), group, session.world.team());
}

template <class Term>
double total(Session& session, const Group& group, const Term& term) {
  double all = 0;
  for (std::size_t p = 0; p < session.world.size(); ++p) all += group.contains(p) ? term(p) : 0;
  return all;
}

double kinetic_energy(Session& session, const Group& group, int) {
  const System& atoms = session.world.weighed();
  return session.units.kinetic / 2 * total(session, group, [&](std::size_t p) {
           return mass_of(atoms, p) * dot(atoms.velocity[p], atoms.velocity[p]);
         });
}

double total_force(Session& session, const Group& group, int k) {
  const std::vector<Vec3>& forces = session.world.forces();
  return total(session, group, [&](std::size_t p) { return forces[p][k]; });
}

double torque(Session& session, const Group& group, int k) {
  const Vec3 centre = moments(session, group).centre;
  const std::vector<Vec3>& forces = session.world.forces();
  const System& atoms = session.world.now();
  return total(session, group, [&](std::size_t p) {
    return cross(atoms.box.unwrapped(atoms.position[p], atoms.image[p]) - centre, forces[p])[k];
  });
}

double bound(Session& session, const Group& group, int k) {
  const double sign = k % 2 == 0 ? -1 : 1;
  const System& atoms = session.world.now();
  double farthest = -kBig;
  for (std::size_t p = 0; p < atoms.size(); ++p) {
    if (group.contains(p)) farthest = std::max(farthest, sign * atoms.position[p][k / 2]);
  }
  return sign * farthest;
}

double gyration(Session& session, const Group& group, int) {
  const Moments body = moments(session, group);
  return body.mass > 0 ? std::sqrt(trace(body.spread) / body.mass) : 0;
}

struct GroupFunction {
  Words components;
  double (*function)(Session&, const Group&, int component);
};

using G = const Group&;
const Words kAxes{"x", "y", "z"};

const std::map<std::string_view, GroupFunction> kOfGroup{
    {"count", {{}, [](S s, G g, int) { return static_cast<double>(g.count(s.world.size())); }}},
    {"mass", {{}, [](S s, G g, int) { return moments(s, g).mass; }}},
    {"ke", {{}, kinetic_energy}},
    {"gyration", {{}, gyration}},
    {"xcm", {kAxes, [](S s, G g, int k) { return moments(s, g).centre[k]; }}},
    {"vcm", {kAxes, [](S s, G g, int k) { return moments(s, g).velocity[k]; }}},
    {"fcm", {kAxes, total_force}},
    {"torque", {kAxes, torque}},
    {"angmom", {kAxes, [](S s, G g, int k) { return moments(s, g).angular_momentum[k]; }}},
    {"omega", {kAxes, [](S s, G g, int k) { return moments(s, g).angular_velocity()[k]; }}},
    {"inertia",
     {{"xx", "yy", "zz", "xy", "xz", "yz"},
      [](S s, G g, int k) { return moments(s, g).inertia()[k]; }}},
    {"bound", {{"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"}, bound}},
};

Reader of_group(const std::string& name, const Words& words) {
  const GroupFunction& entry = kOfGroup.at(name);
  const Words& components = entry.components;
  const std::size_t needed = components.empty() ? 1 : 2;
  const auto component =
      words.size() > 1 ? std::ranges::find(components, words[1]) : components.end();
  if (words.size() < needed || words.size() > needed + 1 ||
      (needed == 2 && component == components.end())) {
    fail_for_words("{} takes a group, {}and perhaps a region", name,
                   needed == 2 ? "a direction such as " + components[0] + ", " : "");
  }
  return [&entry, group = words[0], region = words.size() > needed ? words.back() : "",
          k = static_cast<int>(component - components.begin())](Session& session) {
    return Value{entry.function(session, session.inside(group, region), k)};
  };
}

Reader of_vector(const std::string& name, const Words& words) {
  const auto parsed = words.size() == 1 ? Reference::parse(words[0]) : std::nullopt;
  if (!parsed) fail_for_words("{} takes one vector, such as f_ID or c_ID[2]", name);
  return [function = kOfVector.at(name), reference = *parsed](Session& session) {
    const Numbers numbers = reference.vector(session);
    return Value{numbers.empty() ? 0 : function(numbers)};
  };
}

Reader mask(const std::string& name, const Words& words) {
  if (words.size() != (name == "grmask" ? 2 : 1))
    fail_for_words("{} has the wrong number of names", name);
  return [group = name == "rmask" ? "all" : words[0],
          region = name == "gmask" ? "" : words.back()](Session& session) {
    const Group members = session.inside(group, region);
    Value value{0, Numbers(session.world.size())};
    for (std::size_t p = 0; p < value.each.size(); ++p) value.each[p] = truth(members.contains(p));
    return value;
  };
}

Reader is_defined(const std::string&, const Words& words) {
  if (words.size() != 2 ||
      std::ranges::count(Words{"variable", "compute", "fix", "dump", "group", "region"},
                         words[0]) == 0) {
    fail_for_words("is_defined takes variable, compute, fix, dump, group or region, and a name");
  }
  return [kind = words[0], name = words[1]](Session& s) {
    return Value{truth(kind == "variable"  ? s.shell.variables.contains(name)
                       : kind == "compute" ? s.computes.contains(name)
                       : kind == "fix"     ? std::ranges::count(s.fixes, name, &Fix::id) > 0
                       : kind == "dump"    ? s.dumps.contains(name)
                       : kind == "group"   ? s.groups.contains(name)
                                           : s.regions.contains(name))};
  };
}

const std::map<std::string, double (*)(Session&)> kSettings{
    {"box_exist", [](S s) { return truth(s.world.has_box()); }},
    {"dimension", [](S s) { return static_cast<double>(s.world.dimension()); }},
    {"nbondtypes", [](S s) { return static_cast<double>(s.world.topology().bond_types); }},
    {"ntypes", [](S s) { return static_cast<double>(s.types()); }},
};

Reader extract_setting(const std::string&, const Words& words) {
  const auto found = kSettings.find(unsplit(words));
  if (found != kSettings.end()) return [read = found->second](S s) { return Value{read(s)}; };
  Words names;
  for (const auto& [name, unused] : kSettings) names.push_back(name);
  refuse("the setting", unsplit(words), names);
}

}  // namespace

const MathFunction* find_math_function(std::string_view name) {
  const auto found = std::ranges::find(kMath, name, &MathFunction::name);
  return found == kMath.end() ? nullptr : &*found;
}

NamedFunction* find_named_function(std::string_view name) {
  if (kOfGroup.contains(name)) return of_group;
  if (kOfVector.contains(name)) return of_vector;
  if (name == "gmask" || name == "rmask" || name == "grmask") return mask;
  if (name == "extract_setting") return extract_setting;
  return name == "is_defined" ? is_defined : nullptr;
}

Value draw(Session& session, double seed, MathFunction::Deviate deviate) {
  session.shell.note_reading();
  const Random random(whole(seed), Purpose::kScript);
  const std::int64_t count = ++session.shell.draws;
  const auto next = [&](std::int64_t id) {
    return (deviate == MathFunction::kNormal ? random.normal(id, count)
                                             : random.uniform(id, count))[0];
  };
  Value value{next(0)};
  if (!session.shell.evaluates_atoms) return value;
  for (const std::int64_t id : session.world.topology().id) value.each.push_back(next(id));
  return value;
}

}  // namespace loup::lammps
