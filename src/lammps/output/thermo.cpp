// The thermo keywords, and the table of them in the log.

#include <algorithm>
#include <cmath>

#include "io/readers/text.hpp"
#include "lammps/output/formats.hpp"
#include "lammps/session.hpp"

namespace loup::lammps {
namespace {

template <class Number>
double real(Number number) {
  return static_cast<double>(number);
}

const Box& box(Session& session) { return session.world.now().box; }
const Result& pressure(Session& session) {
  return session.compute(session.thermo_settings.pressure).result();
}
double temperature(Session& session) {
  return session.compute(session.thermo_settings.temperature).result().scalar;
}
double potential_energy(Session& session) { return session.compute("thermo_pe").result().scalar; }

double kinetic_energy(Session& session) {
  session.thermometer(session.thermo_settings.temperature);
  const std::vector<double>& tensor =
      session.compute(session.thermo_settings.temperature).result().table.values;
  return temperature(session) == 0 ? 0 : (tensor[0] + tensor[1] + tensor[2]) / 2;
}

double total_energy(Session& session) {
  return potential_energy(session) + kinetic_energy(session);
}

double enthalpy(Session& session) {
  return total_energy(session) +
         pressure(session).scalar * box(session).volume() / session.units.pressure;
}

double bath_energy(Session& session) {
  double energy = 0;
  for (const auto& fix : session.fixes) energy += fix->is_bath ? fix->result().scalar : 0;
  return energy;
}

double density(Session& session) {
  const System& atoms = session.world.weighed();
  double mass = 0;
  for (std::size_t p = 0; p < atoms.size(); ++p) mass += mass_of(atoms, p);
  return mass / atoms.box.volume() * mass_density_unit(session.units);
}

double seconds(Session& session) {
  return session.is_running && session.clock.step > session.clock.first
             ? ranks::from_first(session.run_watch.seconds())
             : 0;
}

double steps_per_second(Session& session) {
  const ThermoSettings& last = session.thermo_settings;
  return seconds(session) > last.row_seconds
             ? real(session.clock.step - last.row_step) / (seconds(session) - last.row_seconds)
             : 0;
}

double seconds_left(Session& session) {
  const Clock& clock = session.clock;
  return seconds(session) * real(clock.last - clock.step) /
         std::max(1.0, real(clock.step - clock.first));
}

struct Keyword {
  enum Kind { kIntensive, kExtensive, kWhole };

  std::string_view name;
  std::string_view heading;
  double (*value)(Session&);
  Kind kind = kIntensive;
};

using S = Session&;
constexpr auto kExtensive = Keyword::kExtensive;
constexpr auto kWhole = Keyword::kWhole;
double zero(Session&) { return 0; }
double right_angle(Session&) { return 90; }

const std::vector<Keyword> kKeywords{
    {"step", "Step", [](S s) { return real(s.clock.step); }, kWhole},
    {"elapsed", "Elapsed", [](S s) { return real(s.clock.step - s.clock.first); }, kWhole},
    {"elaplong", "Elaplong", [](S s) { return real(s.clock.step - s.clock.ramp_start); }, kWhole},
    {"dt", "Dt", [](S s) { return s.clock.dt; }},
    {"time", "Time", [](S s) { return s.clock.time(); }},
    {"cpu", "CPU", seconds},
    {"spcpu", "S/CPU", steps_per_second},
    {"tpcpu", "T/CPU", [](S s) { return steps_per_second(s) * s.clock.dt; }},
    {"cpuremain", "CPULeft", seconds_left},
    {"atoms", "Atoms", [](S s) { return real(s.world.size()); }, kWhole},
    {"bonds", "Bonds", [](S s) { return real(s.world.topology().bonds.size()); }, kWhole},
    {"temp", "Temp", temperature},
    {"press", "Press", [](S s) { return pressure(s).scalar; }},
    {"pe", "PotEng", potential_energy, kExtensive},
    {"ke", "KinEng", kinetic_energy, kExtensive},
    {"etotal", "TotEng", total_energy, kExtensive},
    {"enthalpy", "Enthalpy", enthalpy, kExtensive},
    {"ecouple", "Ecouple", bath_energy, kExtensive},
    {"econserve", "Econserve", [](S s) { return total_energy(s) + bath_energy(s); }, kExtensive},
    {"evdwl", "E_vdwl", [](S s) { return s.world.energies().pair; }, kExtensive},
    {"epair", "E_pair", [](S s) { return s.world.energies().pair; }, kExtensive},
    {"etail", "E_tail", [](S s) { return s.world.tail_energy(); }, kExtensive},
    {"ebond", "E_bond", [](S s) { return s.world.energies().bond; }, kExtensive},
    {"emol", "E_mol", [](S s) { return s.world.energies().bond; }, kExtensive},
    {"ecoul", "E_coul", zero},
    {"elong", "E_long", zero},
    {"eangle", "E_angle", zero},
    {"edihed", "E_dihed", zero},
    {"eimp", "E_impro", zero},
    {"vol", "Volume", [](S s) { return box(s).volume(); }},
    {"density", "Density", density},
    {"lx", "Lx", [](S s) { return box(s).edges[0]; }},
    {"ly", "Ly", [](S s) { return box(s).edges[1]; }},
    {"lz", "Lz", [](S s) { return box(s).edges[2]; }},
    {"cella", "Cella", [](S s) { return box(s).edges[0]; }},
    {"cellb", "Cellb", [](S s) { return box(s).edges[1]; }},
    {"cellc", "Cellc", [](S s) { return box(s).edges[2]; }},
    {"cellalpha", "CellAlpha", right_angle},
    {"cellbeta", "CellBeta", right_angle},
    {"cellgamma", "CellGamma", right_angle},
    {"xlo", "Xlo", [](S s) { return box(s).origin[0]; }},
    {"ylo", "Ylo", [](S s) { return box(s).origin[1]; }},
    {"zlo", "Zlo", [](S s) { return box(s).origin[2]; }},
    {"xhi", "Xhi", [](S s) { return upper_corner(box(s))[0]; }},
    {"yhi", "Yhi", [](S s) { return upper_corner(box(s))[1]; }},
    {"zhi", "Zhi", [](S s) { return upper_corner(box(s))[2]; }},
    {"xy", "Xy", zero},
    {"xz", "Xz", zero},
    {"yz", "Yz", zero},
    {"xlat", "Xlat", [](S s) { return s.lattice.spacing[0]; }},
    {"ylat", "Ylat", [](S s) { return s.lattice.spacing[1]; }},
    {"zlat", "Zlat", [](S s) { return s.lattice.spacing[2]; }},
    {"pxx", "Pxx", [](S s) { return pressure(s).table.values.at(0); }},
    {"pyy", "Pyy", [](S s) { return pressure(s).table.values.at(1); }},
    {"pzz", "Pzz", [](S s) { return pressure(s).table.values.at(2); }},
    {"pxy", "Pxy", [](S s) { return pressure(s).table.values.at(3); }},
    {"pxz", "Pxz", [](S s) { return pressure(s).table.values.at(4); }},
    {"pyz", "Pyz", [](S s) { return pressure(s).table.values.at(5); }},
    {"fmax", "Fmax", [](S s) { return s.world.force_norms().largest; }},
    {"fnorm", "Fnorm", [](S s) { return s.world.force_norms().length; }},
    {"nbuild", "Nbuild", [](S s) { return real(s.world.builds()); }, kWhole},
    {"ndanger", "Ndanger", zero, kWhole},
};

const Keyword* find_keyword(std::string_view name) {
  const auto found = std::ranges::find(kKeywords, name, &Keyword::name);
  return found == kKeywords.end() ? nullptr : &*found;
}

class Thermo final : public Observer {
 public:
  explicit Thermo(Session& session) : session_(session) {}

  void set_style(const Args& args) {
    const std::string& style = args.all[1].text();
    is_multi_ = style == "multi";
    adds_volume_ = style != "custom";
    formats = {};
    session_.thermo_settings = {};
    columns_.clear();
    for (const std::string& word :
         style == "custom"
             ? expand_wildcards(args["KEYWORD"].words, session_)
             : split(is_multi_
                         ? "etotal ke temp pe ebond eangle edihed eimp evdwl ecoul elong press"
                         : "step temp epair emol etotal press")) {
      columns_.push_back({find_keyword(word), Reference::parse(word)});
      if (!columns_.back().keyword && !columns_.back().reference) {
        fail("the keyword {} is not supported", readers::excerpt(word));
      }
    }
  }

  void begin_run() override {
    if (adds_volume_ && session_.world.box_changes()) {
      columns_.push_back({find_keyword("vol")});
      adds_volume_ = false;
    }
    next = session_.clock.step;
    needs_heading_ = true;
  }

  void act() override {
    Log& log = session_.shell.log;
    std::string heading;
    std::string row;
    if (is_multi_) {
      row = fmt::format("{0:-<16} Step {1:8} ----- CPU = {2:11.4f} (sec) {0:-<16}", "",
                        session_.clock.step, seconds(session_));
    }
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      const std::string_view name =
          columns_[k].keyword ? columns_[k].keyword->heading : columns_[k].reference->text;
      if (needs_heading_) (heading += name) += ' ';
      if (is_multi_) row += fmt::format("{}{:8} = ", k % 3 == 0 ? "\n" : "", name);
      row += print_number(format_of(k), value_of(columns_[k])) + ' ';
    }
    if (std::exchange(needs_heading_, false) && !is_multi_) log.say(heading);
    log.say(row);
    if (flushes) log.flush();
    session_.thermo_settings.row_step = session_.clock.step;
    session_.thermo_settings.row_seconds = seconds(session_);
    next = session_.clock.step < session_.clock.last
               ? std::min(interval.next(session_), session_.clock.last)
               : kNever;
  }

  void set_multi(bool is_multi) { is_multi_ = is_multi; }

  Interval interval;
  Formats formats;
  bool flushes = false;

 private:
  struct Column {
    const Keyword* keyword;
    std::optional<Reference> reference;
  };

  [[nodiscard]] std::string format_of(std::size_t k) const {
    const bool is_whole = columns_[k].keyword && columns_[k].keyword->kind == kWhole;
    const std::string& chosen = formats.of(k, is_whole);
    if (!chosen.empty()) return chosen;
    return is_whole ? (is_multi_ ? "%14d" : "%8d") : (is_multi_ ? "%14.4f" : "%12.8g");
  }

  double value_of(const Column& column) {
    if (column.keyword)
      return normalised(column.keyword->value(session_), column.keyword->kind == kExtensive,
                        session_);
    return normalised(column.reference->number(session_), column.reference->is_extensive(session_),
                      session_);
  }

  Session& session_;
  std::vector<Column> columns_;
  bool is_multi_ = false;
  bool adds_volume_ = false;
  bool needs_heading_ = false;
};

Thermo& thermo_of(Session& session) {
  if (!session.thermo) session.thermo = std::make_unique<Thermo>(session);
  return static_cast<Thermo&>(*session.thermo);
}

void set_style(Session& session, const Args& args) { thermo_of(session).set_style(args); }
void set_interval(Session& session, const Args& args) {
  thermo_of(session).interval = {args["N"], 0};
}

void modify_thermo(Session& session, const Args& args) {
  Thermo& thermo = thermo_of(session);
  ThermoSettings& settings = session.thermo_settings;
  for (const Argument& option : args.all) {
    if (option.name == "norm") settings.per_atom = option.is("yes");
    if (option.name == "lost") settings.lost = option.text();
    if (option.name == "flush") thermo.flushes = option.is("yes");
    if (option.name == "line") thermo.set_multi(option.is("multi"));
    if (option.name == "format") thermo.formats.set(option);
    if (option.name == "temp") {
      session.thermometer(option.text());
      session.compute(settings.pressure).temperature = settings.temperature = option.text();
    }
    if (option.name == "press") {
      if (session.compute(option.text()).style != "pressure")
        fail("compute {} does not give a pressure", option.text());
      settings.pressure = option.text();
    }
  }
}

}  // namespace

double normalised(double value, bool is_extensive, Session& session) {
  const bool divides =
      is_extensive && session.thermo_settings.per_atom.value_or(session.units.name == "lj");
  return divides ? value / std::max(1.0, real(session.world.size())) : value;
}

Reader find_thermo_keyword(std::string_view name) {
  const Keyword* keyword = find_keyword(name);
  if (keyword == nullptr) return {};
  return [keyword](Session& session) {
    return Value{normalised(keyword->value(session), keyword->kind == kExtensive, session)};
  };
}

Commands thermo_commands() {
  return {
      {"thermo N", set_interval},
      {"thermo_style STYLE=one,multi", set_style},
      {"thermo_style custom KEYWORD...", set_style},
      {"thermo_modify | temp:1 press:1 norm? flush? format=none,*:1 line=one,multi "
       "lost=error,warn,ignore lost/bond=error,warn,ignore warn:1",
       modify_thermo},
  };
}

}  // namespace loup::lammps
