#pragma once

#include <atomic>
#include <string>

namespace loup::cli {

/// From now on SIGTERM, SIGINT and SIGUSR1 set the returned flag instead of ending the program.
const std::atomic<bool>* catch_stop_signals();

/// Seconds from "90", "90s", "15m", "2h", "MM:SS", "HH:MM:SS" or "D-HH:MM:SS". Throws InputError.
double parse_walltime(const std::string& text);

/// What is left of a limit that began with the program. A limit of 0 stays 0, which means none.
double walltime_left(double limit);

}  // namespace loup::cli
