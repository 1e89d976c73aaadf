#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "loup/loup.hpp"
#include "stages/foreign_frames.hpp"

// The subcommands. Each returns the exit status, or throws InputError or RunError.

namespace loup::cli {

enum ExitStatus { kFinished = 0, kFailed = 1, kBadInput = 2, kStoppedEarly = 75 };

struct DeckArguments {
  std::filesystem::path path;
  std::vector<std::string> overrides;
};

int run_command(const DeckArguments& deck, RunOptions options);
/// Runs or checks a LAMMPS script. Empty if the command line asks for something else.
std::optional<int> script_command(const std::vector<std::string>& words);
/// Whether a file is a LAMMPS script rather than a deck.
bool is_script(const std::string& path);

int check_command(const DeckArguments& deck);

int thermo_command(const std::filesystem::path& file);

/// How results are printed. Without either, as text.
struct ReportForm {
  bool json = false;
  std::string csv;   // the name of a table
  bool all = false;  // of `info`: all that the file holds, in place of the main results
};
int info_command(const std::filesystem::path& file, const ReportForm& form);

int styles_command();

struct AnalyzeArguments {
  std::filesystem::path input;
  std::vector<std::string> what;  // styles, and perhaps a deck
  std::vector<std::string> overrides;
  std::filesystem::path output;
  bool overwrite = false;
  int threads = 0;
  ForeignOptions foreign;
};
int analyze_command(const AnalyzeArguments& arguments, const ReportForm& form);

/// Throws InputError if `output` is the input, or exists and may not be overwritten.
void check_replaceable(const std::filesystem::path& output, const std::filesystem::path& input,
                       bool overwrite);

struct ExportArguments {
  std::filesystem::path input;
  std::filesystem::path output;
  std::int64_t first = 0;
  std::int64_t last = -1;
  std::int64_t stride = 1;
  bool unwrapped = false;
  bool overwrite = false;
};
int export_command(const ExportArguments& arguments);

struct SweepArguments {
  std::filesystem::path points_file;
  std::vector<std::vector<std::string>> vary;  // each --vary, and then the --with options after it
  std::vector<std::string> seeds;
  std::vector<std::string> plots;
  std::vector<std::size_t> points;
  std::filesystem::path folder;
  std::string precision;  // of a script
  bool list = false;
  bool table = false;
};
/// `input` may be a script, whose overrides are variables, or the folder of a sweep.
int sweep_command(const DeckArguments& input, const SweepArguments& arguments, RunOptions options);

struct BenchArguments {
  std::vector<int> threads;
  std::vector<double> particles;
  std::vector<std::string> precisions;
  std::vector<std::string> targets{"auto"};
  std::string stage;
  bool weak = false;
  bool sizes = false;
  bool project = false;
  int repeat = 5;
  double seconds = 0;
  std::filesystem::path json;
};
int bench_command(const DeckArguments& deck, const BenchArguments& arguments);

}  // namespace loup::cli
