#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "loup/error.hpp"
#include "loup/version.hpp"

namespace loup {

/// What to do if the output file exists.
enum class Existing { kRefuse, kResume, kOverwrite };

struct RunOptions {
  int threads = 0;  // 0: OMP_NUM_THREADS, or else all cores that the process may use
  std::string simd = "auto";
  Existing existing = Existing::kRefuse;
  double walltime = 0;  // stop with a checkpoint before this many seconds are up; 0 for no limit
  const std::atomic<bool>* stop = nullptr;  // stop with a checkpoint once this is true
  bool report = false;                      // print the thermo table, progress and a summary
  bool oversubscribe = false;               // allow more threads than cores
  bool quiet = false;                       // of the report, print only the warnings
};

struct RunResult {
  bool finished = false;  // false if the run stopped early, ready to resume
  std::int64_t step = 0;
  std::map<std::string, double> thermo;  // the last row
  std::filesystem::path output;
};

/// A deck for a live simulation, which need not have stages.
struct DeckSource {
  std::filesystem::path path;  // of its file; empty if it is given as `text`
  std::string text;  // messages then name no lines, and paths count from the working directory
  std::vector<std::string> overrides;
  /// Unless they are empty, these stand for system.positions and system.velocities.
  std::span<const std::array<double, 3>> positions, velocities;
};

namespace deck {
class OpenDeck;
}
namespace live {
class Simulation;
}

/// A validated deck and its start state. Loading throws InputError.
class Deck {
 public:
  /// Each override is "key.path=value", as for `--set`.
  static Deck load(const std::filesystem::path& path,
                   const std::vector<std::string>& overrides = {});

  /// Input paths are relative to the working directory, and the output is loup.h5md by default.
  static Deck parse(std::string_view toml, const std::vector<std::string>& overrides = {});

  static Deck open(const DeckSource& source);

  Deck(Deck&&) noexcept;
  Deck& operator=(Deck&&) noexcept;
  ~Deck();

  /// The deck as TOML, with the overrides and all defaults filled in.
  [[nodiscard]] const std::string& resolved() const;

 private:
  friend RunResult run(Deck deck, const RunOptions& options);
  friend class live::Simulation;
  explicit Deck(std::unique_ptr<deck::OpenDeck> read);
  std::unique_ptr<deck::OpenDeck> deck_;
};

/// Runs all stages and writes the output. Throws InputError before the first step, and RunError
/// after it. The deck is used up, so that a large system is held in memory only once.
RunResult run(Deck deck, const RunOptions& options = {});

}  // namespace loup
