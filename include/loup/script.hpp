#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loup/loup.hpp"
#include "loup/view.hpp"

namespace loup::live {

struct ScriptSettings {
  std::map<std::string, std::vector<std::string>> variables;  // as for -var
  std::string log = "none";                                   // or a file
  std::string screen;  // a file, or "none"; empty for standard output
  bool double_precision = false;
};

/// What a formula, a compute or a fix gives: one number, an array, or both.
struct Numbers {
  std::optional<double> scalar;
  std::vector<std::size_t> shape;  // empty without an array; a row for each atom is in order of id
  std::vector<double> values;      // row by row
};

/// A LAMMPS script that is given piece by piece.
///
/// A command that fails throws InputError. The commands after it are dropped, and others can then
/// be given. After a failure in a step, which is a RunError, every further call throws that again.
class Script final : public View {
 public:
  explicit Script(const ScriptSettings& settings = {}, const RunOptions& options = {});
  Script(Script&&) noexcept;
  Script& operator=(Script&&) noexcept;
  ~Script() override;

  void run_file(const std::filesystem::path& path);
  /// One command, or several lines of them.
  void run_commands(std::string_view text);
  void poll(std::function<void()> function) override;
  /// Of the run that is under way, or else of the last.
  [[nodiscard]] std::int64_t last_step() const;

  /// A formula as in an equal-style or atom-style variable, such as "temp", "v_a" or "c_msd[4]".
  [[nodiscard]] Numbers evaluate(std::string_view formula) const;
  /// The text of a variable; nothing for one that has a formula.
  [[nodiscard]] std::optional<std::string> text_of(const std::string& variable) const;
  [[nodiscard]] Numbers compute(const std::string& id) const;
  [[nodiscard]] Numbers fix(const std::string& id) const;

  void set_velocities(std::span<const Vector> velocities) override;

  /// Completes the dumps and the log. No command can follow.
  void finish();

 private:
  struct State;
  [[nodiscard]] Access access(Need need) const override;
  void place(std::span<const Vector> wrapped, const Images& images) override;

  std::unique_ptr<State> state_;
};

}  // namespace loup::live
