#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "io/checkpoint.hpp"
#include "io/lock_file.hpp"
#include "lammps/copies.hpp"
#include "lammps/resume/history.hpp"

namespace loup::lammps {

class Shell;
struct Session;

/// Keeps the checkpoint of a script, and resumes from it.
class Checkpoints {
 public:
  Checkpoints(Shell& shell, std::shared_ptr<const Script> script);

  /// Leaves the shell ready to run: at the top of the script, or where the checkpoint was saved.
  /// Returns false if the script is finished already. Throws InputError.
  bool begin();

  /// Has a new session's simulation write to this checkpoint.
  void attach(Session& session);

  /// Puts a small file that says so in the checkpoint's place.
  void mark_finished();

 private:
  /// What can be known of a checkpoint without loading it.
  struct Summary {
    std::uint64_t number = 0;  // counts the checkpoints of one run, and ties a journal to each
    bool is_finished = false;
    bool double_precision = false;
    std::map<std::string, Words> variables;  // of the command line
    Environment environment;
    History history;
    Words open_files;
    std::string platform;

    void state(Archive& archive) {
      archive_items(archive, number, is_finished, double_precision, variables, environment, history,
                    open_files);
    }
  };

  static Summary read_summary(const std::filesystem::path& file);
  CheckpointHeader make_header(bool is_finished);
  [[nodiscard]] std::filesystem::path journal() const { return file_.string() + ".journal"; }
  [[nodiscard]] bool resumes() const;
  [[nodiscard]] bool is_own(const Summary& summary) const;
  void look_at_other_checkpoints();
  void lock();
  void give_up(const std::string& problem);
  void begin_journal();
  void undo_since_checkpoint();
  void start_afresh();
  bool resume(Summary summary);

  Shell& shell_;
  std::shared_ptr<const Script> script_;
  std::filesystem::path file_;  // empty if it cannot be written
  std::optional<LockFile> lock_;
  std::uint64_t number_ = 0;
};

/// The start of the settings in the header of a script's checkpoint.
inline constexpr std::string_view kScriptCheckpoint = "script checkpoint 1\n";

}  // namespace loup::lammps
