#include <fmt/format.h>
#include <fmt/ranges.h>
#include <malloc.h>
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <map>
#include <new>

#include "cli/batch.hpp"
#include "cli/commands.hpp"
#include "core/suggest.hpp"
#include "parallel/ranks.hpp"

namespace loup::cli {
namespace {

const CLI::Range kThreadCount(1, 4096);

/// Turns -var NAME VALUE into --set NAME=VALUE, since CLI11 has no long flags with a single dash.
void rewrite_var_flags(std::vector<std::string>& words) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word != "-var" && *word != "-v") continue;
    if (words.end() - word < 3) throw InputError(*word + " needs a name and a value");
    word[0] = "--set";
    word[1] += "=" + word[2];
    words.erase(word + 2);
  }
}

/// The command line. Each subcommand's work is in the file of its name.
class Program {
 public:
  Program() {
    app_.set_version_flag("--version", fmt::format("loup {} ({})", version(), commit()));
    app_.require_subcommand(1);
    app_.footer(
        "loup -in SCRIPT runs a LAMMPS input script; see loup -help.\n"
        "Exit status: 0 finished, 1 failed while running, 2 bad input, 75 stopped early.");

    add_run();
    add_deck(add("check", "Validate a deck; print it resolved, with the memory and disk it needs",
                 [this] { return check_command(deck_); }));
    add_info();
    add("thermo", "Print an output file's thermo table as CSV",
        [this] { return thermo_command(file_); })
        .add_option("FILE", file_, "An H5MD file from loup")
        ->required();
    add_analyze();
    add_export();
    add_sweep();
    add_bench();
    add("styles", "List the potentials that have a name", styles_command);
  }

  int run(int argc, char** argv) {
    if (argc == 1) {
      std::fputs(app_.help().c_str(), stderr);
      return kBadInput;
    }
    if (argv[1][0] != '-' && std::count(names_.begin(), names_.end(), argv[1]) == 0) {
      throw InputError(fmt::format("unknown command {}: {}", argv[1], suggest(argv[1], names_)));
    }
    try {
      std::vector<std::string> words(argv + 1, argv + argc);
      if (words[0] == "sweep" || words[0] == "bench") rewrite_var_flags(words);
      app_.parse(std::vector(words.rbegin(), words.rend()));  // CLI11 takes them from the back
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() == 0) return app_.exit(error);
      throw InputError(fmt::format("{}; see --help", error.what()));
    }
    // A run has not failed if its table could not be printed, since its results are in its file.
    if (std::fflush(stdout) != 0 && !app_.got_subcommand("run"))
      throw RunError("cannot write to standard output");
    return status_;
  }

 private:
  CLI::App& add(const std::string& name, const std::string& description,
                const std::function<int()>& command) {
    names_.push_back(name);
    return *app_.add_subcommand(name, description)->callback([this, name, command] {
      if (ranks::count() > 1 && name != "run" && name != "check" && name != "bench") {
        throw InputError(fmt::format("loup {} works on one rank; run it without mpirun", name));
      }
      status_ = command();
    });
  }

  CLI::App& add_deck(CLI::App& command, bool required = true) {
    command.add_option("DECK", deck_.path, "A TOML input deck")->required(required);
    command.add_option("--set", deck_.overrides, "Override a value, as in system.density=0.9")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    return command;
  }

  static void allow_script(CLI::App& command) {
    command.get_option("DECK")->description("A TOML input deck, or a LAMMPS script");
    command.get_option("--set")->description(
        "Override a deck's value, or define a script's variable, as does -var NAME VALUE");
  }

  void add_run_options(CLI::App& command) {
    command
        .add_option("--threads", options_.threads,
                    "Default: OMP_NUM_THREADS, else the usable cores")
        ->check(kThreadCount);
    command.add_option("--simd", options_.simd, "auto, avx512, avx2 or another target of this CPU");
    auto* resume = command.add_flag_callback(
        "--resume", [this] { options_.existing = Existing::kResume; },
        "Go on with existing output, or start if there is none");
    command
        .add_flag_callback(
            "--overwrite", [this] { options_.existing = Existing::kOverwrite; },
            "Replace existing output")
        ->excludes(resume);
    command.add_option_function<std::string>(
        "--walltime", [this](const std::string& text) { options_.walltime = parse_walltime(text); },
        "Checkpoint and stop before this time: 90 (seconds), 15m, 2h, 1:30:00");
    command.add_flag("--oversubscribe", options_.oversubscribe, "Allow more threads than cores");
  }

  CLI::App& add_form(CLI::App& command) {
    auto* json = command.add_flag("--json", form_.json, "Print everything as JSON");
    command.add_option("--csv", form_.csv, "Print one table: an analysis, values or averages")
        ->type_name("NAME")
        ->excludes(json);
    return command;
  }

  void add_run() {
    CLI::App& command =
        add_deck(add("run", "Run a deck", [this] { return run_command(deck_, options_); }));
    add_run_options(command);
    command.add_flag("--quiet", options_.quiet, "Print only warnings and errors");
  }

  void add_info() {
    CLI::App& command = add_form(add("info", "Show the results in an output file, with error bars",
                                     [this] { return info_command(file_, form_); }));
    command.add_option("FILE", file_, "An H5MD file from loup")->required();
    command.add_flag("--all", form_.all, "Show the system, and every average of every stage");
  }

  void add_analyze() {
    CLI::App& command = add_form(add("analyze", "Apply analyses to saved frames",
                                     [this] { return analyze_command(analyze_, form_); }));
    command.add_option("FILE", analyze_.input, "H5MD, a LAMMPS dump, XYZ or GSD; it is only read")
        ->required();
    command.add_option("WHAT", analyze_.what,
                       "Styles such as rdf and msd, or a deck; default: the run's own analyses");
    command.add_option("--set", analyze_.overrides, "Set a value, as in analysis.rdf.bins=50")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    command.add_option("--output", analyze_.output, "Save the results as a new H5MD file");
    command.add_flag("--overwrite", analyze_.overwrite, "Replace that file if it exists");
    command
        .add_option("--threads", analyze_.threads,
                    "Default: OMP_NUM_THREADS, else the usable cores")
        ->check(kThreadCount);

    ForeignOptions& foreign = analyze_.foreign;
    const auto add_foreign = [&](const char* name, auto& value, const char* help) {
      return command.add_option(name, value, help)->group("For a file that no deck wrote");
    };
    const CLI::Validator positive = CLI::Range(1e-30, 1e30).description("POSITIVE");
    add_foreign("--units", foreign.units, "Those of the file")
        ->check(CLI::IsMember(names_of(kUnitSystems)));
    CLI::Option* dt = add_foreign("--dt", foreign.dt, "The time of one step")->check(positive);
    add_foreign("--frame-time", foreign.frame_time, "The time from one frame to the next")
        ->check(positive)
        ->excludes(dt);
    add_foreign("--masses", foreign.masses, "One for each type, as in 1,2")
        ->check(positive)
        ->delimiter(',')
        ->allow_extra_args(false);
    add_foreign("--dimension", foreign.dimension, "2 or 3")->check(CLI::Range(2, 3));
    add_foreign("--positions", foreign.positions, "What they are, if there are no image counts")
        ->check(CLI::IsMember({"wrapped", "unwrapped"}));
    const CLI::Validator index = CLI::Range(0.0, 1e18).description("FROM 0");
    add_foreign("--first", foreign.first, "The first frame")->check(index);
    add_foreign("--last", foreign.last, "The last frame")->check(index);
  }

  void add_export() {
    CLI::App& command = add("export", "Convert frames to .lammpstrj, .extxyz, .gsd, .dcd or .data",
                            [this] { return export_command(export_); });
    command.add_option("FILE", export_.input, "An H5MD file from loup")->required();
    command.add_option("OUT", export_.output, "Its extension chooses the format")->required();
    command.add_option("--first", export_.first, "The first frame, from 0, or back from -1");
    command.add_option("--last", export_.last, "The last frame; a .data file holds only this one");
    command.add_option("--stride", export_.stride, "Take every so many frames")
        ->check(CLI::Range(1, 1'000'000'000));
    command.add_flag("--unwrapped", export_.unwrapped, "Do not wrap positions into the box");
    command.add_flag("--overwrite", export_.overwrite, "Replace OUT if it exists");
  }

  void add_sweep() {
    CLI::App& command =
        add_deck(add("sweep", "Run a deck or a script for every combination of values and seeds",
                     [this] { return sweep(); }),
                 false);
    allow_script(command);
    command.get_option("DECK")->description(
        "A TOML input deck, a LAMMPS script, or a sweep's folder");
    const auto add_repeatable = [&](const char* name, const char* form, const char* help) {
      command.add_option(name)->description(help)->type_name(form)->take_all();
    };
    add_repeatable("--vary", "KEY=V1,V2",
                   "A key or a variable and its values, as in T=0.7,0.8 or T=0.7:1:0.05");
    add_repeatable("--with", "KEY=V1,V2", "Values that go with those of the --vary before it");
    command.add_option("--points", sweep_.points_file, "A CSV file with a column for each key")
        ->type_name("FILE");
    add_list(command, "--seeds", sweep_.seeds, "Seeds for each combination, as in 1,2,3 or 1:8");
    add_repeatable("--plot", "WHAT",
                   "Draw a value, an analysis or phase-diagram; see loup-plot sweep --help");
    add_list(command, "--point", sweep_.points, "Run only these points, numbered from 1");
    command.add_option("--folder", sweep_.folder,
                       "For the outputs; default: the input's name with -sweep");
    command.add_option("--precision", sweep_.precision, "Of a script; default: mixed")
        ->check(CLI::IsMember({"mixed", "double"}));
    auto* list = command.add_flag("--list", sweep_.list,
                                  "Check the keys, print the points, and run nothing");
    command.add_flag("--table", sweep_.table, "Gather the results and run nothing")->excludes(list);
    add_run_options(command);
  }

  int sweep() {
    const CLI::App& command = *app_.get_subcommand("sweep");
    std::map<std::string, std::size_t> taken;
    for (const CLI::Option* option : command.parse_order()) {
      const std::string name = option->get_name();
      if (name != "--vary" && name != "--with") continue;
      if (name == "--vary") sweep_.vary.emplace_back();
      if (sweep_.vary.empty()) throw InputError("--with must follow a --vary");
      sweep_.vary.back().push_back(option->results().at(taken[name]++));
    }
    sweep_.plots = command.get_option("--plot")->results();
    return sweep_command(deck_, sweep_, options_);
  }

  void add_bench() {
    CLI::App& command = add_deck(
        add("bench", "Measure speed and scaling on this node, with a melt, a deck or a script",
            [this] { return bench_command(deck_, bench_); }),
        false);
    allow_script(command);
    add_list(command, "--threads", bench_.threads, "Thread counts; default: 1, 2, 4 and so on")
        ->check(kThreadCount);
    add_list(command, "--particles", bench_.particles, "Sizes of the melt; default: 32000,1e6")
        ->check(CLI::Range(4.0, 1e12));
    add_list(command, "--precision", bench_.precisions, "mixed, double or both")
        ->check(CLI::IsMember({"mixed", "double"}));
    add_list(command, "--simd", bench_.targets, "SIMD targets; default: auto");
    command.add_option("--stage", bench_.stage,
                       "The name or number of a deck's stage; default: the last in which time "
                       "passes. For a script, the number of a run; default: 1");
    auto* strong = command.add_flag("--strong")
                       ->description("Strong scaling: a fixed size on more threads (the default)");
    auto* weak =
        command.add_flag("--weak", bench_.weak, "Weak scaling: --particles for each thread")
            ->excludes(strong);
    command.add_flag("--sizes", bench_.sizes, "Sweep from 500 to 4 million particles")
        ->excludes(strong, weak);
    command.add_flag("--project", bench_.project, "Project the efficiency on up to 128 threads")
        ->excludes(strong, weak);
    command.add_option("--repeat", bench_.repeat, "Repeats of each measurement; default: 5")
        ->check(CLI::Range(1, 1000));
    command.add_option("--seconds", bench_.seconds, "The least time for one repeat")
        ->check(CLI::Range(1e-3, 1e5));
    command.add_option("--json", bench_.json, "Save the results, for loup-plot-bench");
  }

  template <class T>
  static CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<T>& values,
                               const std::string& description) {
    return command.add_option(name, values, description)->delimiter(',')->allow_extra_args(false);
  }

  CLI::App app_{"loup: molecular dynamics with short-range forces", "loup"};
  std::vector<std::string> names_;
  int status_ = kFinished;
  DeckArguments deck_;
  RunOptions options_;
  std::filesystem::path file_;
  ReportForm form_;
  AnalyzeArguments analyze_;
  ExportArguments export_;
  SweepArguments sweep_;
  BenchArguments bench_;
};

/// glibc reserves 64 MB of address space for each thread that allocates. Under `ulimit -v` that
/// counts as used, and would end a run that fits by its estimate. So the threads then share a heap.
void spare_address_space() {
#ifdef M_ARENA_MAX
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
#endif
}

ranks::Outcome run_and_catch(int argc, char** argv) {
  try {
    if (const auto status = script_command({argv + 1, argv + argc})) return {*status};
    return {Program().run(argc, argv)};
  } catch (const InputError& error) {
    return {kBadInput, error.what()};
  } catch (const std::bad_alloc&) {
    return {kFailed, "out of memory"};
  } catch (const std::exception& error) {
    std::fflush(stdout);
    return {kFailed, error.what()};
  }
}

}  // namespace
}  // namespace loup::cli

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then fails the write, which is handled
  loup::cli::spare_address_space();
  return loup::ranks::run_program([&] { return loup::cli::run_and_catch(argc, argv); });
}
