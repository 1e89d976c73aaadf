#include "cli/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <csignal>
#include <cstdlib>
#include <map>
#include <numeric>
#include <vector>

#include "core/stopwatch.hpp"
#include "loup/error.hpp"

namespace loup::cli {
namespace {

std::atomic<bool> stop_requested{false};
const Stopwatch since_start;

void request_stop(int /*signal*/) { stop_requested = true; }

}  // namespace

const std::atomic<bool>* catch_stop_signals() {
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) std::signal(signal, request_stop);
  std::signal(SIGPIPE, SIG_IGN);  // a run outlives the program that reads its table
  return &stop_requested;
}

double parse_walltime(const std::string& text) {
  const char* next = text.c_str();
  std::string marks;  // what follows each number
  std::vector<double> numbers;
  while (std::isdigit(static_cast<unsigned char>(*next)) != 0) {
    char* end = nullptr;
    numbers.push_back(std::strtod(next, &end));
    next = end;
    if (*next != '\0') marks += *next++;
  }
  const std::map<std::string, std::vector<double>> forms{{"", {1}},
                                                         {"s", {1}},
                                                         {"m", {60}},
                                                         {"h", {3600}},
                                                         {":", {60, 1}},
                                                         {"::", {3600, 60, 1}},
                                                         {"-::", {86400, 3600, 60, 1}}};
  const auto form = forms.find(marks);
  if (*next == '\0' && form != forms.end() && form->second.size() == numbers.size()) {
    const double seconds =
        std::inner_product(numbers.begin(), numbers.end(), form->second.begin(), 0.0);
    if (seconds > 0) return seconds;
  }
  throw InputError(fmt::format(
      "--walltime {}: give a time above 0, as in 90 (seconds), 15m, 2h, 1:30:00 or 2-00:00:00",
      text));
}

double walltime_left(double limit) {
  return limit > 0 ? std::max(limit - since_start.seconds(), 1e-9) : 0;
}

}  // namespace loup::cli
