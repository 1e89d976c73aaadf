#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <thread>

#include "loup/loup.hpp"

namespace loup::cli {

/// Ends the program with status 75 when a run has been asked to stop, but is in work that it cannot
/// leave with a checkpoint: reading or building a start state, or a very slow step or command.
/// That is safe at any moment, because the files are made to outlive a kill.
///
/// Only the program has one. A library must not end its host.
class Backstop {
 public:
  enum class Input { kDeck, kScript };

  /// `walltime` is the whole limit, or 0. A run's Watchdog names its stop file; `stop_file` is for
  /// the time before there is one.
  Backstop(Input input, double walltime, std::filesystem::path stop_file = {});

 private:
  void watch(const std::stop_token& ends) const;

  Input input_;
  double walltime_;
  std::filesystem::path stop_file_;
  const std::atomic<bool>* signal_;
  std::jthread thread_;  // last, so that it ends before what it uses
};

}  // namespace loup::cli
