#include "lammps/resume/checkpoints.hpp"

#include <fmt/ranges.h>
#include <zlib.h>

#include "core/log.hpp"
#include "lammps/copies.hpp"
#include "lammps/session.hpp"
#include "stages/provenance.hpp"

namespace loup::lammps {
namespace {

namespace fs = std::filesystem;
constexpr std::string_view kEnding = ".checkpoint";

/// Jobs that run one script in one folder with other values must each have their own.
fs::path checkpoint_path(const ScriptOptions& options, const Environment& environment) {
  if (options.variables.empty() && environment.empty()) return options.base_name().append(kEnding);
  const std::string values = fmt::format("{}{}", options.variables, environment);
  const auto sum = crc32_z(0, reinterpret_cast<const Bytef*>(values.data()), values.size());
  return fmt::format("{}.{:08x}{}", options.base_name(), sum, kEnding);
}

}  // namespace

Checkpoints::Checkpoints(Shell& shell, std::shared_ptr<const Script> script)
    : shell_(shell), script_(std::move(script)) {
  shell.environment = environment_of(*script_);
  file_ = checkpoint_path(shell.options, shell.environment);
}

bool Checkpoints::resumes() const { return shell_.options.run.existing == Existing::kResume; }

Checkpoints::Summary Checkpoints::read_summary(const fs::path& file) {
  CheckpointHeader header;
  try {
    header = inspect_checkpoint(file);
  } catch (const DamagedCheckpoint& damage) {
    fail("{} is damaged: {}", file.string(), damage.reason);
  }
  if (!header.settings.starts_with(kScriptCheckpoint))
    fail("{} is not a checkpoint of a script that this loup can read", file.string());
  MemoryArchive archive(header.settings, true);
  archive.skip(kScriptCheckpoint.size());
  Summary summary{.platform = header.platform};
  summary.state(archive);
  return summary;
}

CheckpointHeader Checkpoints::make_header(bool is_finished) {
  const Simulation& simulation = shell_.session().simulation;
  CheckpointHeader header{.step = simulation.clock.step,
                          .platform = describe_platform(simulation.target())};
  MemoryArchive archive(header.settings, false);
  const ScriptOptions& options = shell_.options;
  Summary{number_ + 1,        is_finished,    options.double_precision, options.variables,
          shell_.environment, shell_.history, shell_.files.open_files()}
      .state(archive);
  header.settings.insert(0, kScriptCheckpoint);
  return header;
}

bool Checkpoints::is_own(const Summary& summary) const {
  return summary.variables == shell_.options.variables &&
         std::ranges::all_of(summary.environment, [](const auto& variable) {
           return value_in_environment(variable.first) == variable.second;
         });
}

/// For a --resume that finds no checkpoint under the name that it expects. Its own has another name
/// if a getenv has been added to the script since. The others belong to runs with other values, and
/// their files must not be written over just because a -var was mistyped.
void Checkpoints::look_at_other_checkpoints() {
  std::string own;
  for (const fs::directory_entry& entry : fs::directory_iterator(".")) {
    const std::string name = entry.path().filename();
    const std::size_t length = shell_.options.base_name().size() + kEnding.size();
    if (!name.starts_with(shell_.options.base_name() + ".") || !name.ends_with(kEnding) ||
        (name.size() != length && name.size() != length + 9))
      continue;
    try {
      const Summary other = read_summary(name);
      if (is_own(other)) own = std::max(own, name);
      for (const std::string& path : other.is_finished ? Words() : other.open_files) {
        if (fs::is_regular_file(path)) shell_.protected_files[FileJournal::identity(path)] = name;
      }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): no run can go on from that file
    }
  }
  own = ranks::from_first(own);
  if (!own.empty()) {
    file_ = own;
    shell_.protected_files.clear();
  } else if (!shell_.protected_files.empty()) {
    log::info(fmt::format("starting from the top, since {} is for other -var or environment values",
                          shell_.protected_files.begin()->second));
  }
}

void Checkpoints::lock() {
  std::string problem;
  try {
    if (ranks::is_first()) lock_.emplace(file_, "run it in another folder, or with another -var");
  } catch (const InputError& error) {
    problem = error.what();
  }
  problem = ranks::from_first(problem);
  if (!problem.empty()) give_up(problem);
}

/// A script that is not told to resume also runs where it cannot have checkpoints.
void Checkpoints::give_up(const std::string& problem) {
  if (resumes()) fail("{}", problem);
  log::warn(fmt::format("this run will have no checkpoints: {}", problem));
  file_.clear();
  shell_.can_resume = number_ > 0;
  shell_.session().simulation.checkpoints.file.clear();
}

bool Checkpoints::begin() {
  const auto is_there = [&] { return ranks::from_first(fs::exists(file_)); };
  if (resumes() && !is_there()) look_at_other_checkpoints();
  lock();
  if (resumes() && is_there()) {
    try {
      Summary summary = read_summary(file_);
      if (is_own(summary)) return resume(std::move(summary));
      if (!summary.is_finished) fail("it was run with the environment {}", summary.environment);
    } catch (const Error& error) {
      fail("cannot resume from {}: {}. To start afresh, leave out --resume", file_.string(),
           error.what());
    }
  }
  start_afresh();
  return true;
}

void Checkpoints::start_afresh() {
  if (resumes()) undo_since_checkpoint();
  shell_.start(script_);  // if even the log cannot be written, the old checkpoint stays
  std::error_code error;
  if (ranks::is_first() && !file_.empty()) fs::remove(file_, error);
  if (ranks::any(error.value() != 0))
    give_up(fmt::format("cannot remove {}: {}", file_.string(), error.message()));
  if (!file_.empty()) begin_journal();
  attach(shell_.session());
}

void Checkpoints::begin_journal() {
  shell_.files.begin(journal(), number_);
  // A resumed run compares these files with what it has run, so it needs them as they are now.
  for (const auto& [name, file] : shell_.history) {
    if (!name.empty()) shell_.files.note_reading(input_path(shell_.options, name));
  }
}

void Checkpoints::undo_since_checkpoint() {
  for (const std::string& path :
       ranks::is_first() ? FileJournal::undo(journal(), number_) : Words()) {
    log::warn(fmt::format(
        "something else has added to {} since, so it may get some of this run's lines twice",
        path));
  }
  ranks::barrier();
}

bool Checkpoints::resume(Summary summary) {
  number_ = summary.number;
  summary.history[""].require_unchanged(*script_);
  if (summary.double_precision != shell_.options.double_precision)
    fail("it was run with --precision {}", summary.double_precision ? "double" : "mixed");
  if (!summary.is_finished) undo_since_checkpoint();
  for (const auto& [name, file] : summary.history) {
    const std::string path = input_path(shell_.options, name);
    if (!name.empty() && fs::exists(path)) file.require_unchanged(Script::read(path));
  }
  if (summary.is_finished) {
    log::info(fmt::format("{} is finished; nothing to do", script_->name));
    return false;
  }
  shell_.history = std::move(summary.history);
  shell_.environment.merge(summary.environment);
  Session& session = shell_.session();
  attach(session);
  shell_.restore(script_, file_);
  begin_journal();
  log::info(fmt::format("resuming at {}, step {}", shell_.place(), session.clock.step));
  if (const std::string now = describe_platform(session.simulation.target());
      now != summary.platform) {
    log::warn(
        fmt::format("the bits may differ from an unbroken run's from here on, because the run "
                    "has moved from {} to {}",
                    summary.platform, now));
  }
  return true;
}

void Checkpoints::attach(Session& session) {
  const auto prepare = [this] {
    shell_.sync_outputs();
    return make_header(false);
  };
  CheckpointPlan& plan = session.simulation.checkpoints = {
      file_, {}, Trigger(shell_.options.checkpoint_every), prepare};
  plan.on_saved = [this] {
    ++number_;
    begin_journal();
  };
  if (!resumes()) plan.on_failure = [this](const RunError& error) { give_up(error.what()); };
}

void Checkpoints::mark_finished() {
  if (file_.empty()) return;
  // A short run that nobody means to resume should not have to wait for the disk.
  const bool is_durable = number_ > 0 || resumes();
  if (is_durable) shell_.sync_outputs();
  try {
    write_checkpoint(file_, make_header(true), {}, {}, is_durable);
  } catch (const RunError& error) {
    log::warn(fmt::format("--resume will not know that the script has finished: {}", error.what()));
    return;
  }
  shell_.files.end();
}

}  // namespace loup::lammps
