#include "lammps/resume/checkpoints.hpp"

#include <fmt/ranges.h>
#include <zlib.h>

#include "core/log.hpp"
#include "lammps/copies.hpp"
#include "lammps/session.hpp"
#include "simulation/provenance.hpp"

namespace loup::lammps {
namespace {

namespace fs = std::filesystem;
constexpr std::string_view kEnding = ".checkpoint";

/// Jobs that run one script in one folder with other values must each have their own.
fs::path checkpoint_path(const Script& script, const ScriptOptions& options) {
  std::string values = environment_of(script);
  if (!options.variables.empty()) values += fmt::format("{}", options.variables);
  const auto sum = crc32_z(0, reinterpret_cast<const Bytef*>(values.data()), values.size());
  return fmt::format("{}{}{}", options.base_name(),
                     values.empty() ? "" : fmt::format(".{:08x}", sum), kEnding);
}

}  // namespace

Checkpoints::Checkpoints(Shell& shell, std::shared_ptr<const Script> script)
    : shell_(shell), script_(std::move(script)), file_(checkpoint_path(*script_, shell.options)) {}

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
  archive_items(archive, summary.number, summary.is_finished, summary.double_precision,
                summary.history, summary.open_files);
  return summary;
}

CheckpointHeader Checkpoints::make_header(bool is_finished) {
  const Simulation& simulation = shell_.session().simulation;
  CheckpointHeader header{.step = simulation.clock.step,
                          .platform = describe_platform(simulation.target())};
  MemoryArchive archive(header.settings, false);
  std::uint64_t number = number_ + 1;
  Words open_files = shell_.files.open_files();
  archive_items(archive, number, is_finished, shell_.options.double_precision, shell_.history,
                open_files);
  header.settings.insert(0, kScriptCheckpoint);
  return header;
}

/// A script that is not told to resume also runs where it cannot have a checkpoint.
bool Checkpoints::lock() {
  std::string problem;
  try {
    if (ranks::is_first()) lock_.emplace(file_, "run it in another folder, or with another -var");
  } catch (const InputError& error) {
    problem = error.what();
  }
  problem = ranks::from_first(problem);
  if (problem.empty()) return true;
  if (shell_.options.run.existing == Existing::kResume) fail("{}", problem);
  log::warn(fmt::format("this run will have no checkpoints: {}", problem));
  file_.clear();
  return false;
}

bool Checkpoints::begin() {
  const bool resumes = shell_.options.run.existing == Existing::kResume;
  if (lock() && resumes && ranks::from_first(fs::exists(file_))) {
    try {
      return resume();
    } catch (const Error& error) {
      fail("cannot resume from {}: {}. Restore that, or leave out --resume to start afresh",
           file_.string(), error.what());
    }
  }
  if (resumes) {
    undo_since_checkpoint();
    protect_files_of_other_runs();
  }
  if (!file_.empty()) {
    if (ranks::is_first()) fs::remove(file_);
    shell_.files.begin(journal(), 0);
  }
  attach(shell_.session());
  shell_.start(script_);
  return true;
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

/// A --resume with a mistyped -var finds no checkpoint, and would write over the run that was
/// meant.
void Checkpoints::protect_files_of_other_runs() {
  std::map<std::string, std::string>& owners = shell_.protected_files;
  for (const fs::directory_entry& entry : fs::directory_iterator(".")) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(shell_.options.base_name() + ".") || !name.ends_with(kEnding)) continue;
    try {
      const Summary other = read_summary(name);
      for (const std::string& path : other.is_finished ? Words() : other.open_files)
        owners[FileJournal::identity(path)] = name;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): no run can go on from that file
    }
  }
}

bool Checkpoints::resume() {
  Summary summary = read_summary(file_);
  number_ = summary.number;
  const FileHistory& main = summary.history[""];
  main.require_unchanged(*script_);
  if (summary.double_precision != shell_.options.double_precision)
    fail("it was run with --precision {}", summary.double_precision ? "double" : "mixed");
  if (!summary.is_finished) undo_since_checkpoint();
  for (const auto& [name, file] : summary.history) {
    if (!name.empty() && !file.is_output) file.require_unchanged(Script::read(shell_.input(name)));
  }
  if (summary.is_finished) {
    const std::size_t line = script_->line_of_command(main.commands.size());
    if (line < script_->lines.size() && !main.is_output)
      fail("{}:{} was added after the script had finished", script_->name,
           script_->lines[line].number);
    log::info(fmt::format("{} is finished; nothing to do", script_->name));
    return false;
  }
  shell_.history = std::move(summary.history);
  Session& session = shell_.session();
  attach(session);
  shell_.restore(script_, file_);
  shell_.files.begin(journal(), number_);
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
  session.simulation.checkpoints = {
      file_, {}, Trigger(shell_.options.checkpoint_every), prepare, [this] {
        shell_.files.begin(journal(), ++number_);
      }};
}

void Checkpoints::mark_finished() {
  if (file_.empty()) return;
  // A short run that nobody means to resume should not have to wait for the disk.
  const bool is_durable = number_ > 0 || shell_.options.run.existing == Existing::kResume;
  if (is_durable) shell_.sync_outputs();
  // Every command that is there now counts, so that one that is added later can be told.
  Words& commands = shell_.history[""].commands;
  while (script_->line_of_command(commands.size()) < script_->lines.size()) commands.emplace_back();
  write_checkpoint(file_, make_header(true), {}, {}, is_durable);
  shell_.files.end();
}

}  // namespace loup::lammps
